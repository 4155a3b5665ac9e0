//! One snapshot of a table, as DataFusion sees it, and the planning of its scans.

use super::Options;
use super::exec::RowIdScanExec;
use super::files::Folder;
use super::prune::Demand;
use super::read::{Output, Recipe};
use super::tree::Files;
use crate::unnamed::Result;
use async_trait::async_trait;
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::{DFSchema, DataFusionError};
use datafusion::logical_expr::utils::conjunction;
use datafusion::logical_expr::{Expr, TableProviderFilterPushDown, TableType};
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::metrics::{ExecutionPlanMetricsSet, MetricBuilder};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(super) struct Provider {
    pub folder: Folder,
    pub options: Options,
    /// The table's own columns.
    pub columns: SchemaRef,
    /// The same with the row id. For a write, each row's file and position follow.
    pub schema: SchemaRef,
    pub files: Files,
}

impl Provider {
    /// The scan may also return rows that fail `filters`.
    async fn plan(&self, state: &dyn Session, projection: &[usize], filters: &[Expr]) -> Result<RowIdScanExec> {
        let config = state.config_options();
        let filter = conjunction(filters.iter().filter(|_| self.options.pruning).cloned());
        let pushable = filters.iter().filter(|_| config.execution.parquet.pushdown_filters);
        let output = |&column: &usize| match column.checked_sub(self.columns.fields().len()) {
            None => Output::Data(column),
            Some(0) => Output::RowId,
            Some(1) => Output::FileId,
            Some(_) => Output::Position,
        };
        let metrics = ExecutionPlanMetricsSet::new();
        let count = |name: &'static str| MetricBuilder::new(&metrics).global_counter(name);
        let recipe = Recipe {
            folder: self.folder.clone(),
            options: self.options,
            columns: self.columns.clone(),
            schema: self.schema.project(projection)?.into(),
            outputs: projection.iter().map(output).collect(),
            batch_size: state.config().batch_size(),
            demand: filter.map_or(Demand::Nothing, |filter| Demand::of(&filter, &self.schema)),
            pushed: pushable.filter_map(|filter| self.pushed(state, filter)).collect(),
            files_with_deletes_opened: count("files_with_deletes_opened"),
            delete_files_read: count("delete_files_read"),
            masked_rows: count("masked_rows"),
        };
        let files = self.files.meeting(&recipe.demand);
        let worth_splitting = config.optimizer.repartition_file_scans
            && files.totals().bytes >= config.optimizer.repartition_file_min_size as u64;
        let partitions = if worth_splitting { state.config().target_partitions() } else { 1 };
        let mut scan = RowIdScanExec::new(recipe, files, partitions, metrics);
        if !self.options.lazy_deletes {
            scan.load_deletes(&self.files).await?;
        }
        Ok(scan)
    }

    /// `filter` bound to just the columns that it uses, if they are all in the file.
    fn pushed(&self, state: &dyn Session, filter: &Expr) -> Option<(Vec<usize>, Arc<dyn PhysicalExpr>)> {
        let used = filter.column_refs().into_iter().map(|column| self.columns.index_of(&column.name).ok());
        let mut used: Vec<usize> = used.collect::<Option<_>>()?;
        used.sort_unstable();
        let schema = DFSchema::try_from(self.columns.project(&used).ok()?).ok()?;
        let bound = state.create_physical_expr(filter.clone(), &schema).ok()?;
        (!used.is_empty() && !filter.is_volatile()).then_some((used, bound))
    }
}

#[async_trait]
impl TableProvider for Provider {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    fn supports_filters_pushdown(
        &self,
        filters: &[&Expr],
    ) -> datafusion::common::Result<Vec<TableProviderFilterPushDown>> {
        Ok(vec![TableProviderFilterPushDown::Inexact; filters.len()])
    }

    /// A limit needs nothing here: files and row groups are opened only as rows are asked for.
    async fn scan(
        &self,
        state: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[Expr],
        _limit: Option<usize>,
    ) -> datafusion::common::Result<Arc<dyn ExecutionPlan>> {
        let projection = projection.cloned().unwrap_or_else(|| (0..self.schema.fields().len()).collect());
        let plan = self.plan(state, &projection, filters).await;
        Ok(Arc::new(plan.map_err(DataFusionError::External)?))
    }
}
