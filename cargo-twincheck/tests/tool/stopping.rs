//! `cargo twincheck` leaves nothing behind, however it is stopped.

use crate::project::{Project, number_suite};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

/// Where `STALL` names this place, it says so and waits.
const STALL: &str = r#"
pub fn stall(place: &str) {
    if std::env::var("STALL").is_ok_and(|wanted| wanted == place) {
        std::net::TcpStream::connect(std::env::var("STALLED").unwrap()).unwrap();
        std::thread::sleep(std::time::Duration::from_secs(60));
    }
}"#;

/// The command lines of the processes whose temporary folder is in `folder`.
fn processes_in(folder: &Path) -> Vec<String> {
    let text = |path| String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned();
    let all = std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let ours = all.filter(|process| text(process.join("environ")).contains(&format!("TMPDIR={}", folder.display())));
    ours.map(|process| text(process.join("cmdline"))).collect()
}

#[test]
fn a_signal_leaves_no_folder_and_no_child_and_keeps_the_report() {
    let project = Project::new("stopped", "");
    project.write("src/lib.rs", STALL);
    project.write("tests/a.rs", &number_suite("1"));
    project.write("tests/b.rs", &number_suite("stopped::stall(\"op\")"));
    project.write(
        "build.rs",
        "include!(\"src/lib.rs\"); fn main() { println!(\"cargo::rerun-if-env-changed=STALL\"); stall(\"build\") }",
    );
    project.commit();
    for (place, signal, is_for_the_group) in [
        ("build", libc::SIGKILL, false),
        ("op", libc::SIGKILL, false),
        ("op", libc::SIGINT, true),
        ("op", libc::SIGKILL, true),
    ] {
        let temporary = tempfile::tempdir().unwrap();
        let stalled = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        stalled.set_nonblocking(true).unwrap();
        let mut command =
            project.command("exec cargo twincheck test --no-deps --against HEAD --test a --test b --report report.md");
        command
            .env("TMPDIR", temporary.path())
            .env("STALL", place)
            .env("STALLED", stalled.local_addr().unwrap().to_string());
        command.stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        // A job in the background starts with Ctrl-C ignored.
        // SAFETY: `signal` may be called after a fork.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                Ok(())
            })
        };
        let mut run = command.spawn().unwrap();
        while stalled.accept().is_err() {
            assert_eq!(run.try_wait().unwrap(), None, "it never came to the {place}");
            std::thread::sleep(Duration::from_millis(20));
        }
        let id = run.id() as i32;
        // SAFETY: it takes no pointer, and the process is this test's own child.
        unsafe { libc::kill(if is_for_the_group { -id } else { id }, signal) };
        run.wait().unwrap();

        let start = Instant::now();
        while !processes_in(temporary.path()).is_empty() && start.elapsed() < Duration::from_secs(10) {
            std::thread::sleep(Duration::from_millis(20));
        }
        assert_eq!(processes_in(temporary.path()), [""; 0], "{place}, {signal}");
        assert_eq!(
            Vec::from_iter(temporary.path().read_dir().unwrap().flatten().map(|entry| entry.file_name())),
            [""; 0]
        );
        let report = project.read("report.md");
        assert!(report.starts_with("## twincheck: the run did not end"), "{report}");
        assert_eq!(report.contains("numbers: pass against HEAD"), place == "op", "{report}");
    }
}
