//! One build runs the first part of a case, and the other opens the same folder and runs the rest.

use super::switches::Switches;
use crate::data::text::counted;
use crate::data::{Build, Case, Doing, Failure, Result, Tally};
use crate::drive::Target;
use crate::drive::findings::Findings;
use crate::drive::search::Turn;
use crate::judge::Lenience;
use crate::report::Report;
use crate::worker::Check;

/// Cases are run this many at a time, so that the first count however little time there is.
const TOGETHER: usize = 16;

/// The findings are of the build `to`, and `writer` is the other.
pub(super) struct Stored<'a> {
    writer: Target<'a>,
    to: Build,
    switches: Switches,
    tally: Tally,
    cases: usize,
    /// Those in which a build does not get past reopening its own data, and how the first of them failed.
    left_out: (usize, Option<Failure>),
    /// A changed format shows in every kind of read, so one finding is enough.
    has_failed: bool,
}

impl<'a> Stored<'a> {
    pub fn new(writer: Target<'a>, to: Build) -> Self {
        let switches = Switches::default();
        Stored {
            writer: writer.alone(),
            to,
            switches,
            tally: Tally::default(),
            cases: 0,
            left_out: (0, None),
            has_failed: false,
        }
    }

    pub fn take(&mut self, turn: Turn, findings: &mut Findings<'_>) -> Result<()> {
        let writer = self.writer;
        writer.doing(Doing::Reopening, || {
            let cases = match turn {
                _ if self.has_failed => Vec::new(),
                Turn::Shallow => Switches::first(writer, self.to)?,
                Turn::Deep => self.switches.on_large_states(writer, self.to)?,
                Turn::Later => self.switches.other_small_ones(writer, self.to)?,
                _ => Vec::new(),
            };
            cases
                .chunks(TOGETHER)
                .try_for_each(|cases| if self.has_failed { Ok(()) } else { self.check(cases.to_vec(), findings) })
        })
    }

    fn check(&mut self, mut cases: Vec<Case>, findings: &mut Findings<'_>) -> Result<()> {
        let target = findings.target;
        let run = |target: Target<'_>, cases: &[Case], tally: &mut Tally| {
            target.ask_all(cases.iter().map(Check::briefly).collect(), tally)
        };

        // What a build cannot do with its own data says nothing of the change.
        let all = cases.len();
        for control in [self.writer].into_iter().chain((self.to == Build::Base).then_some(target.alone())) {
            let mut failures = run(control, &cases, &mut Tally::default())?.into_iter().map(|outcome| outcome.err());
            cases.retain(|_| {
                failures.next().flatten().map(|failed| _ = self.left_out.1.get_or_insert(failed.failure)).is_none()
            });
        }
        let outcomes = run(target, &cases, &mut self.tally)?;
        self.cases += all;
        self.left_out.0 += all - cases.len();

        let before = findings.new_ones();
        for (case, outcome) in cases.iter().zip(outcomes) {
            let Some(failed) = outcome.err().filter(|_| !self.has_failed) else { continue };
            if findings.trace(case, &failed.failure)?.is_none() {
                findings.settle(case, &failed.failure, &Lenience::default(), None)?;
            }
            self.has_failed = findings.new_ones() > before;
        }
        Ok(())
    }

    /// Unless it `is_owed`, the run has ended for another reason, and what is missing needs no word.
    pub fn finish(self, is_owed: bool, report: &mut Report) {
        let (what, reader, writer) = match self.to {
            Build::Base => ("the way back", "the base", "the new build"),
            Build::NewBuild => ("stored data", "the new build", "the base"),
        };
        let all = self.cases;
        if let (count, Some(failure)) = self.left_out.clone() {
            let count = if count == all { "all".to_owned() } else { count.to_string() };
            report.notes.warn(format!(
                "{what}: not checked in {count} of {all} cases, in which a build does not get past reopening its own data. {} \
                 If reopening forgets something, say so with `.on_reopen(…)`",
                self.writer.caseless(failure).headline()
            ));
        }
        match self.tally.switches {
            _ if self.has_failed || !is_owed => {}
            0 if all == 0 => report.notes.unjudged(format!("{what}: not checked")),
            0 if self.left_out.0 == all => {}
            0 => report.notes.remark(format!("{what}: there is none in `env.dir()`")),
            count => report.notes.remark(format!(
                "{what}: {reader} opened what {writer} had stored, in {}: {}",
                counted(count, "case"),
                self.switches.reach()
            )),
        }
    }
}
