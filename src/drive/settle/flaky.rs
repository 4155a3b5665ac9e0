//! Shrinks a failure that does not come back every time.

use super::{CONFIRMATIONS, Settling};
use crate::data::{Case, Kind, Result};
use crate::drive::REPEATS;
use crate::report::Finding;
use crate::worker::Failed;

/// A failure that is rarer than once in this many runs is left as it is.
const MOST_TRIES: usize = 50;
/// An attempt has to fail twice, so that the case does not drift to one that seldom does. It gets as many
/// runs as the original would need to fail this often.
const EXPECTED_FAILURES: usize = 4;

/// How often a case failed, in how many runs, and how it last did.
struct Rate {
    times: usize,
    tries: usize,
    last: Option<Box<Failed>>,
}

impl Settling<'_> {
    /// The finding of a case that does not always fail, or did not shrink to anything that does.
    pub(super) fn unreliable(&mut self, case: &Case) -> Result<Finding> {
        // Each run of a trial or of a hang takes too long to repeat it in every attempt.
        let is_cheap = !matches!(self.original.cause.kind(), Kind::Growth | Kind::Hang);
        // A long case may fail every time only because it has so many chances.
        let drifted = Some(self.best.0.clone()).filter(|best| is_cheap && best.ops.len() < case.ops.len());
        // A failure that has only stayed away once has yet to be shrunk.
        let was_shrunk = self.attempts.effort.attempts > 0;
        for start in drifted.into_iter().chain(is_cheap.then(|| case.clone())) {
            let rate = self.rate(&start)?;
            if rate.times == 0 || (was_shrunk && rate.times == rate.tries) {
                continue;
            }
            self.attempts.allow_for_flakes(EXPECTED_FAILURES * rate.tries.div_ceil(rate.times));
            let (shrunk, mut shrinking) = self.reduce(start, rate.last.expect("it has failed").failure)?;
            shrinking.from = Some(case.ops.len());
            let rate = self.rate(&shrunk)?;
            if rate.times > 0 {
                return Ok(Finding { shrinking, ..self.at_rate(rate) });
            }
        }
        self.best = (case.clone(), self.original.clone());
        let rate = self.rate(case)?;
        // Its last op is then the one at fault, as in any other saved case.
        if let (0, Some(step), true) = (rate.times, self.original.step(), is_cheap) {
            self.best.0.ops.truncate(step + 1);
        }
        Ok(self.at_rate(rate))
    }

    fn rate(&self, case: &Case) -> Result<Rate> {
        let (least, most) = match self.original.cause.kind() {
            Kind::Hang => (CONFIRMATIONS, CONFIRMATIONS),
            Kind::Growth => (REPEATS, REPEATS),
            _ => (REPEATS, MOST_TRIES),
        };
        let mut rate = Rate { times: 0, tries: 0, last: None };
        while rate.tries < least || (rate.tries < most && (rate.times == 0 || !rate.tries.is_multiple_of(least))) {
            rate.tries += 1;
            if let Some(failed) = self.rerun(case)? {
                rate.times += 1;
                rate.last = Some(failed);
            }
        }
        Ok(rate)
    }

    fn at_rate(&mut self, Rate { times, tries, last }: Rate) -> Finding {
        let (case, failure) = self.best.clone();
        let (failure, output) = last.map_or((failure, String::new()), |failed| (failed.failure, failed.output));
        let finding = Finding {
            recurred: (times < tries).then_some((times, tries)),
            output,
            ..self.target.finding(&case, failure)
        };
        Finding { kept: self.save(&case, finding.kind()), ..finding }
    }
}
