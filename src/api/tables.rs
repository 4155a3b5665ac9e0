//! What a suite says about its Arrow answers.

use super::Builder;
use crate::data::table::{Order, Waiver};

impl<Op: 'static, Setup, R, A, C> Builder<Op, Setup, R, A, C> {
    /// Lets Arrow answers differ in one thing. Call it again to add another.
    pub fn waive(mut self, waiver: Waiver) -> Self {
        self.pending.parts.table_rules.waivers.push(waiver);
        self
    }

    /// Says for each op which rows its Arrow answer must have, where some queries have an order and others none.
    pub fn row_order(mut self, order: impl Fn(&Op) -> Order + 'static) -> Self {
        self.pending.parts.row_order = Some(Box::new(move |op| order(op.get())));
        self
    }

    /// The column by which a finding names a row. Unless this is called, it is one with a name like `rowid` or `_row_id`.
    pub fn row_id(mut self, column: &str) -> Self {
        self.pending.parts.table_rules.row_id = Some(column.to_owned());
        self
    }
}
