//! Deletes, updates and compactions. Each writes its files, and gives the change to commit.

use super::catalog::{Change, DataFile, Positions, Write};
use super::hidden_name;
use super::provider::{Provider, bind};
use super::read::Output;
use crate::unnamed::Result;
use datafusion::arrow::array::{AsArray, RecordBatch};
use datafusion::arrow::datatypes::{DataType, Field, Int64Type, Schema};
use datafusion::catalog::Session;
use datafusion::execution::SendableRecordBatchStream;
use datafusion::logical_expr::Expr;
use datafusion::physical_expr::PhysicalSortExpr;
use datafusion::physical_expr::expressions::col;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::filter::FilterExec;
use datafusion::physical_plan::sorts::sort::SortExec;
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
    /// Takes the last two columns off `batch`: each row's file and position.
    fn take_from(&mut self, batch: &mut RecordBatch) {
        let [positions, files] = [(); 2].map(|()| batch.remove_column(batch.num_columns() - 1));
        for (file, position) in
            files.as_primitive::<Int64Type>().values().iter().zip(positions.as_primitive::<Int64Type>().values())
        {
            self.0.entry(*file).or_default().insert(*position as u32);
        }
    }
}

impl Provider {
    pub async fn delete(&self, state: &dyn Session, filter: Option<Expr>) -> Result<Change> {
        let used =
            filter.iter().flat_map(Expr::column_refs).filter_map(|column| self.columns.index_of(&column.name).ok());
        let (mut rows, mut matched) =
            (self.matching(state, used.collect(), filter.clone(), false).await?, Matched::default());
        while let Some(mut batch) = rows.try_next().await? {
            matched.take_from(&mut batch);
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

    /// Writes the rows that pass `filter` to a new file, with their ids and perhaps one column set.
    async fn rewrite(
        &self,
        state: &dyn Session,
        filter: Option<Expr>,
        set: Option<(usize, ScalarValue)>,
    ) -> Result<(Option<DataFile>, Matched)> {
        let embedded = Field::new(hidden_name(&self.columns, "_row_id"), DataType::Int64, true);
        let schema =
            Arc::new(Schema::new(self.columns.fields().iter().cloned().chain([embedded.into()]).collect::<Vec<_>>()));
        let mut matched = Matched::default();
        // In order of row id, so that row groups can be pruned by it.
        let rows = self.matching(state, (0..self.columns.fields().len()).collect(), filter, true).await?.map(|batch| {
            let mut batch = batch?;
            matched.take_from(&mut batch);
            let mut columns = batch.columns().to_vec();
            if let Some((column, value)) = &set {
                columns[*column] = value.to_array_of_size(batch.num_rows())?;
            }
            Ok(RecordBatch::try_new(schema.clone(), columns)?)
        });
        let file = self.folder.write_data(schema.clone(), rows, self.options.row_group_rows).await?;
        Ok((file, matched))
    }

    /// The live rows that pass `filter`: `columns`, then row id, file and position.
    async fn matching(
        &self,
        state: &dyn Session,
        columns: Vec<usize>,
        filter: Option<Expr>,
        sorted: bool,
    ) -> Result<SendableRecordBatchStream> {
        let outputs = columns.into_iter().map(Output::Data).chain([Output::RowId, Output::FileId, Output::Position]);
        let mut plan: Arc<dyn ExecutionPlan> =
            Arc::new(self.plan(state, outputs.collect(), filter.as_slice(), 1).await?);
        if let Some(filter) = filter {
            // Bound to the visible columns first, so that naming a hidden one is an error.
            bind(state, filter.clone(), &self.schema)?;
            plan = Arc::new(FilterExec::try_new(bind(state, filter, &plan.schema())?, plan)?);
        }
        if sorted {
            plan = Arc::new(SortExec::new([PhysicalSortExpr::new_default(col(ROW_ID, &plan.schema())?)].into(), plan));
        }
        Ok(plan.execute(0, state.task_ctx())?)
    }

    async fn write_deletes(&self, mut matched: Matched) -> Result<Vec<(i64, u64, Positions)>> {
        let mut deletes = Vec::new();
        for file in &self.files {
            let Some(positions) = matched.0.remove(&file.id) else { continue };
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
