//! `cargo twincheck --against`, on small git repositories.

mod accepted;
mod as_it_was;
mod copied;
mod layouts;
mod stored;

use crate::project::Project;

const LEDGER: &str = include_str!("ledger.rs");
const CALLS: &str = "
    fn put(account: u32, amount: u8);
    fn get(account: u32);
    fn digest(rounds: u8);
";
const MODEL: &str = "
#[derive(Default)]
struct Model(std::collections::BTreeMap<u32, u8>);
impl Model {
    fn put(&mut self, account: u32, amount: u8) { self.0.insert(account, amount); }
    fn get(&self, account: u32) -> Option<u8> { self.0.get(&account).copied() }
    fn digest(&self, rounds: u8) -> u32 { 99 * u32::from(rounds) }
}
";
const AGAINST: &str = "cargo twincheck test --no-deps --against HEAD";

/// What is said of a [`number_suite`](crate::project::number_suite).
const SAME: &str = "numbers against HEAD: same answers";
const DIFFERS: &str = "The answers to `Number` differ";

const GET: &str = "self.amounts.get(&account).copied()";
const SCAN: (&str, &str) =
    (GET, "self.amounts.iter().filter(|entry| *entry.0 == account).map(|entry| *entry.1).last()");
const WRONG_GET: (&str, &str) = (GET, "self.amounts.get(&account).copied().filter(|amount| *amount < 200)");
const WRONG_DIGEST: (&str, &str) = ("u32::from(rounds)", "u32::from(rounds.min(250))");
const BIG_ENDIAN: (&str, &str) = ("_le_bytes", "_be_bytes");

fn edited(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(LEDGER.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to)
    })
}

fn suite(library: &str, reference: &str) -> String {
    format!(
        "twincheck::calls! {{ suite ledger {{ {reference} candidate: {library}::Ledger::open(env.dir()) }} {CALLS} }}
         {MODEL}
         #[test] fn twin() {{ ledger().ops(4000).trials(2).check() }}"
    )
}

/// The base has no suite, and has never heard of the harness.
fn repository(name: &str, base: &[(&str, &str)], reference: &str) -> Project {
    let project = Project::new(name, "");
    let manifest = project.read("Cargo.toml");
    project.write("Cargo.toml", &manifest[..manifest.find("[workspace]").unwrap()]);
    project.write(".gitignore", "Cargo.lock\n");
    project.write("src/lib.rs", &edited(base));
    project.commit();
    project.write("Cargo.toml", &manifest.replace("[dependencies]", "[dev-dependencies]"));
    project.write("tests/twin.rs", &format!("#![allow(dead_code)]\n{}", suite(name, reference)));
    project
}

fn number(number: u8) -> String {
    format!("pub fn number() -> u8 {{ {number} }}")
}

fn judge(project: &Project, flags: &str) -> (Option<i32>, String) {
    project.shell(&format!("{AGAINST} --first --test twin {flags}"))
}

fn after(project: &Project, edits: &[(&str, &str)], flags: &str) -> (Option<i32>, String) {
    project.write("src/lib.rs", &edited(edits));
    project.shell(&format!("{AGAINST} {flags}"))
}

#[track_caller]
fn assert_says((status, output): &(Option<i32>, String), passes: bool, pieces: &[&str]) {
    assert_eq!(*status == Some(0), passes, "{output}");
    pieces.iter().for_each(|piece| assert!(output.contains(piece), "{piece}\n{output}"));
}

/// The ops of the first new finding.
fn case(output: &str) -> Vec<&str> {
    let lines = output.lines().skip_while(|line| !line.starts_with("ledger / candidate:")).skip(2);
    let rows = lines.take_while(|line| !line.is_empty()).filter(|line| !line.contains("bystanders"));
    rows.filter_map(|row| row.trim().split("   ").nth(1)).collect()
}

#[test]
fn a_harmless_change_passes_and_leaves_all_as_it_was() {
    let project = repository("harmless", &[], "");
    let harmless = [(GET, "if self.amounts.is_empty() { None } else { self.amounts.get(&account).copied() }")];
    assert_says(
        &after(&project, &harmless, ""),
        true,
        &["against HEAD: same answers", "the new build opened what the base"],
    );

    let state = "git status --porcelain --ignored -uall && cat Cargo.lock .git/index | cksum";
    let before = project.passes(state);
    let again = project.passes(&format!("{AGAINST} --way-back --report ../harmless.md"));
    assert!(!again.contains("Compiling") && again.contains("the base opened what the new build"), "{again}");
    assert_eq!(project.passes(state), before);
    assert!(
        project.read("../harmless.md").starts_with("## twincheck: pass\n\n### ledger: pass against HEAD: same answers")
    );
}

#[test]
fn two_checkouts_that_share_a_target_folder_each_have_their_own_builds() {
    let first = repository("shared", &[], "");
    assert_says(&after(&first, &[], ""), true, &["same answers"]);

    first.passes("rm -rf ../shared-copy && cp -r . ../shared-copy");
    let second = Project(first.0.with_file_name("shared-copy"));
    second.write("src/lib.rs", &edited(&[WRONG_GET]));
    second.commit();
    assert_says(&after(&second, &[], ""), false, &["The answers to `Get` differ", "base:      None"]);

    // This change is older than the other checkout's last build.
    first.write("src/lib.rs", &edited(&[WRONG_GET]));
    second.passes("touch src/lib.rs && cargo twincheck test --no-deps --no-run");
    assert_says(&judge(&first, ""), false, &["The answers to `Get` differ", "new build: None"]);
}

#[test]
fn each_kind_of_regression_fails_and_is_shrunk() {
    let project = repository("regressed", &[], "");
    let run = after(&project, &[WRONG_GET], "--report ../regressed.md");
    assert_says(
        &run,
        false,
        &["1 new failure", "The answers to `Get` differ", "base:      Some(200)", "new build: None"],
    );
    assert_eq!(case(&run.1), ["Put(account: 0, amount: 200)", "Get(account: 0)"]);
    let report = project.read("../regressed.md");
    assert!(report.starts_with("## twincheck: FAIL\n") && report.contains("<summary>new: mismatch."), "{report}");
    assert!(!project.0.join("corpus").exists());

    let run = after(&project, &[SCAN], "");
    assert_says(
        &run,
        false,
        &["same answers, more work", "`Get` was flat in `Put`, but it is linear", "src/lib.rs:24"],
    );
    assert_eq!(case(&run.1).len(), 1, "{}", run.1);

    let tenfold = [("(0..100)", "(0..1000)")];
    let run = after(&project, &tenfold, "");
    assert_says(
        &run,
        false,
        &["same answers, more work", "`Digest` cost ", " on `blocks` in the base, and now ", "src/lib.rs:28"],
    );
    assert_eq!(case(&run.1), ["Digest(rounds: 0)"]);
    assert_says(&after(&project, &tenfold, "--threshold 12"), true, &["more work, within the tolerance"]);

    let run = after(&project, &[BIG_ENDIAN], "");
    assert_says(&run, false, &["On data that the base has stored: The answers to `Get` differ"]);
    assert_eq!(case(&run.1), ["Put(account: 1, amount: 0)", "SwitchTo(NewBuild)", "Get(account: 1)"]);
}

#[test]
fn an_optimization_is_reported_and_the_way_back_is_checked_on_request() {
    let project = repository("improved", &[SCAN], "");
    assert_says(&after(&project, &[], ""), true, &["same answers, less work", "linear → flat in Put"]);

    // It reads both forms, and writes the new one.
    let upgraded = [
        (
            "std::fs::read(&file).unwrap_or_default()",
            "std::fs::read(folder.join(\"v2\")).or(std::fs::read(&file)).unwrap_or_default()",
        ),
        ("std::fs::write(&self.file,", "std::fs::write(self.file.with_file_name(\"v2\"),"),
    ];
    assert_says(&after(&project, &upgraded, ""), true, &["same answers"]);
    assert_says(
        &after(&project, &upgraded, "--way-back"),
        false,
        &["Back in the base, on data that the new build has stored", "SwitchTo(Base)"],
    );
}

#[test]
fn no_threshold_allows_a_new_scan_or_a_failure_on_much_data() {
    let project = repository("steeper", &[], "");
    assert_says(
        &after(&project, &[SCAN], "--test twin --threshold inf"),
        false,
        &["`Get` was flat in `Put`, but it is"],
    );
    let limited = format!("assert!(self.amounts.len() < 3_000); {GET}");
    assert_says(&after(&project, &[(GET, &limited)], "--test twin --ops 100"), false, &["panicked in `Get`"]);
}

#[test]
fn with_a_reference_only_new_findings_fail() {
    let project = repository("aged", &[WRONG_GET], "reference: Model::default(),");
    assert_says(&after(&project, &[WRONG_GET], ""), true, &["· 1 old", "old: mismatch. The answers to `Get` differ"]);
    assert_says(&after(&project, &[], ""), true, &["· 1 fixed", "fixed: mismatch. The answers to `Get` differ"]);
    let run = after(&project, &[WRONG_GET, WRONG_DIGEST], "");
    assert_says(&run, false, &["1 new failure", "· 1 old"]);
    assert_eq!(case(&run.1), ["Digest(rounds: 251)"]);

    // A second fault in the op that has an old one.
    let both =
        (GET, "self.amounts.get(&account).copied().filter(|amount| *amount < 200).or((account == 2).then_some(1))");
    let run = after(&project, &[both], "");
    assert_says(&run, false, &["1 new failure", "· 1 old"]);
    assert_eq!(case(&run.1), ["Get(account: 2)"]);
}

#[test]
fn what_cannot_be_compared_is_an_error_that_says_what_to_do() {
    let project = repository("refused", &[("fn digest", "fn checksum")], "");
    let run = after(&project, &[], "--test twin --report ../refused.md");
    assert_says(&run, false, &["no method named `digest`", "does not compile against the base `HEAD`"]);
    assert!(project.read("../refused.md").starts_with("## twincheck: could not run\n"));
    assert_says(&after(&project, &[], ""), false, &["this suite does not compile against the base `HEAD`"]);

    assert_says(&project.shell("cargo twincheck test --against nowhere"), false, &["there is no revision `nowhere`"]);
    assert_says(&project.shell("TWINCHECK_AGAINST=HEAD cargo test"), false, &["needs `cargo twincheck test`"]);
    project.write("src/lib.rs", &edited(&[(GET, "self.amounts.values().next().copied().filter(|_| account > 0)")]));
    project.commit();
    assert_says(&project.shell(AGAINST), false, &["the base's answers vary from run to run", "`Get("]);
    assert_says(&project.shell(&format!("{AGAINST} no_such_test")), false, &["no suite ran"]);
    assert_says(&project.shell(&format!("{AGAINST} --threshold=0.5")), false, &["a factor of at least 1"]);

    let shallow = "git clone -q --depth 1 \"file://$PWD\" shallow && cp Cargo.lock shallow && cd shallow";
    assert_says(
        &project.shell(&format!("{shallow} && {AGAINST}~1")),
        false,
        &["this clone is shallow", "fetch-depth: 0"],
    );
}

/// The ledger's hash map makes every count noisy.
#[test]
#[ignore = "takes minutes"]
fn many_seeds() {
    let project = repository("itself", &[], "");
    let failed: Vec<_> = (1..=100)
        .map(|seed| project.shell(&format!("TWINCHECK_SEED={seed} {AGAINST} --test twin")))
        .filter(|run| run.0 != Some(0))
        .collect();
    assert!(failed.is_empty(), "{} of 100:\n{}", failed.len(), failed[0].1);
}
