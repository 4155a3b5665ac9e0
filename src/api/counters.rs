//! A suite's own counters.

use super::Builder;
use super::pending::Pending;
use crate::data::Datum;
use crate::probe::Total;
use crate::subject::{OwnCounter, Reader};

/// What [`Builder::counter`] takes: `|| total`, or `|subject: &S| total`. Not nameable outside the crate.
#[diagnostic::on_unimplemented(
    message = "a counter is `|| total` or `|subject: &Subject| total`",
    note = "write out the type of the subject, and return a whole number"
)]
pub trait Counter<Form> {
    #[expect(private_interfaces, reason = "only the builder calls it")]
    fn add_to(self, pending: &mut Pending, name: &str);
}

#[expect(private_interfaces, reason = "only the builder calls it")]
impl<F: Fn() -> u64 + 'static> Counter<()> for F {
    fn add_to(self, pending: &mut Pending, name: &str) {
        pending.probes.push(Box::new(Total { name: name.to_owned(), read: self }));
    }
}

#[expect(private_interfaces, reason = "only the builder calls it")]
impl<F: Fn(&S) -> N + 'static, S: 'static, N: TryInto<u64>> Counter<(S, N)> for F {
    fn add_to(self, pending: &mut Pending, name: &str) {
        let total = move |subject: &S| self(subject).try_into().unwrap_or_else(|_| panic!("a counter is below zero"));
        let counters = &mut pending.parts.own_counters;
        // A second reader of one type makes a second counter of that name, which is refused.
        if let Some(counter) = counters.iter_mut().find(|counter| counter.name == name && !counter.reads::<S>()) {
            return counter.readers.push(Reader::new(total));
        }
        let counter = OwnCounter::new(name, Reader::new(total));
        let sum = counter.sum.clone();
        counters.push(counter);
        pending.probes.push(Box::new(Total { name: name.to_owned(), read: move || sum.get() }));
    }
}

impl<Op: 'static, Setup, R, A, C> Builder<Op, Setup, R, A, C> {
    /// A counter of your own. `total` reads a running total: from the candidate, as in
    /// `|table: &Table| table.stats.groups`, or from elsewhere, as in `|| VISITS.load(Relaxed)`.
    ///
    /// A reopen may set it back to zero. Where candidates have different types, call this once for each, with one name.
    pub fn counter<Form>(mut self, name: &str, total: impl Counter<Form>) -> Self {
        total.add_to(&mut self.pending, name);
        self
    }

    /// For `calls!`, which gives a counter once for each candidate, and cannot tell which have one type.
    #[doc(hidden)]
    pub fn __counter<S: 'static, N: TryInto<u64>>(
        self,
        name: &str,
        _type: impl Fn(S) -> S,
        total: impl Fn(&S) -> N + 'static,
    ) -> Self {
        let is_given = |counter: &OwnCounter| counter.name == name && counter.reads::<S>();
        if self.pending.parts.own_counters.iter().any(is_given) { self } else { self.counter::<(S, N)>(name, total) }
    }

    /// Says which ops start a candidate's counter again from zero, as a scan does that keeps only its own statistics.
    /// What it reads after such an op is that op's cost.
    pub fn restarts(mut self, counter: &str, restarts: impl Fn(&Op) -> bool + 'static) -> Self {
        match self.pending.parts.own_counters.iter_mut().find(|own| own.name == counter) {
            Some(own) => own.restarts = Some(Box::new(move |op: &Datum| restarts(op.get()))),
            None => self.pending.mistakes.push(format!(
                "`.restarts({counter:?}, …)` must follow a counter of that name which reads the candidate"
            )),
        }
        self
    }
}
