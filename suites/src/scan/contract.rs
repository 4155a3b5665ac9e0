//! What each op on the table may cost.

use super::{Answer, Col, Misuse, Op, ScanStep};
use crate::common::COUNTS_BLOCKS;
use twincheck::Cost;
use twincheck_reference::scan::{Column, Comparison, FileLayout, Filter, Query, Value};

/// Bounds of longer texts are shortened: in the catalog, and by Parquet.
const LONGEST_FILE_BOUND: usize = 1_024;
const LONGEST_GROUP_BOUND: usize = 64;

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
        Op::FindId(..) | Op::FindIdAnd(..) | Op::FindRowId(..) | Op::DeleteRowId(_) => touches_no_more(),
        Op::First(_) if stops_in_the_first_file(step) => touches_no_more(),
        Op::Count { filter: None, .. } => Cost::at_most(0).on("objects.files"),
        _ => Cost::any(),
    }
}

/// With several partitions, how far the others get before the first row arrives is a race.
fn stops_in_the_first_file(step: &ScanStep<'_>) -> bool {
    step.setup().partitions.get() == 1 && files(step).first().is_some_and(|file| deleted(file) < file.rows)
}

/// All that is asked of the bundled table.
pub(super) fn from_inside(step: &ScanStep<'_>) -> Cost {
    [masks, pruning, columns, classes, blocks].into_iter().fold(reads(step), |cost, more| cost.and(more(step)))
}

/// Whether the op may have to go through earlier writes: to open, to read the past, or to catch up with another handle.
fn reads_history(step: &ScanStep<'_>) -> bool {
    // These may end before they look at the table.
    let last = step.history().map(|(op, _)| op).rfind(|op| !matches!(op, Op::Misuse(_) | Op::Update { .. }));
    matches!(last, Some(Op::TakeTurns | Op::AppendDuring(_)))
        || matches!(step.op(), Op::Reopen | Op::ReopenWith { .. } | Op::TakeTurns | Op::AppendDuring(_))
        || step.op().at().is_some()
}

/// How an op's work may grow with rows that it does not ask for.
fn classes(step: &ScanStep<'_>) -> Cost {
    if reads_history(step) {
        return Cost::linear();
    }
    let earlier = || step.history().map(|(op, _)| op);
    // A file's footer and its deletes are read whole, and a rewrite puts the bystanders in one file with the rest.
    let are_apart =
        !earlier().any(|op| matches!(op, Op::Compact | Op::Update { .. } | Op::Misuse(Misuse::UpdateDividing(_))));
    let among_files = || Cost::log().along("files").along("deletes").and(Cost::linear());
    match step.op() {
        Op::Append { .. } | Op::Count { filter: None, .. } => Cost::log(),
        Op::FindId(..) | Op::FindIdAnd(..) if are_apart => Cost::log(),
        Op::FindRowId(..) | Op::DeleteRowId(_) if are_apart => among_files().and(in_the_catalog()),
        Op::First(_) if are_apart && stops_in_the_first_file(step) => among_files().and(in_the_catalog()),
        Op::Compact => Cost::linear(),
        _ => Cost::linear().and(in_the_catalog()),
    }
}

/// The catalog is asked only for what is new.
fn in_the_catalog() -> Cost {
    Cost::log().on("sqlite.rows").on("sqlite.steps")
}

/// The table's own code works a batch at a time. It has a loop over rows only for those that are deleted or changed.
fn blocks(step: &ScanStep<'_>) -> Cost {
    const FOR_OP: u64 = 4_000;
    const FOR_FILE: u64 = 1_500;
    const FOR_ROW_GROUP: u64 = 300;
    const FOR_BATCH: u64 = 150;
    const FOR_CHANGE: u64 = 30;
    const FOR_LIST_ITEM: u64 = 100;
    const ROWS_FOR_A_BLOCK: u64 = 10;

    if !*COUNTS_BLOCKS {
        return Cost::any();
    }
    let (setup, files) = (step.setup(), files(step));
    let held: u64 = files.iter().map(|file| file.rows as u64).sum();
    let written = match (step.op(), step.answer()) {
        (Op::Append { rows, bulk, .. }, _) => u64::from(*rows) * setup.copies_of_a_row(*bulk),
        (Op::AppendDuring(_), _) => held + 3,
        (op, Answer::Count(rows)) if op.is_write() => *rows,
        (op, Answer::Failed) if op.is_write() => held,
        _ => 0,
    };
    let rows = written + held;
    let is_append = matches!(step.op(), Op::Append { .. });
    let changes = files.iter().map(|file| deleted(file) as u64).sum::<u64>() + if is_append { 0 } else { written };
    let items = step
        .op()
        .filter(setup)
        .iter()
        .flat_map(leaves)
        .map(|leaf| match leaf {
            Filter::Among(_, values) => values.len() as u64,
            _ => 0,
        })
        .sum::<u64>();
    // Each write may have touched the files of all before it.
    let writes = if reads_history(step) { step.history().filter(|(op, _)| op.is_write()).count() as u64 } else { 0 };
    let most = FOR_OP
        + FOR_FILE * files.len() as u64
        + FOR_ROW_GROUP * (rows / u64::from(setup.row_group.get()))
        + FOR_BATCH * (rows / u64::from(setup.batch.get()))
        + FOR_CHANGE * (changes + writes * writes)
        + FOR_LIST_ITEM * items
        + rows / ROWS_FOR_A_BLOCK;
    Cost::at_most(most).on("blocks.twincheck-optimized")
}

fn leaves(filter: &Filter) -> Vec<&Filter> {
    match filter {
        Filter::Not(filter) => leaves(filter),
        Filter::And(left, right) | Filter::Or(left, right) => [leaves(left), leaves(right)].concat(),
        _ => vec![filter],
    }
}

/// Of each row group that it opens, an op fetches only the columns that it returns or tests.
fn columns(step: &ScanStep<'_>) -> Cost {
    let returned = match (step.op(), step.op().query(step.setup())) {
        (_, Some(Query { columns: Some(columns), ordered, .. })) => {
            columns.len() + usize::from(ordered && !columns.contains(&Column::RowId))
        }
        (Op::Count { .. } | Op::Delete(_) | Op::DeleteRowId(_), _) => 0,
        _ => return Cost::any(),
    };
    let tested = step.op().filter(step.setup()).map_or(0, |filter| leaves(&filter).len());
    // A footer takes two ranges.
    let most = 2 * step.count("objects.files") + (returned + tested) as u64 * step.count("objects.row_groups");
    Cost::at_most(most).on("objects.ranges")
}

/// What only the plan's own metrics show.
fn masks(step: &ScanStep<'_>) -> Cost {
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

/// Where bounds decide a filter, only files and row groups with a row that passes are opened.
fn pruning(step: &ScanStep<'_>) -> Cost {
    let (setup, reference) = (step.setup(), step.reference());
    let Some(filter) = step.op().filter(setup) else { return Cost::any() };
    // Bounds do not show a gap between them, and a NaN spoils those of floats.
    let is_decided = |are_files: bool| match &filter {
        Filter::IsNull(column) => are_files || Some(*column) != setup.column(Col::Float),
        Filter::Compare(_, _, Value::Flag(_)) => true,
        Filter::Compare(_, Comparison::Eq, _) => false,
        Filter::Compare(_, _, Value::Int(_)) => true,
        Filter::Compare(_, _, Value::Text(_)) => {
            setup.text("t0000").len() < if are_files { LONGEST_FILE_BOUND } else { LONGEST_GROUP_BOUND }
        }
        _ => false,
    };
    let runs_with = |length: usize| reference.table.runs_with(&filter, length, reference.snapshot_of(step.op())) as u64;
    // The plan of a write is not shown to the suite. Each file that it opens may have a delete file.
    let delete_files = if step.op().is_write() { runs_with(usize::MAX) } else { step.count("plan.delete_files_read") };
    let most = |are_files: bool, length: usize, counter: &'static str| {
        if is_decided(are_files) { Cost::at_most(runs_with(length) + delete_files).on(counter) } else { Cost::any() }
    };
    most(true, usize::MAX, "objects.files").and(most(false, setup.row_group.get() as usize, "objects.row_groups"))
}
