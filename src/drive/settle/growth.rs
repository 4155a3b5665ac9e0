//! The steps of shrinking that only a growth finding takes.

use super::Settling;
use crate::data::{Case, DRAINED, Failure, Place, SCREEN};
use crate::judge::Screen;
use crate::shrink::Oracle;

/// Without its warm-up an op may be dearer by this factor and this count, which are noise.
const COLD_FACTOR: f64 = 1.1;
const COLD_MARGIN: f64 = 16.0;

impl Settling<'_> {
    /// Picks the cheapest quick test that the original fails.
    pub(super) fn choose_screen(&mut self, case: &Case) {
        for screen in Screen::all_for(&self.original) {
            let is_last = screen.divisor == 1;
            self.attempts.screen = Some(screen);
            if is_last || self.fails(case, &self.original.clone()).is_some() {
                return;
            }
        }
    }

    /// The case without its warm-up, unless that makes the op dearer: then the warm-up absorbs a
    /// cost that is paid only once, and the saved case would fail on code that is right.
    pub(super) fn without_warm_up(&mut self, case: &Case, failure: &Failure) -> Option<(Case, Failure)> {
        let (Place::Op(dearest), Some(growth)) = (failure.place, failure.growth()) else { return None };
        let mut cold = case.clone();
        let warm_up = std::mem::take(&mut cold.bystanders.as_mut()?.warm_up);
        let of_kind = (0..dearest).filter(|&index| case.ops[index].kind == case.ops[dearest].kind);
        let warming: Vec<usize> = of_kind.take(warm_up).collect();
        let kept = case.ops.iter().enumerate().filter(|(index, _)| !warming.contains(index)).map(|(_, op)| op.clone());
        // Measured again, so that both costs are at the sizes that attempts use.
        let warm = self.fails(case, failure).and_then(|failure| Some(failure.growth()?.dearest[SCREEN - 1]));
        let limit = warm.unwrap_or(growth.dearest[SCREEN - 1]) as f64 * COLD_FACTOR + COLD_MARGIN;
        [cold.with_ops(kept.collect()), cold].into_iter().find_map(|attempt| {
            let failure = self.fails(&attempt, failure)?;
            (failure.growth()?.dearest[SCREEN - 1] as f64 <= limit).then_some((attempt, failure))
        })
    }

    /// The case with no wear and no long values, if it needs neither.
    pub(super) fn with_plain_bystanders(&mut self, case: &Case, failure: &Failure) -> Option<(Case, Failure)> {
        let mut plain = case.clone();
        let bystanders = plain.bystanders.as_mut().filter(|bystanders| !bystanders.axis.ends_with(DRAINED))?;
        let long = bystanders.derived.as_mut().and_then(|derived| derived.long.take());
        let failure = (bystanders.wear.take().is_some() || long.is_some()).then(|| self.fails(&plain, failure))??;
        self.improved(&plain, &failure);
        Some((plain, failure))
    }

    /// The other kinds of op may only turn these bystanders into those of another axis, as marking
    /// turns pending entries into finished ones. That axis is then the one to name.
    pub(super) fn along_another_axis(&mut self, case: &Case, failure: &Failure) -> Option<(Case, Failure)> {
        let bystanders = case.bystanders.as_ref().filter(|_| failure.growth().is_some())?;
        let mut alone = case.clone();
        alone.ops.retain(|op| Some(op.kind) == failure.op_kind.as_deref());
        let mut others = self.target.suite.declared_axes();
        others.retain(|other| other.name != bystanders.axis && alone.ops.len() < case.ops.len());
        others.into_iter().find_map(|other| {
            let sizes: Vec<usize> = bystanders.sizes.iter().copied().filter(|&size| size <= other.largest).collect();
            alone.bystanders = Some((sizes.len() > SCREEN).then(|| other.at(sizes, bystanders.warm_up))?);
            let failure = self.fails(&alone, failure)?;
            self.improved(&alone, &failure);
            Some((alone.clone(), failure))
        })
    }
}
