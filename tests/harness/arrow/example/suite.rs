use arrow::array::{Int64Array, RecordBatch, UInt64Array};
use prices::{Table, schema};
use std::sync::Arc;

/// A row's ID is its index. A deleted row is `None`.
type Model = Vec<Option<Option<i64>>>;

fn select(model: &Model, below: Option<i64>, columns: &[usize]) -> RecordBatch {
    let live = (0..).zip(model).filter_map(|(id, row): (u64, _)| Some((id, (*row)?)));
    let (ids, prices): (Vec<_>, Vec<_>) = live.filter(|row| below.is_none() || row.1.or(below) < below).unzip();
    let all = vec![Arc::new(UInt64Array::from(ids)) as _, Arc::new(Int64Array::from(prices)) as _];
    RecordBatch::try_new(schema(), all).unwrap().project(columns).unwrap()
}

twincheck::calls! {
    suite prices {
        setup: usize in 1..=8, reference: Model::new(), candidate: Table::new(*setup), cost: log,
        counter "groups": |table| table.stats.groups,
        counter "rows": |table| table.stats.rows,
    }

    fn append(prices: Vec<Option<i64>>) { reference => it.extend(prices.into_iter().map(Some)) }
    fn delete(id: u64 in 0..40) -> () { reference => it.get_mut(id as usize).map(Option::take) }
    fn scan(below: Option<i64>, columns: &[usize] in [vec![0], vec![0, 1], vec![1, 0]]) {
        reference => select(it, below, columns),
    }
    #[cost(linear)]
    fn compact() { reference => () }
}
