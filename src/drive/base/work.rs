//! Measures one profile in both builds, and compares them.

use crate::corpus::Acceptance;
use crate::cost::{Accepted, Changes, Climb, Leeway, Role, Verdict};
use crate::data::text::{listed, measured};
use crate::data::{Result, Weight};
use crate::drive::findings::Findings;
use crate::drive::profile::{self, Confirm, Profiler};
use crate::drive::search::Turn;
use crate::drive::{Base, Target};
use crate::generate::Recipe;
use crate::report::{HeldTo, Report, work_lines};
use std::collections::BTreeSet;

/// The first look is at so many cases with no bystanders, of at most this length.
const SMALL_CASES: u64 = 4;
const SMALL_LENGTH: usize = 48;
/// It announces an op that costs this many times as much. Larger sizes may yet clear that.
const PLAIN_FACTOR: f64 = 4.0;

pub(super) struct Comparison<'a> {
    builds: [Target<'a>; 2],
    base: &'a Base,
    accepted: Vec<Accepted>,
    seed: u64,
    profiler: Profiler<'a>,
    /// Of the turn that has compared the most trials.
    changes: Option<Changes>,
    unconfirmed: BTreeSet<String>,
    warnings: Vec<String>,
}

impl<'a> Comparison<'a> {
    pub fn new(ours: Target<'a>, theirs: Target<'a>, base: &'a Base, acceptances: &[Acceptance]) -> Self {
        let own = Vec::from_iter(acceptances.iter().filter(|it| it.candidate == ours.name() && !it.dearer.is_empty()));
        Comparison {
            builds: [theirs, ours],
            base,
            accepted: own.iter().flat_map(|acceptance| acceptance.dearer.clone()).collect(),
            // Other trials might show an accepted change at its worse.
            seed: own.first().map_or(ours.settings.seed, |acceptance| acceptance.seed),
            profiler: Profiler::new(&[theirs, ours], Vec::new()),
            changes: None,
            unconfirmed: BTreeSet::new(),
            warnings: Vec::new(),
        }
    }

    pub fn take(&mut self, turn: Turn, findings: &mut Findings<'_>) -> Result<()> {
        let ours = self.builds[1].alone();
        let mut remarks = Vec::new();
        match turn {
            Turn::Early if !self.base.accepts => return self.look_at_small_cases(findings),
            Turn::Shallow => {
                let trials = profile::draw(ours, self.seed, &mut remarks)?;
                if trials.iter().any(|case| case.bystanders.is_none()) {
                    self.warnings.push(format!("growth not compared. {}", remarks.join(" ")));
                }
                self.profiler.start(findings, &trials)?;
            }
            Turn::Deep => {
                self.profiler.choose_leads();
                self.profiler.start(findings, &profile::draw_steady(ours, &mut remarks)?)?;
                self.profiler.add_echoes(findings)?;
            }
            _ => return Ok(()),
        }
        if self.base.accepts && turn == Turn::Shallow {
            return Ok(());
        }
        let confirm = match turn {
            _ if self.base.accepts => Confirm::EveryDearerRow,
            Turn::Shallow => Confirm::Failures,
            _ => Confirm::OneOfEachSort,
        };
        let terms = leeway(ours, self.base, &self.accepted);
        let mut changes = self.profiler.changes(findings, None, terms, confirm)?;
        if turn == Turn::Shallow {
            changes.put_off_rises_beside_scans();
        }
        self.unconfirmed = changes.unconfirmed.iter().map(|change| change.op.to_string()).collect();
        let reported = if self.base.accepts { Ok(()) } else { self.profiler.report(findings, &changes, &HeldTo::Base) };
        let is_dearer = changes.confirmed.iter().any(|(_, change)| change.verdict == Verdict::Dearer);
        if is_dearer || self.changes.as_ref().is_none_or(|earlier| earlier.trials.len() <= changes.trials.len()) {
            self.changes = Some(changes);
        }
        reported.and(self.profiler.whole())
    }

    /// Deriving axes and loading them may take a slow engine a while, and a large change shows without them.
    fn look_at_small_cases(&self, findings: &mut Findings<'_>) -> Result<()> {
        let ours = self.builds[1];
        let small = |index| {
            let mut case = Recipe::Plain { seed: self.seed, index }.case(ours.suite)?;
            case.ops.truncate(SMALL_LENGTH);
            Ok(Climb::new(case.to_text(), Role::Side, self.builds.len()))
        };
        let mut profiler = Profiler::new(&self.builds, (0..SMALL_CASES).map(small).collect::<Result<_>>()?);
        profiler.measure(|_, climb| climb.glance(0).err())?;
        // The search reports what fails.
        profiler.climbs.retain(|climb| climb.failure.is_none());
        let changes = profiler.changes(findings, None, leeway(ours, self.base, &self.accepted), Confirm::Failures)?;
        let dearer = changes.confirmed.iter().map(|(_, change)| change).filter(|it| it.verdict == Verdict::Dearer);
        if let Some(worst) = dearer.filter(|it| it.factor >= PLAIN_FACTOR).max_by_key(|it| it.factor as u64) {
            ours.announce(&format!(
                "{} / {}: more work in small cases: `{}` takes {}× the {} that it does in the base",
                ours.suite.name,
                ours.name(),
                worst.op,
                measured(worst.factor),
                worst.resource
            ));
        }
        profiler.whole()
    }

    /// Unless it `is_owed`, the run has ended for another reason, and what is missing needs no word.
    pub fn finish(mut self, is_owed: bool, report: &mut Report) {
        let ours = self.builds[1];
        let suite = ours.suite;
        let mut changes = self.changes.unwrap_or_default();
        report.notes.add_all(Weight::Warning, self.warnings.into_iter().chain(self.profiler.remarks.drain(..)));
        if self.base.accepts {
            report.to_accept.push((ours.name().to_owned(), self.seed, changes.accept()));
        }
        changes.trials.values().for_each(|[_, new]| new.note_reach(&mut report.tally));
        let work = work_lines(ours.name(), &suite.counters, &changes);
        if work.is_empty() && is_owed {
            let why = format!(", since no counter of suite `{}` moved in both builds", suite.name);
            report.notes.unjudged(format!(
                "no work was compared{}",
                if changes.trials.is_empty() && ours.pace.cut().is_some() { "" } else { &why }
            ));
        }
        if !self.unconfirmed.is_empty() && is_owed {
            report.notes.unjudged(format!(
                "{} looked dearer than in the base, which was not settled",
                listed(&self.unconfirmed)
            ));
        }
        report.work.extend(work);
    }
}

fn leeway<'a>(ours: Target<'a>, base: &Base, accepted: &'a [Accepted]) -> Leeway<'a> {
    let suite = ours.run.suite;
    Leeway { counters: &suite.counters, tolerance: base.threshold.or(suite.defaults.tolerance), accepted }
}
