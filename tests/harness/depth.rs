//! Bugs that need a hard value or a big state, with no recipe from the suite.

use crate::toy::{assert_says, finds_first, run_seed, settings, the_finding};
use std::collections::{BTreeMap, BTreeSet};
use twincheck::{Data, Kind, Settings, Suite, ops};

/// A register that forgets the values that `is_lost` picks.
fn register<T: Data + PartialEq + std::fmt::Debug>(values: ops::Source<Option<T>>, is_lost: fn(&T) -> bool) -> Suite {
    let apply = |is_lost: fn(&T) -> bool| {
        move |kept: &mut Option<T>, op: &Option<T>| match op {
            Some(value) => kept.replace(value.clone()).is_some() && is_lost(value) && kept.take().is_none(),
            None => kept.is_some(),
        }
    };
    let suite = twincheck::suite("register", values).reference(|_| None, apply(|_| false));
    suite.candidate("lossy", |_| None, apply(is_lost)).build()
}

/// It must be found on each of ten seeds.
#[track_caller]
fn found<T>(is_lost: fn(&T) -> bool) -> twincheck::Finding
where
    T: Data + PartialEq + std::fmt::Debug + for<'a> arbitrary::Arbitrary<'a>,
{
    let suite = register(ops::arbitrary(), is_lost);
    let run = |seed| {
        suite.run(&Settings::default().rounds(1).seed(seed).corpus("none").save(false).first(true).in_process(true))
    };
    Vec::from_iter((1..=10).map(|seed| the_finding(&run(seed).unwrap()))).remove(0)
}

#[test]
fn characters_and_floats_reach_their_edges() {
    assert_says(found::<char>(|c| *c == '\n'), "Some('\\n')");
    // Only a worker is given this one.
    assert_says(finds_first(register::<char>(ops::arbitrary(), |c| *c == '/')), "Some('/')");
    assert_says(found::<char>(|c| *c == '"'), "Some('\"')");
    assert_says(found::<f64>(|number| number.is_infinite()), "inf)");
}

#[test]
fn strings_get_line_ends_combining_marks_and_great_lengths() {
    assert_says(found::<String>(|text| text.contains("\r\n")), r#"Some("\r\n")"#);
    found::<String>(|text| text.contains('\u{301}'));
    found::<String>(|text| text.chars().any(|c| c.len_utf8() == 4));
    assert_says(found::<String>(|text| text.len() > 4096 && !text.is_ascii()), " bytes)");
}

#[test]
fn a_list_gets_long_and_is_shrunk_and_shown_in_a_short_form() {
    let suite = register::<Vec<(u16, bool)>>(ops::arbitrary(), |items| items.len() > 2048);
    assert_says(finds_first(suite), "…] (2,049 items)");
}

#[test]
#[cfg(feature = "quickcheck-1")]
fn another_generator_gets_hard_values_where_it_could_have_made_them() {
    let suite = register::<String>(ops::quickcheck(), |text| text.len() > 1000);
    assert_says(finds_first(suite), " bytes)");
}

#[test]
fn a_generator_with_limits_gets_no_value_past_them() {
    let short = ops::from_fn(|noise| Ok(noise.arbitrary::<bool>()?.then_some("ab".repeat(noise.int_in_range(0..=3)?))));
    let report = run_seed(&register(short, |text: &String| text.len() > 6 || text.contains(['\n', '/'])), 1);
    assert!(report.passed(), "{report}");
}

twincheck::calls! {
    suite rows { reference: BTreeMap::<Vec<u8>, u8>::new(), candidate: Spoiled::default() }

    fn insert(key: Vec<u8>, value: u8);
    fn get(key: &Vec<u8>);
}

#[derive(Default)]
struct Spoiled(BTreeMap<Vec<u8>, u8>);

impl Spoiled {
    fn insert(&mut self, key: Vec<u8>, value: u8) -> Option<u8> {
        self.0.insert(key.clone(), if key.is_empty() { value } else { value | 1 })
    }

    fn get(&self, key: &Vec<u8>) -> Option<&u8> {
        self.0.get(key)
    }
}

#[test]
fn a_bug_that_any_key_shows_is_shrunk_to_a_key_of_one_byte() {
    for seed in 1..=6 {
        let report = rows().build().run(&settings("none".as_ref()).save(false).seed(seed).first(true)).unwrap();
        assert_eq!(the_finding(&report).ops()[0], "Insert(key: [0], value: 0)");
    }
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize, arbitrary::Arbitrary)]
enum SetOp {
    Insert(u32),
    Remove(u32),
    Has(u32),
    Clear,
}

/// `is_wrong` is asked with the most keys that the set has held, and those that it holds now.
fn set(is_wrong: fn(&SetOp, usize, usize) -> bool) -> Suite {
    let apply = |is_wrong: fn(&SetOp, usize, usize) -> bool| {
        move |(keys, most): &mut (BTreeSet<u32>, usize), op: &SetOp| {
            *most = keys.len().max(*most);
            is_wrong(op, *most, keys.len())
                != match op {
                    SetOp::Insert(key) => keys.insert(*key),
                    SetOp::Remove(key) => keys.remove(key),
                    SetOp::Has(key) => keys.contains(key),
                    SetOp::Clear => std::mem::take(keys).is_empty(),
                }
        }
    };
    let suite = twincheck::suite("set", ops::arbitrary()).reference(|_| <_>::default(), apply(|_, _, _| false));
    suite.candidate("tree", |_| <_>::default(), apply(is_wrong)).build()
}

#[test]
fn a_big_state_is_built_and_drained_and_saved_as_one_line() {
    let (corpus, suite) = (
        tempfile::tempdir().unwrap(),
        set(|op, most, now| matches!(op, SetOp::Remove(_)) && most >= 7000 && now == 100),
    );
    let finding = the_finding(&suite.run(&settings(corpus.path())).unwrap());
    assert_says(&finding, "bystanders: 7,000 of `Insert then Remove`");
    assert_says(&finding, "on 100% in scattered order");
    assert!(finding.file().unwrap().metadata().unwrap().len() < 600);
    assert_eq!(
        the_finding(&suite.replay(finding.file().unwrap(), &settings(corpus.path())).unwrap()).kind(),
        Kind::Mismatch
    );
    assert_says(run_seed(&set(|_, _, _| false), 1), "big states: Insert then Remove 9,");
}

#[test]
fn a_run_of_like_ops_is_saved_and_shown_as_one() {
    let (corpus, suite) = (tempfile::tempdir().unwrap(), set(|op, _, now| matches!(op, SetOp::Has(_)) && now > 40));
    let finding = the_finding(&suite.run(&settings(corpus.path()).first(true)).unwrap());
    assert_says(&finding, "1-40   Insert(0), and 39 more of its kind");
    assert_says(
        std::fs::read_to_string(finding.file().unwrap()).unwrap(),
        "RunOf(41, Insert(0), Insert(1)),\n        Has(0),",
    );
    assert_eq!(
        the_finding(&suite.replay(finding.file().unwrap(), &settings(corpus.path())).unwrap()).ops(),
        finding.ops()
    );
}

#[test]
fn a_run_that_cannot_be_made_is_refused_with_its_cause() {
    for (run, cause) in [
        ("RunOf(9, Insert(0), Has(1))", "may differ only in their whole numbers"),
        ("RunOf(9, Insert(2), Insert(1))", "op 4 of this run is not one that the suite allows"),
        ("RunOf(99999999999, Clear, Clear)", "the limit of 1,000,000 ops"),
    ] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("(version: 1, suite: \"set\", ops: [\n{run}])")).unwrap();
        assert_says(set(|_, _, _| false).replay(&file, &Settings::default()).unwrap_err(), cause);
    }
}

/// Jobs with random ids. Finding the oldest open one walks those that are done.
#[derive(Default)]
struct Jobs(Vec<(u64, bool)>, BTreeMap<u64, usize>);

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize, arbitrary::Arbitrary)]
enum JobOp {
    Create,
    FinishNewest,
    OldestOpen,
    Newest,
    CountOpen,
}

fn jobs() -> Suite {
    use crate::toy::{visit, visits};
    let apply = |Jobs(all, open): &mut Jobs, op: &JobOp| {
        visit(1);
        match op {
            JobOp::Create => {
                all.push((fastrand::u64(..), true));
                open.insert(all.len() as u64, all.len() - 1);
                vec![all[all.len() - 1].0]
            }
            JobOp::FinishNewest => {
                Vec::from_iter(open.pop_last().map(|(_, index)| (all[index].1 = false, all[index].0).1))
            }
            JobOp::OldestOpen => Vec::from_iter(all.iter().inspect(|_| visit(1)).find(|job| job.1).map(|job| job.0)),
            JobOp::Newest => vec![fastrand::u64(..)],
            JobOp::CountOpen => vec![open.len() as u64],
        }
    };
    twincheck::suite("jobs", ops::arbitrary())
        .candidate("list", |_| Jobs::default(), apply)
        .counter("visits", visits)
        .build()
}

#[test]
fn random_answers_make_no_axes_and_hide_none_that_takes_two_ops() {
    let survey = jobs().survey(&settings("none".as_ref())).unwrap()[0].to_string();
    assert_says(&survey, "`OldestOpen` is linear in `Create+FinishNewest`");
    assert_says(&survey, "no axes: `FinishNewest`, `OldestOpen`, `Newest`, `CountOpen`");
}

#[test]
fn a_survey_with_no_time_says_so() {
    let survey = jobs().survey(&settings("none".as_ref()).time(std::time::Duration::from_nanos(1)));
    assert_says(survey.unwrap_err(), "did not get far enough to show");
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize, arbitrary::Arbitrary)]
enum PairOp {
    Put { is_left: bool, key: u64, owner: u64, size: u64, stamp: u64 },
    Remove { is_left: bool, key: u64 },
    AreEqual,
}

#[test]
fn a_comparison_that_forgets_one_field_is_found() {
    type Side = BTreeMap<u64, [u64; 3]>;
    let apply = |fields: usize| {
        move |sides: &mut [Side; 2], op: &PairOp| match *op {
            PairOp::Put { is_left, key, owner, size, stamp } => {
                sides[usize::from(is_left)].insert(key, [owner, size, stamp]).is_some()
            }
            PairOp::Remove { is_left, key } => sides[usize::from(is_left)].remove(&key).is_some(),
            PairOp::AreEqual if sides[0].len() < 2 => sides[0] == sides[1],
            PairOp::AreEqual => {
                let [left, right] = sides.each_ref().map(|side| side.iter().map(|(key, row)| (key, &row[..fields])));
                left.eq(right)
            }
        }
    };
    let suite = twincheck::suite("pair", ops::arbitrary()).reference(|_| <_>::default(), apply(3));
    let suite = suite.candidate("forgetful", |_| <_>::default(), apply(2)).build();
    for seed in 1..=3 {
        let report = suite.run(&settings("none".as_ref()).save(false).first(true).seed(seed)).unwrap();
        assert_eq!(the_finding(&report).op_kind(), Some("AreEqual"));
    }
}

#[test]
fn the_rows_of_a_big_state_are_taken_out_and_put_back_while_it_is_full() {
    // An insert that brings a set of thousands back to its largest size.
    let suite = set(|op, most, now| matches!(op, SetOp::Insert(key) if *key == 400) && most >= 3000 && now + 1 == most);
    let finding = finds_first(suite);
    assert_says(&finding, "bystanders: 3,000 of `Insert then Remove`");
    assert_says(&finding, "and put back in rising and then falling order");
}
