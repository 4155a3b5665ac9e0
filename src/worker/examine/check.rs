//! Judges a case in the way that its purpose asks for.

use super::examiner::{Answers, Examiner};
use crate::data::{Case, Failure, Purpose, Result, Scale, Tally};
use crate::judge::{Excess, Sought, Standard};

impl Examiner<'_> {
    /// The first thing that goes wrong in `case` under the suite's contract, if anything does.
    pub fn check(&self, case: &Case, tally: &mut Tally) -> Result<Option<Failure>> {
        if let Some(sought) = self.sought {
            return self.seek(case, sought, tally);
        }
        match case.purpose() {
            Purpose::Plain => {
                let judged = self.at_size(case, None, Standard::Contract(None), Answers::Compared, tally)?;
                Ok(judged.err().map(|failure| *failure))
            }
            Purpose::Scaled(bystanders, scale) => self.scaled(case, bystanders, scale, tally),
            Purpose::Faulted => self.faulted(case, None, tally),
            Purpose::Switched => self.switched(case, tally),
        }
    }

    /// Looks for one cost, in place of all that the contract asks.
    fn seek(&self, case: &Case, sought: &Sought, tally: &mut Tally) -> Result<Option<Failure>> {
        let standard = Standard::Survey(Some(sought));
        match (sought.excess, case.purpose()) {
            (Excess::Class(_), Purpose::Scaled(bystanders, Scale::Growth)) => {
                self.follow(case, bystanders, standard, tally)
            }
            (Excess::Class(_), _) => Ok(None),
            (Excess::Cost { .. }, _) => Ok(match self.at_first_size(case, standard, tally)? {
                Ok(measured) => sought.find(self.suite, case, &measured),
                Err(failure) => Some(*failure),
            }),
        }
    }
}
