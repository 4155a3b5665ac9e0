//! Two answers that differ.

use super::manner::Manner;
use super::table::Difference;
use super::text::excerpts;
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;

/// How much of each answer is kept.
const WIDTH: usize = 160;
/// An answer of no more words than this is one value, such as `Ok(Some(7))`.
const ONE_VALUE: usize = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Mismatch {
    /// The reference's answer and the candidate's, around their first difference.
    pub excerpts: [String; 2],
    /// What the suite's own rule says, if it has one.
    pub why: String,
    pub manner: Manner,
    /// Where the tables in the answers first differ, if they have any.
    pub difference: Option<Difference>,
    /// Only in a run whose failure is to be shown.
    pub whole: Option<[WholeAnswer; 2]>,
    /// The base stands in for the reference.
    pub is_with_base: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WholeAnswer {
    /// As `{:?}` and as `{:#?}` write it.
    pub plain: String,
    pub pretty: String,
}

impl Mismatch {
    pub fn new(expected: &str, actual: &str, why: String) -> Mismatch {
        let words =
            |text: &str| text.split([' ', ',', '(', ')', '[', ']', '{', '}']).filter(|word| !word.is_empty()).count();
        let manner = match words(actual).cmp(&words(expected)) {
            Ordering::Less => Manner::TooLittle,
            Ordering::Greater => Manner::TooMuch,
            Ordering::Equal if words(expected) <= ONE_VALUE && why.is_empty() => Manner::OtherValue,
            Ordering::Equal => Manner::Unclear,
        };
        Mismatch { excerpts: excerpts([expected, actual], WIDTH), why, manner, ..Mismatch::default() }
    }

    pub fn with(self, difference: Option<Difference>) -> Mismatch {
        Mismatch { manner: difference.as_ref().map_or(self.manner, |difference| difference.manner), difference, ..self }
    }
}
