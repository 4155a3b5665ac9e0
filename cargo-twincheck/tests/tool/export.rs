//! Exported tests compile and fail, and `again:` lines run as printed, in a crate of a user's own.

use crate::project::Project;

const SUITES: &str = include_str!("export/suites.rs");

fn project(name: &str) -> Project {
    let derived = |name| format!("{name} = {{ version = \"1\", features = [\"derive\"] }}\n");
    let project = Project::new(name, &(derived("arbitrary") + &derived("serde") + "tokio = \"1\"\n"));
    project.write("src/main.rs", SUITES);
    project
}

#[test]
fn an_exported_test_fails_on_the_fault_and_passes_without_it() {
    let project = project("exporting");
    let derived = |place| {
        format!(
            r#"(axis: "Put", sizes: [40], derived: Some((unit: [("Put(key: 1, name: \"a\", tags: [0])", [0, 1, 2])], place: {place})))"#
        )
    };
    let declared = r#"(axis: "rows", sizes: [40])"#.to_owned();
    let cases = ["plain", "closures", "looped", "async"].map(|candidate| (candidate, declared.clone())).into_iter();
    let mut tests = String::new();
    for (number, (candidate, bystanders)) in
        cases.chain(["Below", "Above", "Among"].map(|place| ("plain", derived(place)))).enumerate()
    {
        let ops = r#"Put(key: 7, name: "\"é\n", tags: []), Span((start: 0, end: 9), Included(3)), Digest"#;
        let case = format!(
            r#"(version: 1, suite: "rows", candidate: "{candidate}", setup: 3, bystanders: {bystanders}, ops: [{ops}])"#
        );
        project.write(&format!("cases/{number}.ron"), &case);
        let (status, test, _) = project.streams(&format!("cargo run --quiet -- export cases/{number}.ron"));
        assert!(
            status == Some(0) && test.contains("// The answers to `Digest` differ.") && test.contains("\n    for "),
            "{test}"
        );
        assert_eq!(test.contains("twincheck::"), candidate != "plain", "{test}");
        tests += &test;
    }
    project.write("src/main.rs", &(SUITES.to_owned() + &tests));
    let (_, faulty) = project.shell("cargo test --quiet");
    assert!(faulty.contains("0 passed; 7 failed"), "{faulty}");
    let (_, fixed) = project.shell("FIXED=1 cargo test --quiet");
    assert!(fixed.contains("7 passed; 0 failed"), "{fixed}");
}

/// What a waiver does to the text of an answer is tested where Arrow is built already.
#[test]
fn an_exported_test_has_the_suite_s_waivers() {
    let project = project("waiving");
    let waivers = r#".waive(twincheck::Waiver::Metadata("id")).waive(twincheck::Waiver::RowOrder)"#;
    let rules = r#".waive(twincheck::Waiver::Metadata("id")).row_order(|_| twincheck::Order::Any).build()"#;
    let suites = SUITES.replace(".build()", rules);
    project.write("src/main.rs", &suites);
    let mut tests = String::new();
    for candidate in ["plain", "closures", "looped", "async"] {
        let rest = r#"setup: 3, bystanders: (axis: "rows", sizes: [40]), ops: [Digest]"#;
        project.write(
            &format!("{candidate}.ron"),
            &format!(r#"(version: 1, suite: "rows", candidate: "{candidate}", {rest})"#),
        );
        let (_, test, errors) = project.streams(&format!("cargo run --quiet -- export {candidate}.ron"));
        assert!(test.contains(waivers), "{test}{errors}");
        tests += &test;
    }
    project.write("src/main.rs", &(suites + &tests));
    crate::project::assert_says(project.fails("cargo test --quiet"), "0 passed; 4 failed");
    crate::project::assert_says(project.passes("FIXED=1 cargo test --quiet"), "4 passed; 0 failed");
}

#[test]
fn the_again_line_of_a_binary_and_of_an_example_runs_as_printed() {
    let project = project("repeating");
    project.write("examples/own-cli.rs", SUITES);
    project.write("examples/checks.rs", &SUITES.replace("twincheck::cli([suite()])", "(suite().check(), 0.into()).1"));
    std::fs::create_dir(project.0.join("my corpus")).unwrap();
    for (first, again) in [
        ("cargo run -- --corpus 'my corpus'", "cargo run --bin repeating -- replay 'my corpus/rows/"),
        ("cargo run --example own-cli", "cargo run --example own-cli -- replay corpus/rows/"),
        (
            "TWINCHECK_CANDIDATE=looped cargo run --example checks",
            "TWINCHECK_CANDIDATE=looped cargo run --example checks",
        ),
    ] {
        let (status, text) = project.shell(first);
        let line = text.lines().find_map(|line| line.strip_prefix("again: ")).unwrap_or_else(|| panic!("{text}"));
        assert!(line.starts_with(again), "{text}");
        let (repeated, text) = project.shell(line);
        assert!(repeated == status && text.contains("replayed from"), "{text}");
    }
}

#[test]
fn a_list_of_calls_that_reopens_is_exported_too() {
    const SUITE: &str = r#"
        struct Log(std::path::PathBuf, u8);
        twincheck::calls! {
            suite log { reference: 0, candidate: Log(env.dir().join("log"), std::fs::read(env.dir().join("log")).map_or(0, |old| old[0])) }
            fn swap(new: u8) {
                reference => std::mem::replace(it, new),
                candidate => { _ = option_env!("FIXED").map(|_| std::fs::write(&it.0, [new])); std::mem::replace(&mut it.1, new) }
            }
        }
        #[test]
        fn check() { log().reopen().ops(500).check() }
    "#;
    exports_what_it_finds("reopening", SUITE);
}

#[test]
fn so_is_a_suite_of_the_kit() {
    const SUITE: &str = r#"
        fn rows() -> twincheck::kv::Suite {
            twincheck::kv::store("rows", |_| Ok(twincheck::kv::Model::new()))
                .put(|map, key, value| Ok(map.insert(key.into(), value.into())))
                .get(|map, key| Ok(map.get(key).filter(|_| option_env!("FIXED").is_some()).cloned()))
                .suite()
        }
        #[test]
        fn check() { rows().ops(500).trials(0).check() }
    "#;
    exports_what_it_finds("kitted", SUITE);
}

#[test]
fn a_case_with_a_fragile_key_is_refused() {
    let project = Project::new("unexported", "");
    project.write(
        "src/lib.rs",
        "twincheck::calls! { suite keys { candidate: Vec::<twincheck::Fragile>::new() } fn push(key: twincheck::Fragile); }
         #[test] fn check() { keys().check() }",
    );
    project.write("case.ron", r#"(version: 1, suite: "keys", ops: [Push(key: (key: 0, panics: InDrop(0)))])"#);
    assert!(project.fails("TWINCHECK_EXPORT=case.ron cargo test --quiet --lib").contains("no plain test can show"));
}

fn exports_what_it_finds(name: &str, suite: &str) {
    let project = Project::new(name, "");
    project.write("src/lib.rs", suite);
    project.fails("TWINCHECK_FIRST=1 cargo test --quiet --lib");
    let output = project.passes("TWINCHECK_EXPORT=$(ls corpus/*/*) cargo test --quiet --lib");
    let test = &output[output.find("// The answers").unwrap()..output.rfind("\n}").unwrap() + 2];
    project.write("src/lib.rs", &format!("{suite}{test}"));
    assert!(project.fails("cargo test --quiet --lib case_").contains("0 passed; 1 failed"));
    assert!(project.passes("FIXED=1 cargo test --quiet --lib case_").contains("1 passed"));
}
