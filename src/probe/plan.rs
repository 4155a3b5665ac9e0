//! Takes the metrics of DataFusion plans as counters.

use super::Probe;
use datafusion_physical_plan::ExecutionPlan;
use datafusion_physical_plan::metrics::MetricValue;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Counts `plan.NAME` for each metric named, summed over all nodes and partitions of the plans
/// that are [recorded](PlanMetrics::record).
///
/// A pruning metric has two counts: name `row_groups_pruned_statistics.matched` or `….pruned`.
#[derive(Clone, Debug)]
pub struct PlanMetrics(Arc<[(String, AtomicU64)]>);

impl PlanMetrics {
    /// A probe of these metrics, by the names that `EXPLAIN ANALYZE` shows. Its clones count together.
    pub fn new<'a>(metrics: impl IntoIterator<Item = &'a str>) -> PlanMetrics {
        PlanMetrics(metrics.into_iter().map(|name| (name.to_owned(), AtomicU64::new(0))).collect())
    }

    /// Adds a plan's metrics. Call it once, after the plan has run and before the op answers.
    pub fn record(&self, plan: &dyn ExecutionPlan) {
        for metric in plan.metrics().iter().flat_map(|metrics| metrics.iter()) {
            let value = metric.value();
            for (name, total) in self.0.iter() {
                let count = match (name.strip_prefix(value.name()), value) {
                    (Some(".matched"), MetricValue::PruningMetrics { pruning_metrics, .. }) => {
                        pruning_metrics.matched()
                    }
                    (Some("" | ".pruned"), MetricValue::PruningMetrics { pruning_metrics, .. }) => {
                        pruning_metrics.pruned()
                    }
                    (Some(""), _) => value.as_usize(),
                    _ => 0,
                };
                total.fetch_add(count as u64, Relaxed);
            }
        }
        plan.children().into_iter().for_each(|child| self.record(&**child));
    }
}

impl Probe for PlanMetrics {
    fn name(&self) -> &str {
        "plan"
    }

    fn counters(&self) -> Vec<String> {
        self.0.iter().map(|(name, _)| format!("plan.{name}")).collect()
    }

    fn read(&mut self, totals: &mut [u64]) {
        totals.iter_mut().zip(self.0.iter()).for_each(|(slot, (_, total))| *slot = total.load(Relaxed));
    }
}
