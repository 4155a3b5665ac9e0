//! Finds where the tables of two answers first differ: in their schemas, or else in their rows.

use super::{Difference, Table, rows};

impl Table {
    /// The first thing that `candidate` has otherwise. A base has kept to the limit of an [`AnyOf`](super::Order::AnyOf), as a
    /// reference has not, so only the number of its rows is known to be right.
    pub fn difference(&self, candidate: &Table, is_of_base: bool) -> Option<Difference> {
        self.schemas.difference(&candidate.schemas).or_else(|| rows::difference([self, candidate], is_of_base))
    }
}

impl Difference {
    /// Of two answers with these tables in them.
    pub fn first([expected, actual]: [&[Table]; 2], is_of_base: bool) -> Option<Difference> {
        if expected.len() != actual.len() {
            return None;
        }
        expected.iter().zip(actual).find_map(|(ours, theirs)| ours.difference(theirs, is_of_base))
    }
}
