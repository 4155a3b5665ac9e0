//! The store suite passes the right store, and catches wrong costs and wrong answers.

use crate::common::*;
use twincheck::{Cost, Env, Finding, Kind, Suite};
use twincheck_optimized::store::{AnchoredStore, Options};
use twincheck_reference::store::{Address, Name};
use twincheck_suites::store::{self, Answer, Cursor, Op, Setup, Subject, Which};

const SLOW: [(&str, &[&str]); 5] = [
    ("no-page-index", &["List"]),
    ("scanned-logs", &["ReadLog"]),
    ("scanned-conflicts", &["Show"]),
    ("unbounded-rebuild", &["List"]),
    ("all-sweeps", &["List", "ReadLog", "Show"]),
];

type Store = Subject<AnchoredStore>;

fn open(change: fn(Options) -> Options) -> impl Fn(&Env<Setup>) -> Store {
    move |env| Subject::open(env, move |path, setup| AnchoredStore::open(path, change(store::options(setup))))
}

fn tried(suite: Suite) -> Finding {
    finding(&suite, search(1).candidate("tried"))
}

#[test]
fn optimized_passes_and_the_generator_reaches_every_known_input() {
    let report = passes_and_reaches_everything(&store::suite().build());
    assert!(reached(&report, "a read that returns something") * 2 > reached(&report, "a read"), "{report}");
}

#[test]
fn each_slow_candidate_fails_its_witness_and_is_found_again() {
    let suite = store::suite().build();
    for (candidate, ops) in SLOW {
        for finding in [witness(&suite, candidate), finding(&suite, search(2).candidate(candidate))] {
            let counters = ["store.visits", "store.sweeps"];
            let on_target = ops.contains(&finding.op_kind().unwrap()) && counters.contains(&finding.counter().unwrap());
            assert!(finding.kind() == Kind::Budget && finding.ops().len() <= 6 && on_target, "{finding}");
        }
    }
}

#[test]
fn the_slow_candidates_give_right_answers() {
    let suite = store::suite().contract(|_| Cost::any()).trials(0).build();
    let settings = SLOW.iter().fold(search(3).ops(2_000), |settings, (candidate, _)| settings.candidate(candidate));
    let report = suite.run(&settings).unwrap();
    assert!(report.passed(), "{report}");
}

#[test]
fn fixing_all_offenders_but_one_does_not_pass() {
    let one_left = open(|options| options.anchored_scans(false));
    let finding = tried(store::suite().candidate("tried", one_left, Subject::apply).build());
    assert!(finding.to_string().contains(r#":p:": a molecule-wide walk"#), "{finding}");
}

#[test]
fn a_sweep_is_caught_with_every_group_cached() {
    let warmed = |env: &Env<Setup>| {
        let mut store = open(|options| options.addressed_logs(false).cache_bytes(1 << 30))(env);
        store.apply(&Op::ReadLog { molecule: "a".into(), from: 0, limit: 1 });
        store
    };
    let only_when_warm = store::suite().candidate("tried", warmed, Subject::apply).contract(|step| {
        let is_warm_log = matches!(step.op(), Op::ReadLog { .. }) && step.count("store.cold_loads") == 0;
        if is_warm_log { Cost::at_most(1023).on("store.visits") } else { Cost::any() }
    });
    let finding = tried(only_when_warm.build());
    assert_eq!((finding.ops().len(), finding.counter()), (1, Some("store.visits")), "{finding}");
}

#[test]
fn a_cache_that_keeps_nothing_is_caught() {
    let finding =
        tried(store::suite().candidate("tried", open(|options| options.cache_bytes(0)), Subject::apply).build());
    assert_eq!(finding.counter(), Some("store.cold_loads"), "{finding}");
}

#[test]
fn a_cache_that_is_never_dropped_is_caught() {
    let apply = |store: &mut Store, op: &Op| if *op == Op::DropCache { Answer::Done } else { store.apply(op) };
    let finding = tried(store::suite().candidate("tried", open(|options| options), apply).build());
    assert!(finding.counter() == Some("store.cold_loads") && finding.ops().contains(&"DropCache".into()), "{finding}");
}

#[test]
fn a_cache_past_its_budget_is_caught() {
    let greedy = open(|options| options.cache_bytes(1 << 30));
    let finding = tried(store::suite().candidate("tried", greedy, Subject::apply).build());
    assert_eq!((finding.kind(), finding.counter()), (Kind::Budget, Some("store.cold_loads")), "{finding}");
}

#[test]
fn a_sweep_of_more_groups_than_were_asked_for_is_caught() {
    let many = open(|options| options.groups(1025.try_into().unwrap()));
    let finding = tried(store::suite().candidate("tried", many, Subject::apply).build());
    assert_eq!((finding.op_kind(), finding.counter()), (Some("Scan"), Some("store.visits")), "{finding}");
}

#[test]
fn a_page_that_reads_its_whole_partition_is_caught() {
    let apply = |store: &mut Store, op: &Op| {
        if let Op::List { from: from @ Cursor::Start(shelf), .. } = op
            && shelf.partition.is_some()
        {
            store.apply(&Op::List { from: from.clone(), limit: u32::MAX });
        }
        store.apply(op)
    };
    let finding = tried(store::suite().candidate("tried", open(|options| options), apply).build());
    assert_eq!((finding.kind(), finding.op_kind()), (Kind::Budget, Some("List")), "{finding}");
}

fn planted(apply: fn(&mut Store, &Op) -> Answer) -> Finding {
    // The wrappers make extra calls, and only their answers are of interest.
    let finding =
        tried(store::suite().candidate("tried", open(|options| options), apply).contract(|_| Cost::any()).build());
    assert_eq!(finding.kind(), Kind::Mismatch, "{finding}");
    finding
}

#[test]
fn a_cursor_that_skips_tied_sort_keys_is_found() {
    let finding = planted(|store, op| match op {
        Op::List { from: Cursor::After(Which::At(Address(shelf, Name(sort, _)))), limit } => {
            let past_ties = Address(shelf.clone(), Name(*sort, vec![0xff; 9].into()));
            store.apply(&Op::List { from: Cursor::After(Which::At(past_ties)), limit: *limit })
        }
        _ => store.apply(op),
    });
    assert_eq!(finding.ops().len(), 2, "{finding}");
}

#[test]
fn a_prefix_whose_end_overflows_is_found() {
    let finding = planted(|store, op| match (op, store.apply(op)) {
        // The end of the range is the prefix with its last byte wrapped round.
        (Op::Scan(prefix), Answer::Rows(_)) if prefix.ends_with(b"\xff") => Answer::Rows(Vec::new()),
        (_, answer) => answer,
    });
    assert!(finding.ops().len() == 2 && finding.ops()[1].contains("\\xff"), "{finding}");
}

#[test]
fn conflicts_lost_by_the_show_that_heals_are_found() {
    let open = |env: &Env<Setup>| (open(|options| options)(env), false);
    let apply = |(store, forgotten): &mut (Store, bool), op: &Op| {
        *forgotten |= matches!(op, Op::ForgetConflictList(_));
        let mut answer = store.apply(op);
        if let Answer::Record(fields) = &mut answer
            && std::mem::take(forgotten)
        {
            fields.iter_mut().for_each(|field| field.conflicts.truncate(1));
        }
        answer
    };
    let finding = tried(store::suite().candidate("tried", open, apply).build());
    assert!(finding.kind() == Kind::Mismatch && finding.ops().len() == 5, "{finding}");
}

#[test]
fn a_store_whose_reads_do_not_touch_the_meter_is_a_finding() {
    let unmetered = open(|options| options.meter(<_>::default()));
    let suite = store::suite().candidate("tried", unmetered, Subject::apply).may_stay_zero("store");
    let report = suite.trials(0).build().run(&search(1).ops(300).candidate("tried")).unwrap();
    for witness in ["must count at least 1 on `store.", "on `sqlite.rows`"] {
        assert!(report.findings().iter().any(|finding| finding.to_string().contains(witness)), "{report}");
    }
}
