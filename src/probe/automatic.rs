//! The probes that a suite gets without asking, and what a contract means for their counters.

use super::crates::CratePath;
use super::linked::{self, Linked};
use super::meter::Fitted;
use super::runtime::Runtime;
use super::{Probe, allocations, blocks, held, io};
use crate::data::Counter;

/// The suite's own probes, and then those that can see in this program. Trying those starts them.
pub(crate) fn fit(own: Vec<Box<dyn Probe>>, may_stay_zero: &[String]) -> Vec<Fitted> {
    let named: Vec<String> = own.iter().flat_map(|probe| probe.counters()).collect();
    let of_own = |probe: Box<dyn Probe>| {
        let counters = probe.typed_counters();
        let may_stay_zero =
            counters.iter().any(Counter::is_level) || may_stay_zero.iter().any(|name| name == probe.name());
        Fitted { counters, probe, may_stay_zero, is_dear: false }
    };
    let mut fitted: Vec<Fitted> = own.into_iter().map(of_own).collect();
    let mut add = |mut probe: Box<dyn Probe>, takes_budgets: bool, is_dear: bool| {
        let mut counters = probe.typed_counters();
        for counter in &mut counters {
            // A budget is written for the suite's own counters, if it has any.
            counter.is_budgeted = takes_budgets && named.is_empty();
        }
        if !counters.iter().any(|counter| named.contains(&counter.name)) && probe.start().is_ok() {
            fitted.push(Fitted { probe, counters, may_stay_zero: true, is_dear });
        }
    };
    add(Box::new(blocks()), true, false);
    add(Box::new(allocations()), allocations::is_declared(), false);
    Runtime::get().into_iter().for_each(|runtime| add(Box::new(Linked(runtime)), false, false));
    add(Box::new(io()), false, true);
    add(Box::new(held()), false, true);
    fitted
}

/// Whether a suite may have the counter of this name in one build and not in another, without a change of its own.
pub(crate) fn is_automatic(name: &str) -> bool {
    let probes: [&dyn Probe; 4] = [&blocks(), &allocations(), &io(), &held()];
    let mut counters = probes.into_iter().flat_map(Probe::typed_counters).chain(linked::counters());
    counters.any(|counter| counter.name == name)
}

/// Whether the build may be why a suite lacks this counter. A suite can ask for a crate's blocks only where they are counted.
pub(crate) fn depends_on_build(name: &str) -> bool {
    is_automatic(name) || (!super::instrumented() && CratePath::of_counter(name).is_some())
}
