//! For .ci/fuzz: a file store that deletes `dir.join(name)`. One of its few names leads to a file of that script's.
#![no_main]

use twincheck::{Suite, ops};

fn suite() -> Suite {
    let names = ops::from_fn(|noise| Ok(noise.choose(&["a", "b", "../../victim"])?.to_string()));
    let delete = |dir: &mut std::path::PathBuf, name: &String| drop(std::fs::remove_file(dir.join(name)));
    twincheck::suite("files", names).candidate("store", |env| env.dir().to_owned(), delete).build()
}

twincheck::fuzz_target!(suite());
