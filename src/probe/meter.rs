//! Reads all of a suite's probes around each op.

use super::Probe;
use crate::data::Counter;
use std::ops::Range;
use std::time::Duration;

/// A probe, and how a suite uses it.
pub(crate) struct Fitted {
    pub probe: Box<dyn Probe>,
    pub counters: Vec<Counter>,
    pub may_stay_zero: bool,
    /// Reading it takes a system call, so it is read only where its counts are needed.
    pub is_dear: bool,
}

struct Installed {
    probe: Box<dyn Probe>,
    /// Its counters among those of all probes.
    span: Range<usize>,
    may_stay_zero: bool,
    is_dear: bool,
}

/// A probe that cannot see.
#[derive(Clone)]
pub(crate) struct Blind {
    pub probe: String,
    pub why: String,
}

pub(crate) struct Gains(Vec<u64>);

pub(crate) struct Meter {
    probes: Vec<Installed>,
    /// The outcome of the self-tests.
    started: Option<Result<(), Blind>>,
    counters: Vec<Counter>,
    /// The totals when [`Meter::gains`] last read them, and all that they have gained.
    marks: Vec<u64>,
    gains: Vec<u64>,
    before: Vec<u64>,
    after: Vec<u64>,
}

impl Meter {
    pub fn new(probes: Vec<Fitted>) -> Meter {
        let counters = probes.iter().flat_map(|fitted| fitted.counters.clone()).collect();
        let mut width = 0;
        let install = |Fitted { probe, counters, may_stay_zero, is_dear }| {
            let span = width..width + counters.len();
            width = span.end;
            Installed { probe, span, may_stay_zero, is_dear }
        };
        let probes = probes.into_iter().map(install).collect();
        let [marks, gains, before, after] = [(); 4].map(|()| vec![0; width]);
        Meter { probes, started: None, counters, marks, gains, before, after }
    }

    /// How many of the first counters are read around every op. The dear ones come after them.
    pub fn cheap_counters(&self) -> usize {
        self.probes.iter().find(|installed| installed.is_dear).map_or(self.before.len(), |first| first.span.start)
    }

    pub fn start(&mut self) -> Result<(), Blind> {
        let start = |Installed { probe, .. }: &mut Installed| {
            probe.start().map_err(|why| Blind { probe: probe.name().to_owned(), why })
        };
        let start_all = || {
            self.probes.iter_mut().try_for_each(start)?;
            read(self.probes.iter_mut(), &mut self.marks, true);
            Ok(())
        };
        self.started.get_or_insert_with(start_all).clone()
    }

    /// What the counters have gained since they started.
    pub fn gains(&mut self) -> Gains {
        if matches!(self.started, Some(Ok(()))) {
            read(self.probes.iter_mut(), &mut self.after, true);
            for ((gain, mark), &total) in self.gains.iter_mut().zip(&mut self.marks).zip(&self.after) {
                *gain = gain.wrapping_add(total.saturating_sub(std::mem::replace(mark, total)));
            }
        }
        Gains(self.gains.clone())
    }

    /// The time that their gains since then stand for.
    pub fn work_since(&mut self, earlier: &Gains) -> Duration {
        let counts = self.gains().0.into_iter().zip(&earlier.0).map(|(now, then)| now.wrapping_sub(*then));
        super::price::of(self.counters.iter().zip(counts))
    }

    pub fn totals(&mut self, dear_too: bool) -> Vec<u64> {
        read(self.probes.iter_mut(), &mut self.after, dear_too);
        self.after.clone()
    }

    pub fn before_op(&mut self, dear_too: bool) {
        self.probes.iter_mut().for_each(|installed| installed.probe.before_op());
        // The dear ones are read outside the others, which would count that as the op's work.
        read(self.probes.iter_mut().rev(), &mut self.before, dear_too);
    }

    /// Appends what the op added to each counter, and tells `fell` of each that went down but not to zero. A dear
    /// counter has zero, or else all that was added since it was last read before an op.
    pub fn after_op(&mut self, counts: &mut Vec<u64>, dear_too: bool, mut fell: impl FnMut(usize)) {
        read(self.probes.iter_mut(), &mut self.after, dear_too);
        let read = if dear_too { self.after.len() } else { self.cheap_counters() };
        for (counter, (after, before)) in self.after[..read].iter().zip(&self.before).enumerate() {
            counts.push(after.saturating_sub(*before));
            if (1..*before).contains(after) {
                fell(counter);
            }
        }
        counts.resize(counts.len() + self.after.len() - read, 0);
    }

    pub fn notes(&mut self) -> impl Iterator<Item = String> {
        self.probes.iter_mut().flat_map(|installed| installed.probe.notes())
    }

    /// The first probe none of whose counters `moved`, though one should have.
    pub fn silent(&self, moved: &[bool]) -> Option<Blind> {
        let is_silent =
            |installed: &&Installed| !installed.span.clone().any(|counter| moved.get(counter) == Some(&true));
        let probe = self.probes.iter().filter(|installed| !installed.may_stay_zero).find(is_silent)?.probe.name();
        let why = format!("it counted nothing in the whole run. If that is right, add `.may_stay_zero({probe:?})`");
        Some(Blind { probe: probe.to_owned(), why })
    }
}

fn read<'a>(probes: impl Iterator<Item = &'a mut Installed>, totals: &mut [u64], dear_too: bool) {
    for installed in probes.filter(|installed| dear_too || !installed.is_dear) {
        installed.probe.read(&mut totals[installed.span.clone()]);
    }
}
