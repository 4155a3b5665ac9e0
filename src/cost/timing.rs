//! Paired medians and their confidence range, with no assumption about the noise.

use serde::{Deserialize, Serialize};

/// Fewer pairs than this cannot give a range with 95% confidence.
pub(crate) const LEAST_PAIRS: usize = 6;

/// A kind of op is pointed out if the whole range of its change is above this share: in a count, and in time.
const DEARER_COUNT: f64 = 0.1;
const DEARER_TIME: f64 = 1.0;

/// One quantity, measured on both subjects in each pair.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Metric {
    pub name: String,
    pub baseline: Vec<f64>,
    pub candidate: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TimingVerdict {
    Verified,
    Rejected,
    Inconclusive,
}

pub(crate) fn sorted(numbers: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut numbers: Vec<f64> = numbers.into_iter().collect();
    numbers.sort_by(f64::total_cmp);
    numbers
}

pub(crate) fn median(numbers: &[f64]) -> f64 {
    let numbers = sorted(numbers.iter().copied());
    (numbers[numbers.len() / 2] + numbers[(numbers.len() - 1) / 2]) / 2.0
}

/// How many of `pairs` sorted changes to drop at each end, so that the rest span the true median
/// with at least 95% confidence. Each change is above it or below it as a coin falls.
fn dropped(pairs: usize) -> usize {
    let mut chance = 0.5f64.powi(pairs as i32);
    let mut tail = 0.0;
    let too_many = (0..pairs).position(|count| {
        tail += chance;
        chance *= (pairs - count) as f64 / (count + 1) as f64;
        tail > 0.025
    });
    too_many.unwrap_or(0).saturating_sub(1)
}

impl Metric {
    /// Each pair's change as a share of its baseline, in rising order.
    fn changes(&self) -> Vec<f64> {
        sorted(
            self.baseline
                .iter()
                .zip(&self.candidate)
                .map(|(before, after)| if before == after { 0.0 } else { (after - before) / before }),
        )
    }

    pub fn change(&self) -> f64 {
        median(&self.changes())
    }

    pub fn range(&self) -> (f64, f64) {
        let changes = self.changes();
        let dropped = dropped(changes.len());
        (changes[dropped], changes[changes.len() - 1 - dropped])
    }

    pub fn is_a_dearer_count(&self) -> bool {
        self.range().0 > DEARER_COUNT
    }

    pub fn is_a_dearer_time(&self) -> bool {
        self.range().0 > DEARER_TIME
    }

    /// Whether the candidate takes at least this share less.
    pub fn verdict(&self, saving: f64) -> TimingVerdict {
        match self.range() {
            (_, most) if most < -saving => TimingVerdict::Verified,
            (least, _) if least > -saving => TimingVerdict::Rejected,
            _ => TimingVerdict::Inconclusive,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn metric(candidate: impl IntoIterator<Item = f64>) -> Metric {
        let candidate: Vec<f64> = candidate.into_iter().collect();
        Metric { name: String::new(), baseline: vec![100.0; candidate.len()], candidate }
    }

    #[test]
    fn the_range_is_the_sign_test_s() {
        assert_eq!([2, 6, 8, 9, 10, 20, 100].map(dropped), [0, 0, 0, 1, 1, 5, 39]);
        let spread = metric((0..10).map(|step| 50.0 + f64::from(step)));
        assert_eq!(spread.range(), (-0.49, -0.42));
        assert_eq!(
            [0.05, 0.45, 0.5].map(|saving| spread.verdict(saving)),
            [TimingVerdict::Verified, TimingVerdict::Inconclusive, TimingVerdict::Rejected]
        );
    }

    #[test]
    fn noise_alone_is_seldom_verified_however_loud() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut noise = || Vec::from_iter((0..10).map(|_| 100.0 + 300.0 * rng.f64().powi(3)));
        let tries = (0..10_000).map(|_| Metric { name: String::new(), baseline: noise(), candidate: noise() });
        assert!(tries.filter(|metric| metric.verdict(0.05) == TimingVerdict::Verified).count() < 100);
    }
}
