//! What is kept of an answer's `Debug` text, which may be far too long to keep whole.

use crate::data::table::{Table, lens};
use crate::data::text::clip;
use crate::data::{Answer, ByTextAlone, Datum, Equality, Error, Script, Text, Transcript, WholeAnswer, Written};
use crate::subject::Parts;
use std::fmt::{self, Debug, Write};
use std::hash::{Hash, Hasher};

/// How much of an answer stands beside its op.
const WIDTH: usize = 60;
/// A word counts once more for each of this many bytes.
const LONG_WORD: u64 = 64;

/// An answer as it is sent to another build.
pub(crate) fn written(answer: &dyn Debug, with_text: bool) -> Written {
    let digest = Digest::of(answer);
    let hash = digest.hash();
    let whole = with_text.then(|| WholeAnswer { plain: format!("{answer:?}"), pretty: format!("{answer:#?}") });
    let is_loose = digest.tables.iter().any(Table::has_loose_hash);
    Written { hash, is_loose, text: whole.map(|whole| Text { whole, tables: digest.tables }.into()) }
}

/// What the text of these answers may leave out. Each comes with its op.
pub(crate) fn by_text_alone<'a>(
    suite: &Parts,
    answers: impl Iterator<Item = (&'a Datum, &'a Answer, &'a Written)>,
) -> ByTextAlone {
    let mut found = ByTextAlone::default();
    let mut first = fnv::FnvHashMap::default();
    let mut named = fnv::FnvHashSet::default();
    for (op, answer, written) in answers.filter(|(_, answer, written)| !answer.is_done() && !written.is_loose) {
        let kind = op.kind;
        let earlier = *first.entry((kind, written.hash)).or_insert(answer);
        match suite.under_table_rules(op, || (suite.equality)(earlier, answer)) {
            // A NaN is not equal to itself either.
            Equality::Unequal if (suite.equality)(answer, answer) == Equality::Equal => {
                found.hidden.insert(kind.to_owned());
            }
            Equality::Unknown(name) if named.insert(kind) && !is_of_std(name) => {
                found.unknown.insert(kind.to_owned());
            }
            _ => {}
        }
    }
    found
}

/// Whether a type is made only of those of std, which print all that they hold.
fn is_of_std(name: &str) -> bool {
    let mut paths = name.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | ':'));
    paths.all(|path| path.split_once("::").is_none_or(|(root, _)| ["core", "alloc", "std"].contains(&root)))
}

/// The error for a base that has given two transcripts of one script.
pub(crate) fn varies(script: &Script, [first, second]: [&Transcript; 2]) -> Option<Error> {
    let index = first.first_difference(second)?;
    let [first, second] = [first, second].map(|told| clip(&format!("{:?}", told.answers[index - told.first]), 80));
    Some(Error::new(format_args!(
        "the base's answers vary from run to run, so it cannot be the reference: `{}` gave {first}, and then {second}. If \
         the answer holds an id or a time, wrap that in `twincheck::opaque(…)`. If it has no order, sort it",
        clip(&script.op(index).text(), 80)
    )))
}

#[derive(Default)]
pub(super) struct Digest {
    hasher: fnv::FnvHasher,
    start: String,
    words: u64,
    word_length: u64,
    tables: Vec<Table>,
}

impl Digest {
    pub fn of(answer: &dyn Debug) -> Digest {
        let mut digest = Digest::default();
        digest.tables = lens::split(answer, &mut digest);
        digest.tables.iter().for_each(|table| table.hash(&mut digest.hasher));
        digest
    }

    pub fn hash(&self) -> u64 {
        self.hasher.finish()
    }

    pub fn start(&self) -> String {
        clip(&lens::joined(self.start.clone(), &self.tables, |table| table.start(WIDTH)), WIDTH)
    }

    /// Words and rows, not characters: an id that gains a digit is no larger an answer.
    pub fn size(&self) -> u64 {
        self.words() + self.tables.iter().map(|table| table.size(LONG_WORD)).sum::<u64>()
    }

    fn words(&self) -> u64 {
        self.words + 1 + self.word_length / LONG_WORD
    }
}

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.hasher.write(text.as_bytes());
        if self.start.len() <= WIDTH * char::MAX_LEN_UTF8 {
            self.start.extend(text.chars().take(WIDTH + 1));
        }
        for byte in text.bytes() {
            if byte == b' ' || byte == b',' {
                self.words = self.words();
                self.word_length = 0;
            } else {
                self.word_length += 1;
            }
        }
        Ok(())
    }
}
