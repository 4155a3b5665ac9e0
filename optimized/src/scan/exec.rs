//! The plan node that scans a table.

use super::catalog::DataFile;
use super::prune::Demand;
use super::read::{Recipe, Source, read};
use super::tree::Files;
use datafusion::common::stats::Precision;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::common::{DataFusionError, Result, Statistics, internal_datafusion_err};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::{EquivalenceProperties, PhysicalExpr};
use datafusion::physical_plan::execution_plan::{Boundedness, EmissionType};
use datafusion::physical_plan::metrics::{ExecutionPlanMetricsSet, MetricsSet};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{DisplayAs, DisplayFormatType, ExecutionPlan, Partitioning, PlanProperties};
use futures::{StreamExt, TryStreamExt};
use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

#[derive(Debug)]
pub(super) struct RowIdScanExec {
    recipe: Arc<Recipe>,
    files: Files,
    /// The rows of all files are counted in order, and each partition takes so many.
    share: u64,
    /// The files that several partitions read, by id. Only these keep their footers and deletes, so memory does not
    /// grow with the table.
    shared: Arc<HashMap<i64, Source>>,
    properties: Arc<PlanProperties>,
    metrics: ExecutionPlanMetricsSet,
}

impl RowIdScanExec {
    pub fn new(recipe: Recipe, files: Files, partitions: usize, metrics: ExecutionPlanMetricsSet) -> RowIdScanExec {
        let recipe = Arc::new(recipe);
        let rows = files.totals().rows.max(1);
        let share = rows.div_ceil(partitions.max(1) as u64);
        let partitions = rows.div_ceil(share);
        let split = (1..partitions).filter_map(|partition| files.holding(partition * share));
        let shared = Arc::new(split.map(|(file, _)| (file.id, Source::new(&recipe, file))).collect());
        let properties = PlanProperties::new(
            EquivalenceProperties::new(recipe.schema.clone()),
            Partitioning::UnknownPartitioning(partitions as usize),
            EmissionType::Incremental,
            Boundedness::Bounded,
        );
        RowIdScanExec { recipe, files, share, shared, properties: properties.into(), metrics }
    }

    pub async fn load_deletes(&mut self, of: &Files) -> Result<(), twincheck_reference::Error> {
        for (file, _) in pieces(of.clone(), 0..u64::MAX) {
            let source = Source::new(&self.recipe, &file);
            source.deleted.clone().await?;
            Arc::make_mut(&mut self.shared).insert(file.id, source);
        }
        Ok(())
    }
}

/// Each file that has some of `rows`, and their positions in it.
fn pieces(files: Files, mut rows: Range<u64>) -> impl Iterator<Item = (Arc<DataFile>, Range<u32>)> {
    std::iter::from_fn(move || {
        let (file, start) = files.holding(rows.start).filter(|_| !rows.is_empty())?;
        let length = (rows.end - rows.start).min((file.rows - start).into());
        rows.start += length;
        Some((file.clone(), start..start + length as u32))
    })
}

impl DisplayAs for RowIdScanExec {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (partitions, pushed) = (self.properties.partitioning.partition_count(), self.recipe.pushed.len());
        write!(
            f,
            "RowIdScanExec: files={}, partitions={partitions}, pushed_filters={pushed}",
            self.files.totals().files
        )
    }
}

impl ExecutionPlan for RowIdScanExec {
    fn name(&self) -> &str {
        "RowIdScanExec"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        Vec::new()
    }

    fn with_new_children(self: Arc<Self>, _: Vec<Arc<dyn ExecutionPlan>>) -> Result<Arc<dyn ExecutionPlan>> {
        Ok(self)
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn execute(&self, partition: usize, _: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        if partition >= self.properties.partitioning.partition_count() {
            return Err(internal_datafusion_err!("no partition {partition}"));
        }
        let (recipe, shared, first_row) = (self.recipe.clone(), self.shared.clone(), partition as u64 * self.share);
        let pieces = futures::stream::iter(pieces(self.files.clone(), first_row..first_row + self.share));
        let batches = pieces.then(move |(file, piece): (Arc<DataFile>, Range<u32>)| {
            read(recipe.clone(), shared.get(&file.id).cloned().unwrap_or_else(|| Source::new(&recipe, &file)), piece)
        });
        let batches = batches.try_flatten().map_err(|error| DataFusionError::External(error.into()));
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.schema(), batches)))
    }

    fn metrics(&self) -> Option<MetricsSet> {
        Some(self.metrics.clone_inner())
    }

    fn partition_statistics(&self, partition: Option<usize>) -> Result<Arc<Statistics>> {
        let totals = self.files.totals();
        let live_rows = (totals.rows - totals.deleted_rows) as usize;
        let rows = match (partition, &self.recipe.demand) {
            (Some(_), _) => Precision::Absent,
            // This is what lets DataFusion answer `count(*)` without running the node.
            (None, Demand::Nothing) if self.recipe.pushed.is_empty() => Precision::Exact(live_rows),
            (None, _) => Precision::Inexact(live_rows),
        };
        Ok(Arc::new(Statistics::new_unknown(&self.schema()).with_num_rows(rows)))
    }
}
