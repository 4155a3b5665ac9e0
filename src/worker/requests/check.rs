//! The requests for a verdict on cases.

use crate::corpus::CaseFile;
use crate::data::{Case, Failure, Result, Tally};
use crate::generate::{Recipe, Sampled};
use crate::judge::{self, Lenience, Screen, Sought};
use crate::probe::coverage;
use crate::worker::Examiner;
use crate::worker::request::{Outcome, Request, outcome};
use serde::{Deserialize, Serialize};
use std::time::Duration;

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
    /// If there is one, doubt takes a trial to no size that would be more work.
    pub dearest: Option<Duration>,
}

impl Check {
    /// It also asks what the contract allows the op at fault.
    pub fn of_saved(file: &CaseFile) -> Check {
        Check { asked: judge::saved::ops_to_ask_about(file).collect(), ..Check::of(&file.case) }
    }

    /// For a failure that only has to be told from others.
    pub fn briefly(case: &Case) -> Check {
        Check { whole_answers: false, ..Check::of(case) }
    }

    /// For a failure that is to be shown.
    pub fn of(case: &Case) -> Check {
        Check {
            case: case.to_text(),
            screen: Default::default(),
            lenience: Default::default(),
            sought: Default::default(),
            whole_answers: true,
            asked: Default::default(),
            dearest: None,
        }
    }
}

impl Request for Check {
    type Output = ();

    fn case(&self, suite: &Sampled, _: usize) -> Result<Case> {
        suite.parse(&self.case)
    }

    fn carry_out(&self, examiner: Examiner<'_>, tally: &mut Tally) -> Result<Outcome<()>> {
        let case = self.case(examiner.suite, 0)?;
        let examiner = Examiner {
            lenience: &self.lenience,
            sought: self.sought.as_ref(),
            whole_answers: self.whole_answers,
            asked: &self.asked,
            dearest: self.dearest.unwrap_or(Duration::MAX),
            ..examiner
        };
        let failure = match &self.screen {
            Some(screen) => examiner.screen(&case, screen, tally)?,
            None => examiner.check(&case, tally)?,
        };
        Ok(outcome(failure.map_or(Ok(()), |failure| Err(failure.into())), examiner))
    }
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

/// Judges many cases under the suite's contract. It fails only by taking its worker down.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct CheckAll {
    pub cases: Vec<Recipe>,
    pub lenience: Lenience,
    pub stops_at_a_hit: bool,
    /// If there is one, doubt takes a trial to no size that would be more work.
    pub dearest: Option<Duration>,
    /// The tally is to say which functions have run.
    pub tells_reach: bool,
}

impl Request for CheckAll {
    type Output = Vec<Hit>;

    fn case(&self, suite: &Sampled, index: usize) -> Result<Case> {
        self.cases[index.min(self.cases.len() - 1)].case(suite)
    }

    fn carry_out(&self, examiner: Examiner<'_>, tally: &mut Tally) -> Result<Outcome<Vec<Hit>>> {
        let dearest = self.dearest.unwrap_or(Duration::MAX);
        let examiner = Examiner { lenience: &self.lenience, whole_answers: false, dearest, ..examiner };
        let mut hits = Vec::new();

        for (index, recipe) in self.cases.iter().enumerate() {
            examiner.executor.position.set_case(index);
            let case = recipe.case(examiner.suite)?;
            let before = tally.ops;
            let failure =
                examiner.check(&case, tally)?.and_then(|failure| judge::unless_dropped(&case, failure, tally));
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
        if self.tells_reach {
            tally.reached = coverage::take();
        }
        Ok(Ok(hits))
    }
}
