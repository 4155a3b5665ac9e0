//! What an op may cost, and what a contract sees when it decides.

use crate::execute::View;
use serde::{Deserialize, Serialize};
use std::marker::PhantomData;
use std::ops::Deref;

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
    pub(crate) fn class(&self, counter: &str, axis: &str) -> Option<Class> {
        let named = self.about(counter).filter(|bound| bound.axes.is_empty() || bound.axes.contains(&axis));
        named.filter_map(|bound| if let Limit::Growth(class) = bound.limit { Some(class) } else { None }).min()
    }

    /// The tightest budget for `counter`.
    pub(crate) fn budget(&self, counter: &str) -> Option<u64> {
        self.about(counter)
            .filter_map(|bound| if let Limit::Budget(most) = bound.limit { Some(most) } else { None })
            .min()
    }

    fn about(&self, counter: &str) -> impl Iterator<Item = &Bound> {
        self.bounds.iter().filter(move |bound| bound.counters.is_empty() || bound.counters.contains(&counter))
    }
}

/// One op of a case, after both subjects gave the same answer to it.
pub struct Step<'a, Op, Setup, Reference, Answer> {
    view: &'a View<'a>,
    types: PhantomData<(&'a Op, &'a Setup, &'a Reference, &'a Answer)>,
}

impl<'a, Op: 'static, Setup: 'static, Reference: 'static, Answer: 'static> Step<'a, Op, Setup, Reference, Answer> {
    pub(crate) fn new(view: &'a View<'a>) -> Self {
        Step { view, types: PhantomData }
    }

    /// The op, with its picks resolved.
    pub fn op(&self) -> &'a Op {
        self.view.op().get()
    }

    /// The setup of the case.
    pub fn setup(&self) -> &'a Setup {
        self.view.setup().get()
    }

    /// The candidate's answer.
    pub fn answer(&self) -> &'a Answer {
        self.view.answer().get()
    }

    /// The earlier ops of the case with their answers, oldest first, bystanders included.
    pub fn history(
        &self,
    ) -> impl DoubleEndedIterator<Item = (&'a Op, &'a Answer)> + use<'a, Op, Setup, Reference, Answer> {
        let (trace, end) = (self.view.trace, self.view.index);
        trace.ops[..end].iter().zip(&trace.log.answers[..end]).map(|(op, answer)| (op.get(), answer.get()))
    }

    /// The reference as it was before the op; `()` if the reference owns its loop.
    ///
    /// The first call in a case starts a second reference, which follows one op behind.
    pub fn reference(&self) -> impl Deref<Target = Reference> + 'a {
        std::cell::Ref::map(self.view.reference(), |state| state.downcast_ref().expect("the builder fixes this type"))
    }

    /// What the op added to `counter`, for contracts that keep an amortised total.
    ///
    /// # Panics
    /// If no probe of the suite has that counter.
    #[track_caller]
    pub fn count(&self, counter: &str) -> u64 {
        self.view.count(counter)
    }
}
