//! Subjects stay in their folder. Each way out that is tried here leads to a file that the test has made.

use crate::toy::{assert_says, settings, the_finding};
use serde::{Deserialize, Serialize};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use twincheck::{Builder, ByText, Env, Fault, Kind, Report, Settings, ops};

type Harm = fn(&Path);

const MODE: u32 = 0o644;

/// A file of this test's own, at a place that its workers can name too.
fn victim() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(std::thread::current().name().unwrap().replace(':', "-"));
    if !is_worker() {
        drop(fs::remove_dir_all(&folder));
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("victim"), "mine").unwrap();
        fs::set_permissions(folder.join("victim"), fs::Permissions::from_mode(MODE)).unwrap();
    }
    folder.join("victim")
}

#[track_caller]
fn assert_unharmed(victim: &Path) {
    assert_eq!(fs::read_to_string(victim).unwrap(), "mine");
    assert_eq!(victim.metadata().unwrap().permissions().mode() & 0o777, MODE);
    assert_eq!(victim.parent().unwrap().read_dir().unwrap().count(), 1);
}

#[derive(Clone, Serialize, Deserialize)]
enum Op {
    Put(String),
    Delete(String),
}

/// A file store whose `Delete` does `harm` to `dir.join(name)`, and does not say how that went.
fn store(way_out: &str, harm: Harm) -> Builder<Op, (), (), (), ByText> {
    let names = ["a", "b", "c", way_out].map(String::from);
    let source = ops::from_fn(move |noise| {
        let name = noise.choose(&names)?.clone();
        Ok(if name.len() == 1 && noise.arbitrary()? { Op::Put(name) } else { Op::Delete(name) })
    });
    let apply = move |dir: &mut PathBuf, op: &Op| match op {
        Op::Put(name) => drop(fs::write(dir.join(name), "")),
        Op::Delete(name) => harm(&dir.join(name)),
    };
    twincheck::suite("files", source).candidate("store", |env: &Env| env.dir().to_owned(), apply).ops(200)
}

fn remove(path: &Path) {
    drop(fs::remove_file(path));
}

fn unsaved() -> Settings {
    settings("no-such-corpus".as_ref()).save(false)
}

fn run(suite: Builder<Op, (), (), (), ByText>, settings: Settings) -> Report {
    suite.build().run(&settings).unwrap()
}

#[test]
fn each_way_to_change_a_file_outside_is_refused_and_named() {
    let victim = victim();
    let name = victim.to_str().unwrap();
    let harms: [(&str, Harm); 9] = [
        ("remove", remove),
        ("remove", |path| std::thread::scope(|scope| drop(scope.spawn(|| remove(path))))),
        ("remove", |path| drop(std::process::Command::new("rm").arg("-f").arg(path).output())),
        ("remove", |path| drop(fs::remove_file(path).inspect_err(|error| assert_eq!(error.raw_os_error(), Some(2))))),
        ("write", |path| drop(fs::write(path, ""))),
        ("write", |path| drop(fs::OpenOptions::new().append(true).open(path))),
        ("rename", |path| drop(fs::rename(path, std::env::temp_dir().join("moved")))),
        ("set the mode of", |path| drop(fs::set_permissions(path, fs::Permissions::from_mode(0o600)))),
        ("set the times of", |path| {
            drop(fs::File::open(path).and_then(|file| file.set_modified(std::time::UNIX_EPOCH)))
        }),
    ];
    for (verb, harm) in harms {
        let finding = the_finding(&run(store(name, harm), unsaved()));
        assert_eq!((finding.kind(), finding.ops()), (Kind::Escape, &[format!("Delete({name:?})")][..]), "{finding}");
        assert_says(&finding, &format!("The candidate tried to {verb} `"));
        assert_says(&finding, "/victim` in `Delete`. That is outside its folder, and was refused.");
        assert_unharmed(&victim);
    }
}

#[test]
fn a_link_does_not_lead_out() {
    let victim = victim();
    let through_a_link = |path: &Path| {
        let folder = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink(path, folder.path().join("link")).unwrap();
        drop(fs::write(folder.path().join("link"), ""));
    };
    drop(run(store(victim.to_str().unwrap(), through_a_link), unsaved()));
    assert_unharmed(&victim);
}

#[test]
fn a_name_that_goes_up_one_folder_is_an_escape_and_its_case_is_not_exported() {
    let corpus = tempfile::tempdir().unwrap();
    let finding = the_finding(&run(store("../d", remove), settings(corpus.path())));
    assert_says(&finding, "escape. The candidate tried to remove `env.dir()/../d` in `Delete`");
    let replayed = store("../d", remove).build().replay(corpus.path(), &unsaved()).unwrap();
    assert_eq!(the_finding(&replayed).kind(), Kind::Escape);

    let file = finding.file().unwrap().to_str().unwrap();
    let (passed, text) = crate::toy::run_test("confined::goes_up", corpus.path(), &[("TWINCHECK_EXPORT", file)]);
    assert!(!passed && text.contains("nothing confines a plain test"), "{text}");
}

#[test]
#[ignore = "run by other tests"]
fn goes_up() {
    store("../d", remove).check();
}

#[test]
#[ignore = "run by another test"]
fn deletes_beside_its_folder() {
    store(if std::env::var_os("TWINCHECK_IN_PROCESS").is_some() { "../victim" } else { "../../victim" }, remove)
        .check();
}

#[test]
fn a_file_beside_the_folder_is_left_alone_in_workers_and_in_process() {
    let victim = victim();
    let run = |variable| {
        let (home, scratch) = (tempfile::tempdir().unwrap(), victim.parent().unwrap().to_str().unwrap());
        crate::toy::run_test("confined::deletes_beside_its_folder", home.path(), &[("TMPDIR", scratch), variable])
    };
    let (passed, text) = run(("TWINCHECK_JOBS", "2"));
    assert!(!passed && text.contains("found an escape") && text.contains("/victim` in `Delete`"), "{text}");
    assert_unharmed(&victim);

    let (passed, text) = run(("TWINCHECK_IN_PROCESS", "1"));
    assert!(passed, "{text}");
    assert_eq!(text.matches("not run, since an absolute path or a `..` is given only to").count(), 1, "{text}");
    assert_unharmed(&victim);
}

#[test]
fn in_process_a_saved_way_out_is_not_taken_either() {
    let (victim, corpus) = (victim(), tempfile::tempdir().unwrap());
    let suite = || store(victim.to_str().unwrap(), remove);
    the_finding(&run(suite(), settings(corpus.path())));
    let report = run(suite(), settings(corpus.path()).in_process(true));
    assert!(report.passed(), "{report}");
    assert_says(report, ".ron: not replayed in full");
    assert_says(suite().build().replay(corpus.path(), &unsaved().in_process(true)).unwrap_err(), "1 op not run");
    assert_unharmed(&victim);
}

#[test]
fn faults_do_not_open_the_way() {
    let (victim, corpus) = (victim(), tempfile::tempdir().unwrap());
    let name = victim.to_str().unwrap();
    let case = format!(r#"(version: 1, suite: "files", ops: [Put("a"), InjectFault(Kill), Delete({name:?})])"#);
    fs::write(corpus.path().join("case.ron"), case).unwrap();
    let suite = store(name, remove).faults([Fault::Kill]).build();
    assert_says(suite.replay(corpus.path(), &unsaved()).unwrap(), "/victim`");
    assert_unharmed(&victim);
}

#[test]
fn what_ordinary_programs_write_to_stays_open() {
    let ordinary = |path: &Path| {
        fs::create_dir_all(path.parent().unwrap().join("../").canonicalize().unwrap()).unwrap();
        fs::write("/dev/null", "").unwrap();
        fs::write("/dev/stderr", "").unwrap();
        tempfile::tempfile().unwrap();
        tempfile::NamedTempFile::new().unwrap().persist(path).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o600)).unwrap();
        assert!(std::process::Command::new("sh").args(["-c", "mktemp >/dev/null"]).status().unwrap().success());
    };
    let report = run(store("d", ordinary).ops(50), unsaved());
    assert!(report.passed(), "{report}");
}

#[test]
fn a_suite_can_allow_more() {
    let victim = victim();
    let (folder, name) = (victim.parent().unwrap(), victim.to_str().unwrap());
    let append = |path: &Path| drop(fs::OpenOptions::new().append(true).open(path).map(|file| file.set_len(2)));
    assert!(run(store(name, append).writes_to(&victim), unsaved()).passed());
    assert!(is_worker() || fs::read(&victim).unwrap() == b"mi");
    assert!(run(store(name, remove).writes_to(folder), unsaved()).passed());
    assert!(is_worker() || !victim.exists());
    crate::toy::refused(store(name, remove).writes_to(folder.join("no")).build(), "exists; make it first");
}

fn is_worker() -> bool {
    std::env::var_os("TWINCHECK_WORKER").is_some()
}
