//! Takes the metrics of DataFusion plans as counters.

use super::Probe;
use datafusion_physical_plan::ExecutionPlan;
use datafusion_physical_plan::metrics::{Metric, MetricValue};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The metrics of the plans that are [recorded](PlanMetrics::record), summed over all their nodes and partitions.
///
/// Keep one in the candidate, and give the suite a counter for each [`total`](PlanMetrics::total) that matters. As a
/// probe, it counts `plan.NAME` for each metric that was named.
#[derive(Clone, Debug, Default)]
pub struct PlanMetrics(Arc<Mutex<Totals>>);

#[derive(Debug, Default)]
struct Totals {
    named: Vec<String>,
    sums: BTreeMap<String, u64>,
    /// Read only when the op has ended: a partition that a limit cancelled may still be counting.
    pending: Vec<Arc<Metric>>,
}

impl PlanMetrics {
    /// A probe of these metrics. Its clones count together.
    pub fn new<'a>(metrics: impl IntoIterator<Item = &'a str>) -> PlanMetrics {
        let named = metrics.into_iter().map(str::to_owned).collect();
        PlanMetrics(Arc::new(Mutex::new(Totals { named, ..Totals::default() })))
    }

    /// Adds a plan's metrics. Call it once, after the plan has run and before the op answers.
    pub fn record(&self, plan: &dyn ExecutionPlan) {
        self.totals().pending.extend(plan.metrics().iter().flat_map(|metrics| metrics.iter().cloned()));
        plan.children().into_iter().for_each(|child| self.record(&**child));
    }

    /// The running total of a metric, by the name that `EXPLAIN ANALYZE` shows.
    ///
    /// A pruning metric has two counts: name `row_groups_pruned_statistics.matched` or `….pruned`. So has a ratio:
    /// name `selectivity.part` or `….total`.
    pub fn total(&self, metric: &str) -> u64 {
        self.totals().sum(metric)
    }

    fn totals(&self) -> MutexGuard<'_, Totals> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Totals {
    fn sum(&mut self, name: &str) -> u64 {
        for metric in self.pending.drain(..) {
            for (suffix, count) in counts(metric.value()) {
                *self.sums.entry(format!("{}{suffix}", metric.value().name())).or_default() += count as u64;
            }
        }
        self.sums.get(name).copied().unwrap_or(0)
    }
}

/// Each with what follows the metric's name in its own.
fn counts(value: &MetricValue) -> Vec<(&'static str, usize)> {
    match value {
        MetricValue::PruningMetrics { pruning_metrics: counts, .. } => {
            vec![("", counts.pruned()), (".pruned", counts.pruned()), (".matched", counts.matched())]
        }
        MetricValue::Ratio { ratio_metrics: counts, .. } => {
            vec![("", counts.part()), (".part", counts.part()), (".total", counts.total())]
        }
        MetricValue::StartTimestamp(_) | MetricValue::EndTimestamp(_) => Vec::new(),
        _ => vec![("", value.as_usize())],
    }
}

impl Probe for PlanMetrics {
    fn name(&self) -> &str {
        "plan"
    }

    fn counters(&self) -> Vec<String> {
        self.totals().named.iter().map(|name| format!("plan.{name}")).collect()
    }

    fn read(&mut self, totals: &mut [u64]) {
        let mut own = self.totals();
        // Not a copy of the names, which an allocation probe would count.
        let named = std::mem::take(&mut own.named);
        named.iter().zip(totals).for_each(|(name, total)| *total = own.sum(name));
        own.named = named;
    }
}
