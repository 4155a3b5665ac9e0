//! Keeps any batch of a table's rows under the 2 GiB of text that an Arrow array holds.
//!
//! A query may gather any 8,192 rows in a batch. The first 128 KiB of each take at most 1 GiB, which leaves the other
//! for *long text*: all that lies past the first 128 KiB of a value.

use crate::unnamed::Result;
use datafusion::arrow::array::{AsArray, RecordBatch};

const USUAL_TEXT: usize = 128 << 10;
const MOST_LONG_TEXT: u64 = (1 << 30) - 1;

pub(super) fn long_part(length: usize) -> u64 {
    length.saturating_sub(USUAL_TEXT) as u64
}

pub(super) fn long_text(batch: &RecordBatch) -> u64 {
    let columns = batch.columns().iter().filter_map(|column| column.as_string_opt::<i32>());
    columns.map(|texts| between(texts.value_offsets())).sum()
}

/// By halves, so that a run of short texts is passed over at once.
fn between(offsets: &[i32]) -> u64 {
    match long_part((offsets[offsets.len() - 1] - offsets[0]) as usize) {
        bytes if bytes == 0 || offsets.len() == 2 => bytes,
        _ => between(&offsets[..=offsets.len() / 2]) + between(&offsets[offsets.len() / 2..]),
    }
}

/// Refuses to add long text to a table that then has too much.
pub(super) fn check_room(held: u64, added: u64) -> Result<()> {
    if added > 0 && held + added > MOST_LONG_TEXT {
        let cause = "the table would have 1 GiB of text past the first 128 KiB of its values, and a query could then \
                     make a batch that Arrow cannot hold. Deleted rows count until a compaction. Nothing was written";
        return Err(cause.into());
    }
    Ok(())
}
