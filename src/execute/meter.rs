//! Reads all of a suite's probes around each op.

use crate::probe::Probe;
use std::ops::Range;

struct Installed {
    probe: Box<dyn Probe>,
    /// Its counters among those of all probes.
    span: Range<usize>,
    may_stay_zero: bool,
}

pub(crate) struct Meter {
    probes: Vec<Installed>,
    /// The outcome of the self-tests: a blind probe's name and why.
    started: Option<Result<(), (String, String)>>,
    before: Vec<u64>,
    after: Vec<u64>,
}

impl Meter {
    pub fn new(probes: Vec<Box<dyn Probe>>, may_stay_zero: &[String]) -> Meter {
        let mut width = 0;
        let install = |probe: Box<dyn Probe>| {
            let span = width..width + probe.counters().len();
            width = span.end;
            Installed { may_stay_zero: may_stay_zero.iter().any(|name| name == probe.name()), probe, span }
        };
        let probes = probes.into_iter().map(install).collect();
        Meter { probes, started: None, before: vec![0; width], after: vec![0; width] }
    }

    pub fn start(&mut self) -> Result<(), (String, String)> {
        let start =
            |Installed { probe, .. }: &mut Installed| probe.start().map_err(|why| (probe.name().to_owned(), why));
        self.started.get_or_insert_with(|| self.probes.iter_mut().try_for_each(start)).clone()
    }

    pub fn totals(&mut self) -> Vec<u64> {
        read(&mut self.probes, &mut self.after);
        self.after.clone()
    }

    pub fn before_op(&mut self) {
        self.probes.iter_mut().for_each(|installed| installed.probe.before_op());
        read(&mut self.probes, &mut self.before);
    }

    /// Appends what the op added to each counter.
    pub fn after_op(&mut self, counts: &mut Vec<u64>) {
        read(&mut self.probes, &mut self.after);
        counts.extend(self.after.iter().zip(&self.before).map(|(after, before)| after.saturating_sub(*before)));
    }

    pub fn notes(&mut self) -> Vec<String> {
        self.probes.iter_mut().flat_map(|installed| installed.probe.notes()).collect()
    }

    /// The first probe none of whose counters `moved`, though one should have.
    pub fn blind(&self, moved: &[bool]) -> Option<&str> {
        let silent = |installed: &&Installed| !moved[installed.span.clone()].contains(&true);
        self.probes
            .iter()
            .filter(|installed| !installed.may_stay_zero)
            .find(silent)
            .map(|installed| installed.probe.name())
    }
}

fn read(probes: &mut [Installed], totals: &mut [u64]) {
    for installed in probes {
        installed.probe.read(&mut totals[installed.span.clone()]);
    }
}
