//! The growth rule: from sizes and costs to a class, or to the size to measure next. It runs nothing.

mod curve;
mod series;

pub(crate) use curve::{Curve, FLOOR, Reading};
pub(crate) use series::{Trend, trends};

use crate::data::{Measurement, SCREEN};
use series::Series;
use std::collections::BTreeMap;

/// What exceeds its class must do so again with all sizes scaled by each of these, so that no resize causes it.
const REPEATS: [f64; 2] = [0.87, 0.74];
/// A load is quadratic if a fourfold size makes it more than this many times as dear.
const QUADRATIC_GAIN: u64 = 10;
/// Once a quadratic load has cost this much, a size below the others is tried before one above.
const DEAR_LOAD: u64 = 1 << 22;
/// Past this much, the next size would take minutes, and the pass ends.
const DEAREST_LOAD: u64 = 1 << 28;
/// No size is tried below a first one that is smaller than this.
const LEAST_TO_GO_BELOW: usize = 128;

/// From 16 to 256 units a logarithm at most doubles.
const SUSPECT_GAIN: f64 = 2.5;

/// One stream, to be measured at rising sizes.
#[derive(Clone, Copy)]
pub(crate) struct Trial<'a> {
    pub sizes: &'a [usize],
    pub warm_up: usize,
    /// Whether to go on after the first series that exceeds its class, until every one is decided.
    pub thorough: bool,
    /// Only the largest size convicts, since a buffer that is still filling looks like a leak.
    pub to_the_end: bool,
}

/// What the rule needs before it can say more.
#[derive(Debug, PartialEq)]
pub(crate) struct Next {
    pub size: usize,
    /// It is one of the first sizes, which every trial runs at.
    pub is_screen: bool,
}

/// The trend of every series, given the measurements that earlier calls asked for, in that order.
pub(crate) fn assess<'m>(trial: Trial<'_>, measured: &'m [Measurement]) -> Result<Vec<Trend<'m>>, Next> {
    let mut measured = measured.iter();
    let mut first = Pass::over(trial, None, &mut measured)?;
    let lowest = first.taken[0].size;
    let sizes: Vec<usize> =
        (lowest < trial.sizes[0]).then_some(lowest).into_iter().chain(trial.sizes.iter().copied()).collect();
    for scale in REPEATS {
        if first.exceeding.is_empty() {
            break;
        }
        let sizes: Vec<usize> = sizes.iter().map(|&size| (size as f64 * scale).ceil() as usize).collect();
        let again = Pass::over(Trial { sizes: &sizes, ..trial }, Some(&first.exceeding), &mut measured)?.exceeding;
        first.exceeding.retain(|series, _| again.contains_key(series));
    }
    let mut all = trends(&first.taken, trial.warm_up);
    all.retain(|trend| !first.exceeding.contains_key(&trend.series));
    all.extend(first.exceeding.into_values());
    Ok(all)
}

/// The kinds of op worth a trial of their own, going by a few small sizes: the steepest first. It convicts nothing.
pub(crate) fn suspects(measured: &[Measurement], warm_up: usize) -> Vec<&'static str> {
    let gain = |trend: &Trend<'_>| trend.costs[trend.costs.len() - 1] / trend.costs[0].max(1.0);
    let mut steep = trends(&Vec::from_iter(measured), warm_up);
    steep.retain(|trend| gain(trend) >= SUSPECT_GAIN && trend.curve().ends_steeply(trend.series.allowed));
    steep.sort_by(|ours, theirs| gain(theirs).total_cmp(&gain(ours)));
    let mut seen = std::collections::BTreeSet::new();
    steep.iter().map(|trend| trend.series.label.kind).filter(|kind| seen.insert(*kind)).collect()
}

type BySeries<'m> = BTreeMap<Series, Trend<'m>>;

/// One way up through the sizes.
struct Pass<'m> {
    taken: Vec<&'m Measurement>,
    /// Each as it stood when it was found to.
    exceeding: BySeries<'m>,
}

impl<'m> Pass<'m> {
    /// Goes up until no series is in doubt. A repeat follows only those that exceeded in the `first` pass.
    fn over(
        trial: Trial<'_>,
        first: Option<&BySeries<'_>>,
        measured: &mut impl Iterator<Item = &'m Measurement>,
    ) -> Result<Self, Next> {
        let mut pass = Pass { taken: Vec::new(), exceeding: BTreeMap::new() };
        for (index, &size) in trial.sizes.iter().enumerate() {
            pass.taken.push(measured.next().ok_or(Next { size, is_screen: first.is_none() && index < SCREEN })?);
            if index + 1 < SCREEN {
                continue;
            }
            let in_doubt = pass.read(trial, first, index + 1 == trial.sizes.len());
            let load = pass.quadratic_load().unwrap_or(0);
            // The scans that have been found would run at each further size, and make it four times as dear.
            let is_dear = load.max(pass.taken[index].stream) > DEAR_LOAD;
            if !in_doubt || (!pass.exceeding.is_empty() && (!trial.thorough || is_dear)) {
                break;
            }
            if index + 1 == SCREEN && load > DEAR_LOAD && trial.sizes[0] >= LEAST_TO_GO_BELOW && first.is_none() {
                pass.taken.insert(0, measured.next().ok_or(Next { size: trial.sizes[0] / 4, is_screen: false })?);
                pass.read(trial, first, false);
                if !pass.exceeding.is_empty() {
                    break;
                }
                pass.taken.remove(0);
            }
            if load > DEAREST_LOAD && index >= SCREEN {
                pass.read(trial, first, true);
                break;
            }
        }
        Ok(pass)
    }

    /// Notes the series that exceed their class, and says whether any is still in doubt.
    fn read(&mut self, trial: Trial<'_>, first: Option<&BySeries<'_>>, last: bool) -> bool {
        let mut in_doubt = false;
        for trend in trends(&self.taken, trial.warm_up) {
            let (series, curve) = (trend.series, trend.curve());
            let reading = match first.map(|first| first.get(&series)) {
                _ if self.exceeding.contains_key(&series) => continue,
                Some(None) => continue,
                _ if trial.to_the_end && !last && curve.read(series.allowed, last) == Reading::Beyond => {
                    Reading::Suspect
                }
                Some(Some(first)) if !trial.to_the_end && curve.echoes(first.curve(), series.allowed) => {
                    Reading::Beyond
                }
                Some(Some(first)) if !trial.to_the_end => curve.read_repeat(first.curve(), series.allowed, last),
                _ => curve.read(series.allowed, last),
            };
            in_doubt |= reading == Reading::Suspect;
            if reading == Reading::Beyond {
                self.exceeding.insert(series, Trend { exceeds: true, ..trend });
            }
        }
        in_doubt
    }

    /// What the latest load cost, if that grows quadratically on some counter.
    fn quadratic_load(&self) -> Option<u64> {
        let [.., lower, upper] = &self.taken[..] else { return None };
        let loads = lower.load.iter().zip(&upper.load);
        loads.filter(|&(&lower, &upper)| upper / QUADRATIC_GAIN > lower).map(|(_, &upper)| upper).max()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Class, Label, MeasuredOp};

    const TRIAL: Trial<'_> =
        Trial { sizes: &[256, 1_024, 4_096, 16_384, 65_536], warm_up: 0, thorough: false, to_the_end: false };

    fn op(cost: u64, answer_size: u64) -> MeasuredOp {
        MeasuredOp { counts: vec![cost], allowed: vec![Some(Class::Log)], answer_size, ..MeasuredOp::default() }
    }

    /// The classes of the series that exceed theirs, and the sizes that were asked for.
    fn assessed(trial: Trial<'_>, at: impl Fn(u64) -> (u64, Vec<MeasuredOp>)) -> (Vec<Class>, Vec<usize>) {
        let mut measured = Vec::new();
        loop {
            let size = match assess(trial, &measured) {
                Ok(trends) => {
                    let exceeding = trends.iter().filter(|trend| trend.exceeds).map(Trend::class).collect();
                    return (exceeding, measured.iter().map(|at| at.size).collect());
                }
                Err(next) => {
                    assert_eq!(next.is_screen, measured.len() < SCREEN);
                    next.size
                }
            };
            let (load, ops) = at(size as u64);
            measured.push(Measurement { size, load: vec![load], stream: ops.iter().map(|op| op.counts[0]).sum(), ops });
        }
    }

    /// Whether a read that costs `read` exceeds logarithmic, when each write of the load costs `write`.
    fn reading(write: fn(u64) -> u64, read: fn(u64) -> u64) -> (bool, Vec<usize>) {
        let (exceeding, sizes) = assessed(TRIAL, |n| ((0..n).map(write).sum(), vec![op(read(n), 1)]));
        (!exceeding.is_empty(), sizes)
    }

    #[test]
    fn a_finding_takes_two_repeats_and_a_pass_none() {
        assert_eq!(reading(|_| 1, |_| 9), (false, vec![256, 1_024, 4_096]));
        assert_eq!(reading(|_| 1, |n| n), (true, vec![256, 1_024, 4_096, 16_384, 223, 891, 3_564, 190, 758, 3_032]));
        let resizes = |n: u64| if n.is_power_of_two() { n } else { 1 };
        assert_eq!(reading(|_| 1, resizes), (false, vec![256, 1_024, 4_096, 16_384, 223, 891, 3_564]));
    }

    #[test]
    fn a_quadratic_load_sends_the_pass_down_and_ends_it_early() {
        assert_eq!(reading(|n| n, |n| n), (true, vec![256, 1_024, 4_096, 64, 56, 223, 891, 48, 190, 758]));
        let hidden = |n| 1_000_000 + n;
        let sizes = vec![256, 1_024, 4_096, 64, 16_384, 223, 891, 3_564, 14_255, 190, 758, 3_032, 12_125];
        assert_eq!(reading(|n| 4 * n, hidden), (true, sizes));
        // Neither a cheap quadratic load nor a dear linear one does that.
        assert_eq!(reading(|n| n / 4, hidden).1[..5], [256, 1_024, 4_096, 16_384, 65_536]);
        assert_eq!(reading(|_| 1 << 20, hidden).1[..5], [256, 1_024, 4_096, 16_384, 65_536]);
    }

    #[test]
    fn a_dear_scan_ends_a_thorough_pass_in_which_another_series_is_in_doubt() {
        let largest = |steps_for_a_unit: u64| {
            let hidden = |n| MeasuredOp { label: Label { kind: "other", shape: "" }, ..op(1_000_000 + n, 1) };
            let at = |n| (0, vec![op(steps_for_a_unit * n, 1), hidden(n)]);
            assessed(Trial { thorough: true, ..TRIAL }, at).1.into_iter().max()
        };
        assert_eq!([largest(1), largest(1_000)], [Some(65_536), Some(16_384)]);
    }

    #[test]
    fn a_glance_suspects_a_scan_and_not_a_cost_that_has_levelled_off() {
        let is_suspect = |cost: fn(u64) -> u64| {
            let at = |n| Measurement { size: n as usize, load: vec![0], stream: cost(n), ops: vec![op(cost(n), 1)] };
            !suspects(&[16, 64, 256].map(at), 0).is_empty()
        };
        assert!(is_suspect(|n| 100 + n) && is_suspect(|n| 3 + n / 32));
        assert!(!is_suspect(|n| 10 * n.min(80)) && !is_suspect(|n| n.ilog2().into()));
    }

    #[test]
    fn a_buffer_that_fills_before_the_largest_size_is_no_leak() {
        let trial = Trial { to_the_end: true, ..TRIAL };
        assert_eq!(assessed(trial, |n| (0, vec![op(n.min(20_000), 1)])).0, []);
        assert_eq!(assessed(trial, |n| (0, vec![op(n, 1)])).0, [Class::Linear]);
    }

    #[test]
    fn a_warm_up_is_not_judged_and_a_growing_answer_excuses_linear_cost_only() {
        let paid_once = |n| (0, vec![op(n, 1), op(3, 1)]);
        assert_eq!(assessed(TRIAL, paid_once).0, [Class::Linear]);
        assert_eq!(assessed(Trial { warm_up: 1, ..TRIAL }, paid_once).0, []);
        assert_eq!(assessed(TRIAL, |n| (0, vec![op(n, n)])).0, []);
        assert_eq!(assessed(TRIAL, |n| (0, vec![op(n * n, n)])).0, [Class::Worse]);
    }
}
