//! The answers of another build, which can only be had as text.

use super::table::Table;
use super::{Answer, Done, History, WholeAnswer};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fmt;

/// An answer's `Debug` text. Until it is known to differ, its hash is enough.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Written {
    pub hash: u64,
    /// Answers that differ may rightly have this hash.
    pub is_loose: bool,
    pub text: Option<Box<Text>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Text {
    pub whole: WholeAnswer,
    pub tables: Vec<Table>,
}

impl Written {
    pub fn tables(&self) -> &[Table] {
        self.text.as_ref().map_or(&[], |text| &text.tables)
    }
}

impl fmt::Debug for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whole = self.text.as_ref().map(|text| &text.whole);
        f.write_str(whole.map_or("…", |whole| if f.alternate() { &whole.pretty } else { &whole.plain }))
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Transcript {
    /// The index of the op that the first answer is to.
    pub first: usize,
    pub answers: Vec<Written>,
    pub by_text: ByTextAlone,
}

/// The kinds of op whose answers may hold more than their text shows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ByTextAlone {
    /// Two of their answers were seen to print alike, and to differ.
    pub hidden: BTreeSet<String>,
    /// There is no `==` to tell by.
    pub unknown: BTreeSet<String>,
}

impl ByTextAlone {
    pub fn merge(&mut self, other: ByTextAlone) {
        self.hidden.extend(other.hidden);
        self.unknown.extend(other.unknown);
    }
}

/// What is known of two answers beyond their text. It is public for the sake of `calls!`.
#[derive(Clone, Copy, PartialEq)]
pub enum Equality {
    /// `==` holds.
    Equal,
    /// It does not.
    Unequal,
    /// The type of this name has no `==`.
    Unknown(&'static str),
}

impl Transcript {
    pub fn end(&self) -> usize {
        self.first + self.answers.len()
    }

    /// The first op that both have answered, and differently.
    pub fn first_difference(&self, other: &Transcript) -> Option<usize> {
        let differs = self.answers.iter().zip(&other.answers).position(|(ours, theirs)| ours.hash != theirs.hash);
        differs.map(|index| self.first + index)
    }

    /// A history of `length` ops, in which those without an answer agree with any.
    pub fn history(&self, length: usize) -> History {
        let answer = |index: usize| match index.checked_sub(self.first).and_then(|index| self.answers.get(index)) {
            Some(written) => Answer::new(written.clone()),
            None => Answer::new(Done),
        };
        History { answers: (0..length).map(answer).collect(), ..History::default() }
    }
}
