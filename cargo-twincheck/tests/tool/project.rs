//! A crate of a user's own. All of them build in one folder, which is kept, so that only the first builds twincheck.

use std::path::{Path, PathBuf};
use std::process::Command;

pub const GIT: &str =
    "git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false -c protocol.file.allow=always";

/// The top of a workspace whose builds share the harness with those of a new project.
pub const WORKSPACE: &str = "[profile.dev]\ndebug = false\n[workspace]\nresolver = \"3\"\n";

/// A test with the smallest of suites, whose one op `Number` answers with `expression`.
pub fn number_suite(expression: &str) -> String {
    format!(
        "twincheck::calls! {{
            suite numbers {{ candidate: () }}
            fn number() {{ {expression} }}
         }}
         #[test] fn twin() {{ numbers().ops(10).trials(0).check() }}"
    )
}

/// Of this repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

#[track_caller]
pub fn assert_says(text: impl ToString, expected: &str) {
    let text = text.to_string();
    assert!(text.contains(expected), "expected {expected:?} in:\n{text}");
}

pub struct Project(pub PathBuf);

impl Project {
    /// `more` goes at the end of its manifest, which is in `[dependencies]`.
    pub fn new(name: &str, more: &str) -> Project {
        let (root, project) = (root(), Project(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)));
        drop(std::fs::remove_dir_all(&project.0));
        project.write(
            "Cargo.toml",
            &format!(
                "[package]\nname = {name:?}\nedition = \"2024\"\n[workspace]\n[profile.dev]\ndebug = false\n\
                 [dependencies]\n{}{more}",
                Project::harness()
            ),
        );
        // The workspace's versions are downloaded already.
        std::fs::copy(root.join("Cargo.lock"), project.0.join("Cargo.lock")).unwrap();
        project
    }

    pub fn write(&self, file: &str, text: &str) {
        std::fs::create_dir_all(self.0.join(file).parent().unwrap()).unwrap();
        std::fs::write(self.0.join(file), text).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.0.join(file)).unwrap()
    }

    /// The line of a new project's manifest that names the harness.
    pub fn harness() -> String {
        format!("twincheck = {{ path = {:?}, features = [\"cli\", \"tokio-1\"] }}\n", root())
    }

    /// Writes a package in `folder`. `more` goes at the end of its manifest.
    pub fn package(&self, folder: &str, name: &str, more: &str, library: &str) {
        let head = format!("[package]\nname = {name:?}\nversion = \"1.0.0\"\nedition = \"2024\"\n");
        self.write(&format!("{folder}/Cargo.toml"), &(head + more));
        self.write(&format!("{folder}/src/lib.rs"), library);
    }

    pub fn edit(&self, file: &str, from: &str, to: &str) {
        let text = self.read(file);
        assert!(text.contains(from), "{from}\n{text}");
        self.write(file, &text.replace(from, to));
    }

    pub fn commit(&self) {
        self.passes(&format!("git init -q && git add -A && {GIT} commit -q -m base"));
    }

    /// Runs a line for the shell.
    pub fn command(&self, line: &str) -> Command {
        let tool = Path::new(env!("CARGO_BIN_EXE_cargo-twincheck")).parent().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(&self.0);
        command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("users-target"));
        command.env("PATH", format!("{}:{}", tool.display(), std::env::var("PATH").unwrap()));
        command.env_remove("CI").env("TWINCHECK_SEED", "1").env("TWINCHECK_ROUNDS", "1").env("RUST_BACKTRACE", "0");
        command
    }

    /// The exit status of a line for the shell, its standard output, and its standard error.
    pub fn streams(&self, line: &str) -> (Option<i32>, String, String) {
        let output = self.command(line).output().unwrap();
        let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        (output.status.code(), out, error)
    }

    pub fn shell(&self, line: &str) -> (Option<i32>, String) {
        let (status, out, error) = self.streams(line);
        (status, out + &error)
    }

    #[track_caller]
    pub fn passes(&self, line: &str) -> String {
        let (status, output) = self.shell(line);
        assert_eq!(status, Some(0), "{line}\n{output}");
        output
    }

    #[track_caller]
    pub fn fails(&self, line: &str) -> String {
        let (status, output) = self.shell(line);
        assert_ne!(status, Some(0), "{line}\n{output}");
        output
    }
}
