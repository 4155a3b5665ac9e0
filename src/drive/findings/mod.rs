//! The distinct findings of one candidate, known and new, and which of them a failure belongs to.

mod known;

mod old;
mod triage;

pub(super) use triage::Traced;

use super::Target;

use super::settle::{self, Effort, Limits};
use crate::data::text::grouped;
use crate::data::{Case, Failure, Kind, Result};
use crate::generate::Recipe;
use crate::generate::Sampled;
use crate::judge::Sought;
use crate::judge::identity::{Example, Lab, Mark, is_alike, may_be_known};
use crate::report::{Finding, Known, Report};
use crate::worker::{Check, CheckAll, Trouble};

use std::collections::BTreeSet;

/// A run ends at this many new findings.
const MOST_FINDINGS: usize = 20;

enum Standing {
    Known(Known, Box<Mark>),
    /// The other build has it too.
    Old(Box<Finding>),
    New(Box<Finding>),
}

struct Entry {
    standing: Standing,
    failure: Failure,
    example: Option<Example>,
    /// Its ops spoil the state, so any later answer may be wrong.
    is_bad_write: bool,
    /// The cases that ran into it.
    hits: u64,
    /// Other kinds of op that have shown it.
    shown_by: BTreeSet<&'static str>,
}

impl Entry {
    fn new(suite: &Sampled, case: &Case, failure: Failure, standing: Standing) -> Entry {
        // The case has run, so its bystanders can be made.
        let example = Example::of(suite, case, &failure).ok().flatten();
        Entry { standing, failure, example, is_bad_write: false, hits: 0, shown_by: BTreeSet::new() }
    }

    fn is_known(&self) -> bool {
        !matches!(self.standing, Standing::New(_))
    }

    fn mark(&self) -> Option<&Mark> {
        if let Standing::Known(_, mark) = &self.standing { Some(mark) } else { None }
    }

    /// Whether `failure` is a wrong answer of a kind that has shown this bad write before.
    fn is_shown_by(&self, failure: &Failure) -> bool {
        failure.mismatch().and(failure.op_kind.as_deref()).is_some_and(|kind| self.shown_by.contains(kind))
    }

    /// Whether `failure` could be this one. For a new finding, that settles it.
    fn resembles(&self, failure: &Failure) -> bool {
        if self.is_known() { may_be_known(&self.failure, failure) } else { is_alike(&self.failure, failure) }
    }
}

pub(super) struct Findings<'a> {
    pub target: Target<'a>,
    /// The known ones come first.
    entries: Vec<Entry>,
    /// The kinds of op in which a flaky failure is known, each with how that shows if its file says.
    flaky_ops: Vec<(&'static str, Option<String>)>,
    /// The last case that the other build was asked about, and how it failed there.
    elsewhere: Option<(Case<String>, Option<Failure>)>,
    lab: Lab<'a>,
    /// The cases searched so far, in proportion to which failures are tried.
    cases: u64,
    /// How many failures have been cut down to find their cause.
    cut_down: u64,
    shrinking: Effort,
}

impl<'a> Findings<'a> {
    pub fn new(target: Target<'a>) -> Self {
        Findings {
            target,
            entries: Default::default(),
            flaky_ops: Default::default(),
            elsewhere: None,
            lab: Lab::new(
                target.run.suite,
                Box::new(move |cases, kind| first_failures(target.unhurried(), cases, kind)),
            ),
            cases: 0,
            cut_down: 0,
            shrinking: Default::default(),
        }
    }

    /// Adds to `report` what `job` finds, even if it ends in an error.
    pub fn report(
        target: Target<'a>,
        report: &mut Report,
        job: impl FnOnce(&mut Self, &mut Report) -> Result<()>,
    ) -> Result<()> {
        let mut findings = Findings::new(target);
        let start = report.findings.len();
        let outcome = job(&mut findings, report);
        if findings.new_ones() >= MOST_FINDINGS {
            report.notes.warn(format!("the run ended at its limit of {MOST_FINDINGS} findings; there may be more"));
        }
        let mut new = Vec::new();
        for Entry { standing, hits, shown_by, .. } in findings.entries {
            match standing {
                Standing::Known(known, _) => report.known.push(Known { hits, ..known }),
                Standing::Old(finding) => report.old.push(Finding { hits, ..*finding }),
                Standing::New(mut finding) => {
                    super::image::keep(target, &mut finding);
                    new.push(Finding { hits, shown_by: shown_by.into_iter().map(String::from).collect(), ..*finding })
                }
            }
        }
        report.findings.splice(start..start, new);
        if findings.shrinking.is_spent(target.suite) {
            let attempts = grouped(findings.shrinking.attempts);
            report.notes.warn(format!("shrinking reached its limit for a run, after {attempts} attempts"));
        }
        outcome
    }

    pub fn new_ones(&self) -> usize {
        self.entries.iter().filter(|entry| !entry.is_known()).count()
    }

    pub fn new_growth(&self) -> impl Iterator<Item = &Failure> {
        let new = self.entries.iter().filter(|entry| !entry.is_known()).map(|entry| &entry.failure);
        new.filter(|failure| failure.growth().is_some() && !failure.is_leak())
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.flaky_ops.is_empty()
    }

    /// Whether the run is to look no further.
    pub fn is_done(&self) -> bool {
        // With a blind probe nothing runs.
        self.entries.iter().any(|entry| entry.failure.cause.kind() == Kind::BlindProbe)
            || self.new_ones() >= if self.target.settings.first { 1 } else { MOST_FINDINGS }
    }

    pub fn count_cases(&mut self, cases: u64) {
        self.cases += cases;
    }

    /// Adds a finding that needs no shrinking.
    pub fn add(&mut self, case: &Case, finding: Finding) {
        let entry = Entry::new(self.target.suite, case, finding.failure.clone(), Standing::New(finding.into()));
        self.push(case, Entry { hits: 1, ..entry });
    }

    /// Shrinks a trial in which an op costs more than it did. Nothing is saved.
    pub fn settle_against(&mut self, sought: &Sought, case: Case, failure: Failure) -> (Case, Finding) {
        let target = self.target.to_the_end();
        let fence = |_: &(Case, Failure), case: &Case, _: &Failure| {
            target
                .failure_elsewhere(Check { sought: Some(sought.clone()), ..Check::of(case) })
                .is_ok_and(|other| other.is_none())
        };
        let limits = Limits { spent: self.shrinking, sought: Some(sought), fence: Some(&fence), ..Limits::default() };
        let settled = settle::settle(target, case, failure, limits);
        self.shrinking = settled.effort;
        (settled.case, super::blame::add(target, settled.finding).without_unsaved_case())
    }

    /// Counts `failure`, which is of a file, as a finding that it is alike to, and says there `what` failed.
    pub fn count_as_earlier(&mut self, failure: &Failure, what: &str) -> bool {
        let is_same = |entry: &&mut Entry| entry.resembles(failure) && !entry.is_known();
        let Some(entry) = self.entries.iter_mut().find(is_same) else { return false };
        entry.hits += 1;
        if let Standing::New(finding) = &mut entry.standing
            && !what.is_empty()
        {
            finding.failure.notes.push(what.to_owned());
        }
        true
    }

    /// Counts `failure` as the known or old finding that it turns out to be, if there is one.
    pub fn count_as_known(&mut self, case: &Case, failure: &Failure) -> Result<bool> {
        if !self.entries.iter().any(Entry::is_known) {
            return Ok(false);
        }
        let known = self.trace(case, failure)?.map(|traced| &mut self.entries[traced.entry]);
        Ok(known.filter(|entry| entry.is_known()).map(|entry| entry.hits += 1).is_some())
    }

    /// Whether a new finding is about the same cost as `failure`: that of its op, or what is held.
    pub fn is_newly_dear(&self, failure: &Failure) -> bool {
        let mut costs =
            self.entries.iter().filter(|entry| !entry.is_known() && entry.failure.cause.counter().is_some());
        costs.any(|entry| (&entry.failure.op_kind, entry.failure.is_leak()) == (&failure.op_kind, failure.is_leak()))
    }

    /// Counts growth past an earlier class as the marked finding that it is alike to. That cannot be tried.
    pub fn count_as_marked(&mut self, failure: &Failure) -> bool {
        let mut marked = self.entries.iter_mut().filter(|entry| entry.mark().is_some() && failure.growth().is_some());
        marked.find(|entry| entry.resembles(failure)).map(|entry| entry.hits += 1).is_some()
    }

    pub fn has_new_like(&self, failure: &Failure) -> bool {
        self.entries.iter().any(|entry| !entry.is_known() && entry.resembles(failure))
    }

    /// Whether a known finding is like `failure`.
    pub fn may_know(&self, failure: &Failure) -> bool {
        self.entries.iter().any(|entry| entry.is_known() && entry.resembles(failure))
    }

    /// Counts one case for each of these entries.
    pub fn count_hits(&mut self, entries: &BTreeSet<usize>) {
        entries.iter().for_each(|&entry| self.entries[entry].hits += 1);
    }

    /// Whether the finding with this index is known, or saved.
    #[cfg(feature = "cli")]
    pub fn is_on_disk(&self, entry: usize) -> bool {
        !matches!(&self.entries[entry].standing, Standing::New(finding) if finding.file().is_none())
    }

    /// The findings that ended their case, with how often they have, and their ops if they are of one op.
    pub fn stops(&self) -> impl Iterator<Item = (&Failure, u64, Option<&[crate::data::Datum]>)> {
        let stops = self.entries.iter().filter(|entry| entry.failure.is_stop());
        stops.map(|entry| {
            (
                &entry.failure,
                entry.hits,
                entry
                    .example
                    .as_ref()
                    .filter(|example| example.last_op().is_some())
                    .map(|example| &example.case.ops[..]),
            )
        })
    }
}

/// For the lab's experiments. A case that the suite cannot run shows nothing.
fn first_failures(target: Target<'_>, cases: &[Case], kind: Kind) -> Result<Vec<Option<Failure>>> {
    let mut failures = vec![None; cases.len()];

    let recipes = cases.iter().map(|case| Recipe::Given(case.to_text()));
    let mut search = CheckAll { cases: recipes.collect(), ..CheckAll::default() };
    // The op that scans may have a wrong answer too.
    search.lenience.growth_only = kind == Kind::Growth;
    let target = target.expecting(kind);
    match target.ask(search).map(|reply| reply.outcome) {
        Ok(Ok(hits)) => hits.into_iter().for_each(|hit| failures[hit.index] = Some(hit.failure)),
        // All that was known of the others went with the worker.
        Ok(Err(lost)) => failures[lost.index.min(cases.len() - 1)] = Some(lost.failure),
        Err(Trouble::Suite(_)) => {}
        Err(trouble) => return Err(trouble.into()),
    }
    Ok(failures)
}
