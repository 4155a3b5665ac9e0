//! Points out sweeps of a fixed size, which no axis shows.

use crate::cost::{self, Sweep};
use crate::data::text::grouped;
use crate::data::{Kind, Result, Tally, bail};
use crate::drive::Target;
use crate::drive::findings::Findings;
use crate::generate::Recipe;
use crate::worker::Measure;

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
    let outcomes = target.ask_all((0..cases).map(short).collect::<Result<_>>()?, tally)?;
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
    let ops = Vec::from_iter(outcomes.iter().flatten().flat_map(|measured| &measured.ops));
    for Sweep { label, counter, cost, usual } in cost::sweeps(&target.suite.counters, &ops) {
        let [cost, usual] = [cost, usual].map(grouped);
        remarks.push(format!("Flat but huge: on an almost empty subject `{label}` costs up to {cost} `{counter}`, and other ops about {usual}."));
    }
    Ok(remarks)
}
