//! How an op's cost has changed, and what its author may accept of that.

use crate::data::{Class, Label, Resource, label_as_text};
use serde::{Deserialize, Serialize};

/// Within this factor, work is the same.
pub(super) const SAME: f64 = 1.3;

/// A rise that its author has accepted. The costs are those of one op at the horizon.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Accepted {
    #[serde(with = "label_as_text")]
    pub op: Label,
    pub resource: Resource,
    /// The axis with which the cost grows, if it does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grows_with: Option<String>,
    pub was: f64,
    pub now: f64,
}

impl Accepted {
    pub fn allows(&self, change: &Change) -> bool {
        (&self.op, &self.resource) == (&change.op, &change.resource)
            && self.grows_with.as_ref().is_none_or(|axis| *axis == change.axis)
            && change.amount() <= SAME * (self.now - self.was)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Less,
    /// Within the tolerance.
    More,
    Accepted,
    /// It fails the run.
    Dearer,
}

/// How a row differs on one resource. Of each pair, the old one comes first.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub row: usize,
    pub op: Label,
    pub axis: String,
    pub resource: Resource,
    pub verdict: Verdict,
    /// At the horizon. They are equal where only classes were compared.
    pub costs: [f64; 2],
    /// The higher over the lower, with the floor added to both.
    pub factor: f64,
    /// The counter that differs most, and its classes.
    pub counter: String,
    pub classes: [Class; 2],
    /// The higher cost grows with the data.
    pub grows: bool,
}

impl Change {
    pub fn amount(&self) -> f64 {
        (self.costs[1] - self.costs[0]).abs()
    }

    pub fn is_a_rise(&self) -> bool {
        self.verdict != Verdict::Less
    }

    /// One side scans, or worse, and the other does so less.
    pub fn changes_class(&self) -> bool {
        let [was, is] = self.classes.map(|class| class.max(Class::Log));
        if self.is_a_rise() { is > was } else { was > is }
    }

    pub fn accepted(&self) -> Accepted {
        let [was, now] = self.costs.map(|cost| if cost < 100.0 { (100.0 * cost).ceil() / 100.0 } else { cost.round() });
        let grows_with = self.grows.then(|| self.axis.clone());
        Accepted { op: self.op, resource: self.resource.clone(), grows_with, was, now }
    }
}
