//! What an op may cost.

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

/// What a bound that names no counter means for one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scope {
    All,
    /// A budget is not about it, and it may always grow logarithmically.
    Growth,
    /// Nothing.
    Named,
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
    pub(crate) fn class(&self, counter: &str, scope: Scope, axis: &str) -> Option<Class> {
        let class = |bound: &Bound| match (bound.limit, scope) {
            (Limit::Budget(_) | Limit::Least(_), _) => None,
            (Limit::Growth(class), _) if bound.counters.contains(&counter) => Some(class),
            _ if !bound.counters.is_empty() => None,
            (_, Scope::Named) => None,
            // However dear an op may be, it may not leak.
            _ if super::is_level(counter) => Some(Class::Log),
            (Limit::Growth(class), Scope::All) => Some(class),
            (Limit::Growth(class), Scope::Growth) => Some(class.max(Class::Log)),
        };
        self.bounds.iter().filter(|bound| bound.axes.is_empty() || bound.axes.contains(&axis)).filter_map(class).min()
    }

    /// Whether any bound is about `counter`.
    pub(crate) fn is_about(&self, counter: &str, scope: Scope) -> bool {
        self.limits(counter, scope).next().is_some()
    }

    /// The tightest budget for `counter`.
    pub(crate) fn budget(&self, counter: &str, scope: Scope) -> Option<u64> {
        self.limits(counter, scope)
            .filter_map(|limit| if let Limit::Budget(most) = limit { Some(most) } else { None })
            .min()
    }

    pub(crate) fn least(&self, counter: &str, scope: Scope) -> Option<u64> {
        self.limits(counter, scope)
            .filter_map(|limit| if let Limit::Least(least) = limit { Some(least) } else { None })
            .max()
    }

    fn limits(&self, counter: &str, scope: Scope) -> impl Iterator<Item = Limit> {
        let is_about = move |bound: &&Bound| {
            bound.counters.contains(&counter) || (bound.counters.is_empty() && scope == Scope::All)
        };
        self.bounds.iter().filter(is_about).map(|bound| bound.limit)
    }
}
