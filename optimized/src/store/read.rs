//! One read of one group.

/// A group's number in the file. Groups of derived data come after those of rows.
pub(super) type GroupId = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Read<'a> {
    pub group: GroupId,
    pub key: &'a [u8],
    pub extent: Extent,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Extent {
    /// The row with that key.
    Row,
    /// At most `limit` rows from that key on, whose keys have its first `prefix` bytes.
    Range { prefix: usize, limit: usize },
}
