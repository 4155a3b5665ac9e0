//! The verdicts, on histories and tallies that are written out here.

use super::identity::{Example, Lab, Mark, fails_the_same, is_alike, may_be_known};
use super::recovery::{self, Fit, PossibleState, Reaction, States};
use super::{Brief, Lenience, Review, Standard, coverage, failures, record, saved, unless_dropped};
use crate::corpus::{CaseFile, FoundCost, Record, Was};
use crate::cost::{Cell, Profile, Role, Row, Trial};
use crate::data::{
    Act, Allowance, Answer, Axis, Case, Cause, Claim, Class, Cost, Damage, Datum, Failure, Fault, History, Injected,
    Kind, Label, Mismatch, Notes, Outage, Panic, Place, Script, Side, Stop, Tally, Weight,
};
use crate::generate::Sampled;
use crate::subject::Scratch;
use crate::{Suite, ops};
use std::path::Path;

#[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
enum Op {
    Put(u8),
    Get(u8),
}

/// No subject of it ever runs. An op may cost 3 `rows`, and 9 is the answer that is an error.
fn suite() -> Suite {
    let draft = crate::suite("judged", ops::arbitrary::<Op>()).reference(|_| (), |(), _| 0u8);
    let builder = draft.candidate("unused", |_| (), |(), _| 0).counter("rows", || 0);
    builder.contract(|_| Cost::at_most(3).on("rows")).is_error(|answer| *answer == 9).build()
}

fn case(ops: &[Op]) -> Case {
    Case { setup: Datum::new(()), bystanders: None, ops: ops.iter().cloned().map(Datum::new).collect() }
}

/// Each op has an answer, and a cost in `rows`.
fn history(suite: &Sampled, ops: &[(u8, u64)]) -> History {
    let counts = |rows: u64| (0..suite.counters.len()).map(move |counter| if counter == 0 { rows } else { 0 });
    History {
        answers: ops.iter().map(|(answer, _)| Answer::new(*answer)).collect(),
        counts: ops.iter().flat_map(|(_, rows)| counts(*rows)).collect(),
        ..History::default()
    }
}

/// Of a `Put` and two `Get`s, to which the reference answers 0, 1 and 0. Each failure has its kind and its place.
fn review(candidate: &[(u8, u64)], stop: Option<(Place, Stop)>) -> Vec<(Kind, Place)> {
    let suite = suite();
    let suite = suite.sampled().unwrap();
    let script = suite.script(&case(&[Op::Put(1), Op::Get(1), Op::Get(2)]), None).unwrap();
    let brief = Brief {
        standard: Standard::Contract(None),
        size: None,
        is_steady: false,
        is_shared: false,
        lenience: Lenience::NONE,
        whole_answers: false,
        asked: &[],
    };
    let review = Review::new(suite, &script, brief, Scratch::at(Path::new("unused")), &|_| {});
    let expected = history(suite, &[(0, 0), (1, 0), (0, 0)]);
    let judged = review.finish(Some(expected), History { stop, ..history(suite, candidate) }, &mut Tally::default());
    let first = judged.unwrap().unwrap().err();
    first.iter().flat_map(|first| first.with_later()).map(|failure| (failure.cause.kind(), failure.place)).collect()
}

fn panic_at(line: &str, message: &str) -> Stop {
    Stop::Panic(Panic { message: message.to_owned(), location: Some(line.to_owned()) })
}

fn stopped(side: Side, stop: Stop, step: usize, op_kind: &str) -> Failure {
    failures::failure(failures::stopped(side, stop), Place::Op(step), Some(op_kind))
}

fn mismatch(expected: &str, actual: &str, step: usize) -> Failure {
    failures::failure(
        Cause::Mismatch(Mismatch::new(expected, actual, String::new()).into()),
        Place::Op(step),
        Some("Get"),
    )
}

/// The heaviest of what `judge` notes.
fn weight(judge: impl FnOnce(&Sampled, &mut Notes)) -> Option<Weight> {
    let mut notes = Notes::default();
    judge(suite().sampled().unwrap(), &mut notes);
    [Weight::Unjudged, Weight::Warning, Weight::Remark].into_iter().find(|&weight| notes.of(weight).count() > 0)
}

#[test]
fn right_answers_within_their_budget_pass() {
    assert_eq!(review(&[(0, 3), (1, 3), (0, 0)], None), []);
}

#[test]
fn each_wrong_answer_each_overrun_and_a_stop_has_its_place() {
    assert_eq!(
        review(&[(0, 0), (7, 0), (7, 0)], None),
        [(Kind::Mismatch, Place::Op(1)), (Kind::Mismatch, Place::Op(2))]
    );
    assert_eq!(review(&[(0, 4), (1, 3), (0, 0)], None), [(Kind::Budget, Place::Op(0))]);
    assert_eq!(review(&[(0, 0)], Some((Place::Op(1), panic_at("a.rs:1", "")))), [(Kind::Panic, Place::Op(1))]);
}

#[test]
fn the_cost_of_a_wrong_answer_is_not_judged() {
    assert_eq!(review(&[(0, 0), (7, 99), (0, 99)], None), [(Kind::Mismatch, Place::Op(1))]);
}

#[test]
fn only_the_reference_s_failure_after_a_changed_op_is_dropped() {
    let mut changed = case(&[Op::Put(1), Op::Get(1)]);
    changed.ops[1].changed = true;
    let stands = |side, step| {
        unless_dropped(&changed, stopped(side, panic_at("a.rs:1", ""), step, "Get"), &mut Tally::default())
    };
    assert!(stands(Side::Reference, 1).is_none());
    assert!(stands(Side::Reference, 0).is_some() && stands(Side::Candidate, 1).is_some());
}

#[test]
fn a_panic_is_known_by_its_line_and_its_words_and_not_by_its_numbers() {
    let panic = |line, message, op_kind| stopped(Side::Candidate, panic_at(line, message), 0, op_kind);
    let first = panic("a.rs:1", "no slot 7", "Get");
    assert!(is_alike(&first, &panic("a.rs:1", "no slot 12", "Put")));
    assert!(!is_alike(&first, &panic("a.rs:2", "no slot 7", "Get")));
    assert!(!is_alike(&first, &panic("a.rs:1", "lock poisoned", "Put")));
    let case = case(&[Op::Get(7)]);
    assert!(!fails_the_same((&case, &first), (&case, &panic("a.rs:1", "lock poisoned", "Get"))));
}

#[test]
fn a_known_lost_row_does_not_excuse_one_too_many() {
    let lost = mismatch("[1, 2]", "[1]", 0);
    assert!(may_be_known(&lost, &mismatch("[5, 6, 7]", "[5]", 3)));
    assert!(!may_be_known(&lost, &mismatch("[1]", "[1, 2]", 0)));
}

#[test]
fn a_mark_covers_a_failure_only_if_its_own_ops_fail_so_again() {
    let suite = suite();
    let suite = suite.sampled().unwrap();
    let example = |ops: &[Op]| Example::of(suite, &case(ops), &mismatch("1", "0", ops.len() - 1)).unwrap().unwrap();
    let known = example(&[Op::Put(0), Op::Get(0)]);
    let covers = |fails_again: bool, hit: &[Op]| {
        let run = move |cases: &[Case], _| {
            Ok(cases.iter().map(|case| fails_again.then(|| mismatch("1", "0", case.ops.len() - 1))).collect())
        };
        let mark = Mark::new(&known.case, &known.failure, Default::default());
        mark.covers(&Lab::new(suite, Box::new(run)), &known, &example(hit), false).unwrap()
    };
    let longer = [Op::Put(5), Op::Get(6), Op::Get(5)];
    assert!(covers(true, &longer));
    assert!(!covers(false, &longer));
    assert!(!covers(true, &[Op::Get(5)]));
}

#[test]
fn after_a_fault_a_candidate_is_in_an_allowed_state_or_has_lost_an_op() {
    // The first has every op, the second lacks the one in flight, and the third a durable one.
    let all = [None, Some(5), Some(2)].map(|lacks| PossibleState::new(Vec::new(), lacks));
    let fit = |departures: [Option<usize>; 3]| {
        let departs =
            |state: &PossibleState| Ok(departures[all.iter().position(|other| other.lacks == state.lacks).unwrap()]);
        match States::split(&all, 5).fit(false, departs).unwrap() {
            Fit::In(states) => Ok(Vec::from_iter(states.iter().map(|state| state.lacks))),
            Fit::Astray { closest, gone } => Err((closest.lacks, gone)),
        }
    };
    assert_eq!(fit([None, None, None]), Ok(vec![None, Some(5)]));
    assert_eq!(fit([Some(7), None, Some(7)]), Ok(vec![Some(5)]));
    assert_eq!(fit([Some(7), Some(8), None]), Err((Some(5), Some(2))));
    assert_eq!(fit([Some(9), Some(8), Some(7)]), Err((None, None)));
}

#[test]
fn what_a_fault_has_done_goes_by_how_and_where_it_shows() {
    let ops = [Datum::new(Op::Put(1)), Act::InjectFault(Fault::Kill).into(), Datum::new(Op::Get(1))];
    let script = Script::new(Datum::new(()), Vec::new(), &ops);
    let outage = Outage { fault: Fault::Kill, calls: Vec::new(), at: 0, detail: String::new(), is_acknowledged: true };
    let after = |shown, gone| recovery::astray(&script, 2, Some(&outage), shown, gone);
    let lost = after(mismatch("1", "0", 2), Some(0));
    let torn = after(mismatch("1", "7", 2), None);
    let unopenable = after(stopped(Side::Candidate, panic_at("a.rs:1", ""), 1, "InjectFault"), None);
    let damage = [&lost, &torn, &unopenable].map(|failure| &failure.recovery().unwrap().damage);
    assert!(matches!(damage, [Damage::Lost(op), Damage::Torn, Damage::Unopenable] if op == "Put(1)"), "{damage:?}");
    assert!(lost.same_as(&torn) && !lost.same_as(&unopenable));
}

#[test]
fn an_op_that_meets_an_error_must_say_so_or_succeed() {
    let suite = suite();
    let suite = suite.sampled().unwrap();
    let reaction = |answer: u8, is_right| Reaction::of(suite, Some(&Answer::new(answer)), false, is_right).unwrap();
    let all = [reaction(0, true), reaction(9, false), reaction(7, false)];
    assert_eq!(all, [Reaction::Succeeded, Reaction::Reported, Reaction::Other]);
    assert_eq!(all.map(|reaction| reaction.may_be_misreported(suite)), [false, false, true]);
}

#[test]
fn a_search_passes_only_with_what_it_was_asked_to_check() {
    let get = Label::new("Get", "");
    let whole = Tally {
        cases: 100,
        ops: 900,
        kinds: vec![("Put".into(), 450), ("Get".into(), 450)],
        moved: vec![true; 64],
        claims: vec![Claim { label: get, ..Claim::default() }],
        largest: [("keys".into(), 4_096)].into(),
        judged: [("keys".into(), get)].into(),
        ..Tally::default()
    };
    let axes = [Axis::new("keys".into(), 4_096, None)];
    let with = |change: fn(&mut Tally)| {
        let mut tally = whole.clone();
        change(&mut tally);
        weight(|suite, notes| {
            assert!(coverage::of_search(suite, &tally, &axes, &|_| false, false, notes).is_none());
            coverage::of_run(suite, &tally, notes);
        })
    };
    assert_eq!(with(|_| {}), None);
    assert_eq!(with(|tally| tally.ops = 0), Some(Weight::Unjudged));
    assert_eq!(with(|tally| tally.judged.clear()), Some(Weight::Unjudged));
    assert_eq!(with(|tally| tally.held_back = 3), Some(Weight::Warning));
    assert_eq!(with(|tally| tally.held_back = 600), Some(Weight::Unjudged));
    assert_eq!(with(|tally| tally.dropped = [("Get".into(), 2)].into()), Some(Weight::Warning));
    assert_eq!(with(|tally| tally.dropped = [("Get".into(), 60)].into()), Some(Weight::Unjudged));
    // However few cases that is, no op of its kind has run.
    assert_eq!(with(|tally| tally.dropped = [("Scan".into(), 2)].into()), Some(Weight::Unjudged));
}

#[test]
fn a_fuzzer_stops_once_most_of_many_inputs_are_dropped() {
    let goes_on = |(dropped, inputs)| coverage::dropped_inputs(dropped, inputs).is_ok();
    assert_eq!([(9, 10), (300, 1_000), (300, 400)].map(goes_on), [true, true, false]);
}

#[test]
fn faults_show_nothing_unless_a_write_was_followed() {
    let followed = Injected { writes: 1, writers: ["Put".into()].into(), ..Injected::default() };
    assert_eq!(coverage::why_faults_show_nothing(&followed), None);
    assert!(coverage::why_faults_show_nothing(&Injected::default()).is_some());
    assert!(
        coverage::why_faults_show_nothing(&Injected { unfollowed: ["io_uring".into()].into(), ..followed }).is_some()
    );
}

#[test]
fn what_is_unjudged_is_an_error_unless_there_is_a_finding() {
    let mut notes = Notes::default();
    notes.warn("a warning");
    assert!(coverage::conclude(&notes, true).is_ok());
    coverage::deny_warnings(&mut notes, None);
    assert_eq!(coverage::conclude(&notes, true).unwrap_err().to_string(), "warnings are denied: a warning");
    assert!(coverage::conclude(&notes, false).is_ok());
}

#[test]
fn a_saved_overrun_is_lost_once_the_budget_allows_it() {
    let cost = FoundCost { op: 1, counter: "rows".into(), was: Was::TooMuch(5) };
    let file = CaseFile { cost: Some(cost), ..CaseFile::new(None, Some(Kind::Budget), &case(&[Op::Get(1)])) };
    let under = |budget| {
        let allowance = Allowance {
            label: Label::new("Get", ""),
            counter: "rows".into(),
            class: None,
            budget,
            least: None,
            follows_counts: false,
        };
        let tally = Tally { allowances: vec![allowance], ..Tally::default() };
        weight(|suite, notes| _ = saved::is_lost(suite, (Path::new("a.ron"), &file), &tally, notes))
    };
    assert_eq!([Some(4), Some(5), None].map(under), [None, Some(Weight::Unjudged), Some(Weight::Unjudged)]);
}

#[test]
fn a_record_must_have_the_suite_s_ops_and_counters() {
    let suite = suite();
    let suite = suite.sampled().unwrap();
    let recorded = |op: &str, counter: &str| {
        let cells = [(counter.to_owned(), Cell::new(Class::Flat, vec![1.0]))].into();
        let row = Row { op: Label::new(op, ""), steps: vec![0], cells, ..Row::default() };
        let trial = Trial { case: case(&[Op::Get(1)]).to_text(), role: Role::Lead, sizes: vec![0], rows: vec![row] };
        let profile = Profile { build: String::new(), counters: vec![counter.to_owned()], trials: vec![trial] };
        Record::new(["Get".to_owned()].into(), 0, vec![profile])
    };
    assert_eq!(record::why_stale(suite, &recorded("Get", "rows")), None);
    assert!(record::why_stale(suite, &recorded("Put", "rows")).unwrap().contains("holds no `Put`"));
    assert!(record::why_stale(suite, &recorded("Get", "groups")).unwrap().contains("now counts `rows`"));
    let unrecorded = record::unrecorded(suite, &recorded("Get", "rows"));
    assert_eq!(Vec::from_iter(unrecorded.iter().map(|failure| failure.op_kind.as_deref())), [Some("Put")]);
}
