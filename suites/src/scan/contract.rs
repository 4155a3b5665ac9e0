//! What each op on the table may cost.

use super::{Op, ScanStep};
use twincheck::Cost;
use twincheck_reference::scan::{Comparison, FileLayout, Filter, Value};

/// The files that the op's snapshot has, as the reference lays them out.
pub(super) fn files(step: &ScanStep<'_>) -> Vec<FileLayout> {
    let reference = step.reference();
    reference.table.files(reference.snapshot_of(step.op())).to_vec()
}

pub(super) fn deleted(file: &FileLayout) -> usize {
    file.deletes.iter().map(Vec::len).sum()
}

/// What can be seen from outside, at the object store.
pub fn reads(step: &ScanStep<'_>) -> Cost {
    let touches_no_more = || Cost::flat().on("objects.files").on("objects.row_groups");
    match step.op() {
        Op::FindId(..) | Op::FindIdAnd(..) | Op::FindRowId(..) => touches_no_more(),
        // With several partitions, how far the others get before the first row arrives is a race.
        Op::First(_)
            if step.setup().partitions.get() == 1
                && files(step).first().is_some_and(|file| deleted(file) < file.rows) =>
        {
            touches_no_more()
        }
        Op::Count { filter: None, .. } => Cost::at_most(0).on("objects.files"),
        _ => Cost::any(),
    }
}

/// What only the plan's own metrics show.
pub(super) fn masks(step: &ScanStep<'_>) -> Cost {
    let is_judged = match step.op().query(step.setup()) {
        // How far several partitions get before a limit stops them is a race.
        Some(query) => query.limit.is_none() || step.setup().partitions.get() == 1,
        None => matches!(step.op(), Op::Count { .. }),
    };
    if !is_judged {
        return Cost::any();
    }
    // Only a batch with a deleted row in its span needs a mask.
    let batch = step.setup().batch.get() as usize;
    let masked: usize = files(step).iter().map(|file| file.rows.min(deleted(file) * batch)).sum();
    let delete_files = Cost::at_most(step.count("plan.files_with_deletes_opened")).on("plan.delete_files_read");
    Cost::at_most(masked as u64).on("plan.masked_rows").and(delete_files)
}

/// Where a file's bounds decide a filter, only files with a row that passes are opened.
pub(super) fn pruning(step: &ScanStep<'_>) -> Cost {
    let (Op::Scan { filter: Some(test), .. } | Op::Count { filter: Some(test), .. }) = step.op() else {
        return Cost::any();
    };
    let (reference, filter) = (step.reference(), test.filter(step.setup()));
    let files_with = |filter: &Filter| {
        reference.table.files_with(filter, reference.snapshot_of(step.op())).unwrap_or_else(|error| panic!("{error}"))
    };
    let undecided = match &filter {
        Filter::IsNull(_) => 0,
        // DataFusion keeps a file whose flags are all null.
        Filter::Compare(column, _, Value::Flag(_)) => {
            files(step).len() - files_with(&Filter::Not(Filter::IsNull(*column).into()))
        }
        // Bounds do not show a gap between them, and a NaN spoils those of floats.
        Filter::Compare(_, comparison, Value::Int(_) | Value::Text(_)) if *comparison != Comparison::Eq => 0,
        _ => return Cost::any(),
    };
    Cost::at_most((files_with(&filter) + undecided) as u64 + step.count("plan.delete_files_read")).on("objects.files")
}
