//! A list of calls gives an ordinary suite.

use crate::toy::*;
use std::collections::{BTreeMap, VecDeque};
use twincheck::{Cost, Kind, ops};

/// A map that loses its key 7, and scans in `next`.
#[derive(Default)]
pub struct Faulty(BTreeMap<u32, String>);

impl Faulty {
    fn insert(&mut self, key: u32, text: String) -> Result<Option<String>, std::io::Error> {
        Ok(self.0.insert(key, text))
    }

    fn get(&self, key: &u32) -> Option<&String> {
        self.0.get(key).filter(|_| *key != 7)
    }

    fn keys(&self) -> impl Iterator<Item = &u32> {
        self.0.keys()
    }

    fn next(&self, after: u32) -> Option<u32> {
        self.0.keys().inspect(|_| visit(1)).copied().find(|&key| key > after)
    }
}

mod map {
    use super::*;

    twincheck::calls! {
        pub suite map { reference: BTreeMap<u32, String> = BTreeMap::new(), candidate: Faulty::default(), cost: log }

        #[weight(3)]
        fn insert(key: u32, text: String)?;
        #[serde(alias = "Fetch")]
        fn get(key: &u32) -> Option<String>;
        fn keys();
        fn next(after: u32) { reference => it.keys().find(|&&key| key > after) }
    }
}

#[test]
fn one_run_finds_the_wrong_answer_and_the_scan_and_saves_ordinary_cases() {
    let report = run_seed(&map::map().counter("visits", visits).ops(20_000).build(), 1);
    let [scan, wrong] = report.findings() else { panic!("{report}") };
    assert_eq!(wrong.ops(), [r#"Insert(key: 7, text: "")"#, "Get(key: 7)"]);
    assert_says(wrong, "reference: Some(\"\")\n  candidate: None");
    assert_eq!((scan.kind(), scan.op_kind(), scan.axis()), (Kind::Growth, Some("Next"), Some("Insert")));
}

#[test]
fn the_builder_can_name_the_op_the_reference_and_an_answer() {
    let suite = map::map().counter("visits", visits).contract(|_| Cost::any()).ops(2_000).situation("a hit", |step| {
        let is_there = matches!(step.op(), map::Op::Get { key } if step.reference().contains_key(key));
        is_there && matches!(step.answer(), map::Answer::Get(Some(_)))
    });
    assert!(run_seed(&suite.build(), 1).situations().all(|(_, count)| count > 10));
}

mod ring {
    use super::*;

    twincheck::calls! {
        pub suite ring {
            setup: usize in 1..=4,
            reference: (VecDeque::<(u8, String)>::new(), *setup),
            candidate "same": (VecDeque::<(u8, String)>::with_capacity(*setup), *setup),
            candidate "fixed": (VecDeque::<(u8, String)>::new(), 3),
        }

        #[weight(9)]
        fn push(level: u8 in 10..20, lane: &str in ["a", "b"], skip: u8 in ops::just(5)) if level != 13 {
            assert!((10..20).contains(&level) && level != 13 && ["a", "b"].contains(&lane) && skip == 5);
            it.0.push_front((level, lane.to_owned()));
            it.0.truncate(it.1);
        }
        fn len() { it.0.len() }
    }
}

#[test]
fn arguments_keep_to_their_values_and_ops_to_their_weights() {
    let report = run_seed(&ring::ring().ops(4_000).build(), 1);
    let finding = the_finding(&report);
    assert_eq!((finding.candidate(), finding.kind()), ("fixed", Kind::Mismatch));
    assert_eq!(finding.ops()[0], r#"Push(level: 10, lane: "a", skip: 5)"#);
    let same = ring::ring().ops(4_000).build().run(&settings("none".as_ref()).candidate("same")).unwrap().to_string();
    let share: u32 = same.split("Push ").nth(1).unwrap()[..2].parse().unwrap();
    assert!(share > 70, "{same}");
}

mod failing {
    twincheck::calls! {
        pub suite failing { candidate: () }

        fn parse(text: &str) { text.parse::<u8>()? }
    }
    pub const LINE: u32 = line!() - 2;
}

#[test]
fn an_error_that_meets_a_question_mark_is_a_panic_at_that_line() {
    let finding = finds(failing::failing().ops(500).build());
    assert_says(&finding, &format!("at tests/harness/calls.rs:{}:", failing::LINE));
    assert_says(&finding, "ParseIntError");
}

#[cfg(feature = "tokio-1")]
mod asynchronous {
    use super::*;

    #[derive(Default)]
    pub struct Counter(u8);

    impl Counter {
        async fn push(&mut self, (): ()) {
            tokio::task::yield_now().await;
            self.0 = (self.0 + 1).min(3);
        }
    }

    twincheck::calls! {
        suite counter { reference: Vec::<()>::new(), async candidate: async { Counter::default() }.await }

        async fn push(unit: ());
        fn len() { candidate => usize::from(it.0) }
    }

    #[test]
    fn an_async_candidate_is_awaited_and_its_reference_is_not() {
        assert_eq!(finds(counter().ops(500).build()).ops().len(), 5);
        let broken = finds_first(counter().invariant(|counter: &Counter| counter.0 < 1).ops(500).build());
        assert_eq!(broken.kind(), Kind::Invariant);
    }
}
