//! Judges one run of a case, at one size: answers, ends, budgets, and what growth will need.

use super::answers::Digest;
use super::failures::{failure, stopped};
use super::{Brief, Standard};
use crate::data::table::{Difference, lens};
use crate::data::{
    Allowance, Answer, Cause, Claim, Class, Cost, Counter, Failure, Fall, Histories, History, Judged, Label, Limit,
    MeasuredOp, Measurement, Mismatch, Place, Result, Script, Side, Stop, Tally, Unit, WholeAnswer, bail,
};
use crate::generate::Sampled;
use crate::subject::{ContractForCase, Scratch, Trailing, View, catch, own_code};
use std::borrow::Cow;
use std::cell::Cell;
use std::fmt::Debug;
use std::ops::{ControlFlow, Range};

/// How many ops before a claim are kept with it.
const LEAD_UP: usize = 8;
/// No more wrong answers are looked for in one run than a case of the search has ops.
const MOST_FLAWS: usize = 400;

/// Is told whose answer the judge is handling, since its `==`, `Debug` and `Drop` are that subject's code.
type Handling<'a> = &'a dyn Fn(Option<(Side, Place)>);
/// An op's place, and what is wrong there.
type Flaw = (Place, Cause);

pub(crate) struct Review<'a> {
    suite: &'a Sampled,
    script: &'a Script,
    brief: Brief<'a>,
    handling: Handling<'a>,
    trailing: Trailing<'a>,
    has_read_counts: Cell<bool>,
    contract: Option<ContractForCase>,
    /// It was known from the start that answers must be kept.
    had_looked_back: bool,
    had_dear_counters: bool,
    /// How many ops were answered rightly so far.
    agreed: usize,
    /// In the order of their ops.
    flaws: Result<Vec<Flaw>>,
    measured: Vec<MeasuredOp>,
    reached: Vec<u64>,
    allowances: Vec<Allowance>,
    /// Those of the history's falls that the contract has a bound on.
    bounded_falls: Vec<(usize, usize)>,
    /// The first op of each label that was held to a class, with the axis named.
    claims: Vec<(Label, Option<&'static str>, usize)>,
    forbids_leaks: bool,
}

impl<'a> Review<'a> {
    /// `scratch` is for the second reference that a contract may ask for.
    pub fn new(
        suite: &'a Sampled,
        script: &'a Script,
        brief: Brief<'a>,
        scratch: Scratch,
        handling: Handling<'a>,
    ) -> Self {
        Review {
            suite,
            script,
            brief,
            handling,
            trailing: Trailing::new(scratch, || handling(None)),
            has_read_counts: Cell::new(false),
            contract: None,
            had_looked_back: suite.looks_back.get(),
            had_dear_counters: suite.needs_dear_counters.get(),
            agreed: 0,
            flaws: Ok(Vec::new()),
            measured: Vec::new(),
            reached: vec![0; suite.situations.len()],
            allowances: Vec::new(),
            bounded_falls: Vec::new(),
            claims: Vec::new(),
            forbids_leaks: false,
        }
    }

    /// Judges the ops that have been answered since the last call, unless one has failed already.
    pub fn read(&mut self, histories: Histories<'_>) -> ControlFlow<()> {
        if self.flaws.as_ref().is_ok_and(Vec::is_empty) {
            // An op may have answered although one of its threads panicked.
            let end = |history: &History| {
                history.stop.as_ref().and_then(|(place, _)| place.index(self.script.loaded)).unwrap_or(history.len())
            };
            let start = self.agreed.max(histories.candidate.forgotten);
            let end = end(histories.candidate).min(histories.expected.map_or(usize::MAX, end));
            let expected = histories.expected.filter(|_| !self.brief.lenience.growth_only);
            let mut mismatches = Vec::<Flaw>::new();
            let mut next = start;
            while let Some(flaw) =
                expected.and_then(|expected| self.compare(expected, histories.candidate, next..end, next == start))
            {
                next = flaw.0.index(self.script.loaded).map_or(end, |index| index + 1);
                mismatches.push(flaw);
                // What goes wrong while loading is all that there is to say of a case.
                if next <= self.script.loaded || mismatches.len() == MOST_FLAWS {
                    break;
                }
            }
            self.agreed =
                mismatches.first().and_then(|(place, _)| place.index(self.script.loaded)).unwrap_or(end).max(start);
            let costs =
                own_code("the contract or a situation", || self.review_costs(histories.candidate, start..self.agreed));
            self.flaws = costs.flatten().map(|overruns| [overruns, mismatches].concat());
        }
        if self.flaws.as_ref().is_ok_and(Vec::is_empty) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    /// The verdict on the whole histories. `None` if the suite's code asked for answers that were forgotten,
    /// or for counters that were not read.
    pub fn finish(
        mut self,
        mut expected: Option<History>,
        mut candidate: History,
        tally: &mut Tally,
    ) -> Option<Result<Judged<Measurement>>> {
        _ = self.read(Histories { expected: expected.as_ref(), candidate: &candidate });
        if (!self.had_looked_back && self.suite.looks_back.get() && candidate.forgotten > 0)
            || self.had_dear_counters != self.suite.needs_dear_counters.get()
        {
            return None;
        }
        let end = |side, history: &mut History| history.stop.take().map(|(place, stop)| (place, stopped(side, stop)));
        let mut flaws = match std::mem::replace(&mut self.flaws, Ok(Vec::new())) {
            Ok(flaws) => flaws,
            Err(error) => return Some(Err(error)),
        };
        flaws.extend(end(Side::Candidate, &mut candidate).or_else(|| end(Side::Reference, expected.as_mut()?)));
        tally.excused = tally.excused.take().or(candidate.excused.take()).or_else(|| expected.as_mut()?.excused.take());
        self.add_to(tally, &candidate, flaws.first());
        let mut flaws = flaws.into_iter();
        let failure = flaws.next().map(|first| Failure {
            later: flaws.map(|flaw| self.bare(flaw)).collect(),
            ..self.failure(first, &candidate)
        });
        let size = self.brief.size.unwrap_or(0);
        let load = self.load(&candidate);
        let sides = [(Side::Candidate, Some(candidate)), (Side::Reference, expected)];
        let [ours, theirs] = sides.map(|(side, history)| self.handle(side, Place::Close, || drop(history)).err());
        let failure = failure.or_else(|| ours.or(theirs).map(|flaw| self.failure(flaw, &History::default())));
        let width = self.measured.first().map_or(0, |op| op.counts.len());
        let of_steps = (0..width).filter(|&counter| self.suite.counters[counter].unit != Unit::Byte);
        let stream = of_steps.map(|counter| self.measured.iter().map(|op| op.counts[counter]).sum()).max().unwrap_or(0);
        Some(Ok(failure
            .map_or(Ok(Measurement { size, load, stream, ops: self.measured, ..Measurement::default() }), |failure| {
                Err(failure.into())
            })))
    }

    /// Runs code of an answer's own type.
    fn handle<T>(&self, side: Side, place: Place, code: impl FnOnce() -> T) -> std::result::Result<T, Flaw> {
        (self.handling)(Some((side, place)));
        let outcome = catch(code);
        (self.handling)(None);
        outcome.map_err(|panic| (place, stopped(side, Stop::Panic(panic))))
    }

    fn describe<T>(
        &self,
        side: Side,
        index: usize,
        answer: &Answer,
        write: impl Fn(&dyn Debug) -> T,
    ) -> std::result::Result<T, Flaw> {
        self.handle(side, Place::of(index, self.script.loaded), || {
            write(&self.suite.shown(self.script.op(index), answer))
        })
    }

    /// The first of these ops whose answers differ.
    fn compare<'h>(
        &self,
        expected: &'h History,
        candidate: &'h History,
        ops: Range<usize>,
        is_first: bool,
    ) -> Option<Flaw> {
        let answer = |history: &'h History, index| history.answer(index).expect("not yet judged");
        let answers = |index| [answer(expected, index), answer(candidate, index)];
        let at = Cell::new(ops.start);
        let place = |index| Place::of(index, self.script.loaded);
        let differs = |index| {
            at.set(index);
            (self.handling)(Some((Side::Candidate, place(index))));
            let [right, given] = answers(index);
            let op = self.script.op(index);
            match right.written() {
                _ if given.is_done() => None,
                Some(written) => (written.hash != Digest::of(&self.suite.shown(op, given)).hash()).then(String::new),
                None if right.is_done() => None,
                None => self.suite.agree(op, right, given).err(),
            }
        };
        let why = match self.handle(Side::Candidate, place(ops.start), || ops.into_iter().find_map(differs)) {
            Ok(why) => why?,
            Err((_, panic)) => return Some((place(at.get()), panic)),
        };
        let index = at.get();
        Some(match self.mismatch(index, answers(index), why, is_first && self.brief.whole_answers) {
            Ok(mismatch) => (place(index), Cause::Mismatch(mismatch.into())),
            Err(flaw) => flaw,
        })
    }

    fn mismatch(
        &self,
        index: usize,
        [right, given]: [&Answer; 2],
        why: String,
        is_whole: bool,
    ) -> std::result::Result<Mismatch, Flaw> {
        let write = |answer: &dyn Debug| {
            let pretty = if is_whole { format!("{answer:#?}") } else { String::new() };
            let mut plain = String::new();
            let tables = lens::split(answer, &mut plain);
            (WholeAnswer { plain: lens::joined(plain, &tables, |table| format!("{table:?}")), pretty }, tables)
        };
        let (actual, actual_tables) = self.describe(Side::Candidate, index, given, write)?;
        let (expected, own_tables) = self.describe(Side::Reference, index, right, write)?;
        let is_with_base = right.written().is_some();
        let expected_tables = right.written().map_or(&own_tables[..], |written| written.tables());
        // A rule of the suite's own may allow what the tables differ in first.
        let difference =
            Difference::first([expected_tables, &actual_tables], is_with_base).filter(|_| !self.suite.has_rule);
        let mismatch = Mismatch::new(&expected.plain, &actual.plain, why).with(difference);
        Ok(Mismatch { is_with_base, whole: is_whole.then_some([expected, actual]), ..mismatch })
    }

    /// Shows the contract and the situations each of these ops, and gives those that are over their budgets.
    fn review_costs(&mut self, history: &History, ops: Range<usize>) -> Result<Vec<Flaw>> {
        let suite = self.suite;
        let script = self.script;
        let mut flaws = Vec::new();
        let by_contract = matches!(self.brief.standard, Standard::Contract(_));
        let contract = suite.contract.as_ref().filter(|_| by_contract);
        let measures = self.brief.size.is_some() && !suite.counters.is_empty();
        if contract.is_none() && (suite.situations.is_empty() || !by_contract) && !measures {
            return Ok(flaws);
        }
        self.contract = self.contract.take().or_else(|| contract.map(|contract| (contract.start)()));
        let first = if contract.is_some_and(|contract| contract.stateful) { 0 } else { script.loaded };
        for index in ops.start.max(first)..ops.end {
            let view = View {
                suite: &**suite,
                script,
                history,
                trailing: &self.trailing,
                has_read_counts: &self.has_read_counts,
                index,
            };
            let is_theirs = !view.answer().is_done();
            let allowed =
                self.contract.as_mut().filter(|_| is_theirs).map_or_else(Cost::any, |contract| contract(&view));
            let Some(step) = index.checked_sub(script.loaded) else { continue };
            for bound in allowed.bounds.iter().filter(|bound| matches!(bound.limit, Limit::Growth(_))) {
                let label = suite.label(view.op());
                let names_a_level = || suite.counters.iter().any(|counter| counter.is_level() && bound.names(counter));
                self.forbids_leaks |= bound.counters.is_empty() || names_a_level();
                for axis in bound.axes.iter().copied().map(Some).chain(bound.axes.is_empty().then_some(None)) {
                    if !self.claims.iter().any(|&(known, along, _)| (known, along) == (label, axis)) {
                        self.claims.push((label, axis, index));
                    }
                }
            }
            if self.brief.asked.binary_search(&step).is_ok() {
                self.allowances.extend(allowances(suite, &view, &allowed, self.brief.standard));
            }
            let falls = history.fell[history.fell.partition_point(|&(op, _)| op < index)..].iter();
            let is_bounded = |counter: usize| allowed.is_about(&suite.counters[counter]);
            self.bounded_falls
                .extend(falls.take_while(|(op, _)| *op == index).filter(|(_, counter)| is_bounded(*counter)));
            let overrun = overrun(suite, &allowed, view.counts())?;
            let is_settled = history.unsettled.is_none_or(|first| index < first);
            let overrun = overrun.filter(|_| is_settled && !self.brief.lenience.growth_only);
            flaws.extend(overrun.map(|cause| (Place::Op(step), cause)));
            for ((_, is_reached), count) in suite.situations.iter().zip(&mut self.reached) {
                *count += u64::from(by_contract && is_theirs && is_reached(&view));
            }
            if measures {
                match self.measure(&view, &allowed) {
                    Ok(op) => self.measured.push(op),
                    Err(flaw) => flaws.push(flaw),
                }
            }
        }
        Ok(flaws)
    }

    fn measure(&self, view: &View<'_>, cost: &Cost) -> std::result::Result<MeasuredOp, Flaw> {
        let suite = self.suite;
        let label = self.suite.label(view.op());
        let answer = self.describe(Side::Candidate, view.index, view.answer(), Digest::of)?;
        let judged = if self.brief.is_shared && suite.asked_counters > 0 { suite.asked_counters } else { usize::MAX };
        let allowed = |(index, counter): (usize, &Counter)| match self.brief.standard {
            _ if index >= judged => None,
            _ if counter.is_level() != self.brief.is_steady => None,
            Standard::Contract(axis) => {
                Some(self.brief.lenience.class(label.kind, counter, cost.class(counter, axis?)?))
            }
            Standard::Survey(Some(sought)) => sought.class(label, counter),
            Standard::Survey(None) => Some(Class::Log),
        };
        Ok(MeasuredOp {
            label,
            // No probe is read where only answers matter.
            counts: if view.counts().is_empty() { vec![0; suite.counters.len()] } else { view.counts().to_vec() },
            allowed: suite.counters.iter().enumerate().map(allowed).collect(),
            answer_size: answer
                .size()
                .saturating_add(suite.size.as_ref().filter(|_| !view.answer().is_done()).map_or(0, |size| size(view))),
            answer_hash: answer.hash(),
            answer_start: answer.start(),
            notes: view.history.notes_of(view.index),
        })
    }

    /// What the bystanders cost, on each counter.
    fn load(&self, history: &History) -> Vec<u64> {
        let width = if self.brief.size.is_some() { self.suite.counters.len() } else { 0 };
        let weighed = |counter: usize| {
            let total: u64 = history.counts.iter().skip(counter).step_by(width).take(self.script.loaded).sum();
            let counter = &self.suite.counters[counter];
            if counter.is_budgeted { total } else { counter.in_steps(total) }
        };
        (0..width).map(weighed).collect()
    }

    fn bare(&self, (place, cause): Flaw) -> Failure {
        Failure { size: self.brief.size, ..failure(cause, place, self.script.op_at(place).map(|op| op.kind)) }
    }

    /// With the answers before it, and what the probes say.
    fn failure(&self, (place, cause): Flaw, history: &History) -> Failure {
        let script = self.script;
        let is_cost = cause.counter().is_some();
        let start = |index| {
            let digest =
                history.answer(index).and_then(|answer| self.describe(Side::Candidate, index, answer, Digest::of).ok());
            digest.map_or_else(|| "…".to_owned(), |digest| digest.start())
        };
        let notes = match place {
            Place::Op(step) if is_cost => history.notes_of(script.loaded + step),
            Place::Load(index) => vec![format!("bystander op {}: {}", index + 1, script.op(index).text())],
            _ => Vec::new(),
        };
        let answers = (script.loaded..self.agreed).map(start).collect();
        Failure { answers, notes, ..self.bare((place, cause)) }
    }

    fn add_to(&self, tally: &mut Tally, history: &History, flaw: Option<&Flaw>) {
        let suite = self.suite;
        let script = self.script;
        tally.note_moved(&history.moved);
        tally.forbids_leaks |= self.forbids_leaks;
        tally.allowances.extend_from_slice(&self.allowances);
        let unsettled = history.unsettled.filter(|&index| suite.contract.is_some() && index < script.len());
        tally.unsettled.extend(unsettled.map(|index| script.op(index).kind.to_owned()));
        tally.fell.extend(history.fell.iter().map(|fall @ &(op, counter)| Fall {
            counter: suite.counters[counter].name.clone(),
            op_kind: script.op(op).kind.to_owned(),
            is_bounded: self.bounded_falls.contains(fall),
        }));
        for ((name, _), count) in suite.situations.iter().zip(&self.reached).filter(|(_, count)| **count > 0) {
            *tally.situations.entry(name.clone()).or_default() += count;
        }
        for &(label, axis, index) in &self.claims {
            if !tally.has_claim(label, axis) {
                let lead_up =
                    || (index.saturating_sub(LEAD_UP).max(script.loaded)..index).map(|index| script.op(index));
                tally.claims.push(Claim {
                    label,
                    axis: axis.map(str::to_owned),
                    setup: script.setup.text(),
                    lead_up: lead_up().map(|op| op.text()).collect(),
                    op: script.op(index).text(),
                    changed: lead_up().chain([script.op(index)]).any(|op| op.changed),
                });
            }
        }
        let failed_one = flaw.is_some_and(|(_, cause)| cause.side() == Side::Candidate && cause.counter().is_none());
        let taken = (self.agreed + usize::from(failed_one)).min(script.len());
        if self.brief.size.is_some() {
            tally.growth_ops += taken as u64;
        } else {
            tally.cases += 1;
            tally.ops += taken as u64;
            // By address, which is quick. The tally adds up any two of one name.
            let mut kinds = Vec::<(&'static str, u64)>::with_capacity(suite.ops.kinds.len());
            for op in script.ops().take(taken) {
                match kinds.iter_mut().find(|(kind, _)| std::ptr::eq(*kind, op.kind)) {
                    Some((_, count)) => *count += 1,
                    None => kinds.push((op.kind, 1)),
                }
            }
            kinds.into_iter().for_each(|(kind, count)| tally.count(Cow::Borrowed(kind), count));
        }
    }
}

fn allowances(suite: &Sampled, view: &View<'_>, cost: &Cost, standard: Standard<'_>) -> Vec<Allowance> {
    let axis = if let Standard::Contract(axis) = standard { axis } else { None };
    let on = |counter: &Counter| Allowance {
        label: suite.label(view.op()),
        counter: counter.name.clone(),
        follows_counts: view.has_read_counts.get(),
        class: axis.and_then(|axis| cost.class(counter, axis)),
        budget: cost.budget(counter),
        least: cost.least(counter),
    };
    suite.counters.iter().map(on).collect()
}

fn overrun(suite: &Sampled, allowed: &Cost, counts: &[u64]) -> Result<Option<Cause>> {
    let is_level = |name: &str| suite.counter_index(name).is_some_and(|index| suite.counters[index].is_level());
    for bound in &allowed.bounds {
        bound.counters.iter().try_for_each(|counter| suite.counter(counter).map(drop))?;
        bound.axes.iter().try_for_each(|axis| suite.check_axis(axis))?;
        if let (Limit::Budget(_) | Limit::Least(_), Some(level)) =
            (bound.limit, bound.counters.iter().find(|name| is_level(name)))
        {
            bail!("suite `{}` has a budget on `{level}`, which is a level; give it a growth class", suite.name);
        }
    }
    Ok(crate::cost::overrun(&suite.counters, allowed, counts))
}
