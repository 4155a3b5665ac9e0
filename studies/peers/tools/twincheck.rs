use super::{Job, Pair, STATE};
use crate::stopwatch;
use crate::subjects::{Answer, Op, Subject, VISITS};
use std::path::Path;
use twincheck::{Cost, Settings, ops};

/// A search by time, with workers. That time is the wall's, so on a busy machine another seed spends what CPU is left.
fn timed<S: Subject>(job: &Job, folder: &Path) {
    let own = folder.to_owned();
    let suite = twincheck::suite("bench", ops::arbitrary::<S::Op>().valid(Op::is_in_range))
        .reference(|_| S::Model::default(), S::model)
        .candidate("planted", |_| S::default(), S::apply)
        .compare_by(
            move |_, expected: &Answer, actual: &Answer| {
                if expected == actual { Ok::<_, String>(()) } else { stopwatch::stop(&own) }
            },
        )
        .writes_to(folder)
        .build();
    for seed in (job.seed..).step_by(1000) {
        let settings = Settings::default().seed(seed).time(stopwatch::LIMIT).corpus("no-such-corpus").save(false);
        if !suite.run(&settings.first(true).jobs(job.jobs)).unwrap().findings().is_empty() {
            return;
        }
    }
}

pub fn run<S: Subject>(job: &Job) {
    if let Some(folder) = &job.stopwatch {
        return timed::<S>(job, folder);
    }
    let suite = twincheck::suite("bench", ops::arbitrary::<S::Op>().valid(Op::is_in_range))
        .reference(|_| S::Model::default(), S::model);
    let suite = if job.with_cost {
        suite
            .candidate("planted", |_| S::default(), S::apply)
            .counter("visits", || VISITS.get())
            .axis("entries", |n| (0..n as u32).filter_map(S::bystander))
            .contract(|step| if S::may_scan(step.op()) { Cost::any() } else { Cost::log() })
    } else if job.jobs == 0 {
        suite.candidate("planted", |_| Pair::<S>::new(), |pair, op| pair.step(op).0)
    } else {
        suite.candidate("planted", |_| S::default(), S::apply)
    };
    let settings = Settings::default().seed(job.seed).ops(job.budget).corpus("no-such-corpus").save(false).first(true);
    let report = suite.build().run(&settings.in_process(job.jobs == 0).jobs(job.jobs.max(1))).unwrap();
    STATE.with_borrow_mut(|(_, outcome)| {
        outcome.ops = report.ops();
        outcome.more_ops = serde_json::to_value(&report).unwrap()["tally"]["growth_ops"].as_u64().unwrap();
        outcome.shrunk = report.findings().first().map(|finding| finding.ops().to_vec());
    });
}
