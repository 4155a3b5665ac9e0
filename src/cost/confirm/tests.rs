//! Subjects that are formulas, in two builds.

use super::*;
use crate::cost::Role;
use crate::data::{Bystanders, Case, Class, Counter, MeasuredOp, Measurement, Unit};

/// What op `step` costs on so many units. The even ones are hits.
type Formula<'a> = &'a dyn Fn(u64, usize) -> u64;

const OPS: usize = 16;

/// The confirmed verdicts, and the largest size that they took.
fn verdicts(formulas: [Formula<'_>; 2]) -> (Vec<Verdict>, usize) {
    let (changes, largest) = changes(vec![256, 1_024, 4_096, 16_384, 65_536, 262_144], formulas);
    (changes.iter().map(|change| change.verdict).collect(), largest)
}

fn changes(sizes: Vec<usize>, formulas: [Formula<'_>; 2]) -> (Vec<Change>, usize) {
    let bystanders = Some(Bystanders { axis: "keys".to_owned(), sizes, warm_up: 0, derived: None, wear: None });
    let mut climb = Climb::new(Case { setup: String::new(), bystanders, ops: vec![String::new(); OPS] }, Role::Lead, 2);
    let counters = [Counter::own("rows", Unit::Item)];
    loop {
        let terms = Leeway { counters: &counters, tolerance: None, accepted: &[] };
        let rung = match (Inquiry { climb: &climb, recorded: None, terms, about: &[] }).confirmed() {
            Ok((changes, [_, new])) => return (changes, new.sizes[new.sizes.len() - 1]),
            Err(rung) => rung,
        };
        for (measured, formula) in climb.measured.iter_mut().zip(formulas) {
            let op = |step: usize| MeasuredOp {
                counts: vec![formula(rung.size as u64, step)],
                allowed: vec![Some(Class::Log)],
                answer_hash: step as u64 % 2,
                ..MeasuredOp::default()
            };
            measured.insert(rung, Measurement { size: rung.size, ops: (0..OPS).map(op).collect(), ..<_>::default() });
        }
    }
}

#[test]
fn only_a_change_is_followed_further_up() {
    assert_eq!(verdicts([&|n, _| n, &|n, _| n]), (vec![], 4_096));
    assert_eq!(verdicts([&|_, _| 9, &|_, _| 90]), (vec![Verdict::Dearer; 2], 4_096));
    assert_eq!(verdicts([&|_, _| 9, &|n, _| n]), (vec![Verdict::Dearer; 2], 16_384));
    assert_eq!(verdicts([&|n, _| n, &|_, _| 9]), (vec![Verdict::Less; 2], 16_384));
}

#[test]
fn doubt_is_followed_no_further_than_the_size_that_is_judged() {
    assert_eq!(verdicts([&|_, _| 900, &|n, _| 9_000 + n / 8]), (vec![Verdict::Dearer; 2], 65_536));
}

#[test]
fn a_cache_that_runs_over_is_not_taken_for_a_square() {
    let class = |cost: Formula<'_>| changes(vec![64, 256, 1_024, 4_096], [&|_, _| 0, cost]).0[0].classes[1];
    assert_eq!(class(&|n, _| n.saturating_sub(600).pow(2)), Class::Linear);
    assert_eq!(class(&|n, _| n * n), Class::Worse);
}

#[test]
fn a_hit_is_not_averaged_with_a_miss() {
    let with_hits_at = |cost| move |n, step: usize| if step.is_multiple_of(2) { cost } else { n };
    assert_eq!(verdicts([&with_hits_at(10), &with_hits_at(50)]).0, [Verdict::Dearer]);
}

#[test]
fn a_resize_and_a_cache_that_fills_up_are_no_change_either_way() {
    let resizes = |n: u64, step: usize| if n.is_power_of_two() && step == 3 { 9 * n } else { 100 };
    let fills = |n: u64, _| 10_000 + n.min(5_000) / 4;
    for pair in [[&resizes as Formula<'_>, &|_, _| 100], [&fills, &|_, _| 10_000]] {
        assert_eq!([verdicts(pair).0, verdicts([pair[1], pair[0]]).0], [[], []]);
    }
}

#[test]
fn loud_noise_is_seldom_a_change_and_hides_no_regression() {
    let rng = std::cell::RefCell::new(fastrand::Rng::with_seed(1));
    let noisy = |factor: u64| {
        let rng = &rng;
        move |_, _| factor * rng.borrow_mut().u64(..2_000)
    };
    assert_eq!((0..300).filter(|_| !verdicts([&noisy(1), &noisy(1)]).0.is_empty()).count(), 0);
    assert_eq!((0..100).filter(|_| verdicts([&noisy(1), &noisy(6)]).0.contains(&Verdict::Dearer)).count(), 100);
}
