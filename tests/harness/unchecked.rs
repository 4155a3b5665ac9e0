//! Green means checked: what a run leaves out fails it, or is shown.

use crate::toy::*;
use arbitrary::{Arbitrary, Unstructured};
use serde::{Deserialize, Serialize};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use twincheck::{Cost, Kind, Suite, ops};

/// The generator makes its two numbers differ, which no sample can prove.
#[derive(Clone, Serialize, Deserialize)]
enum Link {
    Add(u64, u64),
    Find(u64, u64),
}

impl Arbitrary<'_> for Link {
    fn arbitrary(bytes: &mut Unstructured<'_>) -> arbitrary::Result<Link> {
        let (kind, from, to) = <(u32, u64, u64)>::arbitrary(bytes)?;
        Ok([Link::Add, Link::Find][kind as usize % 2](from, if to == from { !to } else { to }))
    }

    fn size_hint(_: usize) -> (usize, Option<usize>) {
        (20, Some(20))
    }
}

/// Its reference panics on the ops that `falls` picks, given how many came before and whether one was a loop.
fn fragile(source: ops::Source<Link>, falls: fn(usize, bool) -> bool) -> Suite {
    let apply = move |(count, has_loop): &mut (usize, bool), (Link::Add(from, to) | Link::Find(from, to)): &Link| {
        (*count, *has_loop) = (*count + 1, *has_loop || from == to);
        assert!(!falls(*count, *has_loop));
    };
    twincheck::suite("links", source)
        .reference(|_| (0, false), apply)
        .candidate("c", |_| (), |(), _| ())
        .ops(8_000)
        .build()
}

#[test]
fn a_reference_that_fails_on_a_valid_op_is_a_finding() {
    let finding = finds(fragile(ops::arbitrary().valid(|_| true), |_, has_loop| has_loop));
    assert_says(&finding, "The reference panicked in `");
    assert_eq!(finding.ops().len(), 1);
}

#[test]
fn dropped_cases_are_counted_and_too_many_fail_the_run() {
    let report = run_seed(&fragile(ops::arbitrary(), |count, has_loop| has_loop && count > 100), 1);
    assert!(report.passed(), "{report}");
    assert_says(report, " cases dropped, since the reference failed after a changed op");
    refused(fragile(ops::arbitrary(), |_, has_loop| has_loop), "most cases were not checked");
}

#[test]
fn a_reference_that_fails_before_any_changed_op_is_a_finding() {
    let suite =
        twincheck::suite("links", ops::arbitrary::<Link>()).reference(|_| -> u8 { panic!("planted") }, |_, _| ());
    assert_says(finds(suite.candidate("c", |_| (), |(), _| ()).build()), "The reference panicked while opening");
}

#[test]
fn a_growth_contract_that_no_trial_can_judge_names_its_op() {
    let while_small = |step: &twincheck::Step<Op, (), Map, Answer>| match step.op() {
        Op::Get(_) if step.history().nth(500).is_none() => Cost::log(),
        _ => Cost::any(),
    };
    refused(on_get(|n| n).contract(while_small).build(), "no trial could judge the growth of `Get` along `keys`");
    let empty = with_fault(|_, _| visit(1)).counter("visits", visits).axis("nothing", |_| []);
    refused(empty.contract(|_| Cost::log()).build(), "`Get` along `nothing`");
    assert_says(run_seed(&on_get(|n| n).contract(|_| Cost::log()).trials(0).build(), 1), "growth not checked");
}

#[test]
fn a_contract_that_needs_earlier_ops_is_judged_all_the_same() {
    let after_three_gets = |step: &twincheck::Step<Op, (), Map, Answer>| {
        let gets = step.history().rev().take(3).filter(|(op, _)| matches!(op, Op::Get(_))).count();
        if gets == 3 && matches!(step.op(), Op::Remove(_)) { Cost::log() } else { Cost::any() }
    };
    passes(costing(|_, _| 1).contract(after_three_gets).ops(20_000).trials(1).build());
}

#[test]
fn trials_along_derived_axes_keep_to_the_budget_and_the_shard() {
    let suite = with_fault(|_, _| visit(1)).counter("visits", visits).contract(|_| Cost::log().on("visits")).build();
    let growth_ops = |ops| {
        let text = suite.run(&settings("no-such-corpus".as_ref()).ops(ops)).unwrap().to_string();
        text.split(" and ").nth(1).unwrap().split(' ').next().unwrap().replace(',', "").parse::<u64>().unwrap()
    };
    let (one_round, three) = (growth_ops(4_000), growth_ops(12_000));
    // The first round has the most trials.
    assert!((13..30).contains(&(10 * three / one_round)), "{one_round} and {three}");

    let dir = tempfile::tempdir().unwrap();
    let sizes = |shard| {
        let variables = [("TWINCHECK_SHARD", shard), ("TWINCHECK_SEED", "1"), ("RUST_TEST_NOCAPTURE", "1")];
        let (_, text) = run_test("unchecked::derives_its_axes", dir.path(), &variables);
        text.lines().find(|line| line.contains("largest sizes")).map(str::to_owned).unwrap()
    };
    assert_ne!(sizes("1/2"), sizes("2/2"));
}

#[test]
#[ignore = "the test above runs it"]
fn derives_its_axes() {
    with_fault(|_, _| visit(1)).counter("visits", visits).contract(|_| Cost::log()).check();
}

fn with_situations() -> Toy {
    with_fault(|_, _| {}).situation("a get", |step| matches!(step.op(), Op::Get(_))).situation("a miracle", |_| false)
}

#[test]
#[ignore = "the tests below run it"]
fn misses_a_situation() {
    with_situations().check();
}

#[test]
fn a_situation_that_is_never_reached_gets_past_the_capture_and_can_be_required() {
    let (passed, text) = run_test("unchecked::misses_a_situation", tempfile::tempdir().unwrap().path(), &[]);
    assert!(passed, "{text}");
    assert_says(text, "twincheck: `toy` passed · NEVER REACHED: a miracle\n");
    passes(with_situations().must_reach("a get").build());
    refused(with_situations().must_reach("a miracle").build(), "must reach the situation `a miracle`");
    refused(with_situations().must_reach("a mircale").build(), "names no situation");
}

#[test]
fn a_corpus_that_is_mistyped_or_cannot_be_read_is_an_error() {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("file"), "").unwrap();
    std::fs::create_dir(dir.path().join("blocked")).unwrap();
    std::fs::write(dir.path().join("blocked/toy"), "").unwrap();
    let mut bad = vec![("corpsu", "there is no such corpus"), ("file", "file: "), ("blocked", "toy: ")];
    #[cfg(unix)]
    bad.extend(std::os::unix::fs::symlink("gone", dir.path().join("link")).map(|()| ("link", "link: ")));
    for (corpus, expected) in bad {
        let (passed, text) = run_test("unchecked::misses_a_situation", dir.path(), &[("TWINCHECK_CORPUS", corpus)]);
        assert!(!passed && text.contains("could not run") && text.contains(expected), "{text}");
    }
}

#[test]
fn a_counter_that_goes_down_is_pointed_out() {
    static GAUGE: AtomicU64 = AtomicU64::new(0);
    let suite = with_fault(|map, _| GAUGE.store(map.len() as u64, Relaxed)).counter("rows", || GAUGE.load(Relaxed));
    assert_says(run_seed(&suite.build(), 1), "`rows` went down during some ops");
}

#[test]
fn a_variant_named_pick_is_an_ordinary_one() {
    #[derive(Clone, Arbitrary, Serialize, Deserialize)]
    enum Fruit {
        Plant(u64),
        Pick(u64),
    }
    // Its key has to be copied from another op, and then renamed with it.
    let apply = |forgets: bool| {
        move |trees: &mut Vec<u64>, op: &Fruit| match *op {
            Fruit::Plant(tree) => (trees.push(tree), false).1,
            Fruit::Pick(tree) => trees.contains(&tree) && !(forgets && tree.count_ones() > 24 && tree >> 56 > 127),
        }
    };
    let suite = twincheck::suite("fruit", ops::arbitrary::<Fruit>()).reference(|_| Vec::new(), apply(false));
    assert_eq!(finds(suite.candidate("c", |_| Vec::new(), apply(true)).ops(4_000).build()).ops().len(), 2);
}

#[test]
fn a_loop_that_ends_in_an_error_is_a_finding() {
    let committing = |commit: fn(&Map) -> Result<(), &'static str>| {
        let suite = reference().candidate_loop("c", move |_, stream| {
            let mut map = Map::new();
            while let Some(op) = stream.next_op() {
                stream.answer(apply(&mut map, op));
            }
            commit(&map)
        });
        suite.build()
    };
    passes(committing(|_| Ok(())));
    let finding = finds(committing(|map| if map.is_empty() { Ok(()) } else { Err("commit failed") }));
    assert_eq!((finding.kind(), finding.ops().len()), (Kind::Panic, 1));
    assert_says(finding, r#"its loop returned Err("commit failed") after the last op"#);
}

#[test]
fn an_error_that_is_only_a_way_out_of_an_inner_loop_is_a_warning() {
    let suite = reference().candidate_loop("c", |_, stream| {
        let mut map = Map::new();
        while let Some(first) = stream.next_op() {
            stream.answer(apply(&mut map, first));
            let second = stream.next_op().ok_or("the case ended")?;
            stream.answer(apply(&mut map, second));
        }
        Ok::<_, &str>(())
    });
    let report = run_seed(&suite.build(), 1);
    assert!(report.passed(), "{report}");
    assert_says(report, r#"an inner loop returned Err("the case ended")"#);
}

#[test]
fn a_case_that_could_not_be_read_back_is_printed_and_not_saved() {
    #[derive(Clone, Serialize, Deserialize)]
    enum Nest {
        End,
        In(Box<Nest>),
    }
    fn depth(nest: &Nest) -> usize {
        if let Nest::In(inner) = nest { 1 + depth(inner) } else { 0 }
    }
    let deep = (0..150).fold(Nest::End, |inner, _| Nest::In(inner.into()));
    let suite = twincheck::suite("nest", ops::just(deep)).reference(|_| (), |(), _| false);
    let (suite, corpus) =
        (suite.candidate("c", |_| (), |(), op| depth(op) == 150).ops(40).build(), tempfile::tempdir().unwrap());
    for _ in 0..2 {
        let finding = the_finding(&suite.run(&settings(corpus.path())).unwrap());
        assert_says(&finding, "not saved, since it could not be read back");
        assert_says(&finding, "limit of 128 levels");
    }
}
