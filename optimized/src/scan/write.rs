//! Appends, deletes, updates and compactions. Each writes its files, and gives the change to commit.

use super::catalog::{Change, DataFile, Positions, Write};
use super::provider::Provider;
use super::{extended, hidden_name, text};
use crate::unnamed::Result;
use datafusion::arrow::array::{AsArray, RecordBatch};
use datafusion::arrow::datatypes::{DataType, Field, Int64Type, Schema};
use datafusion::catalog::Session;
use datafusion::datasource::provider_as_source;
use datafusion::execution::SendableRecordBatchStream;
use datafusion::logical_expr::{Expr, LogicalPlanBuilder, ident};
use datafusion::physical_plan::execute_stream;
use datafusion::scalar::ScalarValue;
use futures::{StreamExt, TryStreamExt};
use roaring::RoaringBitmap;
use std::collections::BTreeMap;
use std::sync::Arc;
use twincheck_reference::scan::ROW_ID;

/// Positions by the id of their file.
#[derive(Default)]
struct Matched(BTreeMap<i64, RoaringBitmap>);

impl Matched {
    /// The last two columns of `batch` are each row's file and position.
    fn take_from(&mut self, batch: &RecordBatch) {
        let [files, positions] = [2, 1].map(|back| batch.column(batch.num_columns() - back));
        for (file, position) in
            files.as_primitive::<Int64Type>().values().iter().zip(positions.as_primitive::<Int64Type>().values())
        {
            self.0.entry(*file).or_default().insert(*position as u32);
        }
    }
}

enum Wanted {
    /// Each row's file and position.
    Places,
    /// Its columns and its id before those. Rows come in order of id, so that row groups can be pruned by it.
    Rows,
}

impl Provider {
    pub async fn append(&self, rows: &[RecordBatch]) -> Result<Change> {
        let names = |schema: &Schema| Vec::from_iter(schema.fields().iter().map(|field| field.name().clone()));
        if let Some(other) = rows.iter().find(|batch| names(batch.schema_ref()) != names(&self.columns)) {
            return Err(
                format!("the columns are {:?}, not {:?}", names(&self.columns), names(other.schema_ref())).into()
            );
        }
        text::check_room(self.files.totals().long_text, rows.iter().map(text::long_text).sum())?;
        let batches = futures::stream::iter(rows.iter().cloned().map(Ok));
        let added = self.folder.write_data(self.columns.clone(), batches, self.options.row_group_rows).await?;
        Ok(Change { added, ..Change::default() })
    }

    pub async fn delete(&self, state: &dyn Session, filter: Option<Expr>) -> Result<Change> {
        let (mut rows, mut matched) = (self.matching(state, filter, Wanted::Places).await?, Matched::default());
        while let Some(batch) = rows.try_next().await? {
            matched.take_from(&batch);
        }
        Ok(Change { deletes: self.write_deletes(matched).await?, ..Change::default() })
    }

    pub async fn update(
        &self,
        state: &dyn Session,
        filter: Option<Expr>,
        column: &str,
        value: &ScalarValue,
    ) -> Result<Change> {
        let column = self.columns.index_of(column)?;
        let value = value.cast_to(self.columns.field(column).data_type())?;
        let (added, matched) = self.rewrite(state, filter, Some((column, value))).await?;
        Ok(Change { added, deletes: self.write_deletes(matched).await?, kind: Write::Update })
    }

    pub async fn compact(&self, state: &dyn Session) -> Result<Change> {
        Ok(Change { added: self.rewrite(state, None, None).await?.0, deletes: Vec::new(), kind: Write::Compaction })
    }

    /// Writes the rows that pass `filter` to a new file, with their ids. If a column is set, also says where
    /// they were.
    async fn rewrite(
        &self,
        state: &dyn Session,
        filter: Option<Expr>,
        set: Option<(usize, ScalarValue)>,
    ) -> Result<(Option<DataFile>, Matched)> {
        let embedded = Field::new(hidden_name(&self.columns, "_row_id"), DataType::Int64, true);
        let (schema, mut matched) = (extended(&self.columns, [embedded]), Matched::default());
        let set_text = set.as_ref().and_then(|(_, value)| value.try_as_str()?).map_or(0, str::len);
        let mut long_text = 0;
        let rows = self.matching(state, filter, Wanted::Rows).await?.map(|batch| {
            let batch = batch?;
            let mut columns = batch.columns()[..schema.fields().len()].to_vec();
            if let Some((column, value)) = &set {
                matched.take_from(&batch);
                long_text += text::long_part(set_text) * batch.num_rows() as u64;
                text::check_room(self.files.totals().long_text, long_text)?;
                columns[*column] = value.to_array_of_size(batch.num_rows())?;
            }
            Ok(RecordBatch::try_new(schema.clone(), columns)?)
        });
        let file = self.folder.write_data(schema.clone(), rows, self.options.row_group_rows).await?;
        Ok((file, matched))
    }

    /// The live rows that pass `filter`. It is planned as a query, so that a write takes the rows that a query shows.
    async fn matching(
        &self,
        state: &dyn Session,
        filter: Option<Expr>,
        wanted: Wanted,
    ) -> Result<SendableRecordBatchStream> {
        for column in filter.iter().flat_map(Expr::column_refs) {
            self.schema.index_of(&column.name)?;
        }
        let places = ["_file", "_position"].map(|name| hidden_name(&self.columns, name));
        let schema = extended(&self.schema, places.iter().map(|name| Field::new(name, DataType::Int64, false)));
        let mut query =
            LogicalPlanBuilder::scan("t", provider_as_source(Arc::new(Provider { schema, ..self.clone() })), None)?;
        if let Some(filter) = filter {
            query = query.filter(filter)?;
        }
        query = match wanted {
            Wanted::Places => query.project(places.map(ident))?,
            Wanted::Rows => query.sort_by([ident(ROW_ID)])?,
        };
        Ok(execute_stream(state.create_physical_plan(&query.build()?).await?, state.task_ctx())?)
    }

    async fn write_deletes(&self, matched: Matched) -> Result<Vec<(i64, u64, Positions)>> {
        let mut deletes = Vec::new();
        for (id, positions) in matched.0 {
            let file = self.files.get(id).ok_or("a row is of no file")?;
            let rows = positions.len();
            let positions = if rows <= self.options.inline_deletes {
                Positions::Inline(positions)
            } else {
                Positions::File(self.folder.write_deletes(&(positions | self.folder.read_deletes(file).await?)).await?)
            };
            deletes.push((file.id, rows, positions));
        }
        Ok(deletes)
    }
}
