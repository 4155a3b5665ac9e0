//! The plan node that scans a table.

use super::read::{Recipe, Source, read};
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
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// A file, and the positions of it that one partition reads.
type Piece = (Arc<Source>, Range<u32>);

#[derive(Debug)]
pub(super) struct RowIdScanExec {
    recipe: Arc<Recipe>,
    partitions: Vec<Vec<Piece>>,
    files: usize,
    live_rows: Precision<usize>,
    properties: Arc<PlanProperties>,
    metrics: ExecutionPlanMetricsSet,
}

impl RowIdScanExec {
    pub fn new(
        recipe: Recipe,
        sources: Vec<Source>,
        partitions: usize,
        metrics: ExecutionPlanMetricsSet,
    ) -> RowIdScanExec {
        // Exact rows are what lets DataFusion answer `count(*)` without running this node.
        let live_rows =
            Precision::Exact(sources.iter().map(|Source { file, .. }| (file.rows - file.deleted_rows) as usize).sum());
        let live_rows =
            if recipe.pruning.is_none() && recipe.pushed.is_empty() { live_rows } else { live_rows.to_inexact() };
        let (files, partitions) = (sources.len(), split(sources, partitions));
        let properties = PlanProperties::new(
            EquivalenceProperties::new(recipe.schema.clone()),
            Partitioning::UnknownPartitioning(partitions.len()),
            EmissionType::Incremental,
            Boundedness::Bounded,
        );
        RowIdScanExec { recipe: recipe.into(), partitions, files, live_rows, properties: properties.into(), metrics }
    }
}

/// Deals the rows of all files out evenly, in order. There is always a partition.
fn split(sources: Vec<Source>, most: usize) -> Vec<Vec<Piece>> {
    let share = sources.iter().map(|source| u64::from(source.file.rows)).sum::<u64>().div_ceil(most.max(1) as u64);
    let (mut partitions, mut room) = (vec![Vec::new()], share);
    for source in sources.into_iter().map(Arc::new) {
        let mut start = 0;
        while start < source.file.rows {
            if room == 0 {
                partitions.push(Vec::new());
                room = share;
            }
            let length = room.min((source.file.rows - start).into()) as u32;
            partitions.last_mut().expect("there is one").push((source.clone(), start..start + length));
            (start, room) = (start + length, room - u64::from(length));
        }
    }
    partitions
}

impl DisplayAs for RowIdScanExec {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (partitions, pushed) = (self.partitions.len(), self.recipe.pushed.len());
        write!(f, "RowIdScanExec: files={}, partitions={partitions}, pushed_filters={pushed}", self.files)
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
        let pieces =
            self.partitions.get(partition).ok_or_else(|| internal_datafusion_err!("no partition {partition}"))?;
        let recipe = self.recipe.clone();
        let batches = futures::stream::iter(pieces.clone()).then(move |(source, piece): Piece| {
            // Only a file that is split keeps its footer and deletes, so memory does not grow with the table.
            let whole = piece.len() == source.file.rows as usize;
            read(recipe.clone(), if whole { source.detached().into() } else { source }, piece)
        });
        let batches = batches.try_flatten().map_err(|error| DataFusionError::External(error.into()));
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.schema(), batches)))
    }

    fn metrics(&self) -> Option<MetricsSet> {
        Some(self.metrics.clone_inner())
    }

    fn partition_statistics(&self, partition: Option<usize>) -> Result<Arc<Statistics>> {
        let rows = if partition.is_none() { self.live_rows } else { Precision::Absent };
        Ok(Arc::new(Statistics::new_unknown(&self.schema()).with_num_rows(rows)))
    }
}
