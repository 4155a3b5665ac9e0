use arrow::array::{AsArray, BooleanArray, Int64Array, RecordBatch, UInt64Array};
use arrow::compute::{concat_batches, filter_record_batch, min};
use arrow::datatypes::{DataType, Field, Int64Type, Schema, SchemaRef, UInt64Type};
use std::sync::Arc;

pub fn schema() -> SchemaRef {
    let entry = |key: &str, value: &str| [(key.to_owned(), value.to_owned())].into();
    let rowid = Field::new("rowid", DataType::UInt64, false);
    let price = Field::new("price", DataType::Int64, true).with_metadata(entry("PARQUET:field_id", "1"));
    Arc::new(Schema::new(vec![rowid, price]).with_metadata(entry("table", "prices")))
}

#[derive(Default)]
pub struct Stats {
    pub groups: u64,
    pub rows: u64,
}

struct Group {
    batch: RecordBatch,
    live: Vec<bool>,
    lowest: Option<i64>,
}

impl Group {
    fn ids(&self) -> &[u64] {
        self.batch.column(0).as_primitive::<UInt64Type>().values()
    }

    fn rows(&self, below: Option<i64>) -> RecordBatch {
        let prices = self.batch.column(1).as_primitive::<Int64Type>();
        let keep = prices.iter().zip(&self.live).map(|(price, live)| Some(*live && passes(price, below)));
        filter_record_batch(&self.batch, &BooleanArray::from_iter(keep)).unwrap()
    }
}

fn passes(price: Option<i64>, below: Option<i64>) -> bool {
    below.is_none_or(|below| price.is_some_and(|price| price < below))
}

#[derive(Default)]
pub struct Table {
    groups: Vec<Group>,
    group_rows: usize,
    next_id: u64,
    pub stats: Stats,
}

impl Table {
    pub fn new(group_rows: usize) -> Table {
        Table { group_rows, ..Table::default() }
    }

    pub fn append(&mut self, prices: Vec<Option<i64>>) {
        let ids = UInt64Array::from_iter_values(self.next_id..self.next_id + prices.len() as u64);
        self.next_id += prices.len() as u64;
        self.write(RecordBatch::try_new(schema(), vec![Arc::new(ids), Arc::new(Int64Array::from(prices))]).unwrap());
    }

    pub fn delete(&mut self, id: u64) {
        let index = self.groups.partition_point(|group| group.ids().last() < Some(&id));
        let Some(group) = self.groups.get_mut(index) else { return };
        self.stats.groups += 1;
        if let Ok(row) = group.ids().binary_search(&id) {
            group.live[row] = false;
        }
    }

    /// It opens only the groups whose lowest price passes.
    pub fn scan(&mut self, below: Option<i64>, columns: &[usize]) -> (SchemaRef, Vec<RecordBatch>) {
        let mut batches = Vec::new();
        for group in self.groups.iter().filter(|group| passes(group.lowest, below)) {
            self.stats.groups += 1;
            self.stats.rows += group.live.len() as u64;
            batches.push(group.rows(below).project(columns).unwrap());
        }
        (Arc::new(schema().project(columns).unwrap()), batches)
    }

    pub fn compact(&mut self) {
        let (schema, batches) = self.scan(None, &[0, 1]);
        self.groups.clear();
        self.write(concat_batches(&schema, &batches).unwrap());
    }

    fn write(&mut self, rows: RecordBatch) {
        for start in (0..rows.num_rows()).step_by(self.group_rows) {
            let batch = rows.slice(start, self.group_rows.min(rows.num_rows() - start));
            let lowest = min(batch.column(1).as_primitive::<Int64Type>());
            self.groups.push(Group { live: vec![true; batch.num_rows()], lowest, batch });
        }
    }
}
