//! A workspace whose suites are a program, with a path dependency in a submodule and a feature; and a crate
//! that uses two versions of another.

use super::{AGAINST, CALLS, MODEL, SCAN, WRONG_GET, assert_says, edited};
use crate::project::{GIT, Project};

fn package(name: &str, more: &str) -> String {
    format!("[package]\nname = {name:?}\nversion = \"1.0.0\"\nedition = \"2024\"\n{more}")
}

#[test]
fn a_workspace_with_a_submodule_is_judged_and_timed() {
    let project = Project::new("spread", "");
    let harness = project.read("Cargo.toml").lines().last().unwrap().to_owned();
    let workspace = "[workspace]\nresolver = \"3\"\nmembers = [\"crates/*\"]\nexclude = [\"vendor\"]\n[profile.dev]\ndebug = false\n";
    project.write("Cargo.toml", workspace);
    project.write("vendor/engine/Cargo.toml", &package("spread_engine", ""));
    project.write("vendor/engine/src/lib.rs", &edited(&[SCAN]));
    let uses_engine = "[dependencies]\nspread_engine = { path = \"../../vendor/engine\" }\n[features]\nopen = []\n";
    project.write("crates/front/Cargo.toml", &package("spread_front", uses_engine));
    project.write("crates/front/src/lib.rs", "#[cfg(feature = \"open\")] pub use spread_engine::Ledger;");
    project.passes(&format!("cd vendor/engine && git init -q && git add -A && {GIT} commit -q -m engine"));
    project.passes(&format!("git init -q && {GIT} submodule -q add ./vendor/engine vendor/engine"));
    project.commit();

    let uses_front = format!("[dependencies]\n{harness}\nspread_front = {{ path = \"../front\" }}\n");
    project.write("crates/suites/Cargo.toml", &package("spread_suites", &uses_front));
    project.write(
        "crates/suites/src/main.rs",
        &format!(
            "twincheck::calls! {{
                suite ledger {{ reference: Model::default(), candidate: spread_front::Ledger::open(env.dir()) }} {CALLS}
             }}
             {MODEL}
             fn main() -> std::process::ExitCode {{
                let reads = || twincheck::Workload::new(
                    (),
                    (0..2000).map(|account| Op::Put {{ account, amount: 200 }}),
                    (0..400).map(|account| Op::Get {{ account }}),
                );
                twincheck::cli([ledger().ops(4000).trials(2).workload(\"reads\", reads).build()])
             }}"
        ),
    );
    let run =
        AGAINST.replace("test --no-deps", "run --count spread_engine") + " -p spread_suites -F spread_front/open --";
    project.write("vendor/engine/src/lib.rs", &edited(&[]));
    let (status, json, errors) = project.streams(&format!("{run} run --format json"));
    let json: serde_json::Value = serde_json::from_str(&json).expect(&errors);
    let work = json["suites"][0]["base"]["work"].as_array().unwrap();
    let get = work.iter().find(|row| row["op"] == "Get" && row["counter"] == "blocks").unwrap();
    assert_eq!((status, &get["base"]["class"], &get["now"]["class"]), (Some(0), &"linear".into(), &"flat".into()));

    let compare = format!("{run} compare ledger --workload reads --pairs 6");
    assert_says(&project.shell(&compare), true, &["against candidate at HEAD", "The answers are identical", "× less"]);
    let alone = "cargo run -p spread_suites -F spread_front/open -- compare ledger --workload reads --pairs 6 --baseline reference";
    assert_says(&project.shell(alone), true, &["candidate against reference", "The answers are identical"]);
    project.write("vendor/engine/src/lib.rs", &edited(&[WRONG_GET]));
    assert_says(&project.shell(&compare), false, &["Nothing was timed", "The answers to `Get` differ"]);
}

#[test]
fn of_two_versions_of_a_dependency_the_nearer_is_changed() {
    let project = Project::new("namesakes", "hex = \"0.4\"\nold = { package = \"hex\", version = \"=0.3.2\" }\n");
    project.write(
        "tests/twin.rs",
        "twincheck::calls! {
            suite digits { candidate: () }
            fn encode(bytes: &[u8]) { [old::encode(bytes), hex::encode(bytes)] }
         }
         #[test] fn twin() { digits().ops(200).trials(1).check() }",
    );
    let run = project.shell("cargo twincheck test --against hex@0.3.1 --no-deps -- --nocapture");
    assert_says(&run, true, &["against hex@0.3.1: same answers"]);
    let lockfile = "$(grep -l namesakes $CARGO_TARGET_DIR/twincheck/base-*/tree/Cargo.lock)";
    let versions = project.passes(&format!("grep -h -A1 'name = \"hex\"' {lockfile}"));
    assert!(versions.contains("\"0.3.1\"") && versions.contains("\"0.4.") && !versions.contains("0.3.2"), "{versions}");
}

#[test]
fn the_base_has_its_own_build_of_a_shared_library_and_of_a_program_that_the_suite_starts() {
    let project = Project::new("unhashed", "[lib]\ncrate-type = [\"cdylib\", \"rlib\"]\n");
    let write = |number: u8| {
        project.write("src/lib.rs", &format!("pub fn number() -> u8 {{ {number} }}"));
        project.write("src/bin/says.rs", &format!("fn main() {{ std::process::exit({number}) }}"));
    };
    project.write(
        "tests/twin.rs",
        "twincheck::calls! {
            suite linked { candidate: () }
            fn number() { unhashed::number() }
         }
         mod other {
            twincheck::calls! {
                suite started { candidate: () }
                fn look_up() {
                    std::process::Command::new(std::env::var(\"CARGO_BIN_EXE_says\").unwrap()).status().unwrap().code()
                }
                fn start() { std::process::Command::new(env!(\"CARGO_BIN_EXE_says\")).status().unwrap().code() }
            }
            #[test] fn twin() { started().ops(40).trials(0).check() }
         }
         #[test] fn twin() { linked().ops(10).trials(0).check() }",
    );
    write(1);
    project.commit();
    write(2);
    // The working tree's build is fresh before the base is built.
    project.passes("cargo twincheck test --no-deps --test twin --no-run");
    let run = project.shell(&format!("{AGAINST} --test twin"));
    assert_says(
        &run,
        false,
        &["The answers to `Number` differ", "The answers to `Start` differ", "The answers to `LookUp` differ"],
    );
}
