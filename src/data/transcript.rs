//! The answers of another build, which can only be had as text.

use super::Written;
use super::{Answer, Done, History};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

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
