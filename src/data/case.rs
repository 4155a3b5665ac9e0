//! A case: the plain data through which the stages meet.

use super::Datum;
use serde::{Deserialize, Serialize};

/// How many sizes every trial runs at. Growth is judged only if there are more to go on to.
pub(crate) const SCREEN: usize = 3;
/// The first size of a trial, unless its axis is short or dear.
pub(crate) const FIRST_SIZE: usize = 256;
/// In the name of a steady axis, it follows the kinds of op.
pub(crate) const REPEATED: &str = ", repeated";

/// The same for an axis whose units are all taken out again.
pub(crate) const DRAINED: &str = ", drained";

/// Of an axis that a contract names: `Put+Remove`, if it is `Put+Remove, repeated`.
pub(crate) fn repeated_ops(axis: &str) -> Option<&str> {
    axis.split_once(REPEATED).map(|(ops, _)| ops)
}

/// What a case is for, which decides how it is run and judged.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    /// Answers and budgets, on a subject that starts empty.
    Plain,
    /// The same stream on each size of its bystanders.
    Scaled(&'a Bystanders, Scale),
    /// What is left after a crash or an I/O error.
    Faulted,
    /// One build opens what the other has stored.
    Switched,
}

/// What is judged on bystanders.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scale {
    /// Answers alone, on a state that was built and taken down. A contract may have been written for small ones.
    BigState,
    /// Answers and budgets.
    EachSize,
    /// Those, and how the cost grows from size to size.
    Growth,
}

/// `T` is a [`Datum`], or its line of RON on the way to a worker or a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Case<T = Datum> {
    pub setup: T,
    pub bystanders: Option<Bystanders>,
    pub ops: Vec<T>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Bystanders {
    pub axis: String,
    /// The stream runs once for each. Growth is judged when there are enough of them.
    pub sizes: Vec<usize>,
    /// How many of the first ops of each kind growth ignores, since they may pay once for the load.
    #[serde(default)]
    pub warm_up: usize,
    /// Set if the suite does not declare the axis.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub derived: Option<Derived>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wear: Option<Wear>,
}

/// An op that deletes or updates bystanders, once they are loaded.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Wear {
    /// It is written as the ops of a derived unit are.
    pub op: (String, Vec<usize>),
    /// Its key is a bystander's number, as a row ID is, and not one of its values.
    pub by_number: bool,
    /// It meets one bystander in so many.
    pub one_in: usize,
}

/// An axis made of copies of an op or two, each copy with fresh keys.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Derived {
    /// Each op as RON, and which of its numbers and strings, counted from 0, are keys.
    pub unit: Vec<(String, Vec<usize>)>,
    pub place: Placement,
    /// The units leave the data the same size, so what is judged is what the subject holds after them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub steady: bool,
    /// This number or string of the first op is a long value that does not compress.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub long: Option<usize>,
    /// If there is one, only answers are judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub churn: Option<Churn>,
}

/// How a big state is built, and taken down again.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Churn {
    pub fill: Order,
    /// The op that takes a unit out, written as those of the unit are.
    pub remove: (String, Vec<usize>),
    /// Half of the units are first taken out, and put back.
    pub refill: bool,
    /// Then, in each of these orders, every unit is taken out and put back at once. That keeps the nodes full.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub renew: Vec<Order>,
    /// In the end, this share of them is taken out in this order.
    pub percent: u8,
    pub drain: Order,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Order {
    Rising,
    Falling,
    Scattered,
}

/// Where fresh keys lie within their type, and so mostly in relation to a stream's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Placement {
    Below,
    Above,
    Among,
}

/// An axis that trials can be drawn along, declared or derived.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Axis {
    pub name: String,
    /// Its trials start at no larger size. It is lower where units are dear.
    #[serde(default = "usual_first_size")]
    pub first: usize,
    pub largest: usize,
    pub derived: Option<Derived>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wear: Option<Wear>,
}

fn usual_first_size() -> usize {
    FIRST_SIZE
}

impl Axis {
    pub fn new(name: String, largest: usize, derived: Option<Derived>) -> Axis {
        Axis { name, first: FIRST_SIZE, largest, derived, wear: None }
    }

    pub fn at(&self, sizes: Vec<usize>, warm_up: usize) -> Bystanders {
        Bystanders { axis: self.name.clone(), sizes, warm_up, derived: self.derived.clone(), wear: self.wear.clone() }
    }
}

impl Bystanders {
    /// These, with `lowest` as a new first size if it is below the others.
    pub fn starting_at(&self, lowest: usize) -> Bystanders {
        let mut extended = self.clone();
        if lowest < self.sizes[0] {
            extended.sizes.insert(0, lowest);
        }
        extended
    }

    /// The axis whose classes hold for them. Worn ones are more than their axis loads, so only a class that names
    /// no axis holds for those.
    pub fn held_along(&self) -> &str {
        if self.wear.is_some() && !self.axis.ends_with(DRAINED) { "" } else { &self.axis }
    }

    /// The ops that are written in them.
    pub fn ops(&self) -> impl Iterator<Item = &String> {
        let unit = self.derived.iter().flat_map(|derived| &derived.unit);
        let later = self.churn().map(|churn| &churn.remove).into_iter().chain(self.wear.iter().map(|wear| &wear.op));
        unit.chain(later).map(|(op, _)| op)
    }

    pub fn churn(&self) -> Option<&Churn> {
        self.derived.as_ref()?.churn.as_ref()
    }

    pub fn are_steady(&self) -> bool {
        self.derived.as_ref().is_some_and(|derived| derived.steady)
    }

    /// Whether there are enough sizes to judge growth.
    pub fn show_growth(&self) -> bool {
        self.sizes.len() > SCREEN
    }
}

impl<T> Case<T> {
    /// Empty if it has no bystanders.
    pub fn axis(&self) -> &str {
        self.bystanders.as_ref().map_or("", |bystanders| &bystanders.axis)
    }

    pub fn first_size(&self) -> Option<usize> {
        self.bystanders.as_ref().map(|bystanders| bystanders.sizes[0])
    }

    pub fn is_steady(&self) -> bool {
        self.bystanders.as_ref().is_some_and(Bystanders::are_steady)
    }

    /// Whether some of its bystanders, but not all, are deleted or updated.
    pub fn is_worn(&self) -> bool {
        self.bystanders.as_ref().is_some_and(|bystanders| bystanders.held_along().is_empty())
    }

    pub fn is_derived(&self) -> bool {
        self.bystanders.as_ref().is_some_and(|bystanders| bystanders.derived.is_some())
    }

    pub fn with_ops(&self, ops: Vec<T>) -> Case<T>
    where
        T: Clone,
    {
        Case { setup: self.setup.clone(), bystanders: self.bystanders.clone(), ops }
    }
}

impl Case {
    pub fn purpose(&self) -> Purpose<'_> {
        match &self.bystanders {
            _ if self.ops.iter().any(|op| op.fault().is_some()) => Purpose::Faulted,
            _ if self.switch().is_some() => Purpose::Switched,
            None => Purpose::Plain,
            Some(bystanders) if bystanders.churn().is_some() => Purpose::Scaled(bystanders, Scale::BigState),
            Some(bystanders) if bystanders.show_growth() => Purpose::Scaled(bystanders, Scale::Growth),
            Some(bystanders) => Purpose::Scaled(bystanders, Scale::EachSize),
        }
    }

    /// Without the ops at these indexes.
    pub fn without(&self, ops: &std::collections::BTreeSet<usize>) -> Case {
        self.with_ops(
            self.ops.iter().enumerate().filter(|(index, _)| !ops.contains(index)).map(|(_, op)| op.clone()).collect(),
        )
    }

    pub fn to_text(&self) -> Case<String> {
        Case {
            setup: self.setup.text(),
            bystanders: self.bystanders.clone(),
            ops: self.ops.iter().map(Datum::text).collect(),
        }
    }

    /// The index of the op at which another build takes over.
    pub fn switch(&self) -> Option<usize> {
        self.ops.iter().position(|op| matches!(op.act, Some(super::Act::SwitchTo(_))))
    }

    pub fn has_fault(&self) -> bool {
        matches!(self.purpose(), Purpose::Faulted)
    }

    pub fn has_changed_op(&self) -> bool {
        self.ops.iter().any(|op| op.changed)
    }
}
