//! `cargo twincheck`, end to end, on a copy of the tutorial's crate.

use crate::project::{assert_says, root};
use std::path::{Path, PathBuf};
use std::process::Command;

const NAMED_CRATE: &str = r#"
#[test]
fn bitmap() {
    let apply = |bitmap: &mut roaring::RoaringBitmap, key: &u16| {
        bitmap.insert((*key).into());
        bitmap.iter().filter(|other| other % 3 == 0).count()
    };
    twincheck::suite("bitmap", twincheck::ops::arbitrary::<u16>())
        .reference(|_| Default::default(), apply)
        .candidate("roaring", |_| Default::default(), apply)
        .probe(twincheck::probe::blocks().of_crate("roaring"))
        .contract(|_| twincheck::Cost::at_most(300).on("blocks.roaring"))
        .check();
}
"#;

/// Kept between runs, so that only the first builds the dependencies.
fn project() -> PathBuf {
    let (root, project) = (root(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("tutorial"));
    let copy = |file: &str, edit: &dyn Fn(String) -> String| {
        std::fs::create_dir_all(project.join(file).parent().unwrap()).unwrap();
        std::fs::write(
            project.join(file),
            edit(std::fs::read_to_string(root.join("examples/tutorial").join(file)).unwrap()),
        )
        .unwrap();
    };
    copy("Cargo.toml", &|text| text.replace(r#""../.." }"#, &format!("{root:?} }}\nroaring = \"0.12\"")));
    copy("src/lib.rs", &|text| text);
    copy("tests/twin.rs", &|text| text + NAMED_CRATE);
    // The workspace's versions are downloaded already.
    std::fs::copy(root.join("Cargo.lock"), project.join("Cargo.lock")).unwrap();
    drop(std::fs::remove_dir_all(project.join("corpus")));
    project
}

/// Whether it passed, and all that it printed. The seed is that of the tutorial's output.
fn test(project: &Path, instrumented: bool, arguments: &[&str], survey: &str) -> (bool, String) {
    let mut command = Command::new(if instrumented { env!("CARGO_BIN_EXE_cargo-twincheck") } else { env!("CARGO") });
    command.arg("test").args(arguments).current_dir(project).env("CARGO_TARGET_DIR", project.join("target"));
    command.env("TWINCHECK_ROUNDS", "1");
    let output = command.env("TWINCHECK_SURVEY", survey).env("TWINCHECK_SEED", "1").env("CI", "1").output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// The first table of blame. A backtrace below it names the same functions.
fn blamed_lines(output: &str) -> Vec<&str> {
    output
        .lines()
        .skip_while(|line| !line.contains("line to blame"))
        .skip(1)
        .take_while(|line| !line.is_empty())
        .collect()
}

#[test]
fn one_command_names_the_line_and_no_build_is_stale() {
    let project = project();
    let (passed, survey) = test(&project, true, &["inbox"], "accept");
    assert!(passed, "{survey}");
    assert_says(&survey, "`Deliver` is linear in `Deliver+Archive`");
    let line = include_str!("../../../examples/tutorial/src/lib.rs")
        .lines()
        .position(|line| line.contains(".contains("))
        .unwrap()
        + 1;
    let blamed = blamed_lines(&survey)[0];
    assert_says(blamed, &format!(" src/lib.rs:{line} "));
    assert_says(blamed, "Inbox::deliver");
    // The scan passes each archived id once.
    let per_unit: f64 = blamed.split_whitespace().next().unwrap().parse().unwrap();
    assert!((0.9..1.1).contains(&per_unit), "{survey}");
    // The tutorial shows this code, and blames this line.
    let tutorial = include_str!("../../../docs/tutorial.md");
    for part in [
        include_str!("../../../examples/tutorial/src/lib.rs"),
        include_str!("../../../examples/tutorial/tests/twin.rs"),
    ] {
        assert_says(tutorial, part);
    }
    assert_says(tutorial, &format!(" src/lib.rs:{line} "));

    // Off, with a crate added, and on again: each build sees exactly what it should.
    assert_says(
        test(&project, false, &["inbox", "--", "--nocapture"], "").1,
        "not checked, since this build does not count them: `alloc.bytes`, `alloc.calls`, `blocks`",
    );
    assert_says(
        test(&project, false, &["inbox"], "1").1,
        "nothing counts in suite `inbox`. Run it with `cargo twincheck test`",
    );
    let counted = test(&project, true, &["--count", "roaring", "bitmap"], "").1;
    assert_says(&counted, "may cost 300 on `blocks.roaring`");
    assert!(
        blamed_lines(&counted)[0].contains("/src/bitmap/")
            && blamed_lines(&counted).iter().all(|line| !line.contains("twin::bitmap"))
            && !counted.contains("Compiling byteorder")
            && !counted.contains("Compiling twincheck"),
        "{counted}"
    );
    assert_says(test(&project, true, &["bitmap"], "").1, "Add `--count roaring`");
    assert_says(test(&project, false, &["bitmap"], "").1, "this program is not instrumented");
    assert_says(test(&project, true, &["--count", "nonesuch"], "").1, "does not depend on a crate of that name");

    // A new scan fails the record, and is blamed.
    let source = std::fs::read_to_string(project.join("src/lib.rs")).unwrap();
    let scans_unread = source.replace("self.unread.contains_key(&id)", "self.unread.keys().any(|other| *other == id)");
    std::fs::write(project.join("src/lib.rs"), scans_unread).unwrap();
    let (passed, regression) = test(&project, true, &["inbox"], "");
    assert!(!passed && regression.contains("Inbox::is_unread"), "{regression}");
    assert_says(regression, "`IsUnread` is recorded as logarithmic in `Deliver`, but it is linear.");
}
