//! The night run: the search and the fuzzer take turns on every core, and each goes on from what the other has reached.
//!
//! All of its state is in files that the fuzzer writes as it goes, so it can be stopped at any time.

mod artifacts;
mod exchange;
mod fuzzers;
mod inputs;
mod logs;

use super::findings::Findings;
use super::length::Times;
use super::search::{self, Reach, Turn};
use super::{Length, Run, replay};
use crate::data::text::{counted, grouped};
use crate::data::{Doing, Result, Tally, Weight, bail, in_time};
use crate::report::Report;
use std::time::Duration;

pub(crate) use fuzzers::FuzzTarget;

/// Of a suite's night, if the settings give none.
const USUAL: Duration = Duration::from_secs(3_600);
/// The fuzzer has about this many turns, within these lengths. Each starts by reading all of its inputs.
const TURNS: u32 = 3;
const SHORTEST_TURN: Duration = Duration::from_secs(1);
const LONGEST_TURN: Duration = Duration::from_secs(900);

/// The fuzzer's side of one candidate's night.
struct Night<'a> {
    fuzzer: &'a FuzzTarget,
    start: Duration,
    end: Duration,
    /// The time that it has had.
    spent: Duration,
    turns: u64,
    told: logs::Told,
    exchange: exchange::Exchange,
    artifacts: artifacts::Artifacts,
}

impl FuzzTarget {
    /// Searches and fuzzes each candidate, and trims the fuzzing corpus.
    pub fn night(&self, run: &Run<'_>) -> Result<Report> {
        let time = if let Some(Length::Time(time)) = run.settings.length { time } else { USUAL / run.settings.suites };
        let times = Times::of(&run.settings.clone().time(time)).expect("it has a time");
        let files = replay::saved(run)?;
        let targets = run.targets()?;
        for kind in ["corpus", "artifacts"] {
            inputs::follow_rename(run.suite, &self.dir.join(kind))?;
        }
        let unread = inputs::sort(run.suite, &self.dir.join("corpus"))?;
        // Now too, while there is still time to mend that.
        unread.iter().for_each(|unread| run.announce(unread));
        let mut left = (1..=targets.len() as u32).rev();
        let mut report = run.report(&targets, |target, report| {
            let start = run.pace.now();
            let times = times.share(start, left.next().unwrap_or(1));
            let mut night = Night {
                fuzzer: self,
                start,
                end: times.heavy,
                spent: Duration::ZERO,
                turns: 0,
                told: <_>::default(),
                exchange: <_>::default(),
                artifacts: <_>::default(),
            };
            let timed = run.within(Some(times));
            Findings::report(timed.target(target.terms.candidate), report, |findings, report| {
                let outcome = in_time(night.pass(findings, &files, times, report));
                outcome.and(night.finish(findings, report))
            })
        });
        report.notes.add_all(Weight::Warning, unread);
        if !run.pace.is_past(None) {
            report.notes.add_all(Weight::Warning, self.trim(targets[targets.len() - 1])?);
        }
        let folder = self.folder("corpus");
        let kept = inputs::files_in(&folder)?.len();
        report.notes.remark(format!("fuzzing corpus: {} in {}", counted(kept as u64, "input"), folder.display()));
        run.conclude(report)
    }
}

impl Night<'_> {
    fn pass(
        &mut self,
        findings: &mut Findings<'_>,
        files: &replay::Files,
        times: Times,
        report: &mut Report,
    ) -> Result<()> {
        report.searched = true;
        replay::cases(findings, files, replay::Alike::Merged, &mut Tally::default(), report)?;
        self.artifacts.settle(findings, &self.fuzzer.folder("artifacts"), report)?;
        findings.target.pace.turn_to(Doing::Searching);
        let reach = Reach { times: Some(times), ops: u64::MAX };
        search::search(findings, reach, &mut |turn, findings, report| self.take(turn, findings, report), report)
            .map(drop)
    }

    /// The fuzzer gets half of the time, and gets it first.
    fn take(&mut self, turn: Turn, findings: &mut Findings<'_>, report: &mut Report) -> Result<()> {
        let target = findings.target;
        let now = target.pace.now();
        let usual = ((self.end - self.start) / (2 * TURNS)).clamp(SHORTEST_TURN, LONGEST_TURN);
        let searched = now - self.start - self.spent;
        if turn < Turn::Shallow || searched < self.spent || (self.turns > 0 && now + SHORTEST_TURN > self.end) {
            return Ok(());
        }
        let time = (usual + searched - self.spent).min(self.end.saturating_sub(now)).clamp(SHORTEST_TURN, LONGEST_TURN);
        self.turns += 1;
        let inputs = self.fuzzer.folder("corpus");
        exchange::offer(target, self.turns, &inputs)?;
        target.doing(Doing::Fuzzing, || self.fuzzer.fuzz(target, (self.turns, time), &mut self.told))?;
        self.spent += target.pace.now() - now;
        self.artifacts.settle(findings, &self.fuzzer.folder("artifacts"), report)?;
        for cases in self.exchange.take(target, self.turns, &inputs)? {
            report.tally.merge(search::among(findings, cases)?);
            if target.pace.now() > (now + time + time / 2).min(self.end) {
                break;
            }
        }
        Ok(())
    }

    fn finish(self, findings: &Findings<'_>, report: &mut Report) -> Result<()> {
        let target = findings.target;
        let logs::Told { executions, ops, warnings } = self.told;
        report.notes.add_all(Weight::Warning, warnings);
        self.artifacts.finish(target, &self.fuzzer.folder("artifacts"), report)?;
        if executions == 0 && !findings.is_done() && !target.pace.is_past(None) {
            bail!(
                "the fuzzer of suite `{}` executed nothing; see {}",
                target.suite.name,
                self.fuzzer.folder("logs").display()
            );
        }
        let rate = |ops: u64, time: Duration| grouped((ops as f64 / time.max(SHORTEST_TURN).as_secs_f64()) as u64);
        let searched = rate(report.tally.ops + report.tally.growth_ops, target.pace.now() - self.start - self.spent);
        let (executions, fuzzed) = (counted(executions, "execution"), rate(ops, self.spent));
        report.notes.remark(format!("fuzzed: {executions}, at {fuzzed} ops a second; the search ran {searched}"));
        Ok(())
    }
}
