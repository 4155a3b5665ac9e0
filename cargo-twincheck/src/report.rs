//! Gathers the pages that the suites leave, under one verdict.

use crate::arguments::Arguments;
use crate::process::Result;
use crate::verbs::Verb;
use std::io;
use std::path::{Path, PathBuf};
use twincheck::__tool::{AGAINST, RAN, REPORT};

/// The page that is our own. By its name it comes last.
const REMARK: &str = "remark";

pub struct Report {
    pub pages: PathBuf,
    file: Option<PathBuf>,
}

impl Report {
    pub fn new(arguments: &Arguments, scratch: &Path) -> Report {
        Report { pages: scratch.join("pages"), file: arguments.setting(&REPORT).map(PathBuf::from) }
    }

    /// The report of an earlier run is gone from here on.
    pub fn start(&self) -> Result<()> {
        std::fs::create_dir(&self.pages).map_err(|error| format!("cannot make {}: {error}", self.pages.display()))?;
        self.unfinished()
    }

    /// Adds a line below the suites.
    pub fn remark(&self, text: &str) -> Result<()> {
        let file = self.pages.join(REMARK);
        std::fs::write(&file, text).map_err(|error| format!("cannot write {}: {error}", file.display()))
    }

    /// It has the suites that have ended so far.
    pub fn unfinished(&self) -> Result<()> {
        self.write("the run did not end")
    }

    /// Passes the exit status on, unless it would be green with nothing checked.
    pub fn finish(&self, outcome: Result<u8>, verb: Verb, arguments: &Arguments) -> Result<u8> {
        let is_run = verb != Verb::Build && !arguments.runs_nothing();
        let outcome = match outcome {
            Ok(0) if is_run => self.has_checked(verb, arguments).map(|()| 0),
            outcome => outcome,
        };
        let verdict = match &outcome {
            Ok(0) if is_run => "pass".to_owned(),
            Ok(0) => "built, and not run".to_owned(),
            Ok(_) if self.names()?.iter().any(|name| name.starts_with("fail")) => "FAIL".to_owned(),
            Ok(_) => "FAIL, outside the suites; see the log".to_owned(),
            Err(error) => format!("could not run\n\n    {}", error.replace('\n', "\n    ")),
        };
        self.write(&verdict).and(outcome)
    }

    fn has_checked(&self, verb: Verb, arguments: &Arguments) -> Result<()> {
        let needs_a_verdict = self.file.is_some() || arguments.setting(&AGAINST).is_some();
        if needs_a_verdict && self.names()?.iter().all(|name| name == REMARK) {
            return Err("no suite ran to a verdict, so nothing was checked. A filter must match a test that ends in \
                        `.check()`, and a program must be given `run` or `compare`"
                .to_owned());
        }
        if verb == Verb::Test && !self.pages.join(RAN).exists() {
            return Err("no suite ran, so nothing was checked. A filter must match a test that runs a suite, and \
                        `-- --list` shows the tests. In a workspace, add `-p PACKAGE` or `--workspace`"
                .to_owned());
        }
        Ok(())
    }

    /// Those of the pages, with `fail` before `pass`.
    fn names(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in self.pages.read_dir().map_err(unreadable)? {
            names.push(entry.map_err(unreadable)?.file_name().display().to_string());
        }
        names.retain(|name| name != RAN);
        names.sort();
        Ok(names)
    }

    fn write(&self, verdict: &str) -> Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        let mut text = format!("## twincheck: {verdict}\n\n");
        for name in self.names()? {
            text += &std::fs::read_to_string(self.pages.join(name)).map_err(unreadable)?;
        }
        std::fs::write(file, text).map_err(|error| format!("cannot write the report {}: {error}", file.display()))
    }
}

fn unreadable(error: io::Error) -> String {
    format!("cannot read what the suites have reported: {error}")
}
