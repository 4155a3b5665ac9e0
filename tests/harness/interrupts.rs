//! A run that is killed, or cannot save.
#![cfg(target_os = "linux")]

use crate::toy::*;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

/// Finds its bug at once, and then hangs on the first attempt to shrink it to under 3 ops.
#[test]
#[ignore = "hangs on purpose; the test below kills it"]
fn stuck_while_shrinking() {
    let Some(marks) = std::env::var_os("MARKS") else { return };
    let suite = reference().writes_to(&marks);
    let open = |env: &twincheck::Env| {
        std::fs::write(env.dir().join("data"), "x").unwrap();
        (Map::new(), 0)
    };
    let apply = move |(map, ops): &mut (Map, usize), op: &Op| {
        *ops += 1;
        if is_hit(map, op) && *ops < 3 && std::fs::exists(Path::new(&marks).join("corpus/toy")).unwrap() {
            mark("stuck", std::process::id());
            std::thread::sleep(Duration::MAX);
        }
        if is_hit(map, op) { Vec::new() } else { apply(map, op) }
    };
    suite.candidate("planted", open, apply).hang_limit(Duration::from_secs(3600)).check();
}

fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    (0..24_000)
        .inspect(|_| std::thread::sleep(Duration::from_millis(5)))
        .find_map(|_| check())
        .unwrap_or_else(|| panic!("never: {what}"))
}

/// Runs one of the ignored tests here until it leaves the mark `stuck`, sends its process group `signal`, and
/// waits until its scratch folders and the process named in the mark are gone. It gives the folder of marks.
fn interrupted(test: &str, signal: &str) -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    let (scratch, corpus) = (dir.path().join("scratch"), dir.path().join("corpus"));
    [&scratch, &corpus].into_iter().for_each(|folder| std::fs::create_dir(folder).unwrap());
    let mut command = test_command(&format!("interrupts::{test}"));
    command
        .env("MARKS", dir.path())
        .env("TMPDIR", &scratch)
        .env("TWINCHECK_CORPUS", &corpus)
        .env("TWINCHECK_SEED", "1");
    // SAFETY: `signal` may be called between fork and exec. A shell starts background jobs with
    // SIGINT ignored, and this restores its default.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            Ok(())
        })
    };
    let log = std::fs::File::create(dir.path().join("log")).unwrap();
    let mut parent = command.process_group(0).stdout(Stdio::null()).stderr(log).spawn().unwrap();
    let stuck: u32 = eventually("stuck", || std::fs::read_to_string(dir.path().join("stuck")).ok()?.parse().ok());
    let kill = Command::new("bash").args(["-c", r#"kill "$0" -- "-$1""#, signal, &parent.id().to_string()]).status();
    assert!(kill.unwrap().success() && !parent.wait().unwrap().success());
    let is_gone = || std::fs::read_to_string(format!("/proc/{stuck}/stat")).map_or(true, |stat| stat.contains(") Z "));
    eventually("cleaned up", || (is_gone() && std::fs::read_dir(&scratch).unwrap().count() == 0).then_some(()));
    dir
}

fn mark(name: &str, process: u32) {
    let Some(marks) = std::env::var_os("MARKS") else { return };
    let draft = tempfile::NamedTempFile::new_in(&marks).unwrap();
    std::fs::write(&draft, process.to_string()).unwrap();
    draft.persist(Path::new(&marks).join(name)).unwrap();
}

#[test]
fn ctrl_c_or_a_kill_leaves_the_best_case_so_far_and_nothing_else() {
    for signal in ["-INT", "-KILL"] {
        let marks = interrupted("stuck_while_shrinking", signal);
        let corpus = marks.path().join("corpus");
        assert_eq!(std::fs::read_dir(corpus.join("toy")).unwrap().count(), 1);
        let replayed = forgetful().build().replay(&corpus, &settings(&corpus).in_process(true)).unwrap();
        assert!(!replayed.passed(), "{replayed}");
        let log = std::fs::read_to_string(marks.path().join("log")).unwrap();
        assert_eq!(log.contains("\ntoy / planted: mismatch."), signal == "-INT", "{log}");
    }
}

#[test]
#[ignore = "slow on purpose; the test below stops it"]
fn slow_to_open() {
    let Some(marks) = std::env::var_os("MARKS") else { return };
    let log = Path::new(&marks).join("log");
    let open = move |_: &twincheck::Env| {
        std::thread::sleep(Duration::from_millis(200));
        if std::fs::read_to_string(&log).unwrap().contains("twincheck: toy: searching, after") {
            mark("stuck", std::process::id());
        }
        Map::new()
    };
    reference().writes_to(&marks).candidate("slow", open, apply).round_of(1_000_000).check();
}

#[test]
fn a_slow_run_tells_its_log_what_it_is_doing_and_how_far_it_got() {
    let marks = interrupted("slow_to_open", "-INT");
    let log = std::fs::read_to_string(marks.path().join("log")).unwrap();
    assert!(log.contains("the run was stopped. It had got this far: "), "{log}");
}

#[test]
#[ignore = "hangs on purpose; the test below kills it"]
fn stuck_before_the_check() {
    if std::env::var_os("MARKS").is_some() && std::env::var_os("TWINCHECK_WORKER").is_some() {
        mark("stuck", std::process::id());
        std::thread::sleep(Duration::MAX);
    }
    with_fault(|_, _| {}).check();
}

#[test]
fn ctrl_c_ends_a_worker_that_has_not_reached_its_suite() {
    interrupted("stuck_before_the_check", "-INT");
}

#[test]
#[ignore = "crashes on purpose; the test below kills it"]
fn crashing_with_children() {
    let Some(marks) = std::env::var_os("MARKS") else { return };
    let corpus = Path::new(&marks).join("corpus");
    let suite = reference().writes_to(&marks);
    let open = |env: &twincheck::Env| (std::fs::write(env.dir().join("data"), "x").unwrap(), Map::new()).1;
    let apply = move |map: &mut Map, op: &Op| {
        if is_hit(map, op) {
            let child = Command::new("sleep").arg("600").env_clear().process_group(0).spawn().unwrap();
            if Path::new(&marks).join("corpus/toy").exists() {
                mark("stuck", child.id());
            }
            std::process::abort();
        }
        apply(map, op)
    };
    let suite = suite.candidate("planted", open, apply).build();
    // So that the run is still under way when it is interrupted. A test that fails before that removes the folder.
    while corpus.exists() {
        drop(suite.run(&settings(&corpus)));
    }
}

#[test]
fn ctrl_c_while_a_crash_is_shrunk_leaves_no_folder_and_no_child() {
    (0..10).for_each(|_| drop(interrupted("crashing_with_children", "-INT")));
}

#[test]
fn a_corpus_that_cannot_be_written_does_not_lose_the_finding() {
    // Permissions do not stop root, but nobody can make a folder here.
    let finding = the_finding(&forgetful().build().run(&settings("/proc/corpus".as_ref())).unwrap());
    assert_says(&finding, "not saved in /proc/corpus/toy: ");
    assert_says(&finding, "ops: [\n        Put(0, 0),\n        Get(0),\n    ],\n)");
}

/// With a file size limit of zero, a write fails as it does on a full disk.
#[test]
fn a_full_disk_does_not_lose_the_finding_or_leave_half_a_file() {
    let dir = tempfile::tempdir().unwrap();
    let mut limited = Command::new("bash");
    limited.args(["-c", r#"trap "" XFSZ; ulimit -f 0; exec "$0" "$@""#]).arg(std::env::current_exe().unwrap());
    limited.args(["under_test::second_of_two_checks_fails", "--exact", "--ignored"]).current_dir(&dir);
    let output = limited.env("TWINCHECK_IN_PROCESS", "1").env_remove("CI").output().unwrap();
    assert_says(String::from_utf8_lossy(&output.stdout), "to keep it, put this in a .ron file");
    assert_eq!(std::fs::read_dir(dir.path().join("corpus/toy")).unwrap().count(), 0);
}
