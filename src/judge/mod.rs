//! Takes a case and returns a verdict. Every driver goes through [`Judge::case`].

mod blame;
mod climb;
mod ladder;
mod observe;
mod rule;
mod rung;
mod tally;

pub(crate) use observe::{Expected, Observation, StepCost};
pub(crate) use rule::{Curve, SCREEN};
pub(crate) use rung::own_code;
pub(crate) use tally::Tally;

use crate::case::Case;
use crate::error::Result;
use crate::execute::Executor;
use crate::failure::Failure;
use serde::{Deserialize, Serialize};

pub(crate) struct Judge<'a> {
    pub executor: &'a Executor<'a>,
    pub candidate: usize,
    /// Whether contracts and situations see the ops. A survey goes without them.
    pub contracts: bool,
}

/// Asks only whether a growth that is already confirmed still shows at the small sizes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Screen {
    pub op_kind: String,
    pub counter: String,
    pub least_increment: f64,
    /// The sizes are divided by this.
    pub divisor: usize,
}

impl Judge<'_> {
    /// The first thing that goes wrong in `case`, if anything does.
    pub fn case(&self, case: &Case, screen: Option<&Screen>, tally: &mut Tally) -> Result<Option<Failure>> {
        let sizes = match &case.bystanders {
            None => vec![None],
            Some(bystanders) if bystanders.sizes.len() <= SCREEN => {
                bystanders.sizes.iter().copied().map(Some).collect()
            }
            Some(bystanders) => {
                return match screen {
                    Some(screen) => self.screen(case, bystanders, screen, tally),
                    None => self.growth(case, bystanders, tally),
                };
            }
        };
        for size in sizes {
            if let Err(failure) = self.rung(case, size, true, tally)? {
                return Ok(Some(*failure));
            }
        }
        Ok(None)
    }
}
