//! A saved case that passes must still test what it was saved for.

use crate::corpus::{CaseFile, FoundCost, Loads, Was};
use crate::data::text::grouped;
use crate::data::{Allowance, Class, Datum, Kind, Notes, SCREEN, Tally};
use crate::generate::Sampled;
use crate::probe::depends_on_build;
use std::ops::Range;
use std::path::Path;

/// A longer case may not have been shrunk, so its last op need not be the one at fault.
const SHRUNK: usize = 12;

/// The ops that may be at fault. Of those, [`is_lost`] must know what the contract allows them.
pub(crate) fn ops_to_ask_about(file: &CaseFile) -> Range<usize> {
    let count = file.case.ops.len();
    match (&file.cost, file.kind) {
        (Some(cost), _) => cost.op - 1..cost.op,
        (None, Some(Kind::Growth | Kind::Budget)) if count <= SHRUNK => count.saturating_sub(1)..count,
        (None, Some(Kind::Growth | Kind::Budget)) => 0..count,
        _ => 0..0,
    }
}

/// Says in `notes` why a file that has passed shows nothing, and whether that is so.
pub(crate) fn is_lost(suite: &Sampled, (path, file): (&Path, &CaseFile), tally: &Tally, notes: &mut Notes) -> bool {
    let is_counted = |counter: &String| suite.counter_index(counter).is_some();
    let counter = file.cost.as_ref().map(|cost| &cost.counter);
    let file_name = path.display();
    // These two are the machine's doing, and no change to the suite could mend them.
    if tally.held_back > 0 {
        notes.warn(format!("{file_name}: not replayed in full, since it has an absolute path or a `..`"));
    } else if let Some(counter) = counter.filter(|counter| !is_counted(counter) && depends_on_build(counter)) {
        notes.warn(format!("{file_name}: its cost was not checked, since this build does not count `{counter}`"));
    } else if let Some(why) =
        other_bystanders(suite, file).or_else(|| capped(suite, file)).or_else(|| unchecked(suite, file, tally))
    {
        let what = match file.kind {
            Some(Kind::Growth) => "growth",
            Some(Kind::Budget) => "a budget",
            _ => "what it was saved for",
        };
        notes.unjudged(format!("{file_name} no longer tests {what}: {why}. If it is needed no more, delete the file"));
    } else {
        return false;
    }
    true
}

fn other_bystanders(suite: &Sampled, file: &CaseFile) -> Option<String> {
    let (saved, now) = file.loads.as_ref().zip(Loads::of(suite, &file.case))?;
    let axis = &file.case.bystanders.as_ref()?.axis;
    (*saved != now).then(|| {
        format!(
            "the axis `{axis}` loads other ops than it did. Keep the old axis beside the new one, or, if the new ops \
             would show the same bug, write `{}` in the file",
            now.line()
        )
    })
}

/// Growth is confirmed on the first size past the screen, so the axis was still growing there when the case was saved.
fn capped(suite: &Sampled, file: &CaseFile) -> Option<String> {
    let bystanders = file.case.bystanders.as_ref().filter(|it| it.derived.is_none() && it.show_growth())?;
    let sizes = [SCREEN - 1, SCREEN].map(|index| bystanders.sizes[index]);
    let [Ok(lower), Ok(upper)] = sizes.map(|size| suite.load(bystanders, size)) else { return None };
    let setups = sizes.map(|size| suite.setup(&file.case, Some(size)).ok().map(|setup| setup.tree()));
    let is_capped = setups[0] == setups[1]
        && lower.len() == upper.len()
        && lower.iter().map(Datum::tree).eq(upper.iter().map(Datum::tree));
    (file.kind == Some(Kind::Growth) && is_capped).then(|| {
        let [lower, upper] = sizes.map(|size| grouped(size as u64));
        format!(
            "the axis `{}` loads no more for {upper} units than for {lower}. Let it go that far again",
            bystanders.axis
        )
    })
}

fn unchecked(suite: &Sampled, file: &CaseFile, tally: &Tally) -> Option<String> {
    let op = file.case.ops.get(file.cost.as_ref().map_or(file.case.ops.len(), |cost| cost.op).checked_sub(1)?)?.kind;
    // A build that cannot see what is held judges no leak, whatever the contract says.
    let is_steady = file.case.is_steady();
    let class = |allowed: &Allowance| {
        allowed.class.filter(|_| is_steady || tally.judged.iter().any(|(_, label)| *label == allowed.label))
    };
    let mut allowances = tally.allowances.iter();
    let Some(FoundCost { counter, was, .. }) = &file.cost else {
        return match file.kind? {
            Kind::Growth if !allowances.any(|allowed| class(allowed).is_some()) => Some(format!(
                "the growth of `{op}` is not judged. Give it a class in the contract, such as `Cost::log()`"
            )),
            Kind::Budget if !allowances.any(|allowed| allowed.budget.or(allowed.least).is_some()) => {
                Some(format!("`{op}` has no budget. Give it one in the contract, such as `Cost::at_most(…)`"))
            }
            Kind::Invariant if suite.invariants.is_empty() => {
                Some("the suite has no invariant. Give it its `.invariant(…)` again".to_owned())
            }
            _ => None,
        };
    };
    if suite.counter_index(counter).is_none() {
        return Some(format!(
            "the suite has no counter `{counter}`. If that was renamed, change `counter` in the file"
        ));
    }
    let forbids = |allowed: &Allowance| match *was {
        Was::Growing(found) => class(allowed).is_some_and(|class| class < found),
        Was::TooMuch(spent) => allowed.budget.is_some_and(|budget| budget < spent || allowed.follows_counts),
        Was::TooLittle(spent) => allowed.least.is_some_and(|least| least > spent || allowed.follows_counts),
    };
    if allowances.any(|allowed| allowed.counter == *counter && forbids(allowed)) {
        return None;
    }
    let (did, bound) = match *was {
        Was::Growing(Class::Worse) => ("was worse than linear".to_owned(), "linear()".to_owned()),
        Was::Growing(Class::Log) => ("was logarithmic".to_owned(), "flat()".to_owned()),
        Was::Growing(found) => (format!("was {}", found.adjective()), "log()".to_owned()),
        Was::TooMuch(spent) => (format!("cost {}", grouped(spent)), format!("at_most({})", spent.saturating_sub(1))),
        Was::TooLittle(spent) => {
            (format!("counted {}", grouped(spent)), format!("at_least({})", spent.saturating_add(1)))
        }
    };
    Some(format!("`{op}` {did} on `{counter}`, which the contract now allows. Give it a bound such as `Cost::{bound}`"))
}
