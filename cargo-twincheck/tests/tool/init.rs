//! `cargo twincheck init` on a crate with methods of every sort.

use crate::project::{Project, assert_says};

const LIBRARY: &str = r#"
mod inner {
    use std::{borrow::Borrow, collections::BTreeMap, ops::RangeBounds, path::Path};
    pub struct Entry<'a, K>(pub &'a K);
    pub enum Durability { Every(u8), Never }
    #[derive(Default)]
    pub struct Options;
    pub struct RowMap<K, V = String>(BTreeMap<K, V>);
    impl<K: Ord + Clone> RowMap<K> {
        pub fn open(_: impl AsRef<Path>, _: Durability, _: Options) -> std::io::Result<Self> { Ok(RowMap(BTreeMap::new())) }
        /// # Panics
        ///
        /// If it would hold more than `isize::MAX` bytes.
        pub fn insert(&mut self, key: K, text: impl Into<String>) -> Option<String> { self.0.insert(key, text.into()) }
        pub fn get<Q: Ord>(&self, key: &Q) -> Option<&String> where K: Borrow<Q> { self.0.get(key) }
        pub fn parsed<T: std::str::FromStr>(&self, key: &K) -> Option<T> { self.0.get(key)?.parse().ok() }
        pub fn range<R: RangeBounds<K>>(&self, keys: R) -> impl Iterator<Item = (&K, &String)> { self.0.range(keys) }
        pub fn nth(&self, index: usize) -> Option<Entry<'_, K>> { self.0.keys().nth(index).map(Entry) }
        pub fn first(&self) -> impl Sized + '_ { self.0.keys().next() }
        pub fn retain(&mut self, keep: impl Fn(&K) -> bool) { self.0.retain(|key, _| keep(key)) }
        /// # Panics
        pub fn last(&self) -> &K { self.0.keys().last().unwrap() }
        pub fn into_keys(self) -> Vec<K> { self.0.into_keys().collect() }
    }
}
pub use inner::*;
"#;

#[test]
fn it_writes_a_suite_that_runs_says_what_it_left_out_and_overwrites_nothing() {
    let project = Project::new("rows", "");
    project.write("src/lib.rs", LIBRARY);
    // Or the workflow would go to a repository round the target folder.
    project.passes("git init -q");
    assert_says(project.fails("cargo twincheck init Rowmap"), "`rows` has these: Durability, Entry, Options, RowMap");
    let output = project.passes("cargo twincheck init RowMap --workflow");
    for expected in [
        "with 6 of the calls of `RowMap`",
        "It needs `twincheck` by a relative path, or from git",
        "left out `retain`: no value of its `keep`",
        "left out `last`: its docs say that it may panic",
        "left out `into_keys`: it consumes the subject",
    ] {
        assert_says(&output, expected);
    }
    let suite = project.read("tests/twin_row_map.rs");
    for expected in [
        r#"RowMap::<u32>::open(env.dir().join("data"), rows::Durability::Never, rows::Options::default())?"#,
        "{ it.parsed::<u32>(key) }",
        "fn get(key: &u32);",
        "fn first() -> ();",
    ] {
        assert_says(&suite, expected);
    }
    assert_says(project.passes("TWINCHECK_OPS=500 cargo test --test twin_row_map"), "answers were not compared");
    project.write("tests/twin_row_map.rs", "// mine");
    assert_says(project.fails("cargo twincheck init RowMap"), "is there already");
    assert_says(project.fails("cargo twincheck init --workflow"), "is there already");
    assert_eq!(project.read("tests/twin_row_map.rs"), "// mine");
}
