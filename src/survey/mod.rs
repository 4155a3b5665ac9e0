//! Finds the growth class of every op, with no contract.

mod accept;
mod witness;

use crate::case::{Along, Case};
use crate::contract::Class;
use crate::error::{Result, bail, listed};
use crate::failure::Kind;
use crate::generate;
use crate::judge::own_code;
use crate::report::layout::grouped;
use crate::report::{Row, Survey};
use crate::run::Runner;
use crate::worker::Task;
use std::collections::BTreeMap;

/// An op that costs this many times what the others do is pointed out.
const HUGE: u64 = 200;
/// In words. A bulk op has a right to be dear.
const SMALL_ANSWER: u64 = 32;

impl Runner<'_> {
    pub(crate) fn surveys(&mut self, accept: bool) -> Result<Vec<Survey>> {
        if self.suite.counters.is_empty() {
            bail!(
                "nothing counts in suite `{}`. Run it with `cargo twincheck test` or `cargo twincheck run`, or add a `.probe(…)`",
                self.suite.name
            );
        }
        let candidates = self.candidates()?;
        let survey = |candidate| {
            self.candidate = candidate;
            let mut survey = self.survey()?;
            survey.record = accept.then(|| self.accept(&survey.rows)).transpose()?;
            Ok(survey)
        };
        candidates.into_iter().map(survey).collect()
    }

    fn survey(&mut self) -> Result<Survey> {
        let (mut remarks, mut axes) = (self.flat_but_huge()?, self.suite.declared_axes());
        let mut trials = self.suite.defaults.trials.max(2);
        if axes.is_empty() {
            let derived = self.derive_axes(true)?;
            remarks.extend(
                (!derived.dead.is_empty())
                    .then(|| format!("These did not grow the state, so they are no axes: {}.", listed(&derived.dead))),
            );
            remarks.extend(derived.grown.is_empty().then(|| "No axis could be derived. Add an `.axis(…)`.".to_owned()));
            // Each placement of an axis has trials of its own.
            (axes, trials) = (derived.grown, trials.div_ceil(2).max(2));
        }
        let mut rows = self.worst_rows(&axes, trials, &mut remarks)?;
        self.shorten_witnesses(&mut rows)?;
        let (suite, candidate) = (self.suite.name.clone(), self.suite.candidates[self.candidate].name.clone());
        let mut survey = Survey { suite, candidate, seed: self.settings.seed, rows, remarks, record: None };
        for index in survey.highlights() {
            let row = &mut survey.rows[index];
            self.blame(&row.witness, &mut row.evidence)?;
        }
        Ok(survey)
    }

    /// A row for each label, axis and counter, in that order, with the whole trial as its witness.
    fn worst_rows(&mut self, axes: &[Along], trials: u64, remarks: &mut Vec<String>) -> Result<Vec<Row>> {
        let draw = |(along, number)| {
            own_code("the generator or an axis", || generate::trial(self.suite, self.settings.seed, along, number))?
        };
        let cases: Vec<Case> = axes
            .iter()
            .flat_map(|along| (0..trials).map(move |number| (along, number)))
            .map(draw)
            .collect::<Result<_>>()?;
        let replies = self.replies(
            "surveying",
            cases.iter().map(|case| Task::Observe { case: case.to_text(), expected: None }).collect(),
        )?;
        let mut seen = BTreeMap::<(String, String, String), Vec<Row>>::new();
        for (case, reply) in cases.iter().zip(replies) {
            if let Some(failure) = reply.failure {
                let finding = self.finding(case, failure);
                let remark = format!(
                    "A trial along `{}` was given up. {}",
                    finding.axis().unwrap_or_default(),
                    finding.headline()
                );
                remarks.extend((!remarks.contains(&remark)).then_some(remark));
            }
            for observed in reply.observations {
                let row = Row {
                    op: observed.label,
                    class: observed.class,
                    explained: observed.explained,
                    witness: case.to_text(),
                    evidence: observed.evidence,
                };
                seen.entry((row.op.clone(), row.axis().to_owned(), row.growth().counter.clone()))
                    .or_default()
                    .push(row);
            }
        }
        let worst = |mut rows: Vec<Row>| {
            // Noise alone makes a few trials climb.
            let climbing = rows.iter().filter(|row| row.class == Class::Log).count() * 2 >= rows.len();
            rows.iter_mut().filter(|row| row.class == Class::Log && !climbing).for_each(|row| row.class = Class::Flat);
            // Growth that the answer explains is shown only if the op has no shape without it.
            rows.into_iter().max_by_key(|row| (row.stands_out(), !row.explained, row.class, row.growth().dearest[2]))
        };
        Ok(seen.into_values().filter_map(worst).collect())
    }

    /// Points out sweeps of a fixed size, which no axis shows.
    fn flat_but_huge(&mut self) -> Result<Vec<String>> {
        let short = |index| {
            let mut case = generate::case(self.suite, self.settings.seed, index);
            case.ops.truncate(16);
            Task::Steps { case: case.to_text() }
        };
        let cases = (self.suite.defaults.ops / 100).clamp(8, 64);
        let replies = self.replies("surveying", own_code("the generator", || (0..cases).map(short).collect())?)?;
        if let Some(blind) = replies
            .iter()
            .filter_map(|reply| reply.failure.clone())
            .find(|failure| failure.cause.kind() == Kind::BlindProbe)
        {
            bail!("{}", self.caseless(blind).headline());
        }
        let mut remarks = Vec::new();
        for (index, counter) in self.suite.counters.iter().enumerate().filter(|(_, counter)| !counter.contains("bytes"))
        {
            let mut costs = BTreeMap::<&str, Vec<u64>>::new();
            replies
                .iter()
                .flat_map(|reply| &reply.steps)
                .filter(|step| step.size <= SMALL_ANSWER)
                .for_each(|step| costs.entry(&step.label).or_default().push(step.counts[index]));
            // High enough to catch a sweep that only some setups have, and not the one freak.
            let high = |(label, mut costs): (_, Vec<u64>)| {
                costs.sort_unstable();
                (label, costs[costs.len() * 9 / 10])
            };
            let highs: Vec<(&str, u64)> = costs.into_iter().map(high).filter(|(_, cost)| *cost > 0).collect();
            let mut sorted: Vec<u64> = highs.iter().map(|(_, cost)| *cost).collect();
            sorted.sort_unstable();
            let Some(&usual) = sorted.get(sorted.len().saturating_sub(1) / 3) else { continue };
            remarks.extend(highs.iter().filter(|(_, cost)| cost / usual >= HUGE).map(|(label, cost)| {
                format!("Flat but huge: on an almost empty subject `{label}` costs up to {} `{counter}`, and other ops about {}.", grouped(*cost), grouped(usual))
            }));
        }
        Ok(remarks)
    }
}
