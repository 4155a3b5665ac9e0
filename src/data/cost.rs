//! What an op may cost.

use super::{Counter, DRAINED, repeated_ops};
use serde::{Deserialize, Serialize};

/// How a cost grows with the number of bystanders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Class {
    Flat,
    Log,
    Root,
    Linear,
    Worse,
}

impl Class {
    pub fn adjective(self) -> &'static str {
        match self {
            Class::Flat => "flat",
            Class::Log => "logarithmic",
            Class::Root => "square-root",
            Class::Linear => "linear",
            Class::Worse => "worse than linear",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Limit {
    Budget(u64),
    Least(u64),
    Growth(Class),
}

#[derive(Clone, Debug)]
pub(crate) struct Bound {
    pub limit: Limit,
    /// Empty means all of them.
    pub counters: Vec<&'static str>,
    pub axes: Vec<&'static str>,
}

/// What an op may cost: growth classes, budgets, or both. Every bound must hold.
///
/// ```
/// use twincheck::Cost;
/// let point_read = Cost::log().and(Cost::at_most(4).on("groups"));
/// let export = Cost::linear().and(Cost::flat().along("finished"));
/// ```
///
/// A growth class never objects to cost that a growing answer explains.
#[derive(Clone, Debug)]
#[must_use]
pub struct Cost {
    pub(crate) bounds: Vec<Bound>,
}

impl Cost {
    /// No bound at all.
    pub fn any() -> Cost {
        Cost { bounds: Vec::new() }
    }

    /// No growth with the bystanders. A tree that gains levels needs [`Cost::log`].
    pub fn flat() -> Cost {
        Cost::limited(Limit::Growth(Class::Flat))
    }

    /// At most logarithmic growth with the bystanders.
    pub fn log() -> Cost {
        Cost::limited(Limit::Growth(Class::Log))
    }

    /// At most square-root growth with the bystanders.
    pub fn root() -> Cost {
        Cost::limited(Limit::Growth(Class::Root))
    }

    /// At most linear growth with the bystanders. *n* log *n* counts as linear.
    pub fn linear() -> Cost {
        Cost::limited(Limit::Growth(Class::Linear))
    }

    /// A budget: this op adds at most `count` to a counter.
    pub fn at_most(count: u64) -> Cost {
        Cost::limited(Limit::Budget(count))
    }

    /// This op adds at least `count` to a counter, such as one for each row that it returns. A counter that has stopped
    /// counting would pass every other bound.
    pub fn at_least(count: u64) -> Cost {
        Cost::limited(Limit::Least(count))
    }

    /// Makes the bounds so far apply to this counter, not to all. Call it again to add another.
    pub fn on(mut self, counter: &'static str) -> Cost {
        self.bounds.iter_mut().for_each(|bound| bound.counters.push(counter));
        self
    }

    /// Makes the growth classes so far apply along this axis, not all. Call it again to add another.
    /// In a suite that declares no axis, name a derived one as findings do, such as `Put+Remove`.
    pub fn along(mut self, axis: &'static str) -> Cost {
        self.bounds.iter_mut().for_each(|bound| bound.axes.push(axis));
        self
    }

    /// The bounds of both.
    pub fn and(mut self, other: Cost) -> Cost {
        self.bounds.extend(other.bounds);
        self
    }

    fn limited(limit: Limit) -> Cost {
        Cost { bounds: vec![Bound { limit, counters: Vec::new(), axes: Vec::new() }] }
    }

    /// The tightest class asked of `counter` along `axis`.
    pub(crate) fn class(&self, counter: &Counter, axis: &str) -> Option<Class> {
        let class = |bound: &Bound| match bound.limit {
            Limit::Budget(_) | Limit::Least(_) => None,
            Limit::Growth(class) if bound.names(counter) => Some(class),
            _ if !bound.counters.is_empty() => None,
            // However dear an op may be, it may not leak.
            _ if counter.is_level() => Some(Class::Log),
            Limit::Growth(class) if counter.is_budgeted => Some(class),
            Limit::Growth(class) => Some(class.max(Class::Log)),
        };
        self.bounds.iter().filter(|bound| bound.holds_along(axis)).filter_map(class).min()
    }

    /// Whether any bound is about `counter`.
    pub(crate) fn is_about(&self, counter: &Counter) -> bool {
        self.limits(counter).next().is_some()
    }

    /// The tightest budget for `counter`.
    pub(crate) fn budget(&self, counter: &Counter) -> Option<u64> {
        self.limits(counter).filter_map(|limit| if let Limit::Budget(most) = limit { Some(most) } else { None }).min()
    }

    pub(crate) fn least(&self, counter: &Counter) -> Option<u64> {
        self.limits(counter).filter_map(|limit| if let Limit::Least(least) = limit { Some(least) } else { None }).max()
    }

    fn limits(&self, counter: &Counter) -> impl Iterator<Item = Limit> {
        let is_about = |bound: &&Bound| bound.names(counter) || (bound.counters.is_empty() && counter.is_budgeted);
        self.bounds.iter().filter(is_about).map(|bound| bound.limit)
    }
}

impl Bound {
    pub fn names(&self, counter: &Counter) -> bool {
        self.counters.contains(&counter.name.as_str())
    }

    /// An axis includes the repeats of its ops, in which leaks show. Much good code keeps its room once it is drained,
    /// so that must be named.
    fn holds_along(&self, axis: &str) -> bool {
        (self.axes.is_empty() && !axis.ends_with(DRAINED))
            || self.axes.iter().any(|&named| named == axis || Some(named) == repeated_ops(axis))
    }
}
