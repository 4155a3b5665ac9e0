//! Traces a failure to the finding that it belongs to, or makes it a new one.
//!
//! A failure that is alike to a new finding is that finding, and the run fails either way. One that is alike to a known
//! or an old finding is tried, however many there are. And any wrong answer may be due to a bad write.

use super::{Entry, Findings, Standing};
use crate::data::{Case, Datum, Failure, Kind, Place, Purpose, Result, Scale, bail};
use crate::drive::REPEATS;
use crate::drive::settle::{self, Limits, Settled};
use crate::generate::Recipe;
use crate::judge::Lenience;
use crate::judge::identity::{Example, Mark, is_alike, may_be_known, shows};
use crate::report::Finding;
use crate::worker::CheckAll;

/// Experiments on new findings may take this many runs, and so many more for each case searched.
const RUNS: u64 = 2_000;
const RUNS_FOR_A_CASE: u64 = 16;
/// So many failures may be cut down to find which new finding they are, and one more for each so many cases.
const CUT_DOWN: u64 = 48;
const CASES_FOR_ONE_MORE: u64 = 16;
/// A bad write with no more ops before its last is so easy to make that shrinking any other would end in it.
const SIMPLE_STATE: usize = 2;

/// The finding that a failure belongs to.
pub(crate) struct Traced {
    pub entry: usize,
    /// The ops of the stream that spoiled the state, if it is a bad write.
    pub bad_writes: Vec<usize>,
}

impl Traced {
    fn to(entry: usize) -> Traced {
        Traced { entry, bad_writes: Vec::new() }
    }
}

impl Findings<'_> {
    /// The finding of `failure`, if a few small runs show which it is.
    pub fn trace_quickly(&mut self, case: &Case, failure: &Failure) -> Result<Option<Traced>> {
        if let Some(entry) = self.old_cause(case, failure)? {
            return Ok(Some(Traced::to(entry)));
        }
        let alike = self.entries.iter().position(|entry| !entry.is_known() && entry.resembles(failure));
        // A bad write has to be found in the case to be taken out of it.
        let has_writes = alike.is_none_or(|entry| self.entries[entry].is_bad_write);
        let is_suspect = |entry: &Entry| is_rival(entry, failure) || (has_writes && spoils(entry, failure));
        if !self.entries.iter().any(is_suspect) {
            return Ok(alike.map(Traced::to));
        }
        if self.lab.runs.get() >= RUNS + RUNS_FOR_A_CASE * self.cases
            && let Some(presumed) = self.presume(failure)
        {
            return Ok(Some(presumed));
        }
        let traced = match Example::of(self.target.suite, case, failure)? {
            Some(hit) => match self.known_cause(&hit, false)? {
                None if has_writes => self.bad_write(&hit)?,
                known => known,
            },
            None => self.known_growth(case, failure)?,
        };
        Ok(traced.or(alike.map(Traced::to)))
    }

    /// The finding of `failure`, which is the first of its case, if it is an earlier one.
    pub fn trace(&mut self, case: &Case, failure: &Failure) -> Result<Option<Traced>> {
        // Of the bystanders only the last has its invariants checked, and it may not be the one that broke them.
        let is_invariant = |failure: &Failure| failure.cause.kind() == Kind::Invariant;
        if is_invariant(failure)
            && matches!(failure.place, Place::Load(_))
            && self.entries.iter().any(|entry| is_invariant(&entry.failure))
            && let Some(hit) = Example::of(self.target.suite, case, failure)?
            && let Some(first) = self.lab.cut_at_first_failure(&hit)?.filter(|first| is_invariant(&first.failure))
        {
            return self.trace(&first.case, &first.failure);
        }
        if let Some(traced) = self.trace_quickly(case, failure)? {
            return Ok(Some(traced));
        }
        let could_be = |entry: &Entry| {
            is_rival(entry, failure)
                || (failure.mismatch().and(entry.failure.mismatch()).is_some() && !entry.failure.same_as(failure))
        };
        // Shrinking a big state by its size is far cheaper than cutting it down op by op.
        let is_big = matches!(case.purpose(), Purpose::Scaled(_, Scale::BigState));
        if is_big || !self.entries.iter().any(could_be) {
            return Ok(None);
        }
        let Some(hit) = Example::of(self.target.suite, case, failure)? else { return Ok(None) };
        if self.cut_down >= CUT_DOWN + self.cases / CASES_FOR_ONE_MORE
            && let Some(presumed) = self.presume(failure)
        {
            return Ok(Some(presumed));
        }
        self.cut_down += 1;
        let essence = self.lab.essence(&hit)?;
        let Some(Traced { entry, bad_writes }) = self.cause_or_shared_state(&essence)? else { return Ok(None) };
        let in_stream =
            |index: usize| hit.case.ops.iter().position(|op| op.is(&essence.case.ops[index]))?.checked_sub(hit.loaded);
        Ok(Some(Traced { entry, bad_writes: bad_writes.into_iter().filter_map(in_stream).collect() }))
    }

    /// Shrinks and saves a failure that `trace` has not placed. It may yet turn out to be an earlier finding.
    pub fn settle(
        &mut self,
        case: &Case,
        failure: &Failure,
        lenience: &Lenience,
        search: Option<(&Recipe, (u64, u64))>,
    ) -> Result<Option<Traced>> {
        // Only its short form may show that it is a known one.
        let may_be_known =
            self.entries.iter().any(|entry| is_rival(entry, failure) || (entry.is_known() && spoils(entry, failure)));
        let target = if may_be_known { self.target.unhurried() } else { self.target.to_the_end() };
        let failure = Failure { later: Vec::new(), ..failure.clone() };
        target.rule_out_full_disk(&failure)?;
        let is_new = self.passes_elsewhere(case, &failure, lenience);
        let fence = |whole: &(Case, Failure), shorter: &Case, attempt: &Failure| {
            self.stays_apart(whole, shorter, attempt) && (!is_new || self.passes_elsewhere(shorter, attempt, lenience))
        };
        let limits = Limits { spent: self.shrinking, lenience: Some(lenience), fence: Some(&fence), sought: None };
        let Settled { finding, case, saver, effort } = settle::settle(target, case.clone(), failure.clone(), limits);
        self.shrinking = effort;
        if let (Err(stopped), true) = (target.pace.check(None), may_be_known || target.others.is_some()) {
            saver.withdraw();
            return Err(stopped);
        }
        let (recipe, search) = search.unzip();
        if let (Some(recipe), Some((0, _))) = (recipe, finding.recurred)
            && self.always_fails(recipe, lenience, &failure)?
        {
            saver.withdraw();
            bail!(
                "an op does not survive being saved: a case fails as it was generated, and passes once it has been \
                 written and read. Look for `#[serde(skip)]`, or `untagged` variants that overlap. {}",
                target.caseless(failure).headline()
            );
        }
        let mut entry = Entry::new(
            target.suite,
            &case,
            finding.failure.clone(),
            Standing::New(Finding { search, ..finding }.into()),
        );
        let Standing::New(finding) = &entry.standing else { unreachable!("just made") };
        let flakes_so = |(kind, sign): &(&str, Option<String>)| {
            finding.op_kind() == Some(kind) && shows(sign.as_deref(), &finding.failure)
        };
        let is_known_to_flake = finding.kind() == Kind::Flaky && self.flaky_ops.iter().any(flakes_so);
        let is_old = self.is_old(&case, finding);
        // The finding is worth more than an error, which the next request will meet again.
        let traced = match &entry.example {
            _ if finding.shrinking.cut_short.is_some() => None,
            Some(example) => self.cause_or_shared_state(example).ok().flatten(),
            None => self.known_growth(&case, &entry.failure).ok().flatten(),
        };
        let is_same = |other: &Entry| match other.standing {
            Standing::Known(..) => false,
            Standing::Old(_) => is_old && (other.resembles(&entry.failure) || other.is_shown_by(&entry.failure)),
            Standing::New(_) => !is_old && other.resembles(&entry.failure),
        };
        let earlier = traced.map(|traced| traced.entry).or_else(|| self.entries.iter().position(is_same));
        if earlier.is_none() && !is_known_to_flake {
            if let (Standing::New(finding), false) = (&mut entry.standing, is_old) {
                **finding = crate::drive::blame::add(target, (**finding).clone());
            }
            self.push(&case, entry);
            return Ok(Some(Traced::to(self.entries.len() - 1)));
        }
        target.announce(&format!("{} / {}: that was an earlier finding after all", target.suite.name, target.name()));
        saver.withdraw();
        Ok(earlier.map(Traced::to))
    }

    /// Whether the case fails in this way each time that it is generated. It may well hold other faults too.
    fn always_fails(&self, recipe: &Recipe, lenience: &Lenience, failure: &Failure) -> Result<bool> {
        for _ in 0..if failure.cause.kind() == Kind::Hang { 1 } else { REPEATS } {
            let search = CheckAll {
                cases: vec![recipe.clone()],
                lenience: lenience.clone(),
                stops_at_a_hit: true,
                ..CheckAll::default()
            };
            let first = match self.target.unhurried().ask(search)?.outcome {
                Ok(hits) => hits.into_iter().next().map(|hit| hit.failure),
                Err(lost) => Some(lost.failure),
            };
            if !first.is_some_and(|first| failure.same_as(&first)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether an attempt to shrink `original` has kept clear of the earlier findings.
    fn stays_apart(&self, (whole, original): &(Case, Failure), case: &Case, attempt: &Failure) -> bool {
        // A missing sync is the same whichever op is in flight.
        let is_in_other_op = attempt.op_kind != original.op_kind && original.recovery().is_none();
        if is_in_other_op && self.entries.iter().any(|entry| is_alike(&entry.failure, attempt)) {
            return false;
        }
        let has_rival = self.entries.iter().any(|entry| entry.is_known() && is_alike(&entry.failure, original));
        if has_rival && !may_be_known(original, attempt) {
            return false;
        }
        // With other values or other kinds of op, any failure could be made into the known one.
        let is_own = |op: &Datum| whole.ops.iter().any(|other| other.is(op));
        let at_fault = original.step().zip(attempt.step());
        let is_in_same_op = at_fault.is_none_or(|(was, now)| whole.ops[was].is(&case.ops[now]));
        let is_part = is_in_same_op && case.setup.is(&whole.setup) && case.ops.iter().all(is_own);
        let is_barred = |entry: &Entry| match entry.mark() {
            // But none becomes a long one by chance, and the many forms of a deep bug have nothing else in common.
            Some(mark) => !is_part && (mark.has_ceilings() || entry.example.as_ref().is_some_and(Example::is_short)),
            None => entry.example.as_ref().is_some_and(|example| example.state().len() <= SIMPLE_STATE),
        };
        if !self.entries.iter().any(|entry| (is_rival(entry, attempt) || spoils(entry, attempt)) && is_barred(entry)) {
            return true;
        }
        let cause =
            Example::of(self.target.suite, case, attempt).ok().flatten().and_then(|hit| self.cause_of(&hit).ok()?);
        cause.is_none_or(|traced| !is_barred(&self.entries[traced.entry]))
    }

    fn rivals(&self, failure: &Failure) -> impl Iterator<Item = (usize, &Entry, &Mark)> {
        let rivals = self.entries.iter().enumerate().filter(move |(_, entry)| is_rival(entry, failure));
        rivals.filter_map(|(index, entry)| Some((index, entry, entry.mark()?)))
    }

    /// The known finding that `hit` repeats. `is_short` says that it needs all of its ops.
    fn known_cause(&self, hit: &Example, is_short: bool) -> Result<Option<Traced>> {
        for (index, entry, mark) in self.rivals(&hit.failure) {
            // Taking out a read does not undo a bad write.
            if let Some(known) = entry.example.as_ref().filter(|_| is_short || !entry.is_bad_write)
                && mark.covers(&self.lab, known, hit, is_short)?
            {
                return Ok(Some(Traced::to(index)));
            }
        }
        Ok(None)
    }

    fn known_growth(&self, case: &Case, failure: &Failure) -> Result<Option<Traced>> {
        for (index, _, mark) in self.rivals(failure).filter(|_| failure.growth().is_some()) {
            if mark.covers_growth(&self.lab, case, failure)? {
                return Ok(Some(Traced::to(index)));
            }
        }
        Ok(None)
    }

    /// The bad write that `hit` holds.
    fn bad_write(&self, hit: &Example) -> Result<Option<Traced>> {
        for (index, entry) in self.entries.iter().enumerate().filter(|(_, entry)| spoils(entry, &hit.failure)) {
            let Some(write) = &entry.example else { continue };
            let is_covered = |state: &Case| entry.mark().is_none_or(|mark| mark.has_values(state, false));
            let writes = self.lab.bad_writes(write, &is_covered, hit)?;
            if !writes.is_empty() {
                let bad_writes = writes.into_iter().filter_map(|index| index.checked_sub(hit.loaded)).collect();
                return Ok(Some(Traced { entry: index, bad_writes }));
            }
        }
        Ok(None)
    }

    /// For a failure that needs all of its ops.
    fn cause_of(&self, essence: &Example) -> Result<Option<Traced>> {
        self.bad_write(essence)?.map_or_else(|| self.known_cause(essence, true), |traced| Ok(Some(traced)))
    }

    /// Also finds that an earlier finding is a bad write, which `essence` shows through another kind of read.
    fn cause_or_shared_state(&mut self, essence: &Example) -> Result<Option<Traced>> {
        if let Some(traced) = self.cause_of(essence)? {
            return Ok(Some(traced));
        }
        for index in (0..self.entries.len()).filter(|_| essence.failure.mismatch().is_some()) {
            let entry = &mut self.entries[index];
            let is_of_other_read = |example: &&Example| {
                example.failure.mismatch().is_some() && example.reader().kind != essence.reader().kind
            };
            let Some(example) = entry.example.as_ref().filter(is_of_other_read) else { continue };
            if !self.lab.show_one_state(example, essence)? {
                continue;
            }
            entry.is_bad_write = true;
            entry.shown_by.extend(self.lab.other_readers(example)?.into_iter().chain([essence.reader().kind]));
            // That the two show one state excuses nothing yet.
            let traced = match entry.standing {
                Standing::New(_) => Some(Traced { entry: index, bad_writes: vec![essence.state().len() - 1] }),
                Standing::Known(..) => self.bad_write(essence)?,
                Standing::Old(_) => self.old_cause(&essence.case, &essence.failure)?.map(Traced::to),
            };
            if traced.is_some() {
                return Ok(traced);
            }
        }
        Ok(None)
    }

    /// The new finding that failures like this have turned out to be.
    fn presume(&self, failure: &Failure) -> Option<Traced> {
        let is_like = |entry: &Entry| !entry.is_known() && (entry.resembles(failure) || entry.is_shown_by(failure));
        self.entries.iter().position(is_like).map(Traced::to)
    }
}

/// Whether `failure` looks like this known finding, so that only trying tells.
fn is_rival(entry: &Entry, failure: &Failure) -> bool {
    entry.mark().is_some() && entry.resembles(failure)
}

/// Whether `failure` could come of the state that this finding spoils. Of an old one, the other build has to say.
fn spoils(entry: &Entry, failure: &Failure) -> bool {
    entry.is_bad_write && failure.mismatch().is_some() && !matches!(entry.standing, Standing::Old(_))
}
