//! Small experiments that say whether two failures have one cause.

use super::example::Example;

use super::alike::{fails_the_same, is_alike};
use crate::data::{Case, Datum, Failure, Kind, Result};
use crate::generate::Sampled;
use crate::shrink::{Oracle, Shrinker};

use std::cell::Cell;

/// How many places in a case are tried for a state of one op, and for a longer one.
const PLACES_FOR_ONE_OP: usize = 128;
const PLACES_FOR_MORE: usize = 6;
/// Two readers show one wrong state if they fail together on this share of its variations.
const VARIATIONS: [i8; 10] = [-1, 2, 3, -5, 8, 13, -21, 34, 55, -89];
const SHARE_TOGETHER: f64 = 0.8;
/// The most attempts spent on deleting the ops that a failure does not need.
const MOST_DELETIONS: u64 = 400;
/// One that hangs costs a wait, and counts as this many.
const DELETIONS_FOR_A_HANG: u64 = 20;

/// Whether two wrong answers come of one wrong state.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    None,
    /// Both are wrong after any op of one kind. So would two reads with faults of their own be, but hardly three.
    Open,
    Shown,
}

/// Says how each case first fails, if it does, where failures of this kind are expected.
type Runner<'a> = Box<dyn Fn(&[Case], Kind) -> Result<Vec<Option<Failure>>> + 'a>;

pub(crate) struct Lab<'a> {
    pub suite: &'a Sampled,
    run: Runner<'a>,
    /// Cases run so far.
    pub runs: Cell<u64>,
}

impl<'a> Lab<'a> {
    pub fn new(suite: &'a Sampled, run: Runner<'a>) -> Self {
        Lab { suite, run, runs: Cell::new(0) }
    }

    fn failures(&self, cases: &[Case], kind: Kind) -> Result<Vec<Option<Failure>>> {
        self.runs.set(self.runs.get() + cases.len() as u64);
        if cases.is_empty() { Ok(Vec::new()) } else { (self.run)(cases, kind) }
    }

    /// Whether one of `cases` fails as `known` does, and in its last op if that does.
    pub fn any_fails_like(&self, cases: Vec<Case>, known: &Case, like: &Failure) -> Result<bool> {
        let failures = self.failures(&cases, like.cause.kind())?;
        Ok(cases.iter().zip(&failures).any(|(case, first)| {
            first.iter().flat_map(Failure::with_later).any(|failure| is_like_at_end((known, like), (case, failure)))
        }))
    }

    /// For each group, whether the last op of one of its cases fails in a way that `counts`.
    fn any_fails(&self, groups: Vec<Vec<Case>>, counts: impl Fn(&Failure) -> bool) -> Result<Vec<bool>> {
        let mut failures = self.failures(&groups.concat(), Kind::Mismatch)?.into_iter();
        let mut fails = |case: &Case| {
            let failure = failures.next().flatten();
            failure.iter().flat_map(Failure::with_later).any(|it| it.step() == Some(case.ops.len() - 1) && counts(it))
        };
        Ok(groups.iter().map(|group| group.iter().filter(|case| fails(case)).count() > 0).collect())
    }

    /// For each state, whether the reader of `example` is wrong after it, in the setup of `case`.
    fn shown_by(&self, example: &Example, case: &Example, states: &[Vec<Datum>]) -> Result<Vec<bool>> {
        let group = |state: &Vec<Datum>| {
            example
                .readers_for(&self.suite.ops, state, case)
                .into_iter()
                .map(|reader| case.with(state.clone(), reader))
                .collect()
        };
        self.any_fails(states.iter().map(group).collect(), |failure| is_alike(&example.failure, failure))
    }

    /// The ops of `hit` that spoil the state as the last op before the reader of `write` does, and whose state
    /// `is_covered`.
    pub fn bad_writes(&self, write: &Example, is_covered: &dyn Fn(&Case) -> bool, hit: &Example) -> Result<Vec<usize>> {
        let (ops, Some(last)) = (hit.state(), write.state().last()) else { return Ok(Vec::new()) };
        let most = if write.state().len() == 1 { PLACES_FOR_ONE_OP } else { PLACES_FOR_MORE };
        let ends = (0..ops.len()).rev().filter(|&end| ops[end].kind == last.kind).take(most);
        let place = |end: usize| write.state_within(ops, end, None).map(|(place, _)| place);
        let state = |place: &Vec<usize>| Vec::from_iter(place.iter().map(|&index| ops[index].clone()));
        let has_values = |place: &Vec<usize>| is_covered(&hit.case.with_ops(state(place)));
        let mut places = if hit.is_short() { write.states_in(hit) } else { ends.filter_map(place).collect() };
        places.retain(has_values);
        let states: Vec<Vec<Datum>> = places.iter().map(state).collect();
        let shown = self.shown_by(write, hit, &states)?;
        Ok(places.iter().zip(shown).filter(|(_, shown)| *shown).map(|(place, _)| place[place.len() - 1]).collect())
    }

    /// Whether two kinds of read show one wrong state.
    pub fn show_one_state(&self, example: &Example, other: &Example) -> Result<bool> {
        Ok(match self.link(example, other)? {
            Relation::Open => self.links(example)?.iter().any(|(kind, _)| *kind != other.reader().kind),
            link => link == Relation::Shown,
        })
    }

    /// The other kinds of op that show the state of `example` to be wrong too.
    pub fn other_readers(&self, example: &Example) -> Result<Vec<&'static str>> {
        let links = self.links(example)?;
        let is_shown = links.iter().any(|(_, link)| *link == Relation::Shown);
        let counts = |link: Relation| if is_shown { link == Relation::Shown } else { links.len() > 1 };
        Ok(links.iter().filter(|(_, link)| counts(*link)).map(|(kind, _)| *kind).collect())
    }

    /// Each must be wrong after the other's ops, and they must stay wrong or right together as those change.
    fn link(&self, example: &Example, other: &Example) -> Result<Relation> {
        if [example, other].iter().any(|each| each.state().is_empty() || each.failure.mismatch().is_none()) {
            return Ok(Relation::None);
        }
        for (reader, of) in [(example, other), (other, example)] {
            if self.shown_by(reader, of, &[of.state().to_vec(), Vec::new()])? != [true, false] {
                return Ok(Relation::None);
            }
        }
        let state = example.state();
        let mut together = 0;
        let mut right = 0;
        let shorter =
            (0..state.len().min(PLACES_FOR_MORE)).map(|index| [&state[..index], &state[index + 1..]].concat());
        let varied = VARIATIONS.iter().filter_map(|&by| example.varied_state(&self.suite.ops, by));
        let states: Vec<Vec<Datum>> = varied.chain(shorter).filter(|state| !state.is_empty()).collect();
        for (ours, theirs) in
            self.shown_by(example, example, &states)?.into_iter().zip(self.shown_by(other, example, &states)?)
        {
            together += usize::from(ours == theirs);
            right += usize::from(!ours && !theirs);
        }
        Ok(match together as f64 >= SHARE_TOGETHER * states.len() as f64 {
            true if right > 0 => Relation::Shown,
            true => Relation::Open,
            false => Relation::None,
        })
    }

    /// The other kinds of op that may show the state of `example` to be wrong.
    fn links(&self, example: &Example) -> Result<Vec<(&'static str, Relation)>> {
        let domain = &self.suite.ops;
        let mut links = Vec::new();
        for kind in domain.kinds.iter().filter(|kind| kind.name != example.reader().kind) {
            let readers = Example { case: example.with([], kind.examples[0].clone()), ..example.clone() }.readers_for(
                domain,
                example.state(),
                example,
            );
            let cases: Vec<Case> =
                readers.into_iter().map(|reader| example.with(example.state().to_vec(), reader)).collect();
            let wrong = cases.iter().zip(self.failures(&cases, Kind::Mismatch)?).find_map(|(case, failure)| {
                let failure = failure.filter(|failure| failure.step() == Some(case.ops.len() - 1))?;
                Some(Example { case: case.clone(), failure, loaded: 0 })
            });
            let link = wrong.map(|other| self.link(example, &other)).transpose()?;
            links.extend(link.filter(|link| *link != Relation::None).map(|link| (kind.name, link)));
        }
        Ok(links)
    }

    /// `hit` as far as the op that first fails when its bystanders are ops like any other.
    pub fn cut_at_first_failure(&self, hit: &Example) -> Result<Option<Example>> {
        let failure = self.failures(std::slice::from_ref(&hit.case), hit.failure.cause.kind())?.pop().flatten();
        failure.map_or(Ok(None), |failure| Example::of(self.suite, &hit.case, &failure))
    }

    /// `hit` with only the ops that it needs, whose values are untouched.
    pub fn essence(&self, hit: &Example) -> Result<Example> {
        let suite = self.suite;
        let mut oracle = Deleting { lab: self, hit, left: MOST_DELETIONS, trouble: Ok(()) };
        let mut shrinker = Shrinker::new(&suite.ops, &suite.setups, &mut oracle, hit.case.clone(), hit.failure.clone());
        shrinker.delete_ops();
        shrinker.delete_ops();
        let essence = Example { case: shrinker.case, failure: shrinker.failure, loaded: 0 };
        oracle.trouble.map(|()| essence)
    }
}

fn is_like_at_end(known: (&Case, &Failure), (case, failure): (&Case, &Failure)) -> bool {
    let is_at_end = match known.1.step() {
        _ if known.1.growth().is_some() => true,
        Some(_) => failure.step().is_some_and(|step| step + 1 == case.ops.len()),
        None => failure.place == known.1.place,
    };
    is_at_end && fails_the_same(known, (case, failure))
}

struct Deleting<'l, 'a> {
    lab: &'l Lab<'a>,
    hit: &'l Example,
    left: u64,
    trouble: Result<()>,
}

impl Oracle for Deleting<'_, '_> {
    fn fails(&mut self, case: &Case, like: &Failure) -> Option<Failure> {
        let kind = like.cause.kind();
        let failures = self.lab.failures(std::slice::from_ref(case), kind);
        let failure = failures.map_err(|error| self.trouble = Err(error)).ok()?.pop()?;
        let hangs = failure.as_ref().is_some_and(|failure| failure.cause.kind() == Kind::Hang);
        self.left = self.left.saturating_sub(if hangs { DELETIONS_FOR_A_HANG } else { 1 });
        // An earlier op that now fails may do so for another reason.
        let first = failure?;
        first.with_later().find(|failure| is_like_at_end((&self.hit.case, like), (case, failure))).cloned()
    }

    fn improved(&mut self, _: &Case, _: &Failure) {}

    fn exhausted(&self) -> bool {
        self.left == 0 || self.trouble.is_err()
    }
}
