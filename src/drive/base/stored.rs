//! One build runs the first part of a case, and the other opens the same folder and runs the rest.

use super::switches::Switches;
use crate::data::Weight;
use crate::data::text::counted;
use crate::data::{Build, Case, Result, Tally};
use crate::drive::Target;
use crate::drive::findings::Findings;
use crate::judge::Lenience;
use crate::report::Report;
use crate::worker::Check;

/// The findings are of the build `to`, and `writer` is the other.
pub(super) fn check(findings: &mut Findings<'_>, writer: Target<'_>, to: Build, report: &mut Report) -> Result<()> {
    let target = findings.target;
    let what = if to == Build::Base { "the way back" } else { "stored data" };
    let mut switches = Switches::choose(writer.alone(), to)?;
    let mut cases = std::mem::take(&mut switches.cases);
    let run = |target: Target<'_>, cases: &[Case], tally: &mut Tally| {
        let checks = cases.iter().map(Check::briefly);
        target.ask_all("reopening", checks.collect(), tally)
    };

    // What a build cannot do with its own data says nothing of the change.
    let all = cases.len();
    let mut why = None;
    for control in [writer].into_iter().chain((to == Build::Base).then_some(target)) {
        let mut outcomes = run(control.alone(), &cases, &mut Tally::default())?.into_iter();
        cases.retain(|_| {
            outcomes
                .next()
                .and_then(|outcome| outcome.err())
                .map(|failed| _ = why.get_or_insert(failed.failure))
                .is_none()
        });
    }
    if let Some(failure) = why {
        let count = if cases.is_empty() { "all".to_owned() } else { (all - cases.len()).to_string() };
        report.notes.warn(format!(
            "{what}: not checked in {count} of {all} cases, in which a build does not get past reopening its own data. {} \
             If reopening forgets something, say so with `.on_reopen(…)`",
            target.caseless(failure).headline()
        ));
    }

    let mut tally = Tally::default();
    let before = findings.new_ones();
    for (case, outcome) in cases.iter().zip(run(target, &cases, &mut tally)?) {
        let Err(failed) = outcome else { continue };
        if findings.trace(case, &failed.failure)?.is_none() {
            findings.settle(case, &failed.failure, &Lenience::default(), None)?;
        }
        // A changed format shows in every kind of read.
        if findings.new_ones() > before {
            return Ok(());
        }
    }
    let (reader, writer) =
        if to == Build::Base { ("the base", "the new build") } else { ("the new build", "the base") };
    report.notes.add_all(
        Weight::Remark,
        match tally.switches {
            0 if cases.is_empty() => None,
            0 => Some(format!("{what}: there is none in `env.dir()`")),
            count => Some(format!(
                "{what}: {reader} opened what {writer} had stored, in {}: {}",
                counted(count, "case"),
                switches.reach()
            )),
        },
    );
    Ok(())
}
