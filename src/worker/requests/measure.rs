//! The requests for counts, and for the lines behind them.

use crate::data::{Blamed, Bystanders, Case, Measurement, Place, Result, Tally};
use crate::generate::Sampled;
use crate::judge::Standard;
use crate::worker::request::{Outcome, Request, outcome};
use crate::worker::{Examiner, StepCost};
use serde::{Deserialize, Serialize};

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
        let along = case.bystanders.as_ref().map_or("", Bystanders::held_along);
        let standard = if self.by_contract { Standard::Contract(Some(along)) } else { Standard::Survey(None) };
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
        let size = self.0.first_size();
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
