//! One corpus, which serves two test programs of a real crate.

use crate::project::{Project, assert_says};

/// With a bug in a read that has a bound.
fn suite(name: &str) -> String {
    format!(
        "twincheck::calls! {{
            suite {name} {{ reference: (), candidate: () }}
            fn scan(min: Option<u64> in [Some(7)]) {{ reference => false, candidate => min == Some(7) && BROKEN }}
         }}
         const BROKEN: bool = true;
         #[test] fn check_{name}() {{ {name}().ops(10).check() }}"
    )
}

#[test]
fn a_renamed_suite_or_argument_is_replayed_or_red() {
    let project = Project::new("renames", "");
    project.write("src/lib.rs", "pub fn table() -> &'static str { \"table\" }");
    project.write("tests/one.rs", &suite("table"));
    project.write("tests/two.rs", &suite("index"));
    project.write("corpus/of-another-tool/seed.ron", "(size: 1)");
    project.fails("cargo test --tests --no-fail-fast");
    project.edit("tests/two.rs", "= true", "= false");
    project.passes("cargo test --test two check_index");

    project.write("tests/one.rs", &suite("columns").replace("= true", "= false"));
    for line in ["cargo test --test one", "CI=1 cargo test --test one", "cargo test --test two check_index"] {
        let output = project.fails(line);
        assert_says(&output, "corpus/table has 1 saved file, but no suite named `table` was found to replay it");
        assert_says(&output, "`formerly: \"table\"` in `calls!`");
    }
    project.write("corpus/table/claimed", "");
    project.passes("cargo test --test one");
    std::fs::remove_file(project.0.join("corpus/table/claimed")).unwrap();

    project
        .write("tests/one.rs", &suite("columns").replace("{ reference: (),", "{ formerly: \"table\", reference: (),"));
    assert_says(project.fails("CI=1 cargo test --test one"), "replayed from corpus/table/mismatch-scan-");
    project.passes("cargo test --test two check_index");

    project.edit("tests/one.rs", "min", "lowest");
    assert_says(project.fails("cargo test --test one"), "`Scan` has no `min` any more");
    project.edit("tests/one.rs", "(lowest:", "(#[serde(alias = \"min\")] lowest:");
    assert_says(project.fails("cargo test --test one"), "replayed from corpus/table/mismatch-scan-");
}
