//! Each folder of `src/` imports only those before it, in the order that docs/architecture.md gives. No files import each
//! other in a circle, there or in the tool.

use proc_macro2::{TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A path in Rust. That of a module starts below the crate's root.
type Names = Vec<String>;

/// One file. A module inside it counts as the file, and one of tests is left out.
#[derive(Default)]
struct Module {
    /// What each `use` makes a name stand for.
    aliases: BTreeMap<String, Names>,
    mentions: Vec<Names>,
}

struct Crate(BTreeMap<Names, Module>);

/// Each with the name that it gets.
fn imports(tree: &syn::UseTree, start: &[String]) -> Vec<(String, Names)> {
    let path = |name: &syn::Ident| {
        if name == "self" && !start.is_empty() { start.into() } else { [start, &[name.to_string()]].concat() }
    };
    match tree {
        syn::UseTree::Path(step) => imports(&step.tree, &path(&step.ident)),
        syn::UseTree::Group(group) => group.items.iter().flat_map(|tree| imports(tree, start)).collect(),
        syn::UseTree::Name(it) => vec![(path(&it.ident).pop().unwrap(), path(&it.ident))],
        syn::UseTree::Rename(it) => vec![(it.rename.to_string(), path(&it.ident))],
        syn::UseTree::Glob(_) => vec![("*".to_owned(), [start, &["*".to_owned()]].concat())],
    }
}

impl Module {
    fn read(&mut self, tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        let word = |at: usize| match tokens.get(at) {
            None | Some(TokenTree::Group(_)) => String::new(),
            Some(token) => token.to_string(),
        };
        let mut at = 0;
        while at < tokens.len() {
            let before = word(at.wrapping_sub(1));
            match &tokens[at] {
                _ if word(at) == "mod" && word(at + 1) == "tests" => at += 2,
                TokenTree::Group(body) if word(at.wrapping_sub(2)) == "mod" => {
                    let mut inner = Module::default();
                    inner.read(body.stream());
                    self.mentions.extend(
                        inner
                            .mentions
                            .iter()
                            .map(|path| path.strip_prefix(&["super".to_owned()]).unwrap_or(path).into()),
                    );
                }
                _ if word(at) == "use" && word(at + 1) != "<" => {
                    let end = (at..).find(|&end| word(end) == ";").unwrap();
                    let tree = TokenStream::from_iter(tokens[at + 1..end].iter().cloned());
                    let found = syn::parse2(tree).map(|tree| imports(&tree, &[])).unwrap_or_default();
                    // A name that is only passed on is no import.
                    if before != "pub" && word(at.wrapping_sub(2)) != "pub" {
                        self.mentions.extend(found.iter().map(|(_, path)| path.clone()));
                    }
                    self.aliases.extend(found);
                    at = end;
                }
                TokenTree::Group(group) => self.read(group.stream()),
                TokenTree::Ident(first)
                    if !["$", "fn", "mod"].contains(&&*before)
                        && (before != "." || word(at.wrapping_sub(2)) == ".") =>
                {
                    let mut path = vec![first.to_string()];
                    while word(at + 1) + &word(at + 2) == "::"
                        && matches!(tokens.get(at + 3), Some(TokenTree::Ident(_)))
                    {
                        at += 3;
                        path.push(word(at));
                    }
                    let is_called = word(at + 1).is_empty();
                    if path.len() > 1 || is_called || path[0].starts_with(char::is_uppercase) {
                        self.mentions.push(path);
                    }
                }
                _ => {}
            }
            at += 1;
        }
    }
}

impl Crate {
    fn of(files: impl IntoIterator<Item = (String, String)>) -> Crate {
        let module = |(file, source): (String, String)| {
            let names = file.trim_end_matches(".rs").split('/').filter(|name| !["mod", "lib", "main"].contains(name));
            let mut module = Module::default();
            module.read(source.parse().unwrap());
            (names.map(String::from).collect(), module)
        };
        Crate(files.into_iter().filter(|(file, _)| !file.ends_with("tests.rs")).map(module).collect())
    }

    fn in_folder(src: &str) -> Crate {
        let src = Path::new(env!("CARGO_MANIFEST_DIR")).join(src);
        let mut open = vec![src.clone()];
        let mut files = Vec::new();
        while let Some(path) = open.pop() {
            open.extend(path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
            if path.extension().is_some_and(|extension| extension == "rs") {
                let name = path.strip_prefix(&src).unwrap().display().to_string().replace('\\', "/");
                files.push((name, std::fs::read_to_string(&path).unwrap()));
            }
        }
        Crate::of(files)
    }

    /// The module that defines what `path` names in `from`, through any re-exports. `None` for a module itself.
    fn home(&self, from: &[String], path: &[String]) -> Option<Names> {
        let (first, rest) = path.split_first()?;
        let child = [from, std::slice::from_ref(first)].concat();
        match (&**first, self.0[from].aliases.get(first)) {
            ("crate", _) => self.home(&[], rest),
            ("super", _) => self.home(from.split_last()?.1, rest),
            ("self", _) => self.home(from, rest),
            _ if self.0.contains_key(&child) && !rest.is_empty() => self.home(&child, rest),
            // An alias that starts with itself is of another crate, as `arbitrary::arbitrary` is.
            (_, Some(alias)) if first != "*" && (alias[0] != *first || self.0.contains_key(&child)) => {
                self.home(from, &[alias, rest].concat())
            }
            _ => Some(from.to_vec()).filter(|_| !self.0.contains_key(&child)),
        }
    }

    fn imports_of(&self, module: &Names) -> BTreeSet<Names> {
        let homes = self.0[module].mentions.iter().filter_map(|path| self.home(module, path));
        homes.filter(|home| home != module).collect()
    }

    /// The imports that are part of one.
    fn circles(&self) -> Vec<String> {
        let direct = BTreeMap::from_iter(self.0.keys().map(|module| (module, self.imports_of(module))));
        let leads_to = |from: &Names, to: &Names| {
            let mut seen = BTreeSet::new();
            let mut open = vec![from];
            while let Some(module) = open.pop() {
                open.extend(direct[module].iter().filter(|next| seen.insert(*next)));
            }
            seen.contains(to)
        };
        let all = direct.iter().flat_map(|(from, all)| all.iter().map(move |to| (*from, to)));
        all.filter(|(from, to)| leads_to(to, from)).map(|(from, to)| self.shown(from, to)).collect()
    }

    fn against_the_order(&self, layers: &[&str]) -> Vec<String> {
        let rank = |module: &Names| match module.first() {
            Some(top) => layers.iter().position(|layer| layer == top).unwrap_or_else(|| panic!("{top} is no layer")),
            None => layers.len(),
        };
        let all = self.0.keys().flat_map(|from| self.imports_of(from).into_iter().map(move |to| (from, to)));
        all.filter(|(from, to)| rank(to) > rank(from)).map(|(from, to)| self.shown(from, &to)).collect()
    }

    fn shown(&self, from: &Names, to: &Names) -> String {
        let paths = self.0[from].mentions.iter().filter(|path| self.home(from, path).as_ref() == Some(to));
        let names = BTreeSet::from_iter(paths.map(|path| path.join("::")));
        format!("{} → {}: {}", from.join("/"), to.join("/"), Vec::from_iter(names).join(" "))
    }
}

#[test]
fn no_import_goes_against_the_order() {
    let table = include_str!("../../docs/architecture.md").split("## The layers").nth(1).unwrap();
    let layers = Vec::from_iter(table.lines().filter_map(|line| Some(line.strip_prefix("| `")?.split_once("/`")?.0)));
    let library = Crate::in_folder("src");
    assert_eq!(library.against_the_order(&layers), [""; 0]);
    assert!(layers.iter().all(|layer| library.0.contains_key(&vec![layer.to_string()])), "{layers:?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    for src in ["src", "cargo-twincheck/src", "macros/src"] {
        assert_eq!(Crate::in_folder(src).circles(), [""; 0], "in {src}");
    }
}

#[test]
fn every_way_to_import_is_seen() {
    let with = |line: &str| {
        let files = [
            ("lib.rs", "mod data; mod judge; pub use judge::Review;"),
            ("data/mod.rs", "mod case; pub(crate) use case::Case;"),
            ("data/case.rs", line),
            ("judge/mod.rs", "mod review; pub use review::{Review, verdict};"),
            ("judge/review.rs", "use crate::data::Case;"),
        ];
        Crate::of(files.map(|(file, source)| (file.to_owned(), source.to_owned())))
    };
    for line in [
        "use crate::judge::Review;",
        "use crate::{judge::{Review as Other}};",
        "use crate::judge; fn f() { judge::verdict() }",
        "fn f() { assert!(crate::Review::new().is_ok()) }",
        "use super::super::judge::review::*;",
        "use crate as root; struct Case(root::Review);",
        "fn f() -> Other { Other { ..crate::judge::verdict() } }",
    ] {
        let against = with(line).against_the_order(&["data", "judge"]);
        assert!(against.len() == 1 && against[0].starts_with("data/case → judge/review: "), "{line}: {against:?}");
        assert_eq!(with(line).circles(), [&against[0], "judge/review → data/case: crate::data::Case"], "{line}");
    }
    for line in ["use std::fmt;", "/// [`Review`](crate::Review)\nstruct Case;", "mod tests { use crate::Review; }"] {
        assert_eq!(with(line).circles(), [""; 0], "{line}");
    }
}
