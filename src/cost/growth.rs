//! The growth rule: from sizes and costs to a class, or to the size to measure next. It runs nothing.

use super::series::{Series, answers_bend};
use super::{Measured, Reading, Rung, Trend, trends};
use crate::data::{Bystanders, Measurement, SCREEN};
use std::collections::BTreeMap;
use std::time::Duration;

/// What exceeds its class must do so again in this many more passes.
const REPEATS: usize = 2;
/// A load is quadratic if a fourfold size makes it more than this many times as dear.
const QUADRATIC_GAIN: u64 = 10;
/// Once a quadratic load has cost this much, a size below the others is tried before one above.
const DEAR_LOAD: u64 = 1 << 22;
/// Past this much, the next size would take minutes, and the pass ends.
const DEAREST_LOAD: u64 = 1 << 28;
/// No size is tried below a first one that is smaller than this.
const LEAST_TO_GO_BELOW: usize = 48;
const LEAST_IF_TOO_MUCH: usize = 12;

/// How far the rule follows a trial.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aim {
    /// To the first series that exceeds its class.
    First,
    /// Until every one is decided.
    All,
}

/// One stream, to be measured at rising sizes.
#[derive(Clone, Copy)]
struct Assessment<'a> {
    sizes: &'a [usize],
    warm_up: usize,
    thorough: bool,
    /// Only the largest size convicts, since a buffer that is still filling looks like a leak.
    to_the_end: bool,
    /// Past the screen, no size is taken that would be more work than this.
    dearest: Duration,
}

/// The trend of every series, or else the size that the rule needs before it can say more.
pub(crate) fn assess<'m>(
    bystanders: &Bystanders,
    aim: Aim,
    dearest: Duration,
    measured: &'m Measured,
) -> Result<Vec<Trend<'m>>, Rung> {
    let Bystanders { sizes, warm_up, .. } = bystanders;
    let trial = Assessment {
        sizes,
        warm_up: *warm_up,
        thorough: aim == Aim::All,
        to_the_end: bystanders.are_steady(),
        dearest,
    };
    let mut first = Pass::over(trial, 0, None, measured)?;
    let mut sizes = bystanders.starting_at(first.taken[0].size).sizes;
    if let [.., before, top] = first.taken[..]
        && top.next_work(before) > dearest
    {
        sizes.truncate(first.taken.len());
    }
    // A repeat that ended below the first pass would dismiss what that has found.
    let repeat = Assessment { sizes: &sizes, dearest: dearest.saturating_mul(16), ..trial };
    for pass in 1..=REPEATS {
        if first.exceeding.is_empty() {
            break;
        }
        let again = Pass::over(repeat, pass, Some(&first.exceeding), measured)?.exceeding;
        first.exceeding.retain(|series, _| again.contains_key(series));
    }
    let mut all = trends(&first.taken, trial.warm_up);
    all.retain(|trend| !first.exceeding.contains_key(&trend.series));
    all.iter_mut().for_each(|trend| trend.is_at_end = first.is_at_end);
    all.extend(first.exceeding.into_values());
    Ok(all)
}

type BySeries<'m> = BTreeMap<Series, Trend<'m>>;

/// One way up through the sizes.
struct Pass<'m> {
    taken: Vec<&'m Measurement>,
    /// Each as it stood when it was found to.
    exceeding: BySeries<'m>,
    /// It could go no further up.
    is_at_end: bool,
}

impl<'m> Pass<'m> {
    /// Goes up until no series is in doubt. A repeat follows only those that exceeded in the `first` pass.
    fn over(
        trial: Assessment<'_>,
        number: usize,
        first: Option<&BySeries<'_>>,
        measured: &'m Measured,
    ) -> Result<Self, Rung> {
        let mut pass = Pass { taken: Vec::new(), exceeding: BTreeMap::new(), is_at_end: false };
        let at = |size| {
            let rung = Rung::scaled(number, size);
            measured.get(&rung).ok_or(rung)
        };
        for (index, &size) in trial.sizes.iter().enumerate() {
            pass.taken.push(at(size)?);
            if index + 1 < SCREEN {
                continue;
            }
            pass.is_at_end = index + 1 == trial.sizes.len();
            let in_doubt = pass.read(trial, first, pass.is_at_end)
                || (index + 1 == SCREEN && answers_bend(&pass.taken, trial.warm_up));
            let load = pass.quadratic_load().unwrap_or(0);
            // The scans that have been found would run at each further size, and make it four times as dear.
            let is_dear = first.is_none() && load.max(pass.taken[index].stream) > DEAR_LOAD;
            if !in_doubt || (!pass.exceeding.is_empty() && (!trial.thorough || is_dear)) {
                break;
            }
            let is_too_much = pass.taken[index].next_work(pass.taken[index - 1]) > trial.dearest;
            // Where it is a constant that makes a load dear, so few units may only be filling a buffer.
            let least = if is_too_much && (trial.thorough || load > 0) { LEAST_IF_TOO_MUCH } else { LEAST_TO_GO_BELOW };
            if index + 1 == SCREEN && (load > DEAR_LOAD || is_too_much) && trial.sizes[0] >= least && first.is_none() {
                pass.taken.insert(0, at(trial.sizes[0] / 4)?);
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
            // Unlike the end of an axis, this convicts nothing: a bounded buffer may still be filling.
            if is_too_much {
                pass.is_at_end = true;
                break;
            }
        }
        Ok(pass)
    }

    /// Notes the series that exceed their class, and says whether any is still in doubt.
    fn read(&mut self, trial: Assessment<'_>, first: Option<&BySeries<'_>>, last: bool) -> bool {
        let trends = trends(&self.taken, trial.warm_up);
        // In a repeat, an answer may still be growing at the size where the first pass saw it bend.
        let is_awaited = |series: &Series| trends.iter().all(|trend| trend.series != *series);
        let mut in_doubt = self.taken.len() == SCREEN && first.is_some_and(|first| first.keys().any(is_awaited));
        for trend in trends {
            let series = trend.series;
            let curve = trend.curve();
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
    use crate::data::{Class, Derived, Label, MeasuredOp, Placement};

    const SIZES: [usize; 5] = [256, 1_024, 4_096, 16_384, 65_536];

    fn keys() -> Bystanders {
        Bystanders { axis: "keys".to_owned(), sizes: SIZES.into(), warm_up: 0, derived: None, wear: None }
    }

    fn op(cost: u64, answer_size: u64) -> MeasuredOp {
        MeasuredOp { counts: vec![cost], allowed: vec![Some(Class::Log)], answer_size, ..MeasuredOp::default() }
    }

    /// The classes of the series that exceed theirs, and the sizes that were asked for.
    fn assessed(along: Bystanders, aim: Aim, at: impl Fn(u64) -> (u64, Vec<MeasuredOp>)) -> (Vec<Class>, Vec<usize>) {
        let mut measured = Measured::new();
        let mut asked = Vec::new();
        loop {
            let rung = match assess(&along, aim, Duration::from_secs(1), &measured) {
                Ok(trends) => return (trends.iter().filter(|trend| trend.exceeds).map(Trend::class).collect(), asked),
                Err(rung) => rung,
            };
            let (load, ops) = at(rung.size as u64);
            let stream = ops.iter().map(|op| op.counts[0]).sum();
            measured.insert(
                rung,
                Measurement { size: rung.size, load: vec![load], stream, work: Duration::from_nanos(load >> 20), ops },
            );
            asked.push(rung.size);
        }
    }

    /// Whether a read that costs `read` exceeds logarithmic, when each write of the load costs `write`.
    fn reading(write: fn(u64) -> u64, read: fn(u64) -> u64) -> (bool, Vec<usize>) {
        let (exceeding, sizes) = assessed(keys(), Aim::First, |n| ((0..n).map(write).sum(), vec![op(read(n), 1)]));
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
    fn doubt_goes_to_no_size_that_is_too_much_work_and_convicts_nothing_there() {
        // A tenth of a millisecond for each unit.
        let at = |n: u64| ((n * 100_000) << 20, vec![op(1_000_000 + n, 1)]);
        assert_eq!(assessed(keys(), Aim::First, at), (vec![], vec![256, 1_024, 4_096, 64]));
    }

    #[test]
    fn a_scan_that_is_too_dear_to_climb_shows_on_a_few_units_whatever_the_trial_s_own_rows_add() {
        let along = Bystanders { sizes: vec![16, 64, 256, 1_024], ..keys() };
        let classes = |cost: fn(u64) -> u64| {
            let at = |n: u64| ((n * n * 30_000) << 20, vec![op(cost(n), 1), scan(n)]);
            assessed(along.clone(), Aim::All, at).0.len()
        };
        fn scan(n: u64) -> MeasuredOp {
            MeasuredOp { label: Label { kind: "other", shape: "" }, ..op(500 * n, 1) }
        }
        assert_eq!([classes(|n| 8_000 * n.max(11)), classes(|n| 8_000 * u64::from(n.max(11).ilog2()))], [2, 1]);
    }

    #[test]
    fn a_dear_scan_ends_a_thorough_pass_in_which_another_series_is_in_doubt() {
        let largest = |steps_for_a_unit: u64| {
            let hidden = |n| MeasuredOp { label: Label { kind: "other", shape: "" }, ..op(1_000_000 + n, 1) };
            let at = |n| (0, vec![op(steps_for_a_unit * n, 1), hidden(n)]);
            assessed(keys(), Aim::All, at).1.into_iter().max()
        };
        assert_eq!([largest(1), largest(1_000)], [Some(65_536), Some(16_384)]);
    }

    #[test]
    fn a_glance_suspects_a_scan_and_not_a_cost_that_has_levelled_off() {
        let is_suspect = |cost: fn(u64) -> u64| {
            let at = |n| Measurement {
                size: n as usize,
                load: vec![0],
                stream: cost(n),
                ops: vec![op(cost(n), 1)],
                ..Measurement::default()
            };
            !crate::cost::suspects(&[16, 64, 256].map(at).each_ref(), 0).is_empty()
        };
        assert!(is_suspect(|n| 100 + n) && is_suspect(|n| 3 + n / 32));
        assert!(!is_suspect(|n| 10 * n.min(80)) && !is_suspect(|n| n.ilog2().into()));
    }

    #[test]
    fn a_buffer_that_fills_before_the_largest_size_is_no_leak() {
        let derived = Derived { unit: Vec::new(), place: Placement::Below, steady: true, long: None, churn: None };
        let steady = || Bystanders { derived: Some(derived.clone()), ..keys() };
        assert_eq!(assessed(steady(), Aim::First, |n| (0, vec![op(n.min(20_000), 1)])).0, []);
        assert_eq!(assessed(steady(), Aim::First, |n| (0, vec![op(n, 1)])).0, [Class::Linear]);
    }

    #[test]
    fn a_warm_up_is_not_judged_and_a_growing_answer_excuses_linear_cost_only() {
        let paid_once = |n| (0, vec![op(n, 1), op(3, 1)]);
        assert_eq!(assessed(keys(), Aim::First, paid_once).0, [Class::Linear]);
        assert_eq!(assessed(Bystanders { warm_up: 1, ..keys() }, Aim::First, paid_once).0, []);
        assert_eq!(assessed(keys(), Aim::First, |n| (0, vec![op(n, n)])).0, []);
        assert_eq!(assessed(keys(), Aim::First, |n| (0, vec![op(n * n, n)])).0, [Class::Worse]);
    }

    #[test]
    fn an_answer_that_has_stopped_growing_excuses_nothing() {
        for page in [100, 500, 1_000, 2_000, 3_000] {
            assert_eq!(assessed(keys(), Aim::First, |n| (0, vec![op(n, n.min(page))])).0, [Class::Linear], "{page}");
            assert_eq!(assessed(keys(), Aim::First, |n| (0, vec![op(n.min(page), n.min(page))])).0, [], "{page}");
        }
    }
}
