//! Findings that the other build has too. They wait, as known ones do.

use super::{Entry, Findings, Standing};
use crate::data::{Case, Failure, Kind, Result};
use crate::drive::REPEATS;
use crate::judge::Lenience;
use crate::judge::identity::fails_the_same;
use crate::report::{Finding, HeldTo};
use crate::worker::Check;

impl Findings<'_> {
    /// Adds a new finding, as an old one if it is that.
    pub(super) fn push(&mut self, case: &Case, entry: Entry) {
        let standing = match entry.standing {
            Standing::New(finding) if self.is_old(case, &finding) => {
                self.target.announce(&format!("{} / {}: the base has that too", finding.suite, finding.candidate));
                Standing::Old(finding.without_unsaved_case().into())
            }
            standing => standing,
        };
        self.entries.push(Entry { standing, ..entry });
    }

    /// Whether the other build gets through `case`, as far as `failure`. With one build, that is taken for granted.
    pub(super) fn passes_elsewhere(&self, case: &Case, failure: &Failure, lenience: &Lenience) -> bool {
        self.target.others.is_none()
            || self
                .target
                .to_the_end()
                .failure_elsewhere(up_to(case, failure, lenience))
                .is_ok_and(|other| other.is_none())
    }

    /// The old finding that `failure` is like, if the other build fails in that very op too.
    pub(super) fn old_cause(&mut self, case: &Case, failure: &Failure) -> Result<Option<usize>> {
        let is_like = |entry: &Entry| entry.resembles(failure) || entry.is_shown_by(failure);
        let like = self.entries.iter().position(|entry| matches!(entry.standing, Standing::Old(_)) && is_like(entry));
        if like.is_none() {
            return Ok(None);
        }
        let is_there = |first: &Option<Failure>| {
            let mut all = first.iter().flat_map(Failure::with_later);
            all.any(|other| {
                (other.place == failure.place || failure.growth().is_some())
                    && fails_the_same((case, other), (case, failure))
            })
        };

        let mut check = Check::briefly(case);
        // A wrong answer of the other build must not hide its scan.
        check.lenience.growth_only = failure.growth().is_some();
        // One run shows all the wrong answers of a case.
        if !self.elsewhere.as_ref().is_some_and(|(last, first)| *last == check.case && is_there(first)) {
            self.elsewhere = Some((
                check.case.clone(),
                self.target.unhurried().expecting(failure.cause.kind()).failure_elsewhere(check)?,
            ));
        }
        Ok(like.filter(|_| self.elsewhere.as_ref().is_some_and(|(_, first)| is_there(first))))
    }

    pub(super) fn is_old(&self, case: &Case, finding: &Finding) -> bool {
        if self.target.others.is_none() || finding.held_to == HeldTo::Base {
            return false;
        }
        let failure = &finding.failure;
        let mut lenience = Lenience::default();
        // A wrong answer of the other build must not hide its scan.
        lenience.growth_only = failure.growth().is_some();
        let tries = if finding.kind() == Kind::Flaky { 3 * REPEATS } else { 1 };
        let mut others = (0..tries)
            .filter_map(|_| self.target.unhurried().failure_elsewhere(up_to(case, failure, &lenience)).ok()?);
        others.any(|other| other.with_later().any(|other| fails_the_same((case, other), (case, failure))))
    }
}

fn up_to(case: &Case, failure: &Failure, lenience: &Lenience) -> Check {
    let mut check = Check { lenience: lenience.clone(), whole_answers: false, ..Check::of(case) };
    check.case.ops.truncate(failure.step().filter(|_| failure.growth().is_none()).map_or(usize::MAX, |step| step + 1));
    check
}
