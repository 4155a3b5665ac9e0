//! Each pass alone, since in a whole run the others make up for one that is broken.

use super::*;
use crate::data::{Bystanders, Cause};
use crate::subject::Generator;
use Op::*;

#[derive(Clone, Debug, PartialEq, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
enum Op {
    Flush,
    Get(u32),
    Put(u32, u32),
    Peek(u32),
    Name(String),
    Blob(Vec<u8>),
    Tagged(#[arbitrary(with = |bytes: &mut arbitrary::Unstructured| bytes.int_in_range(0..=9))] u32, u32),
    Shift(i32),
}

/// Fails at the last op if the predicate holds for the ops and the number of bystanders.
struct Predicate<F>(F);

fn ops_of(case: &Case) -> Vec<Op> {
    case.ops.iter().map(|op| op.get::<Op>().clone()).collect()
}

fn size_of(case: &Case) -> Option<usize> {
    case.first_size()
}

impl<F: Fn(&[Op], Option<usize>) -> bool> Oracle for Predicate<F> {
    fn fails(&mut self, case: &Case, like: &Failure) -> Option<Failure> {
        let place = Place::Op(case.ops.len().checked_sub(1)?);
        (self.0)(&ops_of(case), size_of(case)).then(|| Failure { place, ..like.clone() })
    }

    fn improved(&mut self, _: &Case, _: &Failure) {}

    fn exhausted(&self) -> bool {
        false
    }
}

type Pass = fn(&mut Shrinker<'_>);

fn shrunk(pass: Pass, ops: &[Op], size: Option<usize>, fails: impl Fn(&[Op], Option<usize>) -> bool) -> Case {
    assert!(fails(ops, size), "{ops:?} does not fail to begin with");
    let any_op = Generator { valid: Some(Box::new(|_| true)), ..crate::generate::arbitrary::<Op>() };
    let [all_ops, setups] =
        [any_op, Generator::just(())].map(|generator| Domain::learn(generator.into(), "op").unwrap());
    let bystanders =
        size.map(|size| Bystanders { axis: "n".into(), sizes: vec![size], warm_up: 0, derived: None, wear: None });
    let case = Case { setup: Datum::new(()), bystanders, ops: ops.iter().cloned().map(Datum::new).collect() };
    let cause = Cause::Mismatch(Box::default());
    let place = Place::Op(ops.len() - 1);
    let failure =
        Failure { cause, place, op_kind: None, size: None, answers: Vec::new(), notes: Vec::new(), later: Vec::new() };
    let mut oracle = Predicate(fails);
    let mut shrinker = Shrinker::new(&all_ops, &setups, &mut oracle, case, failure);
    pass(&mut shrinker);
    shrinker.case
}

fn after(pass: Pass, ops: &[Op], fails: impl Fn(&[Op]) -> bool) -> Vec<Op> {
    ops_of(&shrunk(pass, ops, None, |ops, _| fails(ops)))
}

/// Asserts that one run of `pass` gets from one stream to the other, when no third one fails.
#[track_caller]
fn leaps(pass: Pass, from: &[Op], to: &[Op]) {
    assert_eq!(after(pass, from, |ops| ops == from || ops == to), to);
}

#[track_caller]
fn never_leaps(pass: Pass, from: &[Op], to: &[Op]) {
    assert_eq!(after(pass, from, |ops| ops == from || ops == to), from);
}

fn gets(keys: impl IntoIterator<Item = u32>) -> Vec<Op> {
    keys.into_iter().map(Get).collect()
}

#[test]
fn unrelated_ops_go_by_key_and_by_kind() {
    let (pass, from): (Pass, _) = (|it| it.delete_unrelated(), [Put(7, 1), Flush, Put(8, 1), Get(8), Peek(7), Get(7)]);
    leaps(pass, &from, &[Get(7)]);
    leaps(pass, &from, &[Put(7, 1), Flush, Peek(7), Get(7)]);
    leaps(pass, &from, &[Flush, Get(8), Peek(7), Get(7)]);
    leaps(pass, &from, &[Put(7, 1), Flush, Put(8, 1), Peek(7), Get(7)]);
    never_leaps(pass, &from, &[Put(7, 1), Flush, Put(8, 1), Peek(7)]);
}

#[test]
fn runs_go_in_halves_and_the_failing_op_stays() {
    let pass: Pass = |it| it.delete_runs();
    leaps(pass, &gets(0..9), &gets([0, 1, 2, 3, 8]));
    leaps(pass, &gets(0..9), &gets([0, 1, 4, 5, 6, 7, 8]));
    never_leaps(pass, &gets(0..9), &gets(0..8));
    assert_eq!(after(pass, &gets(0..99), |ops| ops.contains(&Get(13)) && ops.contains(&Get(70))), gets([13, 70, 98]));
}

#[test]
fn an_op_goes_with_its_partner_or_with_an_index_that_counts_it() {
    let pass: Pass = |it| it.delete_pairs();
    leaps(pass, &gets(20..26), &gets([20, 22, 23, 25]));
    leaps(pass, &[Flush, Flush, Get(3)], &[Flush, Get(2)]);
    leaps(pass, &[Flush, Get(3)], &[Get(2)]);
    // In a long stream, only neighbours.
    leaps(pass, &gets(20..50), &gets((20..30).chain(32..50)));
    never_leaps(pass, &gets(20..50), &gets((20..50).filter(|&key| key != 30 && key != 32)));
}

#[test]
fn long_payloads_are_joined() {
    let pass: Pass = |it| it.join_payloads();
    let blobs = |length| [Flush, Blob(vec![1; length]), Blob(vec![2; 3]), Flush];
    let joined = |length| [Flush, Blob([vec![1; length], vec![2; 3], vec![b'a'; 16]].concat()), Flush];
    leaps(pass, &blobs(32), &joined(32));
    never_leaps(pass, &blobs(31), &joined(31));
}

#[test]
fn ops_are_sorted_at_once_or_moved_singly() {
    let pass: Pass = |it| it.sort_ops();
    leaps(pass, &gets([4, 2, 3, 1, 0]), &gets([1, 2, 3, 4, 0]));
    leaps(pass, &gets([3, 4, 2, 1, 0]), &gets([1, 3, 4, 2, 0]));
    leaps(pass, &gets([4, 3, 2, 1, 0]), &gets([3, 2, 1, 4, 0]));
    let long = |tail: [u32; 3]| gets((10..40).chain(tail));
    leaps(pass, &long([3, 2, 1]), &long([2, 3, 1]));
    never_leaps(pass, &long([3, 2, 1]), &long([1, 3, 2]));
}

#[test]
fn bystanders_go_or_get_as_few_as_will_do() {
    let needing = |least| size_of(&shrunk(|it| it.fewer_bystanders(), &[Flush], Some(900), |_, size| size >= least));
    assert_eq!([None, Some(1), Some(37), Some(900)].map(needing), [None, Some(1), Some(37), Some(900)]);
}

#[test]
fn keys_are_renamed_together() {
    let pass: Pass = |it| it.rename_keys();
    for to in [[0, 0, 0, 0], [0, 1, 2, 0], [1, 2, 3, 1], [2, 0, 1, 2], [3, 1, 2, 3]] {
        leaps(pass, &gets([90, 50, 70, 90]), &gets(to));
    }
    leaps(pass, &[Put(90, 77), Get(90), Put(50, 88)], &[Put(0, 77), Get(0), Put(1, 88)]);
    leaps(pass, &[Put(90, 77), Get(90), Put(50, 88)], &[Put(0, 77), Get(90), Put(1, 88)]);
    // Only its narrow range tells the tag from the keys.
    leaps(pass, &[Get(90), Tagged(7, 90), Get(50)], &[Get(0), Tagged(7, 0), Get(1)]);
    leaps(pass, &["xy", "zz"].map(|name| Name(name.into())), &["a", "b"].map(|name| Name(name.into())));
    leaps(pass, &[vec![9, 9], vec![8], vec![7]].map(Blob), &[vec![], vec![0], vec![1]].map(Blob));
}

#[test]
fn one_key_becomes_another() {
    let pass: Pass = |it| it.merge_keys();
    leaps(pass, &gets([5, 9, 7, 9]), &gets([5, 5, 7, 5]));
    leaps(pass, &gets([5, 9, 7, 5]), &gets([9, 7, 9]));
    leaps(pass, &gets([5, 7, 9, 5]), &gets([7, 9, 9]));
    never_leaps(pass, &gets([5, 9, 7, 5]), &gets([9, 9, 7]));
    leaps(pass, &gets(1..=6), &gets([1, 2, 3, 4, 5, 1]));
    never_leaps(pass, &gets(1..=7), &gets([1, 2, 3, 4, 5, 6, 1]));
}

#[test]
fn numbers_keep_their_distances_or_their_ratios() {
    for to in [[0, 60, 90], [30, 31, 61], [15, 75, 105], [29, 89, 119], [10, 30, 40], [6, 18, 24]] {
        leaps(|it| it.shift_numbers(), &gets([30, 90, 120]), &gets(to));
    }
    never_leaps(|it| it.shift_numbers(), &gets([30, 90, 120]), &gets([4, 12, 17]));
}

#[test]
fn an_op_gives_way_to_a_simpler_kind_on_its_key() {
    let pass: Pass = |it| it.simpler_kinds();
    leaps(pass, &[Peek(7), Peek(8)], &[Get(7), Peek(8)]);
    leaps(pass, &[Peek(7), Peek(8)], &[Flush, Peek(8)]);
    never_leaps(pass, &[Peek(7), Peek(8)], &[Peek(7), Get(8)]);
}

#[test]
fn a_long_run_is_halved_or_stands_for_one_op() {
    let pass: Pass = |it| it.shorter_runs();
    let between = |middle: Vec<Op>| [vec![Peek(0)], middle, vec![Peek(1)]].concat();
    let from = between(gets(1..=9));
    leaps(pass, &from, &between(gets(1..=4)));
    leaps(pass, &between(gets(1..=8)), &between(gets(1..=4)));
    leaps(pass, &from, &between(vec![Get(1), Flush]));
    leaps(pass, &from, &between(vec![Get(1), Get(2), Flush, Get(9)]));
    never_leaps(pass, &gets(1..=9), &gets(1..=4));
}

#[test]
fn the_simplest_read_shows_a_wrong_state_unless_it_needs_less_of_it() {
    let pass: Pass = |it| it.simpler_reader();
    let from = [Put(7, 1), Flush, Peek(8), Peek(9)];
    let to = [Put(7, 1), Flush, Get(7)];
    leaps(pass, &from, &to);
    assert_eq!(after(pass, &from, |ops| ops == from || ops == to || ops == &to[1..]), from);
    never_leaps(pass, &[Peek(7)], &[Get(7)]);
}

#[test]
fn values_get_simpler_together_and_alone() {
    let pass: Pass = |it| it.simplify_values();
    let same_key = |ops: &[Op]| matches!(ops, [Put(key, 3..), Get(same)] if key == same && *key >= 40);
    assert_eq!(after(pass, &[Put(900, 800), Get(900)], same_key), [Put(40, 3), Get(40)]);
    leaps(pass, &gets([9, 9]), &gets([9, 0]));
    leaps(pass, &[Shift(-900)], &[Shift(900)]);
    let marked = |ops: &[Op]| matches!(ops, [Blob(bytes)] if bytes.len() > 1 && bytes.contains(&200));
    assert_eq!(after(pass, &[Blob(vec![5, 6, 7, 8, 9, 200, 3, 4])], marked), [Blob(vec![0, 200])]);
    leaps(pass, &[Name("xyz".into())], &[Name("bbb".into())]);
    leaps(pass, &[Name("xyz".into())], &[Name("xaz".into())]);
    leaps(pass, &[Blob(vec![9; 40])], &[Blob(vec![1; 40])]);
}

#[test]
fn the_least_number_is_found_in_few_calls() {
    for (known, threshold, most_calls) in [(0, 0, 0), (9, 0, 1), (9, 2, 3), (9, 3, 8), (1 << 60, 1 << 60, 5)]
        .into_iter()
        .chain([(1 << 60, 5, 14), (1 << 60, 1_000, 22), (1_000, 999, 16)])
    {
        let mut best = known;
        let mut calls = 0;
        least(known, |guess| {
            assert!(guess < known);
            calls += 1;
            best = if guess >= threshold { guess.min(best) } else { best };
            guess >= threshold
        });
        assert!(best == threshold && calls <= most_calls, "{threshold} from {known}: {best} in {calls} calls");
    }
}
