//! Runs a case on its bystanders, at each size that is needed.

use super::examiner::{Answers, Examiner};
use crate::cost::{self, Aim, Measured};
use crate::data::{Blamed, Bystanders, Case, Failure, Judged, Measurement, Purpose, Result, SCREEN, Scale, Tally};
use crate::execute::{Plan, Watch, Who};
use crate::judge::{self, Screen, Standard};
use crate::probe::blame;

impl Examiner<'_> {
    pub(super) fn scaled(
        &self,
        case: &Case,
        bystanders: &Bystanders,
        scale: Scale,
        tally: &mut Tally,
    ) -> Result<Option<Failure>> {
        tally.trials += 1;
        let standard = Standard::Contract(Some(bystanders.held_along()));
        match scale {
            Scale::BigState => self.big_state(case, bystanders.sizes[0], tally),
            Scale::Growth => self.follow(case, bystanders, standard, tally),
            Scale::EachSize => {
                for &size in &bystanders.sizes {
                    if let Err(failure) = self.at_size(case, Some(size), standard, Answers::Compared, tally)? {
                        return Ok(Some(*failure));
                    }
                }
                Ok(None)
            }
        }
    }

    fn big_state(&self, case: &Case, size: usize, tally: &mut Tally) -> Result<Option<Failure>> {
        let mut own = Tally::default();
        let examiner = Examiner { answers_only: true, ..*self };
        let judged = examiner.at_size(case, Some(size), Standard::Survey(None), Answers::Compared, &mut own);
        tally.merge(Tally { big_states: std::mem::take(&mut own.largest), ..own });
        Ok(judged?.err().map(|failure| *failure))
    }

    /// What the stream costs on `size` bystanders. Contracts, surveys, records and bases all go by this.
    pub fn measure(
        &self,
        case: &Case,
        size: usize,
        standard: Standard<'_>,
        tally: &mut Tally,
    ) -> Result<Judged<Measurement>> {
        self.weighed(|| match case.is_steady() {
            true => self.held_after(case, size, standard, tally),
            false => self.at_size(case, Some(size), standard, Answers::Unchecked, tally),
        })
    }

    fn weighed(&self, measure: impl FnOnce() -> Result<Judged<Measurement>>) -> Result<Judged<Measurement>> {
        let (judged, work) = self.weighing(measure);
        Ok(judged?.map(|measurement| Measurement { work, ..measurement }))
    }

    pub fn screen(&self, case: &Case, screen: &Screen, tally: &mut Tally) -> Result<Option<Failure>> {
        let Purpose::Scaled(bystanders, Scale::Growth) = case.purpose() else {
            return self.check(case, tally);
        };
        let standard = self
            .sought
            .map_or(Standard::Contract(Some(bystanders.held_along())), |sought| Standard::Survey(Some(sought)));
        let mut measured = Vec::new();
        for size in &bystanders.sizes[..SCREEN] {
            match self.measure(case, size / screen.divisor, standard, tally)? {
                Ok(measurement) => measured.push(measurement),
                Err(failure) => return Ok(Some(*failure)),
            }
        }
        Ok(screen.judge(&self.suite.counters, &measured, bystanders.warm_up))
    }

    /// Measures the sizes that the growth rule asks for, and gives the plainest growth past a class.
    pub(super) fn follow(
        &self,
        case: &Case,
        bystanders: &Bystanders,
        standard: Standard<'_>,
        tally: &mut Tally,
    ) -> Result<Option<Failure>> {
        let compares = matches!(standard, Standard::Contract(_)) && !self.lenience.growth_only && !case.is_steady();
        let mut measured = Measured::new();
        loop {
            let rung = match cost::assess(bystanders, Aim::First, self.dearest, &measured) {
                Ok(trends) => {
                    judge::note_cut_short(self.suite, bystanders, &trends, tally);
                    return Ok(judge::against_contract(&self.suite.counters, &bystanders.axis, &trends, tally));
                }
                Err(rung) => rung,
            };
            let judged = match compares && measured.len() < SCREEN {
                true => self.weighed(|| self.at_size(case, Some(rung.size), standard, Answers::Compared, tally)),
                false => self.measure(case, rung.size, standard, tally),
            };
            match judged? {
                Ok(measurement) => _ = measured.insert(rung, measurement),
                Err(failure) => return Ok(Some(*failure)),
            }
        }
    }

    fn held_after(
        &self,
        case: &Case,
        size: usize,
        standard: Standard<'_>,
        tally: &mut Tally,
    ) -> Result<Judged<Measurement>> {
        // The stream alone shows which class the contract gives it.
        let alone =
            Examiner { is_steady: true, ..*self }.at_size(case, Some(0), standard, Answers::Unchecked, tally)?;
        let Ok(alone) = alone else { return Ok(alone) };
        let script = self.script(case, Some(size))?;
        case.bystanders.iter().for_each(|bystanders| tally.reach(&bystanders.axis, size));
        self.executor.position.set_size(Some(size));
        let history = self.executor.hold(&script, Who::Candidate(self.candidate))?;
        Ok(judge::held(&self.suite.counters, alone, size, (&script, history), tally))
    }

    /// With two sizes, the lines of op `step` that grow from one to the other. Otherwise its hottest lines.
    pub fn blame(&self, case: &Case, step: usize, counter: &str) -> Result<Vec<Blamed>> {
        let profile = |size: Option<usize>| {
            let script = self.script(case, size)?;
            let plan = Plan { watch: Watch::Profiled(step, counter), ..self.plan(&script, size, Answers::Unchecked) };
            self.run(&script, plan, size, Standard::Survey(None), &mut Tally::default(), |_| ())
                .map(|_| blame::take(counter))
        };
        Ok(match case.bystanders.as_ref().map_or(&[][..], |bystanders| &bystanders.sizes) {
            &[lower, upper] => blame::growing(&profile(Some(lower))?, profile(Some(upper))?, upper - lower, counter),
            sizes => blame::hottest(profile(sizes.first().copied())?, counter),
        })
    }
}
