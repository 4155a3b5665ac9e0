use super::{Job, Pair, STATE};
use crate::subjects::{Op, Subject, VISITS};
use twincheck::{Cost, Settings, ops};

pub fn run<S: Subject>(job: &Job) {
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
