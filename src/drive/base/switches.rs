//! Chooses where one build takes over from the other: anywhere in small cases, just after each new kind of file, and
//! on states that are large enough to have made them all.

use crate::data::text::{grouped, listed};
use crate::data::{Axis, Build, Case, Churn, Order, Result, Tally};
use crate::drive::{Target, axes};
use crate::generate::{Recipe, switch_after, switching};
use crate::worker::{ListFiles, Transcribe};
use std::collections::{BTreeMap, BTreeSet};

/// There is a small case for each so many ops of a round, within these numbers.
const OPS_FOR_A_CASE: u64 = 250;
const CASES: (u64, u64) = (16, 200);
/// One in so many of those is also watched to its end for new kinds of file.
const WATCHED: u64 = 4;
/// States grow fourfold from this size to a third of a round's ops, and on for as long as new kinds of file come.
const SMALLEST: usize = 64;
const OPS_FOR_A_UNIT: u64 = 3;

const MOST_DERIVED_AXES: usize = 3;
/// An engine that names files after keys has no end of kinds. Of one case, only so many are followed up.
const MOST_NEW_KINDS: usize = 4;
const MOST_SHOWN: usize = 6;

#[derive(Default)]
pub(super) struct Switches {
    has_all_small_ones: bool,
    kinds: BTreeSet<String>,
    /// The most bystanders of any case.
    largest: usize,
}

impl Switches {
    /// `writer` runs the first part of each case, and the build `to` the rest.
    pub fn first(writer: Target<'_>, to: Build) -> Result<Vec<Case>> {
        (0..CASES.0).map(|index| switching(writer.suite, writer.settings.seed, index, to)).collect()
    }

    /// There are none after the first call.
    pub fn other_small_ones(&mut self, writer: Target<'_>, to: Build) -> Result<Vec<Case>> {
        let end = if std::mem::replace(&mut self.has_all_small_ones, true) { 0 } else { small_cases(writer) };
        (CASES.0..end).map(|index| switching(writer.suite, writer.settings.seed, index, to)).collect()
    }

    /// And just after each new kind of file.
    pub fn on_large_states(&mut self, writer: Target<'_>, to: Build) -> Result<Vec<Case>> {
        let suite = writer.suite;
        let seed = writer.settings.seed;
        let count = small_cases(writer);
        let watched: Vec<Case> =
            (0..count / WATCHED).map(|index| Recipe::Plain { seed, index }.case(suite)).collect::<Result<_>>()?;
        let requests = watched.iter().map(|case| ListFiles(case.to_text())).collect();
        let outcomes = writer.ask_all(requests, &mut Tally::default())?;
        if outcomes.iter().all(|files| matches!(files, Ok(None))) {
            self.has_all_small_ones = true;
            return Ok(Vec::new());
        }
        let mut starts = Vec::new();
        for (case, files) in watched.iter().zip(outcomes) {
            for done in self.new_kinds(files.ok().flatten().unwrap_or_default()) {
                starts.push(case.with_ops(case.ops[..done].to_vec()));
            }
        }
        for axis in growing(writer)? {
            starts.extend(self.climb(writer, &watched[0], &axis)?);
        }
        let readers = most_telling_first(writer, &watched)?;
        starts
            .into_iter()
            .zip(count..)
            .map(|(start, index)| switch_after(suite, seed, index, start, &readers, to))
            .collect()
    }

    /// After how many ops each kind of file was there that no earlier case has made.
    fn new_kinds(&mut self, files: BTreeMap<String, usize>) -> Vec<usize> {
        let new = files.into_iter().filter(|(kind, _)| self.kinds.insert(kind.clone()));
        let places: BTreeSet<usize> = new.map(|(_, done)| done).collect();
        places.into_iter().rev().take(MOST_NEW_KINDS).collect()
    }

    /// States along `axis`, with the setup of `like`: those that have just made a new kind of file, and the largest.
    fn climb(&mut self, writer: Target<'_>, like: &Case, axis: &Axis) -> Result<Vec<Case>> {
        let ops = writer.suite.defaults.ops;
        let state = |size| Case { bystanders: Some(axis.at(vec![size], 0)), ..like.with_ops(Vec::new()) };
        let mut sizes = BTreeSet::new();
        let mut size = SMALLEST.min(axis.largest);
        let mut last_work = f64::INFINITY;
        loop {
            let reply = writer.ask(ListFiles(state(size).to_text()))?;
            // The search reports what the writer cannot load.
            let Ok(files) = reply.outcome else {
                size /= 4;
                break;
            };
            let places = self.new_kinds(files.unwrap_or_default());
            let loaded = writer.suite.script(&state(size), Some(size))?.loaded;
            sizes.extend(places.iter().map(|done| (size * done).div_ceil(loaded.max(1)).max(1)));
            // If ops grow dearer with the state, they will go on doing so.
            let work = reply.tally.work.as_secs_f64();
            let next_work = work * (work / last_work).max(4.0);
            let units = ops / OPS_FOR_A_UNIT * if places.is_empty() { 1 } else { 4 };
            if size == axis.largest
                || 4 * size as u64 > units.max(16 * SMALLEST as u64)
                || next_work > writer.settings.dearest().as_secs_f64()
            {
                break;
            }
            size = (4 * size).min(axis.largest);
            last_work = work;
        }
        self.largest = self.largest.max(size);
        Ok(sizes.into_iter().filter(|&smaller| smaller < size).chain([size]).map(state).collect())
    }

    /// What the cases have reached.
    pub fn reach(&self) -> String {
        let more = if self.kinds.len() > MOST_SHOWN { " and more" } else { "" };
        let states = match self.largest {
            0 => "small states only".to_owned(),
            largest => format!("states of up to {} bystanders", grouped(largest as u64)),
        };
        if self.kinds.is_empty() {
            states
        } else {
            format!("{states}, with the files {}{more}", listed(self.kinds.iter().take(MOST_SHOWN)))
        }
    }
}

fn small_cases(writer: Target<'_>) -> u64 {
    (writer.suite.defaults.ops / OPS_FOR_A_CASE).clamp(CASES.0, CASES.1)
}

/// The suite's own axes, or else the ops that are seen to put data in.
fn growing(writer: Target<'_>) -> Result<Vec<Axis>> {
    let mut axes = writer.suite.declared_axes();
    if axes.is_empty() {
        let only_filled = |remove| Churn {
            fill: Order::Scattered,
            remove,
            refill: false,
            renew: Vec::new(),
            percent: 0,
            drain: Order::Scattered,
        };
        let mut units = BTreeSet::new();
        axes.extend(axes::churning(writer)?.iter().map(|pair| pair.axis(only_filled)));
        axes.retain(|axis| units.insert(axis.derived.as_ref().map(|derived| derived.unit.clone())));
        axes.truncate(MOST_DERIVED_AXES);
    }
    Ok(axes)
}

/// The kinds of op by how many answers they have. One that clears the data has few, and must come after the reads.
fn most_telling_first(writer: Target<'_>, cases: &[Case]) -> Result<Vec<usize>> {
    let requests = cases.iter().map(|case| Transcribe { case: case.to_text(), size: None, with_text: false });
    let mut answers = BTreeMap::<&str, BTreeSet<u64>>::new();
    for (case, told) in cases.iter().zip(writer.ask_all(requests.collect(), &mut Tally::default())?) {
        for (op, answer) in case.ops.iter().zip(told.unwrap_or_default().answers) {
            answers.entry(op.kind).or_default().insert(answer.hash);
        }
    }
    let kinds = &writer.suite.ops.kinds;
    let mut order = Vec::from_iter((0..kinds.len()).filter(|&kind| kinds[kind].examples[0].act.is_none()));
    order.sort_by_key(|&kind| std::cmp::Reverse(answers.get(kinds[kind].name).map_or(0, BTreeSet::len)));
    Ok(order)
}
