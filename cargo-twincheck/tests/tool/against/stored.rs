//! What only a large state, or more than `Debug`, can show of the base.

use super::{AGAINST, assert_says};
use crate::project::Project;

/// A log, which becomes a segment at 1,000 rows.
const SEGMENTS: &str = r#"
use std::{collections::BTreeMap, fs, io::Write, path::{Path, PathBuf}};
pub struct Log { folder: PathBuf, rows: BTreeMap<u32, u8>, logged: Vec<u8>, segments: usize }
impl Log {
    pub fn open(folder: &Path) -> Log {
        let (mut rows, mut segments) = (BTreeMap::new(), 0);
        while let Ok(bytes) = fs::read(folder.join(format!("{segments}.seg"))) {
            rows.extend(bytes.chunks(5).map(|row| (u32::from_ORDER_bytes(row[..4].try_into().unwrap()), row[4])));
            segments += 1;
        }
        let logged = fs::read(folder.join("log")).unwrap_or_default();
        rows.extend(logged.chunks(5).map(|row| (u32::from_le_bytes(row[..4].try_into().unwrap()), row[4])));
        Log { folder: folder.into(), rows, logged, segments }
    }
    pub fn put(&mut self, key: u32, value: u8) {
        self.rows.insert(key, value);
        self.logged.extend(key.to_le_bytes().into_iter().chain([value]));
        if self.logged.len() == 5 * 1000 {
            let mut segment = fs::File::create(self.folder.join(format!("{}.seg", self.segments))).unwrap();
            for row in std::mem::take(&mut self.logged).chunks(5) {
                segment.write_all(&u32::from_le_bytes(row[..4].try_into().unwrap()).to_ORDER_bytes()).unwrap();
                segment.write_all(&row[4..]).unwrap();
            }
            self.segments += 1;
        }
    }
    pub fn clear(&mut self) {
        (0..self.segments).for_each(|index| fs::remove_file(self.folder.join(format!("{index}.seg"))).unwrap());
        (self.rows, self.logged, self.segments) = Default::default();
    }
    pub fn get(&self, key: u32) -> Option<u8> { self.rows.get(&key).copied() }
}
impl Drop for Log {
    fn drop(&mut self) { fs::write(self.folder.join("log"), &self.logged).unwrap() }
}
"#;

#[test]
fn a_changed_format_is_found_in_a_file_that_only_a_large_state_makes() {
    let project = Project::new("segments", "");
    project.write("src/lib.rs", &SEGMENTS.replace("ORDER", "le"));
    project.write(
        "tests/twin.rs",
        "twincheck::calls! {
            suite log { candidate: segments::Log::open(env.dir()) }
            fn clear();
            fn put(key: u32, value: u8);
            fn get(key: u32);
         }
         #[test] fn twin() { log().ops(4000).trials(1).check() }",
    );
    project.commit();
    let run = format!("{AGAINST} --test twin --first");
    assert_says(&project.shell(&run), true, &["opened what the base had stored", "with the files `#.seg`, `log`"]);
    project.write("src/lib.rs", &SEGMENTS.replace("ORDER", "be"));
    assert_says(&project.shell(&run), false, &["On data that the base has stored", "bystanders: 1,000 of `Put"]);
}

#[test]
fn an_answer_that_debug_shows_only_in_part_is_not_called_the_same() {
    let project = Project::new("blobs", "");
    let library = |derived: &str, stored: &str| {
        format!(
            "{derived} pub struct Blob(pub Vec<u8>);
             impl std::fmt::Debug for Blob {{
                 fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {{ write!(f, \"{{}} bytes\", self.0.len()) }}
             }}
             pub fn store(bytes: &[u8]) -> Option<Blob> {{ Some(Blob({stored})) }}"
        )
    };
    project.write(
        "tests/twin.rs",
        "twincheck::calls! {
            suite blobs { candidate: () }
            fn store(bytes: &[u8]) { blobs::store(bytes) }
            fn length(bytes: &[u8]) { blobs::store(bytes).map(|blob| (blob.0.len(), f64::NAN)) }
         }
         #[test] fn twin() { blobs().ops(400).trials(1).check() }",
    );
    for (derived, passes, says) in [
        ("#[derive(PartialEq)]", false, "the answers to `Store` could not be compared in full"),
        ("", true, "the answers to `Store` were compared only as far as `Debug` shows them"),
    ] {
        project.write("src/lib.rs", &library(derived, "bytes.to_vec()"));
        project.commit();
        project.write("src/lib.rs", &library(derived, "vec![0; bytes.len()]"));
        assert_says(&project.shell(&format!("{AGAINST} --test twin")), passes, &[says]);
    }
}
