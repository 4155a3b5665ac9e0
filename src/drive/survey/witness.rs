//! Cuts a trial down to a short case that shows one row of a survey.

use crate::data::{Case, Class, Result};
use crate::drive::Target;
use crate::judge::{Expected, Observation};
use crate::report::Row;
use crate::worker::Observe;

/// Each try at deleting ops measures a whole trial.
const MOST_TRIES: usize = 32;

/// Shorter forms of a row's trial, shortest first: the op alone, after what may have prepared it,
/// after a warm-up, and repeated for a cost that comes round now and then.
fn forms(row: &Row) -> Vec<Case<String>> {
    let (trial, step) = (&row.witness, row.step());
    let again = |times: usize| vec![trial.ops[step].clone(); times];
    let form = |(ops, warm_up): (Vec<String>, usize)| {
        let mut case = trial.with_ops(ops);
        case.bystanders.iter_mut().for_each(|bystanders| bystanders.warm_up = warm_up);
        case
    };
    let last = |count: usize| trial.ops[(step + 1).saturating_sub(count)..=step].to_vec();
    let mut forms = [(again(1), 0), (last(2), 0), (again(3), 2), (last(8), 0), (again(18), 2)];
    // If a cheap op is dear alone, the op before it may only be hiding that.
    if row.class <= Class::Log {
        forms.swap(1, 2);
    }
    forms.map(form).into()
}

/// Whether `seen`, in the shorter `form`, is the growth that `row` has, or a worse one.
fn shows(row: &Row, form: &Case<String>, seen: &Observation) -> bool {
    let Some(growth) = seen.evidence.growth().filter(|growth| growth.counter == row.growth().counter) else {
        return false;
    };
    // In the trial, an earlier op may have cleared the bystanders.
    let is_warm = form.bystanders.as_ref().is_some_and(|bystanders| bystanders.warm_up > 0);
    if is_warm && seen.exceeds && !seen.explained && seen.class > row.class {
        return true;
    }
    // Alone, an op may pay once for the load, which is not what the trial saw.
    let is_alike = growth.dearest[0] <= 2 * row.growth().dearest.iter().max().unwrap_or(&0) + 16;
    if row.class > Class::Log {
        seen.class == row.class && seen.explained == row.explained && is_alike
    } else {
        // In the trial its answer may have stayed small only because an earlier op had cleared the bystanders.
        seen.class <= Class::Log || (seen.explained && !seen.exceeds)
    }
}

/// Gives each row the first of its forms that shows it. The rows of an op and axis share one where they can.
/// False if it ran out of time.
pub(super) fn shorten(target: Target<'_>, rows: &mut [Row], is_late: &dyn Fn() -> bool) -> Result<bool> {
    let mut open: Vec<usize> = (0..rows.len()).filter(|&row| !rows[row].is_steady()).collect();
    let mut long = Vec::new();
    // Each round, the worst open row of each op and axis leads, with its next form.
    let (mut tried, mut is_first_round) = (vec![0; rows.len()], true);
    while !open.is_empty() {
        let mut groups: Vec<Vec<usize>> = open
            .chunk_by(|&a, &b| (&rows[a].op, rows[a].axis()) == (&rows[b].op, rows[b].axis()))
            .map(<[usize]>::to_vec)
            .collect();
        // Time may run out. Once every group has had a try, which can show a scan, what stands out comes first.
        let stands_out = |group: &Vec<usize>| group.iter().any(|&row| rows[row].stands_out());
        if !std::mem::take(&mut is_first_round) && groups.iter().any(stands_out) {
            groups.retain(stands_out);
        }
        let leader = |group: &[usize]| {
            *group.iter().rev().max_by_key(|&&row| (rows[row].stands_out(), rows[row].class)).expect("not empty")
        };
        let led: Vec<(usize, Case<String>)> = groups
            .iter()
            .map(|group| leader(group))
            .map(|row| (row, forms(&rows[row]).swap_remove(tried[row])))
            .collect();
        let request = |(group, (leader, case)): (&Vec<usize>, &(usize, Case<String>))| {
            let classes = group.iter().map(|&row| (&rows[*leader].op, &rows[row].growth().counter, Class::Log));
            Observe { case: case.clone(), expected: Some(Expected::classes(classes)) }
        };
        let requests: Vec<Observe> = groups.iter().zip(&led).map(request).collect();
        let mut replies = target.run.workers.all(target.terms, requests.into_iter());
        for (group, (leader, case)) in groups.iter().zip(led) {
            target.progress("shrinking", 1.0 - open.len() as f64 / rows.len() as f64);
            let Some((_, reply)) = (!is_late()).then(|| replies.next()).flatten() else { return Ok(false) };
            let outcome = reply?.outcome;
            let shown = |row: &Row| outcome.iter().flatten().find(|seen| shows(row, &case, seen));
            if shown(&rows[leader]).is_none() {
                tried[leader] += 1;
                if tried[leader] == forms(&rows[leader]).len() {
                    open.retain(|&row| row != leader);
                    long.push(leader);
                }
                continue;
            }
            for &index in group {
                if let Some(seen) = shown(&rows[index]) {
                    let row = &mut rows[index];
                    // Between flat and logarithmic, the mean of many ops says more than one op does.
                    if seen.class > Class::Log {
                        (row.class, row.explained) = (seen.class, seen.explained);
                    }
                    (row.witness, row.evidence) = (case.clone(), seen.evidence.clone());
                    open.retain(|&other| other != index);
                }
            }
        }
    }
    let mut cut_down = Vec::<(Case<String>, usize)>::new();
    long.sort_by_key(|&row| !rows[row].stands_out());
    for index in long {
        if is_late() {
            return Ok(false);
        }
        let trial = rows[index].witness.clone();
        let is_kin = |(other, row): &&(Case<String>, usize)| *other == trial && rows[*row].op == rows[index].op;
        let of_kin = cut_down.iter().find(is_kin).map(|(_, row)| rows[*row].witness.clone());
        if !of_kin.map_or(Ok(false), |form| adopt(target, &mut rows[index], form))? {
            if !delete_ops(target, &mut rows[index], is_late)? {
                return Ok(false);
            }
            cut_down.push((trial, index));
        }
    }
    Ok(true)
}

/// Makes `form` the row's witness, if it shows the row.
fn adopt(target: Target<'_>, row: &mut Row, form: Case<String>) -> Result<bool> {
    let expected = Some(Expected::classes([(&row.op, &row.growth().counter, Class::Log)]));
    let observations = target.ask(Observe { case: form.clone(), expected })?.outcome.unwrap_or_default();
    let Some(seen) = observations.into_iter().find(|seen| shows(row, &form, seen)) else { return Ok(false) };
    (row.witness, row.evidence) = (form, seen.evidence);
    Ok(true)
}

/// For a row that no form shows: drops the ops after its dearest, and then ever smaller parts of those before.
/// False if it ran out of time.
fn delete_ops(target: Target<'_>, row: &mut Row, is_late: &dyn Fn() -> bool) -> Result<bool> {
    let (mut tries, upto) = (0, row.witness.with_ops(row.witness.ops[..=row.step()].to_vec()));
    adopt(target, row, upto)?;
    let (mut part, mut start) = (row.witness.ops.len().div_ceil(2), 0);
    while part > 0 && tries < MOST_TRIES {
        if is_late() {
            return Ok(false);
        }
        let mut form = row.witness.clone();
        if start + part >= form.ops.len() {
            (part, start) = (part / 2, 0);
            continue;
        }
        form.ops.drain(start..start + part);
        tries += 1;
        if !adopt(target, row, form)? {
            start += part;
        }
    }
    Ok(true)
}
