//! Finds which values of a shrunk case its failure needs to be that small, such as a key of 0 or an empty name.
//!
//! A bug on key 0 and a bug on every key shrink to the same case, so this is saved with it.

use super::Target;
use crate::data::{Case, Failure, Result};
use crate::generate::amounts::{self, Ceilings, Raised};
use crate::judge::identity::fails_the_same;
use crate::worker::{Check, Trouble};
use std::collections::{BTreeSet, HashMap};

/// The values that are left after so many of them, or after so many runs, get no ceiling.
const MOST_VALUES: usize = 64;
const MOST_RUNS: usize = 400;

pub(super) fn find(target: Target<'_>, case: &Case, failure: &Failure) -> Result<Ceilings> {
    // Which keys scan depends on where the bystanders lie.
    if failure.growth().is_some() {
        return Ok(Ceilings::new());
    }
    let target = target.expecting(failure.cause.kind());
    let suite = target.suite;
    let amounts = amounts::of(case);
    let mut tried = HashMap::new();
    let mut still_fails = |raised: &Case| -> Result<Option<bool>> {
        let check = Check::briefly(raised);
        if tried.len() >= MOST_RUNS || tried.contains_key(&check.case) {
            return Ok(tried.get(&check.case).copied());
        }
        let fails = match target.ask(check.clone()) {
            Ok(reply) => reply.outcome.is_err_and(|failed| {
                let is_same = |other: &Failure| fails_the_same((case, failure), (raised, other));
                failed.failure.with_later().any(|other| other.step() == failure.step() && is_same(other))
            }),
            Err(Trouble::Suite(_)) => false,
            Err(trouble) => return Err(trouble.into()),
        };
        tried.insert(check.case, fails);
        Ok(Some(fails))
    };

    let mut ceilings = Ceilings::new();
    let mut free = BTreeSet::new();
    for (index, amount) in amounts.iter().enumerate().take(MOST_VALUES) {
        // It has one only once a larger value has passed.
        let mut ceiling = None;
        'steps: for step in amount.steps(suite).into_iter().filter(|_| !free.contains(&index)).collect::<Vec<_>>() {
            let ways = amounts::raise(suite, case, &amounts, index, step);
            for Raised { values, case } in &ways {
                match still_fails(case)? {
                    Some(false) => continue,
                    Some(true) if amount.ceiling(step).is_none() => free.extend(values.iter().copied()),
                    Some(true) => {}
                    None => return Ok(ceilings),
                }
                ceiling = ceiling.and(amount.ceiling(step));
                break 'steps;
            }
            ceiling = ceiling.or((!ways.is_empty()).then_some(amount.number));
        }
        ceilings.extend(ceiling.map(|ceiling| (index, ceiling)));
    }
    Ok(ceilings)
}
