//! Keeps the cases that reach a new block, or run one more often than any before, and breeds from them.

use crate::data::text::{counted, listed};
use crate::data::{Case, Reach, Result};
use crate::drive::Target;
use crate::generate::{self, Recipe, Sampled, rng_for};
use crate::probe::coverage::{self, Reached};
use crate::report::Report;
use crate::worker::CheckAll;

/// The cases of a generation, unless the budget ends first.
const GENERATION: usize = 24;
/// One case in so many has a second parent.
const CROSSED: u8 = 4;
/// Half of the bred cases go on from the op at which one of the last so many reached its new blocks.
const FRONTIER: usize = 4;
/// For each generation in a row that reaches nothing new, one more case in so many is a plain one, up to half.
const PLAIN_STEPS: usize = 16;
/// The functions that a report's text names.
const NAMED: usize = 8;

#[derive(Default)]
pub(super) struct Guide {
    reached: Reached,
    /// In the order in which they were found. Each is made into a case when it is first needed.
    kept: Vec<Recipe>,
    /// The last of those that ran a block for the first time, each with such blocks until it has been cut down to them.
    frontier: Vec<(Recipe, Vec<u32>)>,
    /// The generations since the last case was kept.
    barren: usize,
}

impl Guide {
    pub fn offer(&mut self, recipe: &Recipe, reached: Vec<Reach>) {
        let new = Vec::from_iter(reached.iter().map(|(block, _)| *block).filter(|block| !self.reached.has(*block)));
        if !new.is_empty() {
            self.frontier.push((recipe.clone(), new));
        }
        self.frontier.drain(..self.frontier.len().saturating_sub(FRONTIER));
        if reached.into_iter().filter(|reach| self.reached.add(*reach)).count() > 0 {
            self.kept.push(recipe.clone());
            self.barren = 0;
        }
    }

    /// At least one case, and about `ops` ops at most.
    pub fn generation(
        &mut self,
        target: Target<'_>,
        indexes: &mut dyn Iterator<Item = u64>,
        ops: u64,
    ) -> Result<Vec<Recipe>> {
        // The benchmark of guidance needs a way to go without it.
        let is_off = self.kept.is_empty() || std::env::var_os("TWINCHECK__UNGUIDED").is_some();
        for (recipe, blocks) in self.frontier.iter_mut().filter(|(_, blocks)| !is_off && !blocks.is_empty()) {
            *recipe = Recipe::Given(cut_down(target, made(recipe, target.suite)?, &std::mem::take(blocks))?);
        }
        let suite = target.suite;
        let seed = target.settings.seed;
        let mut cases = Vec::new();
        let mut length = 0;
        for index in indexes.take(GENERATION) {
            let mut rng = rng_for(&[index, seed]);
            if is_off || rng.usize(..PLAIN_STEPS) < self.barren.min(PLAIN_STEPS / 2) {
                length += generate::length(suite, seed, !index);
                cases.push(Recipe::Plain { seed, index: !index });
            } else {
                let only_goes_on = rng.bool();
                let count = 1 + usize::from(!only_goes_on && rng.u8(..CROSSED) == 0);
                // The later a case was kept, the rarer is what it reached.
                let mut parent = |_| {
                    let all = if only_goes_on { self.frontier.len() } else { self.kept.len() };
                    let late = rng.usize(..all).max(rng.usize(..all));
                    made(if only_goes_on { &mut self.frontier[late].0 } else { &mut self.kept[late] }, suite)
                };
                let parents: Vec<_> = (0..count).map(&mut parent).collect::<Result<_>>()?;
                length += parents[0].ops.len();
                cases.push(Recipe::Mutated { seed, index, parents, only_goes_on });
            }
            if length as u64 >= ops {
                break;
            }
        }
        self.barren += 1;
        Ok(cases)
    }

    /// Says which functions the suite lacks ops for. With two builds, the blocks may be the other's.
    pub fn review(&self, target: Target<'_>, report: &mut Report) {
        let (unreached, all) =
            if target.others.is_none() { coverage::unreached(&self.reached) } else { Default::default() };
        if !unreached.is_empty() {
            let more = if unreached.len() > NAMED { ", …" } else { "" };
            let names = listed(unreached.iter().take(NAMED).map(|function| &function.name));
            report.notes.warn(format!(
                "no case reached {} of {}: {names}{more}",
                unreached.len(),
                counted(all as u64, "function")
            ));
        }
        report.unreached.extend(unreached);
    }
}

/// The case of `recipe`, which is made only once.
fn made(recipe: &mut Recipe, suite: &Sampled) -> Result<Case<String>> {
    let case = match &*recipe {
        Recipe::Given(case) => return Ok(case.clone()),
        recipe => recipe.case(suite)?.to_text(),
    };
    *recipe = Recipe::Given(case.clone());
    Ok(case)
}

/// `case` without as many of its last ops, and then of its first, as it can spare and still reach `blocks`.
fn cut_down(target: Target<'_>, mut case: Case<String>, blocks: &[u32]) -> Result<Case<String>> {
    for keeps_start in [true, false] {
        let mut too_few = 0;
        while too_few + 1 < case.ops.len() {
            let all = case.ops.len();
            let count = too_few.midpoint(case.ops.len());
            let shorter = case.with_ops(case.ops[if keeps_start { 0..count } else { all - count..all }].to_vec());
            let tally =
                target.ask(CheckAll { cases: vec![Recipe::Given(shorter.clone())], ..CheckAll::default() })?.tally;
            let reached = tally.novelties.first().map_or(&[][..], |(_, reached)| reached);
            if blocks.iter().all(|block| reached.binary_search_by_key(block, |(block, _)| *block).is_ok()) {
                case = shorter;
            } else {
                too_few = count;
            }
        }
    }
    Ok(case)
}
