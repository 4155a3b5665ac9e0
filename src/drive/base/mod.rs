//! Judges the working tree against a base: its answers, its work, and the data that the base has stored.

mod accept;
mod stored;
mod switches;
mod work;

pub(super) use accept::{accept, in_force};

use super::findings::Findings;
use super::length::Times;
use super::search::{Others, Reach, Turn};
use super::{Base, Target};
use crate::corpus::Acceptance;
use crate::data::in_time;

use crate::data::{Build, Kind, Result, bail};
use crate::generate::Recipe;
use crate::judge;
use crate::report::{Age, Finding, Report};
use crate::worker::Transcribe;

/// The cases that the base runs twice, before its answers are taken for right.
const STEADY_CASES: u64 = 32;

/// Replays and searches, as a run with no base does. It gives the ops that it got to.
type Search<'a> = &'a dyn Fn(&mut Findings<'_>, Reach, Others<'_>, &mut Report) -> Result<u64>;

pub(super) fn check(
    target: Target<'_>,
    base: &Base,
    acceptances: &[Acceptance],
    (search, reach): (Search<'_>, Reach),
    report: &mut Report,
) -> Result<()> {
    let swapped = target.swapped().expect("a run with a base has its workers");
    let theirs = swapped.target(target.terms.candidate);
    report.base = Some(base.name.clone());
    if !target.suite.has_reference() {
        target.doing(crate::data::Doing::Searching, || in_time(is_fit_for_a_reference(theirs.alone())))?;
    }
    let start = report.findings.len();
    let mut ops = 0;
    let outcome = Findings::report(target, report, |findings, report| {
        let mut work = work::Comparison::new(target, theirs, base, acceptances);
        let mut stored = stored::Stored::new(theirs, Build::NewBuild);
        let mut others = |turn, findings: &mut Findings<'_>, _: &mut Report| {
            stored.take(turn, findings)?;
            if findings.is_done() { Ok(()) } else { work.take(turn, findings) }
        };
        let outcome = search(findings, reach, &mut others, report).map(|done| ops = done);
        let is_owed = outcome.is_ok() && !findings.is_done();
        stored.finish(is_owed, report);
        work.finish(is_owed, report);
        outcome
    });
    let is_clean = report.findings[start..].iter().all(|finding| finding.counter().is_some());
    let outcome = outcome.and_then(|()| match base.way_back {
        true if is_clean => Findings::report(theirs.to_the_end(), report, |findings, report| {
            let mut stored = stored::Stored::new(target.to_the_end(), Build::Base);
            in_time(
                [Turn::Shallow, Turn::Deep, Turn::Later].into_iter().try_for_each(|turn| stored.take(turn, findings)),
            )?;
            stored.finish(true, report);
            Ok(())
        }),
        asked => {
            if asked {
                report.notes.remark("the way back: not checked, since the way there fails".to_owned());
            }
            Ok(())
        }
    });
    report.findings.iter_mut().for_each(|finding| finding.age = Some(Age::New));
    report.old.iter_mut().for_each(|finding| finding.age = Some(Age::Old));
    outcome.and_then(|()| {
        // With a time, it gets a round at most, and ends before the verdict is late.
        let times = reach.times.map(|times| Times { heavy: times.heavy.min(2 * target.pace.now()), ..times });
        let is_late =
            !report.passed() && times.is_some() && target.pace.is_past(reach.times.map(|times| times.end / 6));
        let reach = Reach { times, ops: if times.is_some() { ops.min(target.suite.defaults.ops) } else { reach.ops } };
        if base.accepts || is_late || (target.settings.first && !report.passed()) {
            Ok(())
        } else {
            fixed(theirs, (search, reach), report)
        }
    })
}

/// What a run of the base finds, and the working tree does not have.
fn fixed(theirs: Target<'_>, (search, reach): (Search<'_>, Reach), report: &mut Report) -> Result<()> {
    let mut of_base = Report::new(theirs.suite, theirs.settings.seed);
    Findings::report(theirs.alone(), &mut of_base, |findings, report| {
        search(findings, reach, &mut |_, _, _| Ok(()), report).map(drop)
    })?;
    let found = of_base.findings.into_iter().filter(|finding| finding.kind() != Kind::BlindProbe);
    report.fixed.extend(found.map(|finding| Finding { age: Some(Age::Fixed), ..finding.without_unsaved_case() }));
    Ok(())
}

fn is_fit_for_a_reference(theirs: Target<'_>) -> Result<()> {
    let suite = theirs.suite;
    if suite.has_rule {
        bail!(
            "suite `{}` has `.compare_by(…)` and no reference, but the base's answers can only be compared as text. \
             Put them in a form that needs no rule, such as sorted",
            suite.name
        );
    }
    let case = |index| Recipe::Plain { seed: theirs.settings.seed, index }.case(suite);
    let cases: Vec<_> = (0..STEADY_CASES.min(suite.defaults.ops / 64 + 1)).map(case).collect::<Result<_>>()?;
    let tell = || {
        // A hash map's order, or an address, may be the same for as long as a process lives.
        theirs.workers.restart();
        let requests = cases.iter().map(|case| Transcribe { case: case.to_text(), size: None, with_text: true });
        theirs.ask_all(requests.collect(), &mut <_>::default())
    };
    for (case, told) in cases.iter().zip(tell()?.into_iter().zip(tell()?)) {
        if let (Ok(first), Ok(second)) = told {
            judge::varies(&suite.script(case, None)?, [&first, &second]).map_or(Ok(()), Err)?;
        }
    }
    Ok(())
}
