//! What can be asked of a worker. Each request has a reply of its own type.

use super::examiner::{Examiner, StepCost};
use crate::data::{Blamed, Case, Failure, Judged, Measurement, Place, Result, Tally};
use crate::generate::{Recipe, Sampled};
use crate::judge::{self, Lenience, Screen, Sought, Standard};
use crate::probe::coverage::{self, Reached};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) trait Request: Clone + Into<Any> {
    type Output: Serialize + DeserializeOwned;

    /// Its case with this index. Most have one.
    fn case(&self, suite: &Sampled, index: usize) -> Result<Case>;

    fn carry_out(&self, examiner: Examiner<'_>, tally: &mut Tally) -> Result<Outcome<Self::Output>>;
}

/// What was asked for, or the failure that came first.
pub(crate) type Outcome<T> = std::result::Result<T, Box<Failed>>;

#[derive(Serialize, Deserialize)]
pub(crate) struct Reply<T> {
    pub tally: Tally,
    pub outcome: Outcome<T>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Failed {
    pub failure: Failure,
    /// Which of the request's cases.
    pub index: usize,
    /// The candidate that was running, or was to run.
    pub candidate: usize,
    /// The end of what the worker printed.
    #[serde(skip)]
    pub output: String,
}

impl Failed {
    pub fn new(failure: Failure, index: usize, candidate: usize) -> Box<Failed> {
        Box::new(Failed { failure, index, candidate, output: String::new() })
    }
}

pub(super) fn outcome<T>(judged: Judged<T>, examiner: Examiner<'_>) -> Outcome<T> {
    judged.map_err(|failure| Failed::new(*failure, 0, examiner.candidate))
}

/// Judges one case under the suite's contract.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Check {
    pub case: Case<String>,
    /// If there is one, growth is judged by this quick test.
    pub screen: Option<Screen>,
    pub lenience: Lenience,
    /// If there is one, it takes the place of the contract.
    pub sought: Option<Sought>,
    pub whole_answers: bool,
    /// Ops of the case, in rising order. The tally is to say what the contract allows them.
    pub asked: Vec<usize>,
}

impl Check {
    /// For a failure that is to be shown.
    pub fn of(case: &Case) -> Check {
        let (screen, lenience, sought, asked) = Default::default();
        Check { case: case.to_text(), screen, lenience, sought, whole_answers: true, asked }
    }
}

impl Request for Check {
    type Output = ();

    fn case(&self, suite: &Sampled, _: usize) -> Result<Case> {
        suite.parse(&self.case)
    }

    fn carry_out(&self, examiner: Examiner<'_>, tally: &mut Tally) -> Result<Outcome<()>> {
        let (case, examiner) = (
            self.case(examiner.suite, 0)?,
            Examiner {
                lenience: &self.lenience,
                sought: self.sought.as_ref(),
                whole_answers: self.whole_answers,
                asked: &self.asked,
                ..examiner
            },
        );
        let failure = match &self.screen {
            Some(screen) => examiner.screen(&case, screen, tally)?,
            None => examiner.check(&case, tally)?,
        };
        Ok(outcome(failure.map_or(Ok(()), |failure| Err(failure.into())), examiner))
    }
}

/// Judges many cases under the suite's contract. It fails only by taking its worker down.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Search {
    pub cases: Vec<Recipe>,
    pub lenience: Lenience,
    pub stops_at_a_hit: bool,
}

/// A case of a search that failed.
#[derive(Serialize, Deserialize)]
pub(crate) struct Hit {
    pub index: usize,
    pub failure: Failure,
    /// What this case added to the tally's ops.
    pub ops: u64,
    /// The ops of the request up to its end, bystanders included.
    pub ops_so_far: u64,
}

impl Request for Search {
    type Output = Vec<Hit>;

    fn case(&self, suite: &Sampled, index: usize) -> Result<Case> {
        self.cases[index.min(self.cases.len() - 1)].case(suite)
    }

    fn carry_out(&self, examiner: Examiner<'_>, tally: &mut Tally) -> Result<Outcome<Vec<Hit>>> {
        let (examiner, mut hits) =
            (Examiner { lenience: &self.lenience, whole_answers: false, ..examiner }, Vec::new());
        let mut reached = Reached::default();
        coverage::take();
        for (index, recipe) in self.cases.iter().enumerate() {
            examiner.executor.position.set_case(index);
            let (case, before) = (recipe.case(examiner.suite)?, tally.ops);
            let failure =
                examiner.check(&case, tally)?.and_then(|failure| judge::unless_dropped(&case, failure, tally));
            let mut new = coverage::take();
            if case.bystanders.is_none() && !case.has_fault() && failure.is_none() {
                new.retain(|reach| reached.add(*reach));
                tally.novelties.extend((!new.is_empty()).then_some((index, new)));
            }
            hits.extend(failure.map(|failure| Hit {
                index,
                failure,
                ops: tally.ops - before,
                ops_so_far: tally.ops + tally.growth_ops,
            }));
            if self.stops_at_a_hit && !hits.is_empty() {
                break;
            }
        }
        Ok(Ok(hits))
    }
}

/// What the reference answers to each op of a case's stream, on this many bystanders.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RightAnswers {
    pub case: Case<String>,
    pub size: Option<usize>,
}

impl Request for RightAnswers {
    type Output = Vec<String>;

    fn case(&self, suite: &Sampled, _: usize) -> Result<Case> {
        suite.parse(&self.case)
    }

    fn carry_out(&self, examiner: Examiner<'_>, _: &mut Tally) -> Result<Outcome<Vec<String>>> {
        let Examiner { suite, executor, .. } = examiner;
        let (script, mut answers) = (examiner.script(&self.case(suite, 0)?, self.size)?, Vec::new());
        let mut write = |history: &crate::data::History| {
            let text = |index| Some(format!("{:?}", suite.shown(script.op(index), history.answer(index)?)));
            answers.extend((script.loaded + answers.len()..history.len()).filter_map(text));
        };
        crate::subject::own_code("an answer's `Debug`", || executor.lead(&script, &mut write))??;
        Ok(Ok(answers))
    }
}

/// What each op of a case costs and answers on this many bystanders.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Measure {
    pub case: Case<String>,
    pub size: usize,
    /// Each op is given the class that the contract allows it, and otherwise `log`.
    pub by_contract: bool,
}

impl Request for Measure {
    type Output = Measurement;

    fn case(&self, suite: &Sampled, _: usize) -> Result<Case> {
        suite.parse(&self.case)
    }

    fn carry_out(&self, examiner: Examiner<'_>, tally: &mut Tally) -> Result<Outcome<Measurement>> {
        let case = self.case(examiner.suite, 0)?;
        let standard = if self.by_contract { Standard::Contract(Some(case.axis())) } else { Standard::Survey(None) };
        Ok(outcome(examiner.measure(&case, self.size, standard, tally)?, examiner))
    }
}

/// What each op of many small cases costs and answers. It fails only by taking its worker down.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct MeasureAll {
    pub cases: Vec<Case<String>>,
    /// There are then no counts.
    pub answers_only: bool,
}

impl Request for MeasureAll {
    /// For a case that failed, the place.
    type Output = Vec<std::result::Result<Vec<StepCost>, Place>>;

    fn case(&self, suite: &Sampled, index: usize) -> Result<Case> {
        suite.parse(&self.cases[index.min(self.cases.len() - 1)])
    }

    fn carry_out(&self, examiner: Examiner<'_>, tally: &mut Tally) -> Result<Outcome<Self::Output>> {
        let examiner = Examiner { answers_only: self.answers_only, ..examiner };
        let measure = |index| {
            examiner.executor.position.set_case(index);
            let mut steps = examiner.steps(&self.case(examiner.suite, index)?, Standard::Survey(None), tally)?;
            steps.iter_mut().flatten().filter(|_| self.answers_only).for_each(|step| step.counts.clear());
            Ok(steps.map_err(|failure| failure.place))
        };
        (0..self.cases.len()).map(measure).collect::<Result<_>>().map(Ok)
    }
}

/// The bytes that the reference holds after a case at its first size, if it gets through.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ReferenceHolds(pub Case<String>);

impl Request for ReferenceHolds {
    type Output = Option<u64>;

    fn case(&self, suite: &Sampled, _: usize) -> Result<Case> {
        suite.parse(&self.0)
    }

    fn carry_out(&self, examiner: Examiner<'_>, _: &mut Tally) -> Result<Outcome<Option<u64>>> {
        let size = self.0.bystanders.as_ref().map(|bystanders| bystanders.sizes[0]);
        let script = examiner.script(&self.case(examiner.suite, 0)?, size)?;
        let history = examiner.executor.hold(&script, crate::execute::Who::Reference).ok();
        Ok(Ok(history.filter(|history| history.stop.is_none()).map(|history| history.held.into_iter().flatten().sum())))
    }
}

/// The lines behind what one op costs on one counter.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Blame {
    pub case: Case<String>,
    pub step: usize,
    pub counter: String,
}

impl Request for Blame {
    type Output = Vec<Blamed>;

    fn case(&self, suite: &Sampled, _: usize) -> Result<Case> {
        suite.parse(&self.case)
    }

    fn carry_out(&self, examiner: Examiner<'_>, _: &mut Tally) -> Result<Outcome<Self::Output>> {
        examiner.blame(&self.case(examiner.suite, 0)?, self.step, &self.counter).map(Ok)
    }
}

pub(super) fn reply<R: Request>(request: &R, examiner: Examiner<'_>) -> Result<Reply<R::Output>> {
    let (mut tally, _home) = (Tally::default(), super::here::Home::keep());
    examiner.executor.position.set_case(0);
    let outcome = request.carry_out(examiner, &mut tally);
    tally.held_back = examiner.executor.held_back.take();
    outcome.map(|outcome| Reply { tally, outcome })
}

macro_rules! requests {
    ($($(#[$only:meta])? $name:ident($request:ty),)*) => {
        /// A request on its way to another process.
        #[derive(Serialize, Deserialize)]
        pub(crate) enum Any {
            $($(#[$only])? $name($request),)*
        }

        $($(#[$only])? impl From<$request> for Any {
            fn from(request: $request) -> Any {
                Any::$name(request)
            }
        })*

        #[cfg(unix)]
        impl Any {
            /// The reply, as JSON.
            pub(super) fn reply(&self, examiner: Examiner<'_>) -> serde_json::Result<String> {
                match self {
                    $($(#[$only])? Any::$name(request) => serde_json::to_string(&reply(request, examiner)),)*
                }
            }
        }
    };
}

requests! {
    Check(Check),
    Search(Search),
    RightAnswers(RightAnswers),
    Measure(Measure),
    MeasureAll(MeasureAll),
    ReferenceHolds(ReferenceHolds),
    Blame(Blame),
    KeepImage(super::KeepImage),
    Files(super::Files),
    Tell(super::other_build::Tell),
    Leave(super::other_build::Leave),
    #[cfg(feature = "cli")] Weigh(super::compare::Weigh),
    #[cfg(feature = "cli")] Count(super::compare::Count),
    #[cfg(feature = "cli")] Time(super::compare::Time),
}
