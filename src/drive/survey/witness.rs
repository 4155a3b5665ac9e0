//! Cuts a trial down to a short case that shows one scan of a survey. The row keeps the curves that were measured.

use crate::data::{Case, Class, Result};
use crate::drive::Target;
use crate::judge::survey::SurveyRow;
use crate::judge::{Excess, Screen, Sought};
use crate::worker::Check;

/// Each try at deleting ops measures a few sizes.
const MOST_TRIES: usize = 32;
/// So it is done for only so many rows.
const MOST_LONG_ONES: usize = 3;

/// Shorter forms of a row's trial, shortest first: the op alone after a warm-up, after what may have prepared it,
/// and repeated for a cost that comes round now and then.
fn forms(row: &SurveyRow) -> [Case<String>; 5] {
    let trial = &row.witness;
    let step = row.step();
    let again = |times: usize| vec![trial.ops[step].clone(); times];
    let last = |count: usize| trial.ops[(step + 1).saturating_sub(count)..=step].to_vec();
    [(again(1), 0), (last(2), 0), (again(3), 2), (last(8), 0), (again(18), 2)].map(|(ops, warm_up)| {
        let mut case = trial.with_ops(ops);
        case.bystanders.iter_mut().for_each(|bystanders| bystanders.warm_up = warm_up);
        case
    })
}

/// Of the rows with these indexes.
pub(super) fn shorten(target: Target<'_>, rows: &mut [SurveyRow], shown: &[usize]) -> Result<()> {
    let mut long_ones = 0;
    for &index in shown {
        let row = &mut rows[index];
        let screens = Screen::all_for(&row.evidence);
        let tries = Vec::from_iter(screens.iter().flat_map(|screen| forms(row).map(|form| (screen, form))));
        let mut is_short = row.witness.is_steady();
        for (screen, form) in tries {
            is_short = is_short || adopt(target, row, screen, form)?;
        }
        if let Some(screen) = screens.last().filter(|_| !is_short && long_ones < MOST_LONG_ONES) {
            long_ones += 1;
            delete_ops(row, &|row, form| adopt(target, row, screen, form))?;
        }
    }
    Ok(())
}

/// Makes `form` the row's witness, if it shows the row.
fn adopt(target: Target<'_>, row: &mut SurveyRow, screen: &Screen, form: Case<String>) -> Result<bool> {
    let class = if row.explained { Class::Linear } else { Class::Log };
    let sought = Sought { label: row.op, counter: screen.counter.clone(), excess: Excess::Class(class) };
    let check = Check { sought: Some(sought), screen: Some(screen.clone()), ..Check::of(&target.suite.parse(&form)?) };
    let failure = target.ask(check)?.outcome.err().map(|failed| failed.failure);
    let Some(failure) = failure.filter(|failure| failure.growth().is_some()) else { return Ok(false) };
    row.witness = form;
    row.evidence.place = failure.place;
    row.evidence.answers = failure.answers;
    Ok(true)
}

/// For a row that no form shows.
fn delete_ops(row: &mut SurveyRow, adopt: &dyn Fn(&mut SurveyRow, Case<String>) -> Result<bool>) -> Result<()> {
    // It drops the ops after the dearest, and then ever smaller parts of those before.
    let upto = row.witness.with_ops(row.witness.ops[..=row.step()].to_vec());
    adopt(row, upto)?;
    let mut part = row.witness.ops.len().div_ceil(2);
    let mut start = 0;
    let mut tries = 0;
    while part > 0 && tries < MOST_TRIES {
        let mut form = row.witness.clone();
        if start + part >= form.ops.len() {
            part /= 2;
            start = 0;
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
