//! Lists the functions that a crate's source defines.

use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use syn::{Attribute, Block, ImplItem, Item, Signature, TraitItem, Visibility};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Function {
    pub name: String,
    pub file: PathBuf,
    pub line: u32,
    pub last_line: u32,
    pub is_public: bool,
}

/// Without programs and tests. What cannot be read has none.
pub(super) fn in_folder(folder: &Path) -> Vec<Function> {
    let mut paths: Vec<PathBuf> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| {
        !path.file_stem().is_some_and(|stem| ["bin", "main", "test", "tests"].iter().any(|name| stem == *name))
    });
    paths.sort();
    let mut functions = Vec::new();
    for path in paths {
        if path.is_dir() && !path.is_symlink() {
            functions.extend(in_folder(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let source = std::fs::read_to_string(&path).ok().and_then(|text| syn::parse_file(&text).ok());
            functions.extend(source.iter().flat_map(|source| among(&source.items, &path)));
        }
    }
    functions
}

/// Whether an item is neither a test nor only in some builds.
fn is_always_built(attributes: &[Attribute]) -> bool {
    !attributes.iter().any(|attribute| attribute.path().is_ident("cfg") || attribute.path().is_ident("test"))
}

fn among(items: &[Item], file: &Path) -> Vec<Function> {
    let function = |attributes: &[Attribute], visibility: &Visibility, signature: &Signature, body: &Block| {
        is_always_built(attributes).then(|| Function {
            name: signature.ident.to_string(),
            file: file.to_owned(),
            line: signature.ident.span().start().line as u32,
            last_line: body.brace_token.span.close().end().line as u32,
            is_public: !matches!(visibility, Visibility::Inherited),
        })
    };
    let of_impl = |item: &ImplItem| match item {
        ImplItem::Fn(it) => function(&it.attrs, &it.vis, &it.sig, &it.block),
        _ => None,
    };
    let of_trait = |item: &TraitItem| match item {
        TraitItem::Fn(it) => function(&it.attrs, &Visibility::Inherited, &it.sig, it.default.as_ref()?),
        _ => None,
    };
    let of_item = |item: &Item| match item {
        Item::Fn(it) => Vec::from_iter(function(&it.attrs, &it.vis, &it.sig, &it.block)),
        Item::Impl(it) if is_always_built(&it.attrs) => it.items.iter().filter_map(of_impl).collect(),
        Item::Trait(it) if is_always_built(&it.attrs) => it.items.iter().filter_map(of_trait).collect(),
        Item::Mod(it) if is_always_built(&it.attrs) => {
            it.content.iter().flat_map(|(_, items)| among(items, file)).collect()
        }
        _ => Vec::new(),
    };
    items.iter().flat_map(of_item).collect()
}

#[test]
fn tests_macros_and_declarations_are_no_functions() {
    let source = "impl A {\n pub fn get(&self) -> [u8; 2] {\n }\n #[cfg(unix)] fn hidden() {} }
        trait B { fn declared(); fn provided(f: fn()) {} } macro_rules! m { () => { fn made() {} } }
        #[cfg(test)] mod tests { fn helper() {} } struct C { field: fn(u8) }";
    let functions = among(&syn::parse_file(source).unwrap().items, Path::new(""));
    let found: Vec<_> = functions.iter().map(|it| (&it.name[..], it.line, it.last_line, it.is_public)).collect();
    assert_eq!(found, [("get", 2, 3, true), ("provided", 5, 5, false)]);
}
