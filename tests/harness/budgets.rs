//! Budgets, what a contract can see, and blind probes.

use crate::toy::*;
use twincheck::probe::Probe;
use twincheck::{Cost, Kind};

#[test]
fn a_budget_is_met_exactly_and_broken_by_one() {
    let suite = |budget| {
        costing(|map, op| if is_hit(map, op) { 5 } else { 1 }).contract(move |_| Cost::at_most(budget)).build()
    };
    passes(suite(5));
    let finding = finds(suite(4));
    assert_eq!((finding.kind(), finding.counter()), (Kind::Budget, Some("visits")));
    assert_eq!(finding.ops(), SHORTEST_HIT);
    assert_says(finding, "`Get` may cost 4 on `visits`, but it cost 5.");
}

#[test]
fn a_count_that_varies_is_shrunk_to_a_case_that_always_fails() {
    // The noise depends on all that the worker has done before.
    let cost = |_: &Map, op: &Op| if let Op::Get(key) = op { u64::from(*key) + visits() % 97 } else { 1 };
    let finding = finds(costing(cost).contract(|_| Cost::at_most(8_000)).build());
    let [op] = finding.ops() else { panic!("{finding}") };
    let key: u64 = op.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap();
    assert!((8_001..10_000).contains(&key), "{finding}");
}

#[test]
fn a_bound_applies_only_to_the_counters_it_names() {
    let suite = |counter| {
        costing(|_, _| 3).counter("double", || 2 * visits()).contract(move |_| Cost::at_most(3).on(counter)).build()
    };
    passes(suite("visits"));
    assert_eq!(finds_first(suite("double")).counter(), Some("double"));
}

#[test]
fn a_contract_sees_the_reference_before_the_op_and_the_answer() {
    let suite = |extra: u64| {
        costing(move |map, op| map.len() as u64 + if is_hit(map, op) { 1 + extra } else { 0 })
            .contract(|step| {
                let hit = matches!(step.op(), Op::Get(_)) && !step.answer().is_empty();
                assert_eq!(step.reference().len(), step.reference().len());
                Cost::at_most(step.reference().len() as u64 + u64::from(hit))
            })
            .build()
    };
    passes(suite(0));
    assert_eq!(finds(suite(1)).ops(), SHORTEST_HIT);
}

#[test]
fn a_contract_with_state_can_allow_one_sweep() {
    let suite = |sweeps: u32| {
        reference()
            .candidate(
                "healing",
                |_| (Map::new(), 0),
                move |(map, swept), op| {
                    if matches!(op, Op::Get(_)) && *swept < sweeps {
                        *swept += 1;
                        visit(1_000);
                    }
                    apply(map, op)
                },
            )
            .counter("visits", visits)
            .contract_with_state(|swept: &mut bool, step| {
                let allowed = if *swept { Cost::at_most(0) } else { Cost::any() };
                *swept |= step.count("visits") > 0;
                allowed
            })
            .build()
    };
    passes(suite(1));
    assert_eq!(finds(suite(2)).ops(), ["Get(0)", "Get(0)"]);
}

#[test]
fn other_threads_of_the_test_do_not_disturb_the_counts() {
    let done = std::sync::atomic::AtomicBool::new(false);
    // Stands for another test: a worker is told by its variable, and must stay quiet.
    let in_parent = std::env::var_os("TWINCHECK_WORKER").is_none();
    let report = std::thread::scope(|scope| {
        scope.spawn(|| {
            while in_parent && !done.load(std::sync::atomic::Ordering::Relaxed) {
                visit(1);
            }
        });
        let report = run_seed(&costing(|_, _| 1).contract(|_| Cost::at_most(1)).build(), 1);
        done.store(true, std::sync::atomic::Ordering::Relaxed);
        report
    });
    assert!(report.passed(), "{report}");
}

#[test]
fn a_probe_that_never_moves_is_blind_unless_allowed() {
    let suite = || costing(|_, _| 1).counter("unwired", || 0).contract(|_| Cost::log());
    let finding = finds(suite().build());
    assert_eq!((finding.kind(), finding.file()), (Kind::BlindProbe, None));
    assert_says(finding, "`unwired` is blind");
    passes(suite().may_stay_zero("unwired").build());
}

#[test]
#[cfg(target_os = "linux")]
fn what_the_harness_reads_does_not_hide_that_io_is_blind() {
    assert_says(finds(with_fault(|_, _| {}).probe(twincheck::probe::io()).build()), "`io` is blind");
}

#[test]
fn a_probe_that_moves_only_while_opening_is_not_blind() {
    let open = |_: &twincheck::Env| {
        visit(1);
        Map::new()
    };
    passes(reference().candidate("c", open, apply).counter("visits", visits).build());
}

#[test]
fn a_probe_that_fails_its_self_test_is_blind() {
    struct Broken;
    impl Probe for Broken {
        fn name(&self) -> &str {
            "broken"
        }
        fn counters(&self) -> Vec<String> {
            vec!["broken.reads".into()]
        }
        fn start(&mut self) -> Result<(), String> {
            Err("no such device".into())
        }
        fn read(&mut self, totals: &mut [u64]) {
            totals[0] = visits();
        }
    }
    let finding = finds(costing(|_, _| 1).probe(Broken).build());
    assert_eq!(finding.kind(), Kind::BlindProbe);
    assert_says(finding, "no such device");
}

#[test]
fn a_counter_that_has_gone_dead_in_one_op_fails_a_lower_bound() {
    let suite = |counts_keys: bool| {
        let rows =
            move |map: &Map, op: &Op| if let Op::Keys = op { map.len() as u64 * u64::from(counts_keys) } else { 1 };
        costing(rows).contract(|step| Cost::at_least(step.answer().len() as u64).on("visits")).build()
    };
    passes(suite(true));
    assert_says(finds(suite(false)), "budget. `Keys` must count at least 1 on `visits`, but it counted 0.");
}
