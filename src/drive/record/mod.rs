//! Holds a run to the cost record.

mod accept;
mod file;

use super::search::Turn;
pub(super) use accept::{accept, earlier};
pub(super) use file::stale_ones;
use file::{find, how_to_accept, read, stale};

use super::findings::Findings;
use super::profile::{Confirm, Profiler};
use crate::cost::{Climb, Leeway, Profile};
use crate::data::Weight;
use crate::data::text::counted;
use crate::data::{Class, Error, Result};
use crate::judge::{self, Lenience};
use crate::probe::build;
use crate::report::{Finding, HeldTo, Report};
use std::collections::BTreeSet;
use std::path::Path;

/// The check has one turn, since it runs just what was recorded.
#[derive(Default)]
pub(super) struct Check {
    is_made: bool,
}

impl Check {
    pub fn take(&mut self, turn: Turn, findings: &mut Findings<'_>, report: &mut Report) -> Result<()> {
        if turn == Turn::Shallow {
            check(findings, report)?;
            self.is_made = true;
        }
        Ok(())
    }

    pub fn finish(self, findings: &Findings<'_>, report: &mut Report) -> Result<()> {
        if !self.is_made && !findings.is_done() {
            let path = find(findings.target, &mut Report::new(findings.target.suite, 0))?;
            report
                .notes
                .add_all(Weight::Unjudged, path.map(|path| format!("{} was not checked in full", path.display())));
        }
        Ok(())
    }
}

fn check(findings: &mut Findings<'_>, report: &mut Report) -> Result<()> {
    let target = findings.target;
    let suite = findings.target.run.suite;
    let Some(path) = find(target, report)? else { return Ok(()) };
    let mut record = read(target, &path)?;
    let mut warnings = judge::record::left_out(suite, &record);
    record.profiles.iter_mut().for_each(|profile| profile.retain(|name| suite.counter_index(name).is_some()));
    if !judge::record::has_counts(&record) && target.settings.in_ci {
        let how = "Run it as it was recorded, such as with `cargo twincheck test`";
        return Err(Error::at(&path, format_args!("no row can be checked · {}. {how}", warnings.join(" · "))));
    }
    record.profiles.retain(|profile| !profile.trials.is_empty());
    let mend = |what| format!("cost record: {what}. To mend that: {}", how_to_accept(target));
    warnings.extend(record.shortcoming.map(mend));
    report.notes.add_all(Weight::Warning, warnings);

    for failure in judge::record::unrecorded(suite, &record) {
        report.findings.push(Finding { held_to: HeldTo::Record(path.clone()), ..target.caseless(failure) });
    }
    for mut profile in record.profiles {
        report.notes.add_all(Weight::Warning, judge::record::fit_to_build(&mut profile, &suite.counters, build()));
        hold_to(&profile, &path, findings, report)?;
    }
    Ok(())
}

fn hold_to(profile: &Profile, path: &Path, findings: &mut Findings<'_>, report: &mut Report) -> Result<()> {
    let target = findings.target;
    let suite = findings.target.run.suite;
    let mut profiler = Profiler::new(&[target], profile.trials.iter().map(Climb::again).collect());
    let terms = Leeway { counters: &suite.counters, tolerance: suite.defaults.tolerance, accepted: &[] };
    let changes = profiler.changes(findings, Some(&profile.trials), terms, Confirm::OneOfEachSort)?;
    for climb in &profiler.climbs {
        let Some((_, failure)) = &climb.failure else { continue };
        let case = suite.parse(&climb.case)?;
        let what = format!("a trial of the cost record along `{}`", case.axis());
        if findings.count_as_known(&case, failure)? {
            let warning = format!("{what} was not checked, since it runs into a known finding");
            if !report.notes.has(&warning) {
                report.notes.warn(warning);
            }
        } else if !findings.has_new_like(failure) && !findings.is_done() {
            findings.settle(&case, failure, &Lenience::default(), None)?;
        }
    }
    profiler.report(findings, &changes, &HeldTo::Record(path.to_owned()))?;
    profiler.whole()?;

    let (checked, unmeasured) = judge::record::checked_rows(&changes);
    if let Some((op, axis)) = unmeasured {
        report.notes.unjudged(stale(target, path, format!("no trial measures `{op}` in `{axis}`")).to_string());
    }
    changes.trials.values().for_each(|[_, new]| new.note_reach(&mut report.tally));
    let rows = counted(checked as u64, "row");
    let units = counted(profiler.units, "unit");
    report.notes.remark(format!("cost record: {rows} checked, on {units} in all"));
    let mut said = BTreeSet::new();
    for (_, change) in changes.confirmed.iter().filter(|(_, change)| !change.is_a_rise() && said.insert(&change.op)) {
        let [was, is] = change.classes.map(Class::adjective);
        let how = how_to_accept(target);
        report
            .notes
            .warn(format!("improved: `{}` in `{}` is {is}, not {was}. To record that: {how}", change.op, change.axis));
    }
    Ok(())
}
