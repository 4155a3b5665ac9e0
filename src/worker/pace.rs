//! How long a run has taken, and on what: by the clock, or by the work that its workers have counted.

use super::interrupt;
use crate::data::{Cut, Doing, Error, Result};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// Counted work is taken to be shared by this many cores, whatever the machine has.
const CORES: u32 = 2;
/// The clock ends a counted run only at this many times its length.
const BACKSTOP: u32 = 6;

/// Is told, often, what a run is doing and how many ops it has run.
pub(crate) type Progress<'a> = &'a dyn Fn(Doing, u64);

pub(crate) struct Pace<'a> {
    started: Instant,
    pub goes_by_work: bool,
    work: Cell<Duration>,
    ops: Cell<u64>,
    /// With since when.
    doing: Cell<(Doing, Duration)>,
    spent: RefCell<BTreeMap<Doing, Duration>>,
    cut: Cell<Option<Cut>>,
    progress: Progress<'a>,
}

impl<'a> Pace<'a> {
    pub fn new(goes_by_work: bool, progress: Progress<'a>) -> Self {
        Pace {
            started: Instant::now(),
            goes_by_work,
            work: Cell::default(),
            ops: Cell::new(0),
            doing: Cell::new((Doing::Replaying, Duration::ZERO)),
            spent: RefCell::default(),
            cut: Cell::new(None),
            progress,
        }
    }

    pub fn now(&self) -> Duration {
        if self.goes_by_work { self.work.get() / CORES } else { self.started.elapsed() }
    }

    pub fn work(&self) -> Duration {
        self.work.get()
    }

    /// Replies are charged in the order in which they are taken, so the number of jobs changes nothing.
    pub(super) fn charge(&self, tally: &crate::data::Tally) {
        self.work.update(|work| work.saturating_add(tally.work));
        self.ops.update(|ops| ops + tally.ops + tally.growth_ops);
        self.tick();
    }

    pub fn tick(&self) {
        (self.progress)(self.doing.get().0, self.ops.get());
    }

    /// It gives what was being done until now.
    pub fn turn_to(&self, next: Doing) -> Doing {
        let now = self.now();
        let (doing, since) = self.doing.replace((next, now));
        *self.spent.borrow_mut().entry(doing).or_default() += now - since;
        doing
    }

    /// The share of the time that each thing has taken, the largest first.
    pub fn shares(&self) -> Vec<(Doing, f64)> {
        self.turn_to(self.doing.get().0);
        let all = self.doing.get().1.max(Duration::from_nanos(1));
        let mut shares =
            Vec::from_iter(self.spent.borrow().iter().map(|(&doing, spent)| (doing, spent.div_duration_f64(all))));
        shares.sort_by(|ours, theirs| theirs.1.total_cmp(&ours.1));
        shares
    }

    /// The gravest reason so far.
    pub fn cut(&self) -> Option<Cut> {
        self.cut.get()
    }

    pub fn is_past(&self, until: Option<Duration>) -> bool {
        interrupt::is_interrupted() || until.is_some_and(|until| self.now() >= until)
    }

    /// A late error, if the run is not to go on.
    pub fn check(&self, until: Option<Duration>) -> Result<()> {
        let cut = match until {
            _ if interrupt::is_interrupted() => Cut::Signal,
            Some(until) if self.now() >= until => Cut::Limit,
            Some(until) if self.started.elapsed() / BACKSTOP >= until => Cut::Backstop,
            _ => return Ok(()),
        };
        self.cut.update(|earlier| earlier.filter(|earlier| *earlier > cut).or(Some(cut)));
        Err(Error::late(if cut == Cut::Signal { "the run was stopped." } else { "the time ran out." }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Tally;

    const HOUR: Duration = Duration::from_secs(3_600);

    #[test]
    fn counted_work_is_all_the_time_that_passes() {
        let pace = Pace::new(true, &|_, _| {});
        let work = |hours| pace.charge(&Tally { work: hours * HOUR, ..Tally::default() });
        work(1);
        pace.turn_to(Doing::Deriving);
        assert!(pace.check(Some(HOUR)).is_ok() && pace.cut().is_none());
        work(3);
        assert!(pace.check(None).is_ok() && pace.check(Some(HOUR)).unwrap_err().is_late());
        assert_eq!(pace.cut(), Some(Cut::Limit));
        assert_eq!(pace.shares(), [(Doing::Deriving, 0.75), (Doing::Replaying, 0.25)]);
    }

    #[test]
    fn the_clock_ends_a_counted_run_that_counts_too_little() {
        let pace = Pace::new(true, &|_, _| {});
        std::thread::sleep(Duration::from_micros(10));
        assert!(pace.check(Some(Duration::from_nanos(1))).is_err());
        assert_eq!(pace.cut(), Some(Cut::Backstop));
    }
}
