//! Searches for failures, for as long as the run is.

mod big;
mod faults;
mod glance;
mod growth;
mod plan;
mod pursuit;
mod steering;

pub(super) use plan::Turn;

use super::findings::Findings;
use super::length::{Times, dearest_in};
use super::{Target, axes};
use crate::cost::FOR_DOUBT;
use crate::data::text::{counted, listed};
use crate::data::{Doing, Result, Tally, Weight, in_time};
use crate::generate::Recipe;
use crate::judge::coverage;
use crate::report::{Again, Report};
use crate::worker::{self, Hit, Reply};
use plan::Schedule;
use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;
use steering::{Batch, Steering};

/// The functions that a report's text names.
const NAMED: usize = 8;

/// The checks that are not the search's own, which have their turns in its pauses.
pub(super) type Others<'o> = &'o mut dyn FnMut(Turn, &mut Findings<'_>, &mut Report) -> Result<()>;

/// What a pause may have, in order.
#[derive(Clone, Copy, Debug)]
enum Step {
    Others,
    Growth,
    Faults,
    Leaks,
    Wear,
    BigStates,
}

const STEPS: [Step; 6] = [Step::Others, Step::Growth, Step::Faults, Step::Leaks, Step::Wear, Step::BigStates];
/// Of all work, cases with no bystanders are owed one part in so many, and so are faults.
const SHARE: u32 = 4;
/// In the first round they get it after each so many batches, since a few trials may be most of a run.
const BATCHES: usize = 8;

/// How far a search is to go.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub times: Option<Times>,
    pub ops: u64,
}

struct Search<'f, 'a> {
    findings: &'f mut Findings<'a>,
    steering: Steering,
    tally: Tally,
    /// All that the run had counted at its start, and what its cases with no bystanders have since.
    work_before: Duration,
    work_of_cases: Duration,
    /// And its cases with faults.
    work_of_faults: Duration,
    /// The kinds of op that were taken out of trials to get past a finding. `None` stands for a whole trial.
    left_out: BTreeSet<Option<&'static str>>,
    /// The most work that one size of a trial may be, where nothing is in doubt.
    dearest: Duration,
    /// The ops that put a unit in and take it out, once they have been looked for.
    churning: Option<Vec<axes::PutAndRemove>>,
    growth: Growth,
    /// So far, of each fault.
    fault_cases: u64,
}

/// How far the checks of growth have come.
#[derive(Default)]
struct Growth {
    has_axes: bool,
    has_glanced: bool,
    has_watched_levels: bool,
    /// What small sizes have judged. That counts only where there is no time for a trial.
    glanced: Tally,
    /// A kind of op that looks like a scan and is being tried, with the axis.
    suspect: Option<(&'static str, String)>,
}

/// Searches until the run is over, or there are findings enough. It gives the ops that it got to.
pub(super) fn search(
    findings: &mut Findings<'_>,
    reach: Reach,
    others: Others<'_>,
    report: &mut Report,
) -> Result<u64> {
    let target = findings.target;
    let mut plan = Schedule::new(target, reach.times, reach.ops);
    let mut search = Search::new(findings);
    let outcome = in_time(search.follow(&mut plan, others, report));
    let outcome = outcome.and_then(|whole| Ok(in_time(search.judge_the_rest(&plan))?.and(whole)));
    // Faults may go past the last case, for a part of the time that is kept back.
    let last = plan.times.map(|times| (times.heavy + times.heavy / 3).min(times.checking));
    let outcome = outcome.and_then(|whole| Ok(in_time(search.catch_up_on_faults(&plan, last))?.and(whole)));
    report.notes.add_all(Weight::Warning, search.steering.warnings());
    if let Some(why) = &search.steering.dead_end {
        report.notes.unjudged(why.clone());
    } else if let (Ok(whole), false) = (&outcome, search.findings.is_done()) {
        search.review(&plan, whole.is_none(), report);
    }
    if reach.times.is_some() && !target.pace.goes_by_work {
        report.notes.remark(how_to_repeat(target, plan.ops));
    }
    report.tally.merge(search.tally);
    outcome.map(|_| plan.ops)
}

fn how_to_repeat(target: Target<'_>, ops: u64) -> String {
    let seed = target.settings.seed;
    let settings = match target.again() {
        Again::Cli { .. } => format!("run {} --seed {seed} --ops {ops}", target.suite.name),
        _ => format!("TWINCHECK_SEED={seed} TWINCHECK_OPS={ops}"),
    };
    format!("to repeat this search: {settings}")
}

/// Searches just these cases.
#[cfg(feature = "cli")]
pub(super) fn among(findings: &mut Findings<'_>, cases: Vec<Recipe>) -> Result<Tally> {
    let mut search = Search::new(findings);
    search.run(&mut cases.chunks(16).map(<[Recipe]>::to_vec)).map(|()| search.tally)
}

impl<'f, 'a> Search<'f, 'a> {
    fn new(findings: &'f mut Findings<'a>) -> Self {
        Search {
            steering: Steering::of(findings),
            work_before: findings.target.pace.work(),
            work_of_cases: Duration::ZERO,
            work_of_faults: Duration::ZERO,
            findings,
            tally: Default::default(),
            left_out: Default::default(),
            dearest: dearest_in(0),
            churning: None,
            growth: Default::default(),
            fault_cases: 0,
        }
    }

    fn is_over(&self) -> bool {
        self.findings.is_done() || self.steering.dead_end.is_some()
    }

    fn target(&self) -> Target<'a> {
        self.steering.target(self.findings.target)
    }

    fn follow(&mut self, plan: &mut Schedule<'_>, others: Others<'_>, report: &mut Report) -> Result<()> {
        loop {
            let (end, most) = (plan.end(), if plan.round == 0 && plan.has_been_shallow { BATCHES } else { usize::MAX });
            let mut taken = 0;
            self.run_until(end, &mut plan.by_ref().take(most).inspect(|_| taken += 1))?;
            if taken == most && !self.is_over() {
                self.catch_up(plan)?;
                continue;
            }
            let Some(turn) = plan.turn().filter(|_| !self.is_over()) else { return Ok(()) };
            for step in STEPS {
                if self.is_over() || plan.is_time_up() {
                    return Ok(());
                }
                match (step, turn) {
                    (Step::Growth, _) if turn >= Turn::Shallow => self.start_growth(plan)?,
                    (Step::Others, _) => others(turn, self.findings, report)?,
                    (Step::Faults, _) => self.inject_faults(plan, turn)?,
                    (Step::Leaks, _) if turn >= Turn::Shallow => self.watch_levels(report)?,
                    (Step::Wear, Turn::Deep) => self.wear_bystanders(plan)?,
                    (Step::BigStates, Turn::Deep) => self.start_big_states(plan)?,
                    (Step::BigStates, Turn::EndOfRound) if plan.is_whole() => self.big_states(plan, usize::MAX)?,
                    _ => continue,
                }
                self.steering = Steering::of(self.findings);
                let target = self.target();
                // The verdict is settled, and a base takes twice as long as other runs.
                if target.others.is_some() && target.settings.length.is_none() && self.findings.new_ones() > 0 {
                    plan.times.iter_mut().for_each(|times| times.heavy = times.heavy.min(times.end / 6));
                    plan.has_been_shallow |= turn >= Turn::Shallow;
                }
                self.catch_up(plan)?;
            }
            plan.has_been_shallow |= turn == Turn::Shallow;
            if turn == Turn::EndOfRound && !plan.start_next_round() {
                return Ok(());
            }
            self.dearest = dearest_in(plan.round);
        }
    }

    /// Cases find the most for their work, so they get a share of it however dear the other checks are.
    fn catch_up(&mut self, plan: &mut Schedule<'_>) -> Result<()> {
        let owed = self.share().saturating_sub(self.work_of_cases);
        let ops = owed.div_duration_f64(self.work_of_cases.max(Duration::from_nanos(1))) * plan.ops as f64;
        if !plan.is_time_up() {
            self.run_until(plan.end(), &mut plan.ahead(ops as u64))?;
        }
        if plan.has_been_shallow { self.catch_up_on_faults(plan, plan.times.map(|times| times.heavy)) } else { Ok(()) }
    }

    fn share(&self) -> Duration {
        (self.target().pace.work() - self.work_before) / SHARE
    }

    fn review(&mut self, plan: &Schedule<'_>, is_cut: bool, report: &mut Report) {
        let target = self.findings.target;
        let is_left_out = |kind: &str| {
            self.left_out.iter().any(|other| other.is_none_or(|other| other == kind))
                || self.steering.kinds().any(|other| other == kind)
        };
        let blind = coverage::of_search(target.suite, &self.tally, &plan.axes, &is_left_out, is_cut, &mut report.notes);
        report.findings.extend(blind.map(|failure| target.caseless(failure)));
        self.review_growth(report);
        self.review_faults(report);

        // With two builds, the blocks may be the other's.
        if target.others.is_none() && plan.round + u64::from(!is_cut) > 0 {
            let (unreached, all) = crate::probe::coverage::unreached(&std::mem::take(&mut self.tally.reached));
            let more = if unreached.len() > NAMED { ", …" } else { "" };
            let names = listed(unreached.iter().take(NAMED).map(|function| &function.name));
            let all = counted(all as u64, "function");
            let warning = format!("no case reached {} of {all}: {names}{more}", unreached.len());
            report.notes.add_all(Weight::Warning, (!unreached.is_empty()).then_some(warning));
            report.unreached.extend(unreached);
        }
    }

    fn run(&mut self, batches: &mut dyn Iterator<Item = Batch>) -> Result<()> {
        self.run_until(None, batches)
    }

    /// Each batch is run under the steering that those before it have led to. Those that were sent
    /// ahead under another are sent again, so that the number of jobs changes nothing.
    fn run_until(&mut self, end: Option<Duration>, batches: &mut dyn Iterator<Item = Batch>) -> Result<()> {
        let mut waiting = VecDeque::<Batch>::new();
        while !self.is_over() {
            let target = self.target();
            let steering = self.steering.clone();
            let sent = RefCell::new(VecDeque::new());
            let stops_at_a_hit = target.settings.first && self.findings.is_empty();
            let dearest = Some(self.dearest * FOR_DOUBT);
            let tells_reach = target.others.is_none() && self.dearest == dearest_in(0);
            let requests = std::iter::from_fn(|| waiting.pop_front().or_else(|| batches.next())).map(|batch| {
                sent.borrow_mut().push_back(batch.clone());
                let lenience = steering.lenience.clone();
                worker::CheckAll { cases: steering.steer(batch), lenience, stops_at_a_hit, dearest, tells_reach }
            });
            let mut replies = target.run.workers.all(target.terms, requests);
            while end.is_none_or(|end| target.pace.now() < end) {
                let doing =
                    |batch: Option<&Batch>| batch.and_then(|it| it.first()).map_or(Doing::Searching, Recipe::doing);
                let awaited = doing(sent.borrow().front());
                let Some((request, reply)) = target.doing(awaited, || replies.next()) else { break };
                let doing = doing(sent.borrow_mut().pop_front().as_ref());
                let reply = reply?;
                self.work_of_cases += if doing == Doing::Searching { reply.tally.work } else { Duration::ZERO };
                target.doing(doing, || self.take_in(request, reply))?;
                self.steering = Steering::of(self.findings);
                if self.is_over() || self.steering != steering {
                    break;
                }
            }
            drop(replies);
            if self.steering == steering {
                break;
            }
            waiting = sent.into_inner().into_iter().chain(waiting).collect();
        }
        Ok(())
    }

    fn take_in(&mut self, mut request: worker::CheckAll, mut reply: Reply<Vec<Hit>>) -> Result<()> {
        loop {
            let before = self.tally.ops + self.tally.growth_ops;
            self.findings.count_cases(reply.tally.cases + reply.tally.trials);
            self.tally.merge(reply.tally);
            let lost = match reply.outcome {
                Ok(hits) => {
                    for hit in hits {
                        self.pursue(request.cases[hit.index].clone(), hit.failure, hit.ops, before + hit.ops_so_far)?;
                    }
                    return Ok(());
                }
                Err(lost) => lost,
            };
            // A case took its worker down, and with it all that was known of the others.
            let rest = request.cases.split_off(lost.index.min(request.cases.len() - 1) + 1);
            let recipe = request.cases.pop().expect("the lost one");
            if !request.cases.is_empty() {
                self.take_in(request.clone(), self.target().ask(request.clone())?)?;
            }
            self.pursue_lost(recipe, lost.failure)?;
            // What is left of the batch goes by what has been learned, since every loss takes time.
            self.steering = Steering::of(self.findings);
            if rest.is_empty() || self.is_over() {
                return Ok(());
            }
            request.cases = self.steering.steer(rest);
            reply = self.target().ask(request.clone())?;
        }
    }
}
