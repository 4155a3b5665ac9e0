//! Compares two candidates on one stream: the same answers first, then pairs of timings.

mod against;

pub(crate) use against::Earlier;

use crate::error::{Result, bail};
use crate::failure::{Failure, Place};
use crate::report::Finding;
use crate::report::comparison::{Calls, Comparison};
use crate::report::statistics::{self, Metric};
use crate::run::Runner;
use crate::worker::{Job, Load, Reply, Request, Sample, Task};
use crate::workload::Script;
use std::collections::{BTreeMap, HashSet};

/// The samples of each pair: the baseline's, then the candidate's.
type Pairs = Vec<[Sample; 2]>;

impl Runner<'_> {
    pub(crate) fn compare(&mut self, subjects: [usize; 2], load: &Load, pairs: usize) -> Result<Comparison> {
        let script = load.script(self.suite)?;
        if script.case.ops.len() == script.loaded {
            bail!("there is no op to time");
        }
        let names = subjects.map(|subject| self.suite.candidates[subject].name.clone());
        let mut comparison = Comparison { suite: self.suite.name.clone(), subjects: names, ..Comparison::default() };
        let measured = match self.count(subjects, load, pairs)? {
            Ok(counted) => self.time(subjects, load, pairs)?.map(|timed| (counted, timed)),
            Err(failed) => Err(failed),
        };
        match measured {
            Ok((counted, timed)) => self.summarize(&mut comparison, &script, &counted, &timed)?,
            Err(failed) => comparison.finding = Some(self.excerpt(&script, *failed)),
        }
        Ok(comparison)
    }

    fn job(&mut self, candidate: usize, load: &Load, job: Job) -> Result<Reply> {
        self.workers.one(Request { candidate, task: Task::Compare { load: load.clone(), job } })
    }

    /// Counted pairs: two if they agree exactly, and otherwise as many as are timed.
    fn count(
        &mut self,
        subjects: [usize; 2],
        load: &Load,
        pairs: usize,
    ) -> Result<std::result::Result<Pairs, Box<Failure>>> {
        let mut counted = Pairs::new();
        while counted.len() < pairs {
            (self.progress)("checking", counted.len() as f64 / pairs as f64);
            let reply = self.job(subjects[1], load, Job::Count { baseline: subjects[0] })?;
            if let Some(failure) = reply.failure {
                // A crash gives no samples, and is laid at the candidate's door.
                let is_baseline =
                    reply.samples.is_empty() && !matches!(failure.cause.kind(), crate::Kind::Crash | crate::Kind::Hang);
                self.candidate = subjects[usize::from(!is_baseline)];
                return Ok(Err(failure.into()));
            }
            counted.push(reply.samples.try_into().expect("both subjects ran"));
            if matches!(&counted[..], [first, second] if first.iter().zip(second).all(|(ours, theirs)| ours.counts == theirs.counts))
            {
                break;
            }
        }
        Ok(Ok(counted))
    }

    fn time(
        &mut self,
        subjects: [usize; 2],
        load: &Load,
        pairs: usize,
    ) -> Result<std::result::Result<Pairs, Box<Failure>>> {
        // In a fresh worker no probe has been installed.
        self.workers.restart();
        let mut timed = vec![<[Sample; 2]>::default(); pairs];
        for (index, pair) in timed.iter_mut().enumerate() {
            (self.progress)("timing", index as f64 / pairs as f64);
            // They take turns to go first, so that a drift favours neither.
            for side in [index % 2, 1 - index % 2] {
                self.candidate = subjects[side];
                let mut reply = self.job(subjects[side], load, Job::Time)?;
                match reply.failure {
                    Some(failure) => return Ok(Err(failure.into())),
                    None => pair[side] = reply.samples.swap_remove(0),
                }
            }
        }
        Ok(Ok(timed))
    }

    /// The finding, with the timed ops as far as the one that failed.
    fn excerpt(&self, script: &Script, mut failure: Failure) -> Finding {
        let ops = &script.case.ops;
        failure.op_kind = failure.place.index(script.loaded).and_then(|index| Some(ops.get(index)?.kind.to_owned()));
        let end = if let Place::Op(step) = failure.place { step + 1 } else { 0 };
        self.finding(&script.case.with_ops(ops[script.loaded..].iter().take(end).cloned().collect()), failure)
    }

    fn summarize(&self, comparison: &mut Comparison, script: &Script, counted: &Pairs, timed: &Pairs) -> Result<()> {
        let metric = |name: &str, pairs: &Pairs, value: &dyn Fn(&Sample) -> f64| {
            let [baseline, candidate] = [0, 1].map(|side| pairs.iter().map(|pair| value(&pair[side])).collect());
            Metric { name: name.to_owned(), baseline, candidate }
        };
        if timed[0][0].cpu_ns.is_none() {
            bail!("CPU time cannot be read on this system");
        }
        let cpu = |sample: &Sample| sample.cpu_ns.unwrap_or(0) as f64;
        comparison.times = vec![
            metric("cpu_ns", timed, &cpu),
            metric("cpu_ns_per_row", timed, &|sample| cpu(sample) / script.rows.max(1) as f64),
            metric("elapsed_ns", timed, &|sample| sample.elapsed_ns.iter().sum::<u64>() as f64),
        ];
        let counters = &self.suite.counters;
        let total = |counter: usize| {
            move |sample: &Sample| sample.counts.iter().skip(counter).step_by(counters.len()).sum::<u64>() as f64
        };
        comparison.counters =
            counters.iter().enumerate().map(|(index, name)| metric(name, counted, &total(index))).collect();

        let (mut seen, mut groups) = (HashSet::new(), BTreeMap::<(&'static str, bool), Vec<usize>>::new());
        for (step, op) in script.case.ops[script.loaded..].iter().enumerate() {
            groups.entry((op.kind, !seen.insert(op.kind))).or_default().push(step);
        }
        for ((&(op, warm), steps), side) in groups.iter().flat_map(|group| [(group, 0), (group, 1)]) {
            let times = statistics::sorted(
                timed.iter().flat_map(|pair| steps.iter().map(move |&step| pair[side].elapsed_ns[step] as f64)),
            );
            let mean = |counter: usize| {
                steps.iter().map(|step| counted[0][side].counts[step * counters.len() + counter]).sum::<u64>() as f64
                    / steps.len() as f64
            };
            comparison.calls.push(Calls {
                op,
                cold: !warm,
                subject: comparison.subjects[side].clone(),
                calls: steps.len(),
                mean_ns: times.iter().sum::<f64>() / times.len() as f64,
                p95_ns: times[(times.len() * 95).div_ceil(100) - 1],
                max_ns: times[times.len() - 1],
                per_call: counters.iter().enumerate().map(|(index, name)| (name.clone(), mean(index))).collect(),
            });
        }
        Ok(())
    }
}
