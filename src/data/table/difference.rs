//! The first thing that two tables have otherwise, in words.

use crate::data::manner::Manner;
use crate::data::text::excerpts;
use crate::data::text::{clip, counted, table};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// So many rows or fields are shown on each side of the one that differs.
const NEIGHBOURS: usize = 2;
const VALUE_WIDTH: usize = 60;
const CELL_WIDTH: usize = 40;

/// Each pair is the reference's and then the candidate's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Difference {
    /// Such as "The type of the field `x`".
    pub what: String,
    pub values: [String; 2],
    pub manner: Manner,
    /// What each side has so many of: rows or fields.
    noun: String,
    head: Vec<String>,
    sides: [Around; 2],
}

/// The rows or fields of one side that are around the difference.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Around {
    total: usize,
    lines: Vec<Vec<String>>,
}

/// Where a side differs.
#[derive(Clone, Copy)]
pub(super) enum Spot {
    At(usize),
    /// It has nothing to point at.
    Near(usize),
}

impl Around {
    pub fn new(total: usize, spot: Spot, cells: impl Fn(usize) -> Vec<String>) -> Around {
        let line = |index: usize| {
            let mut line = Vec::from_iter(cells(index).iter().map(|cell| clip(cell, CELL_WIDTH)));
            if matches!(spot, Spot::At(at) if at == index) {
                line.push("←".to_owned());
            }
            line
        };
        Around { total, lines: spot.neighbours(total).map(line).collect() }
    }
}

impl Spot {
    fn neighbours(self, total: usize) -> Range<usize> {
        let (Spot::At(index) | Spot::Near(index)) = self;
        index.min(total).saturating_sub(NEIGHBOURS)..total.min(index + NEIGHBOURS + 1)
    }
}

/// What differs, and what it is on each side.
pub(super) struct Contrast(pub String, pub [String; 2]);

impl Difference {
    pub(super) fn new(
        claim: Contrast,
        manner: Manner,
        noun: &str,
        head: Vec<String>,
        sides: [Around; 2],
    ) -> Difference {
        let Contrast(what, [ours, theirs]) = claim;
        let head = head.iter().map(|name| clip(name, CELL_WIDTH)).collect();
        let values = excerpts([&ours, &theirs], VALUE_WIDTH);
        Difference { what, values, manner, noun: noun.to_owned(), head, sides }
    }

    pub fn sentence(&self, [right, given]: [&str; 2]) -> String {
        format!("{} is {} in the {right}, and {} in the {given}.", self.what, self.values[0], self.values[1])
    }

    /// Each side among its neighbours.
    pub fn lines(&self, names: [&str; 2]) -> Vec<String> {
        let mut rows = vec![[&[String::new()][..], &self.head].concat()];
        for (name, side) in names.into_iter().zip(&self.sides) {
            let mut label = format!("{name}, {}:", counted(side.total as u64, &self.noun));
            for line in &side.lines {
                rows.push([&[std::mem::take(&mut label)][..], line].concat());
            }
            if side.lines.is_empty() {
                rows.push(vec![label]);
            }
        }
        table(&rows, |_| false)
    }
}
