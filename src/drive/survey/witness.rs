//! Cuts a trial down to a short case that shows one scan of a survey. The row keeps the curves that were measured.

use crate::data::{Case, Class, Result};
use crate::drive::Target;
use crate::judge::{Excess, Screen, Sought};
use crate::report::Row;
use crate::worker::Check;

/// Each try at deleting ops measures a few sizes.
const MOST_TRIES: usize = 32;

/// Shorter forms of a row's trial, shortest first: the op alone after a warm-up, after what may have prepared it,
/// and repeated for a cost that comes round now and then.
fn forms(row: &Row) -> [Case<String>; 5] {
    let (trial, step) = (&row.witness, row.step());
    let again = |times: usize| vec![trial.ops[step].clone(); times];
    let last = |count: usize| trial.ops[(step + 1).saturating_sub(count)..=step].to_vec();
    [(again(1), 0), (last(2), 0), (again(3), 2), (last(8), 0), (again(18), 2)].map(|(ops, warm_up)| {
        let mut case = trial.with_ops(ops);
        case.bystanders.iter_mut().for_each(|bystanders| bystanders.warm_up = warm_up);
        case
    })
}

pub(super) fn shorten(target: Target<'_>, row: &mut Row, is_late: &dyn Fn() -> bool) -> Result<()> {
    if row.witness.is_steady() {
        return Ok(());
    }
    let growth = row.growth();
    let class = if row.explained { Class::Linear } else { Class::Log };
    let sought = Sought { label: row.op.clone(), counter: growth.counter.name.clone(), excess: Excess::Class(class) };
    let mut shows = None;
    for screen in Screen::all_for(&row.evidence) {
        let check = Check {
            sought: Some(sought.clone()),
            screen: Some(screen),
            ..Check::of(&target.suite.parse(&row.witness)?)
        };
        if !is_late() && target.ask(check.clone())?.outcome.is_err_and(|failed| failed.failure.growth().is_some()) {
            shows = Some(check);
            break;
        }
    }
    let Some(check) = shows else { return Ok(()) };
    // Makes `form` the witness, if it shows the row.
    let adopt = |row: &mut Row, form: Case<String>| -> Result<bool> {
        let outcome = (!is_late()).then(|| target.ask(Check { case: form.clone(), ..check.clone() })).transpose()?;
        let failure = outcome.and_then(|reply| reply.outcome.err()).map(|failed| failed.failure);
        let Some(failure) = failure.filter(|failure| failure.growth().is_some()) else { return Ok(false) };
        (row.witness, row.evidence.place, row.evidence.answers) = (form, failure.place, failure.answers);
        Ok(true)
    };
    for form in forms(row) {
        if adopt(row, form)? {
            return Ok(());
        }
    }
    // It drops the ops after the dearest, and then ever smaller parts of those before.
    let upto = row.witness.with_ops(row.witness.ops[..=row.step()].to_vec());
    adopt(row, upto)?;
    let (mut part, mut start, mut tries) = (row.witness.ops.len().div_ceil(2), 0, 0);
    while part > 0 && tries < MOST_TRIES {
        let mut form = row.witness.clone();
        if start + part >= form.ops.len() {
            (part, start) = (part / 2, 0);
            continue;
        }
        form.ops.drain(start..start + part);
        tries += 1;
        if !adopt(row, form)? {
            start += part;
        }
    }
    Ok(())
}
