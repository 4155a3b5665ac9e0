//! From the samples of a comparison to its figures.

use crate::cost::timing::{self, Metric, median};
use crate::data::text::measured;
use crate::data::{Counter, Result, Times, bail};
use crate::report::comparison::{CallTimes, Comparison};
use crate::report::page::comparison::duration;
use crate::subject::Workload;
use std::collections::BTreeMap;

/// The baseline's, then the candidate's.
pub(super) type Pair<T> = [T; 2];

pub(super) struct Pairs<'a> {
    pub counters: &'a [Counter],
    /// A row of all counters for each timed op.
    pub counted: Vec<Pair<Vec<u64>>>,
    pub timed: Vec<Pair<Times>>,
}

fn metric<T>(name: &str, pairs: &[Pair<T>], value: impl Fn(&T) -> f64) -> Metric {
    let [baseline, candidate] = [0, 1].map(|side| pairs.iter().map(|pair| value(&pair[side])).collect());
    Metric { name: name.to_owned(), baseline, candidate }
}

fn nanoseconds(times: &Times, step: usize) -> f64 {
    times.elapsed[step].as_nanos() as f64
}

impl Pairs<'_> {
    pub fn fill(&self, comparison: &mut Comparison, workload: &Workload) -> Result<()> {
        if self.timed[0][0].cpu.is_none() {
            bail!("CPU time cannot be read on this system");
        }
        let all: Vec<usize> = (0..workload.timed.len()).collect();
        let cpu = |times: &Times| times.cpu.unwrap_or_default().as_nanos() as f64;
        comparison.times = vec![
            metric("cpu_ns", &self.timed, cpu),
            metric("cpu_ns_per_row", &self.timed, |times| cpu(times) / workload.rows.max(1) as f64),
            self.elapsed(&all),
        ];
        comparison.counters = self.counts(&all).collect();

        let mut kinds = BTreeMap::<&'static str, Vec<usize>>::new();
        workload.timed.iter().enumerate().for_each(|(step, op)| kinds.entry(op.kind).or_default().push(step));
        for (op, steps) in kinds {
            comparison.dearer_ops.extend(self.dearer(op, &steps));
            let (cold, warm) = steps.split_at(1);
            for (steps, cold) in [(cold, true), (warm, false)].into_iter().filter(|(steps, _)| !steps.is_empty()) {
                comparison
                    .calls
                    .extend([0, 1].map(|side| self.calls(op, cold, steps, side, &comparison.subjects[side])));
            }
        }
        Ok(())
    }

    fn elapsed(&self, steps: &[usize]) -> Metric {
        metric("elapsed_ns", &self.timed, |times| steps.iter().map(|&step| nanoseconds(times, step)).sum())
    }

    /// What `steps` cost together, on each counter.
    fn counts(&self, steps: &[usize]) -> impl Iterator<Item = Metric> {
        self.counters.iter().enumerate().filter(|(_, counter)| !counter.is_level()).map(move |(index, counter)| {
            metric(&counter.name, &self.counted, |counts| {
                steps.iter().map(|step| counts[step * self.counters.len() + index] as f64).sum()
            })
        })
    }

    fn calls(&self, op: &'static str, cold: bool, steps: &[usize], side: usize, subject: &str) -> CallTimes {
        let times =
            timing::sorted(self.timed.iter().flat_map(|pair| steps.iter().map(|&step| nanoseconds(&pair[side], step))));
        let mean = |metric: Metric| (metric.name, [metric.baseline[0], metric.candidate[0]][side] / steps.len() as f64);
        CallTimes {
            op,
            cold,
            subject: subject.to_owned(),
            calls: steps.len(),
            mean_ns: times.iter().sum::<f64>() / times.len() as f64,
            p95_ns: times[(times.len() * 95).div_ceil(100) - 1],
            max_ns: times[times.len() - 1],
            per_call: self.counts(steps).map(mean).collect(),
        }
    }

    /// A sentence on a kind of op that got worse: on the counter where it did most, or else in time.
    fn dearer(&self, op: &str, steps: &[usize]) -> Option<String> {
        let each =
            |metric: &Metric| [&metric.candidate, &metric.baseline].map(|totals| median(totals) / steps.len() as f64);
        let worse = self.counts(steps).filter(Metric::is_a_dearer_count);
        let (unit, [now, before]) = match worse.max_by(|ours, theirs| ours.change().total_cmp(&theirs.change())) {
            Some(metric) => (format!(" `{}`", metric.name), each(&metric).map(measured)),
            None => (String::new(), each(&Some(self.elapsed(steps)).filter(Metric::is_a_dearer_time)?).map(duration)),
        };
        Some(format!("`{op}` got worse: {now}{unit} for each call, from {before}."))
    }
}
