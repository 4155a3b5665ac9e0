//! Counters that are read from the candidate.

use crate::toy::*;
use twincheck::{Cost, Kind};

#[derive(Default)]
struct Table {
    rows: Map,
    scans: bool,
    /// Each read starts the count again.
    keeps_last_only: bool,
    groups: usize,
}

impl Table {
    fn new(scans: bool) -> Table {
        Table { scans, ..Table::default() }
    }

    fn apply(&mut self, op: &Op) -> Answer {
        if let Op::Get(_) = op {
            self.groups *= usize::from(!self.keeps_last_only);
            self.groups += if self.scans { self.rows.len() } else { 1 };
        }
        apply(&mut self.rows, op)
    }
}

fn by_hand(open: fn() -> Table) -> Toy {
    reference().candidate("table", move |_| open(), Table::apply).counter("groups", |table: &Table| table.groups)
}

fn logarithmic(suite: Toy) -> twincheck::Suite {
    suite.axis("keys", bystanders).contract(|_| Cost::log()).build()
}

#[test]
fn a_field_of_the_candidate_is_a_counter() {
    passes(logarithmic(by_hand(|| Table::new(false))));
    let finding = finds(logarithmic(by_hand(|| Table::new(true))));
    assert_eq!((finding.kind(), finding.op_kind(), finding.counter()), (Kind::Growth, Some("Get"), Some("groups")));
}

#[cfg(feature = "tokio-1")]
#[test]
fn in_a_list_of_calls_it_needs_no_type_and_reads_every_candidate() {
    struct Other {
        groups: u32,
    }
    twincheck::calls! {
        suite tables {
            candidate "pruning": Table::new(false),
            candidate "scanning": Table::new(true),
            async candidate "other": Box::new(Table::new(true)),
            candidate "wrapped": Wrapped(Table::new(false), Other { groups: 0 }),
            counter "groups": |table| table.groups,
            counter "others": |wrapped: &Wrapped| wrapped.1.groups,
        }
        fn put(key: u32) { it.apply(&crate::toy::Op::Put(key, 0)) }
        #[cost(at_most(1))]
        fn get(key: u32) { it.apply(&crate::toy::Op::Get(key)) }
    }
    struct Wrapped(Table, Other);
    impl Wrapped {
        fn apply(&mut self, op: &crate::toy::Op) -> crate::toy::Answer {
            self.1.groups += 2;
            self.0.apply(op)
        }
    }
    impl std::ops::Deref for Wrapped {
        type Target = Table;
        fn deref(&self) -> &Table {
            &self.0
        }
    }
    let report = run_seed(&tables().may_stay_zero("others").ops(300).build(), 1);
    let found =
        Vec::from_iter(report.findings().iter().map(|finding| (finding.candidate(), finding.counter().unwrap())));
    assert_eq!(found, [("scanning", "groups"), ("other", "groups"), ("wrapped", "others")], "{report}");
}

/// Each op costs exactly one, and opening costs `at_open` of the number of ops so far.
fn reopening(at_open: fn(u64) -> u64) -> twincheck::Suite {
    let open = move |env: &twincheck::Env| {
        let file = env.dir().join("ops");
        (at_open(file.metadata().map_or(0, |file| file.len())), file)
    };
    let suite = twincheck::suite("reopening", twincheck::ops::just(0u8)).candidate("c", open, |(count, file), _| {
        std::io::Write::write_all(&mut std::fs::File::options().create(true).append(true).open(file).unwrap(), b".")
            .unwrap();
        *count += 1;
    });
    let suite = suite.counter("ops", |(count, _): &(u64, std::path::PathBuf)| *count).reopen();
    suite.contract(|_| Cost::at_most(1).and(Cost::at_least(1))).ops(600).build()
}

#[test]
fn it_survives_a_reopen_whatever_it_then_starts_at() {
    for at_open in [|_| 0, |_| 5, |ops| ops, |ops| ops / 2] {
        let report = run_seed(&reopening(at_open), 1);
        assert!(report.passed() && !report.to_string().contains("went down"), "{report}");
        assert_says(report, "Reopen");
    }
}

#[test]
fn it_survives_an_op_of_the_suite_s_own_that_sets_it_back() {
    let suite = reference().candidate(
        "table",
        |_| Table { groups: 3, ..Table::default() },
        |table, op| {
            if let Op::Clear = op {
                table.groups = 3;
            }
            table.apply(op)
        },
    );
    let suite = suite.counter("groups", |table: &Table| table.groups).contract(|_| Cost::at_most(1)).deny_warnings();
    passes(suite.build());
}

#[test]
fn a_count_of_the_last_op_alone_is_never_taken_for_a_running_total() {
    let suite = || by_hand(|| Table { keeps_last_only: true, ..Table::new(true) });
    refused(
        logarithmic(suite()),
        r#"the cost of `Get` is not known. It must be a running total. If the candidate starts it again in some ops, name those with `.restarts("groups", |op| …)`"#,
    );
    let is_read = |op: &Op| matches!(op, Op::Get(_));
    assert_eq!(finds(logarithmic(suite().restarts("groups", is_read))).kind(), Kind::Growth);
    passes(logarithmic(by_hand(|| Table { keeps_last_only: true, ..Table::new(false) }).restarts("groups", is_read)));
}

#[test]
fn what_an_invariant_visits_is_no_op_s_cost() {
    let suite = reference().candidate(
        "c",
        |_| (Map::new(), std::cell::Cell::new(0u64)),
        |(map, visits), op| {
            visits.update(|visits| visits + 1);
            apply(map, op)
        },
    );
    type State = (Map, std::cell::Cell<u64>);
    let suite = suite.counter("visits", |state: &State| state.1.get());
    passes(suite.invariant(|state: &State| state.1.update(|visits| visits + 9)).contract(|_| Cost::at_most(1)).build());
}

#[test]
fn a_counter_that_can_read_nothing_is_an_error() {
    let table = || by_hand(|| Table::new(false));
    refused(table().counter("rows", |map: &Map| map.len()).build(), "its counter `rows` is of a `alloc::collections");
    refused(table().counter("groups", |table: &Table| table.groups).build(), "two of its counters are named `groups`");
    refused(table().restarts("grups", |_| true).build(), "must follow a counter of that name");
    assert_eq!(finds(table().counter("unused", |_: &Table| 0).build()).kind(), Kind::BlindProbe);
}
