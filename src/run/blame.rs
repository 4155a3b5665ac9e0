//! Asks a worker for the lines behind a cost failure.

use super::Runner;
use crate::case::Case;
use crate::error::Result;
use crate::failure::{Failure, Place};
use crate::worker::{Request, Task};

impl Runner<'_> {
    /// Adds the lines to blame to a cost failure, if block counts are on.
    pub fn blame(&mut self, case: &Case<String>, failure: &mut Failure) -> Result<()> {
        let (Place::Op(step), Some(counter), true) =
            (failure.place, failure.cause.counter(), crate::probe::instrumented())
        else {
            return Ok(());
        };
        let mut case = case.clone();
        case.ops.truncate(step + 1);
        if let Some(bystanders) = &mut case.bystanders {
            // Watching is slow, so it takes the smallest sizes at which the growth shows.
            let shown = failure.growth().map(|growth| {
                let upper =
                    (1..growth.sizes.len()).find(|&rung| growth.dearest[rung] >= 2 * growth.dearest[rung - 1].max(1));
                growth.sizes[..=upper.unwrap_or(0).max(2)].rchunks(2).next().unwrap_or_default().to_vec()
            });
            bystanders.sizes = shown.unwrap_or_else(|| Vec::from_iter(failure.size));
        }
        let task = Task::Blame { case, step, counter: counter.to_owned() };
        failure.blame = self.workers.one(Request { candidate: self.candidate, task })?.blame;
        Ok(())
    }
}
