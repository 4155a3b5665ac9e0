//! A correct engine on a scratch disk that is too small.

use crate::toy::{Map, Op, apply, reference, test_command};
use std::fs::File;
use std::io::Write;
use std::process::Command;

#[test]
#[ignore = "run by another test"]
fn logs_each_put() {
    let tidies_up = std::env::var_os("TIDIES_UP").is_some();
    let open = |env: &twincheck::Env| (Map::new(), env.dir().join("log"));
    let logged = move |(map, log): &mut (Map, std::path::PathBuf), op: &Op| {
        let written = File::options().create(true).append(true).open(&log).unwrap().write_all(&[1; 100_000]);
        if tidies_up && written.is_err() {
            std::fs::remove_file(log).unwrap();
        }
        written.unwrap();
        apply(map, op)
    };
    reference().candidate("log", open, logged).ops(300).check();
}

#[test]
#[ignore = "mounts a small disk, which takes root or user namespaces"]
fn a_full_disk_is_named_and_is_no_finding() {
    let run = |size: &str, variables: &[(&str, &str)]| {
        let (home, disk) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let test = test_command("full_disk::logs_each_put");
        let mut command = Command::new("unshare");
        command.args(["-rm", "sh", "-c", r#"mount -t tmpfs -o "size=$0" none "$TMPDIR" && exec "$@""#, size]);
        command.arg(test.get_program()).args(test.get_args()).env_remove("CI").envs(variables.iter().copied());
        let output = command.env("TMPDIR", disk.path()).env("TWINCHECK_JOBS", "1").current_dir(&home).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(home.path().read_dir().unwrap().count(), 0, "{text}");
        (output.status.success(), text.replace(disk.path().to_str().unwrap(), "DISK"))
    };
    let (passed, text) = run("8m", &[]);
    assert!(passed, "{text}");
    for (size, variables) in [("4k", &[][..]), ("512k", &[]), ("512k", &[("TIDIES_UP", "1")])] {
        let (passed, text) = run(size, variables);
        assert!(!passed && text.contains("could not run: DISK: the disk for scratch folders is full"), "{text}");
    }
}
