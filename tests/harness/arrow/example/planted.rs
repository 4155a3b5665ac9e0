//! The table, with the mistake that `FAULT` names.

pub use super::schema;
use super::*;
use crate::arrow::example::{FAULT, Fault};
use std::ops::{Deref, DerefMut};

pub struct Table(super::Table);

impl Deref for Table {
    type Target = super::Table;

    fn deref(&self) -> &super::Table {
        &self.0
    }
}

impl DerefMut for Table {
    fn deref_mut(&mut self) -> &mut super::Table {
        &mut self.0
    }
}

impl Table {
    pub fn new(group_rows: usize) -> Table {
        Table(super::Table::new(group_rows))
    }

    pub fn compact(&mut self) {
        if FAULT.get() == Fault::DeletedRowComesBack {
            self.groups.iter_mut().for_each(|group| group.live.fill(true));
        }
        self.0.compact();
        let groups = std::mem::take(&mut self.groups);
        if FAULT.get() == Fault::IdsAreUsedAgain {
            self.next_id = groups.last().and_then(|group| group.ids().last()).map_or(0, |last| last + 1);
        }
        let mut ids = 0..;
        for Group { batch, .. } in groups {
            let mut columns = batch.columns().to_vec();
            if FAULT.get() == Fault::CompactionRenumbers {
                columns[0] = Arc::new(UInt64Array::from_iter_values(ids.by_ref().take(batch.num_rows())));
            }
            self.write(RecordBatch::try_new(schema(), columns).unwrap());
        }
    }

    pub fn scan(&mut self, below: Option<i64>, columns: &[usize]) -> (SchemaRef, Vec<RecordBatch>) {
        let mut columns = columns.to_vec();
        match FAULT.get() {
            Fault::ProjectionIsSorted => columns.sort(),
            Fault::NoPruning => _ = self.0.scan(None, &columns),
            _ => {}
        }
        let (schema, mut batches) = self.0.scan(below, &columns);
        let with_fields = |change: fn(Field) -> Field| {
            let fields = Vec::from_iter(schema.fields().iter().map(|field| change(Field::clone(field))));
            Arc::new(Schema::new_with_metadata(fields, schema.metadata().clone()))
        };
        match FAULT.get() {
            Fault::LastRowOfAGroupIsLost => {
                let full = batches.iter_mut().filter(|batch| batch.num_rows() == self.group_rows.max(2));
                full.for_each(|batch| *batch = batch.slice(0, batch.num_rows() - 1));
            }
            Fault::NullBecomesZero if columns == [0, 1] => batches.iter_mut().for_each(|batch| {
                let prices = Int64Array::from(batch.column(1).as_primitive::<Int64Type>().values().to_vec());
                *batch = RecordBatch::try_new(schema.clone(), vec![batch.column(0).clone(), Arc::new(prices)]).unwrap();
            }),
            Fault::GroupIsReadTwice => batches.extend(batches.get(1).cloned()),
            Fault::GroupsComeBackwards => batches.reverse(),
            Fault::FieldIdIsLost => return (with_fields(|field| field.with_metadata([].into())), batches),
            Fault::SchemaMetadataIsLost => return (Arc::new(Schema::new(schema.fields().clone())), batches),
            Fault::EmptyAnswerIsNullable if batches.is_empty() => {
                return (with_fields(|field| field.with_nullable(true)), batches);
            }
            Fault::OneBatchIsNarrower if columns == [0] && batches.len() > 1 => {
                let narrow = arrow::compute::cast(batches[1].column(0), &DataType::UInt32).unwrap();
                let schema = with_fields(|field| field.with_data_type(DataType::UInt32));
                batches[1] = RecordBatch::try_new(schema, vec![narrow]).unwrap();
            }
            _ => {}
        }
        (schema, batches)
    }
}
