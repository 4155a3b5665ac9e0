//! Files as a release wrote them still mean the same. Never edit those in tests/frozen: add a version.

use crate::toy::*;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use twincheck::{Cost, Kind, Pick, Settings, ops};

fn frozen(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen/1").join(path)
}

fn unsaved() -> Settings {
    settings(&frozen("")).save(false)
}

fn scanning(kind: fn(&Op) -> bool) -> Toy {
    costing(move |map, op| if kind(op) { map.len() as u64 } else { 1 })
}

#[test]
fn cases_of_version_1_find_what_they_found() {
    let mismatch = the_finding(&forgetful().build().replay(frozen("toy/mismatch.ron"), &unsaved()).unwrap());
    assert_eq!(mismatch.ops(), ["Put(4294967295, 255)", "Get(4294967295)"]);
    let suite = scanning(|op| matches!(op, Op::Get(_))).contract(|_| Cost::log()).build();
    let growth = the_finding(&suite.replay(frozen("toy/growth.ron"), &unsaved()).unwrap());
    assert_eq!((growth.kind(), growth.axis(), growth.ops().len()), (Kind::Growth, Some("keys"), 3));
    assert_says(growth, "(warm-up)");
}

#[test]
fn a_derived_axis_of_version_1_loads_the_same_keys() {
    #[derive(Clone, Debug, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
    enum Op {
        Put(u32, String),
        Take(Pick),
    }
    let heard = Rc::new(RefCell::new(Vec::new()));
    let listener = heard.clone();
    let suite = twincheck::suite("derived", ops::arbitrary::<Op>()).reference(|_| (), |(), _| ());
    let suite = suite.candidate("listening", |_| (), move |(), op| listener.borrow_mut().push(format!("{op:?}")));
    let suite = suite.counter("nothing", || 0).contract(|_| Cost::at_most(0));
    assert!(suite.build().replay(frozen("derived"), &unsaved().in_process(true)).unwrap().passed());
    let above = [r#"Put(4293918720, "\u{10ffff}00000000")"#, r#"Put(4293918724, "\u{10ffff}00000010")"#];
    let among = [r#"Put(0, "\000000000")"#, r#"Put(2147483648, "@00000010")"#];
    let below = [r#"Put(0, "\000000000")"#, r#"Put(4, "\000000010")"#];
    assert_eq!(*heard.borrow(), [above, among, below].map(|[first, second]| [first, second, "Take(Pick(1))"]).concat());
}

#[test]
fn a_cost_record_of_version_2_holds_a_run_to_its_classes_and_costs() {
    let run = |toy: Toy| toy.build().run(&settings(&frozen("../2")).save(false).ops(100)).unwrap();
    let within = run(scanning(|op| matches!(op, Op::Remove(_))));
    assert!(within.passed() && !within.to_string().contains("To mend that"), "{within}");
    assert_says(&within, "cost record: 90 rows checked");
    let worse = run(scanning(|op| matches!(op, Op::Get(_) | Op::Remove(_))));
    assert_says(the_finding(&worse), "`Get` is recorded as flat in `keys`, but it is linear.");
    let dearer = the_finding(&run(on_get(|_| 100)));
    assert_eq!((dearer.kind(), dearer.op_kind()), (Kind::Budget, Some("Get")));
}

#[test]
fn a_cost_record_of_version_3_holds_a_run_to_its_curves() {
    let run = |toy: Toy| toy.build().run(&settings(&frozen("../3")).save(false).ops(100)).unwrap();
    let removing =
        |slope: u64| costing(move |map, op| 1 + slope * map.len() as u64 * u64::from(matches!(op, Op::Remove(_))));
    let within = run(removing(1));
    assert!(within.passed() && within.to_string().contains(" rows checked"), "{within}");
    let steeper = the_finding(&run(removing(3)));
    assert_eq!((steeper.kind(), steeper.op_kind()), (Kind::Budget, Some("Remove")));
}

#[test]
fn a_cost_record_of_version_1_holds_a_run_to_its_classes() {
    // Without the growth case beside it, which needs a contract.
    let corpus = tempfile::tempdir().unwrap();
    std::fs::create_dir(corpus.path().join("toy")).unwrap();
    std::fs::copy(frozen("toy/planted.costs"), corpus.path().join("toy/planted.costs")).unwrap();
    let unsaved = || unsaved().corpus(corpus.path());
    let within = scanning(|op| matches!(op, Op::Remove(_))).build().run(&unsaved()).unwrap();
    assert!(within.passed(), "{within}");
    assert_says(&within, "cost record: 2 rows checked");
    assert_says(&within, "this build does not count them: `blocks`");
    let worse = scanning(|op| matches!(op, Op::Get(_))).build().run(&unsaved()).unwrap();
    assert_says(the_finding(&worse), "`Get` is recorded as flat in `keys`, but it is linear.");
}
