//! Finds the acceptances that count against a base, and writes one for what differs from it.

use crate::corpus::{self, Acceptance, ChangedAnswer};
use crate::data::Result;
use crate::data::Weight;
use crate::drive::{Base, Run};
use crate::report::{Finding, Report};

/// One changed answer can hide the next, so the search is made again, at most this often.
const MOST_ROUNDS: usize = 8;

/// Those that the base lacks. Once one is merged, it is the base's own behaviour.
pub(in crate::drive) fn in_force(run: &Run<'_>, base: &Base) -> Result<Vec<Acceptance>> {
    let mut all = Vec::new();
    for path in corpus::acceptances_in(&run.folders())?.iter().filter(|path| !base.has(path)) {
        all.push(Acceptance::read(path)?);
    }
    // Another version of a dependency has no files of ours to go by.
    all.retain(|acceptance| base.acceptances.is_some() || acceptance.against == base.name);
    Ok(all)
}

/// Accepts each dearer op and each changed answer. The report has what is left, which cannot be accepted.
pub(in crate::drive) fn accept(
    run: &Run<'_>,
    base: &Base,
    check: &dyn Fn(&Run<'_>) -> Result<Report>,
) -> Result<Report> {
    let mut written = Vec::new();
    for round in 1.. {
        let mut report = check(run)?;
        let mut goes_on = false;
        for candidate in &report.candidates {
            let own = report.findings.iter().filter(|finding| finding.candidate == *candidate);
            let answers = Vec::from_iter(own.filter_map(|finding| changed_answer(run, base, finding)));
            let (seed, dearer) = match report.to_accept.iter().find(|(name, ..)| name == candidate) {
                Some((_, seed, dearer)) => (*seed, dearer.clone()),
                None => (run.settings.seed, Vec::new()),
            };
            goes_on |= !answers.is_empty();
            if !(answers.is_empty() && dearer.is_empty()) {
                let acceptance = Acceptance::new(candidate, &base.name, seed, dearer, answers);
                written.push(acceptance.write(&run.folder(), |path| base.has(path))?);
            }
        }
        if !goes_on || round == MOST_ROUNDS {
            report.notes.add_all(
                Weight::Remark,
                written.iter().map(|path| format!("accepted in {}. Check it in.", path.display())),
            );
            if written.is_empty() && report.passed() {
                report.notes.remark("nothing is left to accept".to_owned());
            }
            return Ok(report);
        }
    }
    unreachable!("the last round returns")
}

/// What the reference or the stored data says is wrong stays wrong.
fn changed_answer(run: &Run<'_>, base: &Base, finding: &Finding) -> Option<ChangedAnswer> {
    let [was, now] = finding.failure.mismatch().filter(|mismatch| mismatch.is_with_base)?.excerpts.clone();
    let mut file = corpus::parse(run.suite, finding.unsaved()?.as_bytes()).ok()?;
    file.known = Some(format!("accepted against {}", base.name));
    let op = finding.ops().get(finding.failure.step()?)?.clone();
    file.case.switch().is_none().then(|| ChangedAnswer { op, was, now, case: file.render(&run.suite.name) })
}
