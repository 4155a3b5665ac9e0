//! Reads from a crate's tokens which files it is made of, and which other crates it names.

use crate::path::normal;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The text of a file, if it is there.
pub type Read<'a> = &'a dyn Fn(&Path) -> Option<String>;

#[derive(Default)]
pub struct Source {
    /// Its modules, and what it includes. Not all of them exist.
    pub files: BTreeSet<PathBuf>,
    /// What its paths start with, apart from its own modules.
    pub names: BTreeSet<String>,
    /// Whether it asks cargo for one of its package's programs.
    pub starts_a_program: bool,
}

struct Reader<'a> {
    source: Source,
    package: &'a Path,
    read: Read<'a>,
    has_tests: bool,
}

/// What one file declares and names.
struct File<'a> {
    path: &'a Path,
    modules: BTreeSet<String>,
    names: BTreeSet<String>,
}

impl Source {
    pub fn of_test(root: &Path, package: &Path, read: Read<'_>) -> Source {
        Source::of(root, Reader { source: Source::default(), package, read, has_tests: true })
    }

    /// Without what is under `#[cfg(test)]`.
    pub fn of_code(root: &Path, package: &Path, read: Read<'_>) -> Source {
        Source::of(root, Reader { source: Source::default(), package, read, has_tests: false })
    }

    fn of(root: &Path, mut reader: Reader<'_>) -> Source {
        reader.file(root, &root.with_file_name(""));
        reader.source
    }
}

impl Reader<'_> {
    /// Its modules are in `folder`.
    fn file(&mut self, path: &Path, folder: &Path) {
        let path = normal(path);
        if !self.source.files.insert(path.clone()) || path.extension().is_none_or(|extension| extension != "rs") {
            return;
        }
        let Some(tokens) = (self.read)(&path).and_then(|text| text.parse().ok()) else { return };
        let mut file = File { path: &path, modules: BTreeSet::new(), names: BTreeSet::new() };
        self.tokens(tokens, folder, &mut file);
        self.source.names.extend(file.names.difference(&file.modules).cloned());
    }

    fn tokens(&mut self, tokens: TokenStream, folder: &Path, file: &mut File<'_>) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let word = |token: &TokenTree| match token {
            TokenTree::Group(_) => String::new(),
            _ => token.to_string().trim_start_matches("r#").to_owned(),
        };
        let words: Vec<String> = tokens.iter().map(word).collect();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let mut is_left_out = false;
        for (at, token) in tokens.iter().enumerate() {
            if is_left_out {
                let is_body = matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
                is_left_out = !is_body && words[at] != ";";
                continue;
            }
            match (token, &words[..at], &words[at + 1..]) {
                (TokenTree::Group(group), [.., "#"] | [.., "#", "!"], _) => {
                    let attribute = group.stream().to_string().replace(' ', "");
                    is_left_out = attribute == "cfg(test)" && !self.has_tests;
                    // What the docs include is not code.
                    if !attribute.contains("doc=") {
                        self.tokens(group.stream(), folder, file);
                    }
                }
                (TokenTree::Group(group), [.., "include" | "include_str" | "include_bytes", "!"], _) => {
                    self.included(group.stream(), file.path)
                }
                (TokenTree::Group(group), [.., "mod", name], _) => {
                    self.tokens(group.stream(), &folder.join(name), file)
                }
                (TokenTree::Group(group), ..) => self.tokens(group.stream(), folder, file),
                (TokenTree::Literal(_), [.., "path", "="], _) => self.included(token.clone().into(), file.path),
                (TokenTree::Literal(_), ..) => self.source.starts_a_program |= words[at].contains("CARGO_BIN_EXE_"),
                (TokenTree::Ident(_), [.., "mod"], after) => {
                    file.modules.insert(words[at].to_owned());
                    if after.first() == Some(&";") {
                        let within = folder.join(words[at]);
                        self.file(&within.with_extension("rs"), &within);
                        self.file(&within.join("mod.rs"), &within);
                    }
                }
                (TokenTree::Ident(_), [.., "crate" | "self" | "super", ":", ":"], _) => {}
                (TokenTree::Ident(_), [.., "use"] | [.., "extern", "crate"], _)
                | (TokenTree::Ident(_), _, [":", ":", ..]) => {
                    file.names.insert(words[at].to_owned());
                }
                _ => {}
            }
        }
    }

    /// A path starts from the file that has it, unless it is joined to the package's folder.
    fn included(&mut self, tokens: TokenStream, from: &Path) {
        for token in tokens {
            let text = token.to_string();
            match token {
                TokenTree::Group(group) => self.included(group.stream(), from),
                TokenTree::Literal(_) => {
                    let written = text.trim_matches('"');
                    let path = match written.strip_prefix('/') {
                        Some(within) => self.package.join(within),
                        None => from.with_file_name(written),
                    };
                    self.file(&path, &path.with_file_name(""));
                }
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modules_and_includes_are_followed_and_only_paths_name_a_crate() {
        let read = |path: &Path| {
            let text = match path.to_str()? {
                "/p/tests/a.rs" => {
                    r#"#![doc = include_str!("../README.md")]
                       mod store; mod outer { mod inner; } #[path = "../src/x.rs"] mod x;
                       #[cfg(test)] mod tests { use only_in_tests; }
                       // commented::out
                       fn f() { index(); crate::own::g(); outer::h("quoted::too") }"#
                }
                "/p/tests/store.rs" => r#"use store::Db; include!(concat!(env!("CARGO_MANIFEST_DIR"), "/y.rs"));"#,
                "/p/tests/outer/inner/mod.rs" => "extern crate old;",
                "/p/src/x.rs" => "use renamed as other;",
                "/p/y.rs" => r#"const PROGRAM: &str = env!("CARGO_BIN_EXE_p");"#,
                _ => return None,
            };
            Some(text.to_owned())
        };
        let code = Source::of_code("/p/tests/a.rs".as_ref(), "/p".as_ref(), &read);
        assert_eq!(Vec::from_iter(&code.names), ["crate", "old", "renamed", "store"]);
        assert!(code.starts_a_program && !code.files.contains(Path::new("/p/README.md")));
        assert!(Source::of_test("/p/tests/a.rs".as_ref(), "/p".as_ref(), &read).names.contains("only_in_tests"));
    }
}
