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
    let open = |env: &twincheck::Env| {
        std::fs::write(env.dir().join("data"), "x").unwrap();
        (Map::new(), 0)
    };
    let apply = move |(map, ops): &mut (Map, usize), op: &Op| {
        *ops += 1;
        if is_hit(map, op) && *ops < 3 && std::fs::exists(Path::new(&marks).join("corpus/toy")).unwrap() {
            std::fs::write(Path::new(&marks).join("stuck"), std::process::id().to_string()).unwrap();
            std::thread::sleep(Duration::MAX);
        }
        if is_hit(map, op) { Vec::new() } else { apply(map, op) }
    };
    reference().candidate("planted", open, apply).hang_limit(Duration::from_secs(3600)).check();
}

fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    (0..6_000)
        .inspect(|_| std::thread::sleep(Duration::from_millis(20)))
        .find_map(|_| check())
        .unwrap_or_else(|| panic!("never: {what}"))
}

#[test]
fn ctrl_c_or_a_kill_leaves_the_best_case_so_far_and_nothing_else() {
    for name in ["-INT", "-KILL"] {
        let dir = tempfile::tempdir().unwrap();
        let (scratch, corpus) = (dir.path().join("scratch"), dir.path().join("corpus"));
        std::fs::create_dir(&scratch).unwrap();
        let mut command = test_command("interrupts::stuck_while_shrinking");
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
        let mut parent = command.process_group(0).stdout(Stdio::null()).spawn().unwrap();
        let worker: u32 = eventually("stuck", || std::fs::read_to_string(dir.path().join("stuck")).ok()?.parse().ok());
        assert!(
            Command::new("bash")
                .args(["-c", r#"kill "$0" -- "-$1""#, name, &parent.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
        assert!(!parent.wait().unwrap().success());

        let is_gone =
            || std::fs::read_to_string(format!("/proc/{worker}/stat")).map_or(true, |stat| stat.contains(") Z "));
        eventually("cleaned up", || (is_gone() && std::fs::read_dir(&scratch).unwrap().count() == 0).then_some(()));
        assert_eq!(std::fs::read_dir(corpus.join("toy")).unwrap().count(), 1);
        let replayed = forgetful().build().replay(&corpus, &settings(&corpus).in_process(true)).unwrap();
        assert!(!replayed.passed(), "{replayed}");
    }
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
