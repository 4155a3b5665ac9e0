//! A rule for each kind of op. Invariants are only sampled, so each rule asserts.

use super::{Job, LONGEST, Pair};
use crate::subjects::{Op, Subject};
use hegel::generators::integers;
use hegel::stateful::{Invariant, Rule, StateMachine, machine};
use hegel::{HealthCheck, Hegel, Settings, TestCase};

fn rule<S: Subject, const KIND: usize>(pair: &mut Pair<S>, case: TestCase) {
    let fields: Vec<u32> =
        S::Op::SHAPES[KIND].iter().map(|&most| case.draw(integers::<u32>().max_value(most))).collect();
    assert!(pair.step(&S::Op::new(KIND, &fields)).1);
}

impl<S: Subject> StateMachine for Pair<S> {
    fn rules(&self) -> Vec<Rule<Self>> {
        let rules = [rule::<S, 0>, rule::<S, 1>, rule::<S, 2>, rule::<S, 3>, rule::<S, 4>, rule::<S, 5>, rule::<S, 6>];
        ["a", "b", "c", "d", "e", "f", "g"]
            .into_iter()
            .zip(rules)
            .take(S::Op::SHAPES.len())
            .map(|(name, rule)| Rule::new(name, 1.0, rule))
            .collect()
    }

    fn invariants(&self) -> Vec<Invariant<Self>> {
        Vec::new()
    }
}

pub fn run<S: Subject>(job: &Job) {
    let settings =
        Settings::new().test_cases(1_000_000).seed(Some(job.seed)).database(None).stop_on_first_failure(true);
    let settings = settings.report_multiple_failures(false).suppress_health_check(HealthCheck::all());
    let test = Hegel::new(|case| machine(Pair::<S>::new()).steps(LONGEST as i64).run(case)).settings(settings);
    drop(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| test.run())));
}
