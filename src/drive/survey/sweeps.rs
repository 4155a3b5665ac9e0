//! Points out sweeps of a fixed size, which no axis shows.

use crate::data::text::grouped;
use crate::data::{Kind, Label, Result, Tally, Unit, bail};
use crate::drive::Target;
use crate::drive::findings::Findings;
use crate::generate::Recipe;
use crate::worker::Measure;
use std::collections::BTreeMap;

/// An op that costs this many times what the others do is pointed out.
const HUGE: u64 = 200;
/// In words. A bulk op has a right to be dear.
const SMALL_ANSWER: u64 = 32;
/// Short cases are measured: one for each so many ops of the budget, within these bounds.
const CASE_LENGTH: usize = 16;
const OPS_FOR_A_CASE: u64 = 100;
const CASES: (u64, u64) = (8, 64);

pub(super) fn remarks(target: Target<'_>, findings: &Findings<'_>, tally: &mut Tally) -> Result<Vec<String>> {
    let short = |index| {
        let mut case = Recipe::Plain { seed: target.settings.seed, index }.case(target.suite)?;
        case.ops.truncate(CASE_LENGTH);
        Ok(Measure { case: case.to_text(), size: 0, by_contract: false })
    };
    let cases = (target.suite.defaults.ops / OPS_FOR_A_CASE).clamp(CASES.0, CASES.1);
    let outcomes = target.ask_all("surveying", (0..cases).map(short).collect::<Result<_>>()?, tally)?;
    let mut remarks = Vec::new();
    if let Some(failed) =
        outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).find(|failed| !findings.may_know(&failed.failure))
    {
        let headline = target.caseless(failed.failure.clone()).headline();
        if failed.failure.cause.kind() == Kind::BlindProbe {
            bail!("{headline}");
        }
        remarks.push(format!("A case with no bystanders was given up. {headline}"));
    }
    for (index, counter) in target
        .suite
        .counters
        .iter()
        .enumerate()
        .filter(|(_, counter)| counter.unit != Unit::Byte && counter.is_budgeted)
    {
        let mut costs = BTreeMap::<Label, Vec<u64>>::new();
        for step in
            outcomes.iter().flatten().flat_map(|measured| &measured.ops).filter(|step| step.answer_size <= SMALL_ANSWER)
        {
            costs.entry(step.label).or_default().push(step.counts[index]);
        }
        // High enough to catch a sweep that only some setups have, and not the one freak.
        let high = |(label, mut costs): (_, Vec<u64>)| {
            costs.sort_unstable();
            (label, costs[costs.len() * 9 / 10])
        };
        let highs: Vec<(Label, u64)> = costs.into_iter().map(high).filter(|(_, cost)| *cost > 0).collect();
        let mut sorted: Vec<u64> = highs.iter().map(|(_, cost)| *cost).collect();
        sorted.sort_unstable();
        let Some(&usual) = sorted.get(sorted.len().saturating_sub(1) / 3) else { continue };
        remarks.extend(highs.iter().filter(|(_, cost)| cost / usual >= HUGE).map(|(label, cost)| {
            let (cost, usual) = (grouped(*cost), grouped(usual));
            format!("Flat but huge: on an almost empty subject `{label}` costs up to {cost} `{counter}`, and other ops about {usual}.")
        }));
    }
    Ok(remarks)
}
