//! Inputs that broke other tables, which a run must reach.

use super::contract::{deleted, files};
use super::setup::HIDDEN_NAMES;
use super::{Answer, Col, Op, ScanStep, Test};
use twincheck_reference::scan::{Comparison, FileLayout};

type Reached = fn(&ScanStep<'_>) -> bool;

pub(super) const SITUATIONS: [(&str, Reached); 13] = [
    ("a scan", |step| matches!(step.answer(), Answer::Rows(_))),
    ("a scan that returns rows", returns_rows),
    ("a scan of an empty table", |step| matches!(step.answer(), Answer::Rows(_)) && files(step).is_empty()),
    ("an empty batch appended", |step| matches!(step.op(), Op::Append { rows: 0, .. })),
    ("a deleted row deleted again", |step| {
        let again = |pick: &twincheck::Pick<i64>| {
            step.history().any(|(op, answer)| {
                matches!(op, Op::DeleteRowId(other) if other.get() == pick.get()) && *answer == Answer::Count(1)
            })
        };
        matches!(step.op(), Op::DeleteRowId(pick) if again(pick))
    }),
    ("one file in several partitions", |step| {
        let is_split =
            |files: Vec<FileLayout>| files.len() == 1 && files[0].rows > 2 * step.setup().row_group.get() as usize;
        returns_rows(step)
            && matches!(step.op(), Op::Scan { filter: None, .. })
            && step.setup().partitions.get() > 1
            && is_split(files(step))
    }),
    ("LIMIT 1 with the leading row deleted", |step| {
        let leading = |file: &FileLayout| file.deletes.iter().any(|positions| positions.contains(&0));
        returns_rows(step) && matches!(step.op(), Op::First(_)) && files(step).first().is_some_and(leading)
    }),
    ("a position deleted inline and in a file", |step| {
        // A delete file repeats what was inline before it.
        let is_inline = |positions: &&Vec<usize>| positions.len() <= step.setup().inline_deletes.into();
        let both = |file: &FileLayout| {
            file.deletes.iter().skip_while(|positions| !is_inline(positions)).any(|later| !is_inline(&later))
        };
        returns_rows(step) && files(step).iter().any(|file| deleted(file) < file.rows && both(file))
    }),
    ("a delete past pruned row groups", past_pruned),
    ("deletes, a pushed filter and a limit", |step| {
        let limited = matches!(step.op(), Op::Scan { filter: Some(_), limit: Some(_), .. });
        limited && step.setup().pushdown && returns_rows(step) && files(step).iter().any(|file| deleted(file) > 0)
    }),
    ("a file with every row deleted", |step| {
        returns_rows(step) && files(step).iter().any(|file| deleted(file) == file.rows)
    }),
    ("NaN passes a lower bound", |step| {
        let bounded = matches!(filter(step), Some(Test::Float(Comparison::Gt | Comparison::Ge, _)));
        bounded && step.setup().column(Col::Float).is_some() && format!("{:?}", step.answer()).contains("NaN")
    }),
    ("a column named like a hidden one", |step| {
        returns_rows(step) && step.setup().columns.iter().any(|(_, name, _)| HIDDEN_NAMES.contains(&name.as_str()))
    }),
];

fn returns_rows(step: &ScanStep<'_>) -> bool {
    matches!(step.answer(), Answer::Rows(rows) if rows.count() > 0)
}

/// The filter of a scan that returns rows.
fn filter<'a>(step: &ScanStep<'a>) -> Option<&'a Test> {
    if let Op::Scan { filter, .. } = step.op() { filter.as_ref().filter(|_| returns_rows(step)) } else { None }
}

/// A read starts past the first row group of a file, and a row is deleted in or after that group.
fn past_pruned(step: &ScanStep<'_>) -> bool {
    let size = step.setup().row_group.get() as usize;
    // The first append gives the first file, until a compaction.
    let mut writes =
        step.history().map(|(op, _)| op).filter(|op| matches!(op, Op::Append { rows: 1.., .. } | Op::Compact));
    let Some(Op::Append { first_id, .. }) = writes.next().filter(|_| !writes.any(|op| matches!(op, Op::Compact)))
    else {
        return false;
    };
    let from = match (step.op(), filter(step)) {
        (Op::FindId(id, _), _) | (_, Some(Test::Id(Comparison::Eq | Comparison::Gt | Comparison::Ge, id))) => {
            id.saturating_sub(*first_id)
        }
        (Op::FindRowId(pick, _), _) => pick.get().copied().unwrap_or(0),
        _ => return false,
    };
    let group = usize::try_from(from).unwrap_or(0) / size;
    let is_point = !matches!(step.op(), Op::Scan { .. });
    let is_read = |position: &usize| position / size == group || (position / size > group && !is_point);
    group > 0 && files(step).first().is_some_and(|file| file.deletes.iter().flatten().any(is_read))
}
