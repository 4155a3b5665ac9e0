//! Two answers that differ.

use super::table::Difference;
use super::text::clip;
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

/// How an answer is wrong. It is all that tells apart two faults that one op shows on the same state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Manner {
    TooLittle,
    TooMuch,
    OtherValue,
    OtherSchema,
    /// Two lists of one length, which a lost row under a limit gives as well as a wrong one does.
    #[default]
    Unclear,
}

impl Manner {
    pub fn may_be(self, other: Manner) -> bool {
        let both = [self, other];
        self == other || (both.contains(&Manner::Unclear) && !both.contains(&Manner::OtherSchema))
    }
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

/// So many characters of each text, around their first difference.
pub(super) fn excerpts(texts: [&str; 2], width: usize) -> [String; 2] {
    let shared = texts[0].chars().zip(texts[1].chars()).take_while(|(ours, theirs)| ours == theirs).count();
    let before = width / 4;
    let skipped = if shared > width - before { shared - before } else { 0 };
    texts.map(|text| {
        let rest: String = text.chars().skip(skipped).take(width + 1).collect();
        format!("{}{}", if skipped > 0 { "…" } else { "" }, clip(&rest, width))
    })
}
