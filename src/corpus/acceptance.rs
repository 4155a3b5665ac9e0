//! An acceptance: the dearer ops and changed answers that the author of a change has agreed to.

use super::format::check_version;
use super::save::write_atomically;
use super::{CaseFile, Loaded, files_in, flawed, name_of, parse};
use crate::cost::Accepted;
use crate::data::text::printable;
use crate::data::{Error, Result, one_line, ron_options};
use crate::generate::Sampled;
use serde::{Deserialize, Serialize};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

const VERSION: u64 = 1;
pub(crate) const EXTENSION: &str = "accepted";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Acceptance {
    version: u64,
    pub candidate: String,
    pub against: String,
    /// Of the trials that showed the dearer ops.
    pub seed: u64,
    #[serde(default)]
    pub dearer: Vec<Accepted>,
    #[serde(default)]
    answers: Vec<ChangedAnswer>,
    #[serde(skip)]
    pub path: PathBuf,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ChangedAnswer {
    pub op: String,
    pub was: String,
    pub now: String,
    /// A case file that is marked as known.
    pub case: String,
}

pub(crate) fn acceptances_in(folders: &[PathBuf]) -> Result<Vec<PathBuf>> {
    files_in(folders, EXTENSION)
}

impl Acceptance {
    pub fn new(candidate: &str, against: &str, seed: u64, dearer: Vec<Accepted>, answers: Vec<ChangedAnswer>) -> Self {
        let candidate = candidate.to_owned();
        let against = against.to_owned();
        Acceptance { version: VERSION, candidate, against, seed, dearer, answers, path: PathBuf::new() }
    }

    pub fn read(path: &Path) -> Result<Acceptance> {
        let text = Loaded::open(path)?.text;
        check_version(&text, VERSION).map_err(|flaw| flawed(path, flaw))?;
        let read = ron_options().from_str::<Acceptance>(&text);
        let acceptance = read.map_err(|error| flawed(path, (error.span.end.line, error.code.to_string())))?;
        Ok(Acceptance { path: path.to_owned(), ..acceptance })
    }

    /// Those of the changed answers.
    pub fn cases(&self, suite: &Sampled) -> Result<Vec<(PathBuf, CaseFile)>> {
        let read =
            |answer: &ChangedAnswer| parse(suite, answer.case.as_bytes()).map_err(|error| Error::at(&self.path, error));
        self.answers.iter().map(|answer| Ok((self.path.clone(), read(answer)?))).collect()
    }

    /// Each has a new file, so that two changes never conflict. Its name is none that `is_taken`.
    pub fn write(&self, folder: &Path, is_taken: impl Fn(&Path) -> bool) -> Result<PathBuf> {
        let text = self.text();
        let named = |salt: u64| {
            let hash = fnv::FnvBuildHasher::default().hash_one((&text, salt)) as u32;
            folder.join(format!("{}-{hash:08x}.{EXTENSION}", name_of(&self.candidate)))
        };
        let path = (0..).map(named).find(|path| !path.exists() && !is_taken(path)).expect("there is no last salt");
        write_atomically(&path, &text).map_err(|error| Error::at(&path, error))?;
        Ok(path)
    }

    fn text(&self) -> String {
        let mut text = format!(
            "// What this change may do that its base does not. It ends when the change is merged.\n\
             (\n    version: {},\n    candidate: {},\n    against: {},\n    seed: {},\n",
            self.version,
            one_line(&self.candidate),
            one_line(&self.against),
            self.seed
        );
        if !self.dearer.is_empty() {
            text += "    // For one op, on up to 100,000 units. CPU is in blocks, and reads and writes are in bytes.\n    dearer: [\n";
            for entry in &self.dearer {
                text += &format!("        {},\n", one_line(entry));
            }
            text += "    ],\n";
        }
        if !self.answers.is_empty() {
            text += "    answers: [\n";
            for ChangedAnswer { op, was, now, case } in &self.answers {
                let [op, was, now] = [op, was, now].map(|text| one_line(&printable(text)));
                let case = ron::ser::to_string_pretty(case, ron::ser::PrettyConfig::new().escape_strings(false));
                let case = case.expect("it is a string");
                text += &format!("        (op: {op}, was: {was}, now: {now}, case: {case}),\n");
            }
            text += "    ],\n";
        }
        text + ")\n"
    }
}
