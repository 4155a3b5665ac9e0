//! Measures a profile. The survey prints it, the record saves it, and the base is compared by it.

mod changes;
mod finding;
mod trials;

pub(super) use changes::Confirm;
pub(super) use trials::{draw, draw_steady};

use super::Target;
use super::findings::Findings;
use crate::cost::{Climb, Rung};
use crate::data::{Doing, Error, Result, Tally};
use crate::judge::Lenience;
use crate::worker::Measure;

pub(super) struct Profiler<'a> {
    /// The one under test comes last.
    builds: Vec<Target<'a>>,
    pub climbs: Vec<Climb>,
    /// Ops are given the classes that the contract allows them.
    pub by_contract: bool,
    /// The time has run out, so it measures nothing more.
    late: Option<Error>,
    pub tally: Tally,
    /// The bystanders that have been loaded into the build under test.
    pub units: u64,
    /// What was left out, and why.
    pub remarks: Vec<String>,
}

impl<'a> Profiler<'a> {
    pub fn new(builds: &[Target<'a>], climbs: Vec<Climb>) -> Self {
        Profiler {
            builds: builds.iter().map(|build| build.alone()).collect(),
            climbs,
            by_contract: false,
            late: None,
            tally: Tally::default(),
            units: 0,
            remarks: Vec::new(),
        }
    }

    pub fn target(&self) -> Target<'a> {
        self.builds[self.builds.len() - 1]
    }

    /// A late error, if it has had to leave something out.
    pub fn whole(&self) -> Result<()> {
        self.late.clone().map_or(Ok(()), Err)
    }

    /// Measures, in all builds side by side, the size that `next` asks of each climb, until it asks for none.
    /// A climb in which a subject fails ends there, and all end when the time does.
    pub fn measure(&mut self, next: impl FnMut(usize, &Climb) -> Option<Rung>) -> Result<()> {
        match self.target().doing(Doing::Measuring, || self.measure_in_waves(next)) {
            Err(error) if error.is_late() => self.late = Some(error),
            outcome => outcome?,
        }
        Ok(())
    }

    fn measure_in_waves(&mut self, mut next: impl FnMut(usize, &Climb) -> Option<Rung>) -> Result<()> {
        let mut open = Vec::from_iter(0..self.climbs.len());
        loop {
            open.retain(|&index| self.climbs[index].failure.is_none());
            let wanted =
                Vec::from_iter(open.iter().filter_map(|&index| Some((index, next(index, &self.climbs[index])?))));
            if wanted.is_empty() || self.late.is_some() {
                return Ok(());
            }
            open = wanted.iter().map(|(index, _)| *index).collect();
            let request = |&(index, Rung { size, .. }): &(usize, Rung)| Measure {
                case: self.climbs[index].case.clone(),
                size,
                by_contract: self.by_contract,
            };
            let requests = Vec::from_iter(wanted.iter().map(request));
            let send = |build: &Target<'a>| build.run.workers.all(build.terms, requests.clone().into_iter());
            let mut replies = Vec::from_iter(self.builds.iter().map(send));
            for &(index, rung) in &wanted {
                let climb = &mut self.climbs[index];
                let replies = replies.iter_mut().map(|replies| replies.next().expect("each request has a reply").1);
                // All builds have a size, or none has.
                for (build, reply) in replies.collect::<std::result::Result<Vec<_>, _>>()?.into_iter().enumerate() {
                    self.tally.merge(reply.tally);
                    match reply.outcome {
                        Ok(measurement) => _ = climb.measured[build].insert(rung, measurement),
                        Err(failed) => _ = climb.failure.get_or_insert((build, failed.failure)),
                    }
                }
                self.units += rung.size as u64;
            }
        }
    }

    /// The same, but a trial in which an op fails starts again without that kind, so that the others are measured.
    pub fn measure_what_runs(
        &mut self,
        findings: &mut Findings<'_>,
        mut next: impl FnMut(usize, &Climb) -> Option<Rung>,
    ) -> Result<()> {
        loop {
            self.measure(&mut next)?;
            let mut starts_again = false;
            for index in 0..self.climbs.len() {
                starts_again |= self.get_past_failure(index, findings)?;
            }
            if !starts_again {
                return Ok(());
            }
        }
    }

    fn get_past_failure(&mut self, index: usize, findings: &mut Findings<'_>) -> Result<bool> {
        let target = self.target();
        let climb = &mut self.climbs[index];
        // One that has no ops left has been given up.
        let Some((build, failure)) = climb.failure.as_ref().filter(|_| !climb.case.ops.is_empty()) else {
            return Ok(false);
        };
        let mut case = target.suite.parse(&climb.case)?;
        // The base has got through that size.
        if *build > 0 && !findings.is_done() && findings.trace(&case, failure)?.is_none() {
            findings.settle(&case, failure, &Lenience::default(), None)?;
        }
        let why = match findings.count_as_known(&case, failure)? || findings.count_as_earlier(failure, "") {
            true => "That is known.".to_owned(),
            false => target.caseless(failure.clone()).headline(),
        };
        let kind = failure.step().map(|step| case.ops[step].kind);
        let what = kind.map_or_else(|| "was given up".to_owned(), |kind| format!("went without `{kind}`"));
        let whose = if build + 1 < self.builds.len() { "in the base: " } else { "" };
        let remark = format!("{whose}A trial along `{}` {what}. {why}", case.axis());
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
        case.ops.retain(|op| kind.is_some_and(|kind| op.kind != kind));
        let failure = climb.failure.take().filter(|_| case.ops.is_empty());
        let dearest = climb.dearest;
        *climb = Climb::new(case.to_text(), climb.role, self.builds.len());
        climb.dearest = dearest;
        climb.failure = failure;
        Ok(!case.ops.is_empty())
    }
}
