//! The rule that tells growth from noise, on one curve. docs/contracts.md gives the reasons.

use crate::data::{Class, SCREEN};

/// An increment smaller than this is noise: within the screen, and above it.
const SCREEN_FLOOR: f64 = 8.0;
pub(crate) const FLOOR: f64 = 32.0;
/// A screen that rises by less than its floor, but by this much and this many times as much as before, is read
/// again from one size further up. A scan of pages starts so.
const FAINT_FLOOR: f64 = 1.5;
const FAINT_RATIO: f64 = 2.5;
/// A cost that is not flat gains at least one count, and this share of what it first was, at every step.
const FLAT_SHARE: f64 = 0.04;
/// In a steady power law each increment is at least this many times the last, and those ratios are within
/// this factor of each other.
const STEADY_RATIO: f64 = 3.0;
const STEADY_SPREAD: f64 = 1.5;
/// Over two steps, a scan multiplies its cost by at least this unless a huge constant hides it. The first
/// holds of a steady power law, and the second is enough after three rises.
const STEADY_GAIN: f64 = 4.0;
const CLEAR_GAIN: f64 = 3.0;
/// Up to this size, the rows that a trial's own ops add may outnumber the bystanders.
const TINY: usize = 100;
/// Below this one they surely do, and hide some of the first increment.
const FEW: usize = 8;
/// On a line, the gains for each unit are within this factor of each other.
const LINE_SPREAD: f64 = 1.1;

/// Mean costs at sizes that grow about fourfold.
#[derive(Clone, Copy)]
pub(crate) struct Curve<'a> {
    pub sizes: &'a [usize],
    pub costs: &'a [f64],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reading {
    Within,
    /// The next size will tell more.
    Suspect,
    Beyond,
}

/// The ratio of one increment to the one before from which growth is past `class`. A fourfold size
/// gives 1 for a logarithm, 2 for a root, 4 for a line and 16 for a square.
fn boundary(class: Class) -> f64 {
    match class {
        Class::Flat | Class::Log => 1.5,
        Class::Root => 2.83,
        Class::Linear => 8.0,
        Class::Worse => f64::INFINITY,
    }
}

impl Curve<'_> {
    /// The rise in cost on the way to the size with this index, scaled to an exactly fourfold step.
    pub fn increment(&self, at: usize) -> f64 {
        let step = (self.sizes[at].max(1) as f64 / self.sizes[at - 1].max(1) as f64).max(2.0);
        (self.costs[at] - self.costs[at - 1]) * 4f64.ln() / step.ln()
    }

    /// Whether the increment is large enough to mean something, and `ratio` times the one before.
    fn rises(&self, at: usize, ratio: f64, floor: f64) -> bool {
        // With a few files for bystanders, one count for each file is all there is to see.
        let floor = floor.min(self.sizes[at].saturating_sub(self.sizes[at - 1]).max(4) as f64 / 4.0);
        let increment = self.increment(at);
        // A first rise may start a scan, as when the data outgrows a cache. It shows nothing worse than that.
        let has_ground = ratio < boundary(Class::Linear) || self.increment(at - 1) > 0.0;
        has_ground && increment >= floor && increment >= ratio * self.increment(at - 1)
    }

    /// The one rule for flat against logarithmic: a cost is flat unless every step up costs clearly more.
    fn is_flat(&self) -> bool {
        (1..self.costs.len()).any(|at| self.increment(at) < (FLAT_SHARE * self.costs[0]).max(1.0))
    }

    /// Judges the curve so far against `allowed`. `last` says that there is no larger size.
    pub fn read(&self, allowed: Class, last: bool) -> Reading {
        match self.read_rises(boundary(allowed), last) {
            Reading::Within if allowed <= Class::Log && self.is_faint() => match self.costs.len() {
                SCREEN => Reading::Suspect,
                _ => self.without_first().read(allowed, last),
            },
            Reading::Within if allowed == Class::Flat && !self.is_flat() => {
                let enough = self.costs.len() > SCREEN + 1 || (last && self.costs.len() > SCREEN);
                if enough { Reading::Beyond } else { Reading::Suspect }
            }
            reading => reading,
        }
    }

    /// Judges a repeat of `first`, from the size that it was read from: a faint rise may not show twice.
    pub fn read_repeat(&self, first: Curve<'_>, allowed: Class, last: bool) -> Reading {
        let moved_up = allowed <= Class::Log
            && first.costs.len() > SCREEN
            && first.is_faint()
            && first.read_rises(boundary(allowed), last) == Reading::Within;
        match self.costs.len() {
            _ if !moved_up => self.read(allowed, last),
            SCREEN => Reading::Suspect,
            _ => self.without_first().read_repeat(first.without_first(), allowed, last),
        }
    }

    fn without_first(&self) -> Self {
        Curve { sizes: &self.sizes[1..], costs: &self.costs[1..] }
    }

    fn is_faint(&self) -> bool {
        self.rises(SCREEN - 1, FAINT_RATIO, FAINT_FLOOR) && !self.rises(SCREEN - 1, FAINT_RATIO, SCREEN_FLOOR)
    }

    /// Whether a screen is suspect for its last step, and not just for having doubled before it levelled off.
    pub fn ends_steeply(&self, allowed: Class) -> bool {
        self.read(allowed, false) != Reading::Within && self.rises(SCREEN - 1, boundary(allowed), FAINT_FLOOR)
    }

    /// Whether it was still rising like a scan, and had gained half, where the sizes ran out.
    pub fn is_cut_short(&self, allowed: Class) -> bool {
        let top = self.costs.len() - 1;
        allowed <= Class::Log
            && top >= SCREEN
            && self.increment(top - 1) > 0.0
            && self.rises(top, FAINT_RATIO, 2.0 * FAINT_FLOOR)
            && self.costs[top] >= 1.5 * self.costs[0]
    }

    fn read_rises(&self, ratio: f64, last: bool) -> Reading {
        let costs = self.costs;
        let top = self.costs.len() - 1;
        let rose = self.rises(SCREEN - 1, ratio, SCREEN_FLOOR);
        let doubled = costs[SCREEN - 1] >= 2.0 * costs[0] + FLOOR && ratio < boundary(Class::Root);
        if !(rose || doubled) || !(SCREEN..=top).all(|at| self.rises(at, ratio, FLOOR)) {
            return Reading::Within;
        }
        let beyond = match costs.len() - SCREEN {
            0 => false,
            1 if last && (!rose || (ratio < boundary(Class::Root) && self.may_be_a_late_logarithm())) => {
                return Reading::Within;
            }
            1 => last || self.is_steady_power_law(ratio),
            // A scan behind a huge constant and a tree that gained a level differ only further up.
            2 => last || costs[top] >= CLEAR_GAIN * costs[top - 2],
            _ => true,
        };
        if beyond { Reading::Beyond } else { Reading::Suspect }
    }

    /// Among few bystanders a logarithm still bends upward, but it neither triples nor gains the same for each unit.
    fn may_be_a_late_logarithm(&self) -> bool {
        let slope =
            |at: usize| (self.costs[at] - self.costs[at - 1]) / (self.sizes[at] as f64 - self.sizes[at - 1] as f64);
        let is_a_line = (1.0 / LINE_SPREAD..=LINE_SPREAD).contains(&(slope(3) / slope(2)));
        self.sizes[3] <= TINY && self.costs[3] < CLEAR_GAIN * self.costs[1] && !is_a_line
    }

    /// Over the first four sizes, a 64-fold range. No run of page splits imitates it, so it is enough by itself.
    fn is_steady_power_law(&self, ratio: f64) -> bool {
        let [first, second, third] = [1, 2, 3].map(|at| self.increment(at));
        let lower = second / first;
        let upper = third / second;
        first > 0.0
            && lower.min(upper) >= ratio.max(STEADY_RATIO)
            && (lower.max(upper) <= STEADY_SPREAD * lower.min(upper) || (self.sizes[0] < FEW && lower > upper))
            && self.costs[3] >= STEADY_GAIN * self.costs[1]
    }

    /// Whether this screen, at slightly other sizes, repeats the start of a steady power law. Then no
    /// resize made the `first` curve, and the dear sizes need not run again.
    pub fn echoes(&self, first: Curve<'_>, allowed: Class) -> bool {
        // A scan of pages is steady only from the size at which it has several.
        if self.costs.len() > SCREEN && first.costs.len() > SCREEN + 1 {
            return self.without_first().echoes(first.without_first(), allowed);
        }
        let ratio = boundary(allowed);
        (self.costs.len(), first.costs.len()) == (SCREEN, SCREEN + 1)
            && first.is_steady_power_law(ratio)
            && self.rises(SCREEN - 1, ratio.max(STEADY_RATIO), SCREEN_FLOOR)
            && (1..SCREEN).all(|at| self.increment(at) >= first.increment(at) / 2.0)
    }

    /// The class of a curve that was read as beyond some class.
    pub fn class(&self) -> Class {
        let top = self.costs.len() - 1;
        let ratio_at = |at: usize| self.increment(at) / self.increment(at - 1).max(f64::MIN_POSITIVE);
        // One step can be steep just because the one before it was shallow.
        let is_lone = top >= SCREEN && ratio_at(top - 1) < boundary(Class::Linear);
        let ratio = if is_lone { ratio_at(top).min(boundary(Class::Root)) } else { ratio_at(top) };
        [Class::Log, Class::Root, Class::Linear]
            .into_iter()
            .find(|&class| ratio < boundary(class))
            .unwrap_or(Class::Worse)
    }

    /// The class of a curve that stayed within `allowed`. What is logarithmic is told on the screen alone,
    /// so a cost near the line is called logarithmic sooner than it would fail as such.
    pub fn class_within(&self, allowed: Class) -> Class {
        if allowed > Class::Log && self.read_rises(boundary(Class::Log), false) != Reading::Within {
            return self.class().clamp(Class::Root, allowed);
        }
        let screen = Curve { sizes: &self.sizes[..SCREEN], costs: &self.costs[..SCREEN] };
        if screen.is_flat() { Class::Flat } else { Class::Log }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZES: [usize; 6] = [243, 1_001, 3_850, 15_900, 61_000, 250_000];

    /// The class that `cost` is convicted of when held to `allowed`, and how many sizes that took.
    fn verdict(sizes: &[usize], allowed: Class, cost: impl Fn(f64) -> f64) -> (Option<Class>, usize) {
        let costs: Vec<f64> = sizes.iter().map(|&size| cost(size as f64)).collect();
        for count in SCREEN..=sizes.len() {
            let curve = Curve { sizes: &sizes[..count], costs: &costs[..count] };
            match curve.read(allowed, count == sizes.len()) {
                Reading::Within => return (None, count),
                Reading::Beyond => return (Some(curve.class()), count),
                Reading::Suspect => {}
            }
        }
        (None, sizes.len())
    }

    #[test]
    fn each_class_passes_its_own_bound_and_fails_the_one_below() {
        type Shape = fn(f64) -> f64;
        let shapes: [(Class, Shape); 5] = [
            (Class::Flat, |_| 40.0),
            (Class::Log, |n| 3.0 * n.log2()),
            (Class::Root, f64::sqrt),
            (Class::Linear, |n| 9.0 + n),
            (Class::Worse, |n| n * n),
        ];
        for (found, cost) in shapes {
            for (allowed, _) in shapes {
                assert_eq!(verdict(&SIZES, allowed, cost).0, (found > allowed).then_some(found), "{allowed:?}");
            }
        }
    }

    #[test]
    fn sizes_are_measured_for_as_long_as_there_is_doubt() {
        let linear = Some(Class::Linear);
        assert_eq!(verdict(&SIZES, Class::Log, |n| 8.0 * n), (linear, 4));
        assert_eq!(verdict(&SIZES, Class::Log, |n| n / 100.0), (linear, 4));
        assert_eq!(verdict(&SIZES, Class::Log, |n| if n > 1_500.0 { n } else { 0.0 }), (linear, 5));
        assert_eq!(verdict(&SIZES, Class::Log, |n| 1e6 + n), (linear, 6));
    }

    #[test]
    fn each_threshold_divides_two_curves() {
        use Reading::{Beyond, Suspect, Within};
        let read = |costs: &[f64], allowed, last| {
            Curve { sizes: &[256, 1_024, 4_096, 16_384, 65_536][..costs.len()], costs }.read(allowed, last)
        };
        let cases: [(&[f64], Class, bool, Reading); 25] = [
            // A screen is suspect if it rises by 8 and by half more than before, or doubles and gains 32.
            (&[0.0, 4.0, 12.5], Class::Log, false, Suspect),
            (&[0.0, 4.0, 11.5], Class::Log, false, Within),
            // A faint one is read again from the second size on.
            (&[3.0, 3.0, 5.0], Class::Log, false, Suspect),
            (&[3.0, 3.0, 4.0], Class::Log, false, Within),
            (&[3.0, 3.0, 5.0, 7.0], Class::Log, false, Within),
            (&[3.0, 3.0, 6.0, 18.0, 66.0], Class::Log, false, Beyond),
            (&[500.0, 600.0, 751.0], Class::Log, true, Suspect),
            (&[500.0, 600.0, 749.0], Class::Log, false, Within),
            (&[100.0, 200.0, 232.0], Class::Log, false, Suspect),
            (&[100.0, 200.0, 231.0], Class::Log, false, Within),
            (&[100.0, 200.0, 232.0], Class::Root, false, Within),
            // An axis that ends there needs two rises.
            (&[100.0, 200.0, 232.0, 400.0], Class::Log, true, Within),
            (&[100.0, 200.0, 232.0, 400.0], Class::Log, false, Suspect),
            (&[0.0, 100.0, 300.0, 700.0], Class::Log, true, Beyond),
            (&[0.0, 100.0, 300.0, 700.0], Class::Log, false, Suspect),
            (&[0.0, 2.0, 12.0, 43.0], Class::Log, true, Within),
            // Only a steady power law convicts before the end.
            (&[0.0, 100.0, 500.0, 2_800.0], Class::Log, false, Beyond),
            (&[0.0, 100.0, 500.0, 3_000.0], Class::Log, false, Suspect),
            (&[600.0, 700.0, 1_100.0, 2_700.0], Class::Log, false, Suspect),
            (&[0.0, 100.0, 300.0, 700.0, 1_500.0], Class::Log, false, Beyond),
            (&[400.0, 500.0, 700.0, 1_100.0, 1_900.0], Class::Log, false, Suspect),
            // Flat: a count and 4% more at every step.
            (&[100.0, 105.0, 110.0, 115.0], Class::Flat, true, Beyond),
            (&[100.0, 105.0, 110.0, 115.0], Class::Flat, false, Suspect),
            (&[100.0, 105.0, 110.0], Class::Flat, true, Suspect),
            (&[100.0, 105.0, 108.0, 115.0], Class::Flat, true, Within),
        ];
        for (costs, allowed, last, expected) in cases {
            assert_eq!(read(costs, allowed, last), expected, "{costs:?} held to {allowed:?}, last: {last}");
        }
    }

    #[test]
    fn what_is_called_flat_never_fails_as_flat() {
        for (costs, class) in [
            ([100.0, 100.0, 100.0, 100.0, 100.0], Class::Flat),
            ([100.0, 103.0, 106.0, 109.0, 112.0], Class::Flat),
            ([2.0, 2.0, 3.0, 3.0, 4.0], Class::Flat),
            ([100.0, 105.0, 110.0, 110.0, 110.0], Class::Log),
            ([100.0, 105.0, 110.0, 115.0, 120.0], Class::Log),
        ] {
            let curve = Curve { sizes: &SIZES[..5], costs: &costs };
            assert_eq!(curve.class_within(Class::Log), class, "{costs:?}");
            assert!(class == Class::Log || curve.read(Class::Flat, true) == Reading::Within, "{costs:?}");
        }
    }

    #[test]
    fn a_scan_of_pages_is_cut_short_by_a_short_axis_and_a_deeper_tree_is_not() {
        let is_cut_short = |costs: [f64; 4]| Curve { sizes: &SIZES[..4], costs: &costs }.is_cut_short(Class::Log);
        assert!(is_cut_short([7.0, 7.0, 10.0, 19.0]));
        assert!(!is_cut_short([7.0, 7.0, 10.0, 13.0]) && !is_cut_short([7.0, 7.0, 7.0, 13.0]));
    }

    #[test]
    fn a_repeat_of_a_faint_scan_is_not_dismissed_at_its_screen() {
        let first = Curve { sizes: &SIZES[..5], costs: &[2.0, 4.0, 10.0, 34.0, 130.0] };
        let read = |costs: &[f64]| Curve { sizes: &SIZES[..costs.len()], costs }.read_repeat(first, Class::Log, false);
        assert_eq!(read(&[2.0, 4.0, 8.0]), Reading::Suspect);
        assert_eq!(read(&[2.0, 4.0, 8.0, 25.0, 95.0]), Reading::Beyond);
        assert_eq!(read(&[2.0, 4.0, 8.0, 10.0]), Reading::Within);
    }

    #[test]
    fn one_steep_step_is_not_a_worse_class() {
        let class = |costs: &[f64]| Curve { sizes: &SIZES[..4], costs }.class();
        assert_eq!(class(&[10.0, 110.0, 400.0, 4_000.0]), Class::Linear);
        assert_eq!(class(&[10.0, 110.0, 1_500.0, 24_000.0]), Class::Worse);
    }

    #[test]
    fn a_scan_that_outgrows_a_cache_is_no_worse_than_linear() {
        assert_eq!(verdict(&SIZES[..4], Class::Linear, |n| (n - 3_000.0).max(0.0)).0, None);
    }

    #[test]
    fn steps_and_saturation_are_not_growth() {
        let pages = |n: f64| 4096.0 * [500.0, 2e3, 8e3, 9e3, 3e4, 3e4, 3e4].iter().filter(|&&at| n > at).count() as f64;
        assert_eq!(verdict(&SIZES, Class::Log, |n| 40_000.0 + pages(n)).0, None);
        assert_eq!(verdict(&SIZES, Class::Log, |n| n.min(5_000.0)).0, None);
        assert_eq!(verdict(&SIZES, Class::Linear, |n| n * n.log2()).0, None);
    }

    #[test]
    fn a_repeat_ends_early_only_if_it_repeats_a_power_law() {
        let echoes = |first: &[f64], again: [f64; 3]| {
            let first = Curve { sizes: &SIZES[..first.len()], costs: first };
            Curve { sizes: &[180, 740, 2_850], costs: &again }.echoes(first, Class::Log)
        };
        let linear = [243.0, 1_001.0, 3_850.0, 15_900.0];
        assert!(echoes(&linear, [180.0, 740.0, 2_850.0]));
        assert!(!echoes(&linear, [5.0, 5.0, 5.0]), "the first pass met a resize at every size");
        assert!(!echoes(&linear, [18.0, 74.0, 285.0]), "most of the first cost is gone");
        assert!(!echoes(&linear, [180.0, 740.0, 1_800.0]), "it bends");
        assert!(!echoes(&linear.map(|cost| cost + 1e6), [180.0, 740.0, 2_850.0].map(|cost| cost + 1e6)));
    }

    #[test]
    fn a_power_law_that_starts_one_size_up_is_repeated_from_there() {
        let first = Curve { sizes: &SIZES[..5], costs: &[900.0, 1_001.0, 3_850.0, 15_900.0, 61_000.0] };
        let echoes = |costs: &[f64]| Curve { sizes: &SIZES[..costs.len()], costs }.echoes(first, Class::Log);
        assert!(echoes(&[900.0, 1_001.0, 3_850.0, 15_900.0]));
        assert!(!echoes(&[900.0, 1_001.0, 3_850.0]), "it has not come far enough");
        assert!(!echoes(&[900.0, 1_001.0, 3_850.0, 5_000.0]), "it bends");
    }

    #[test]
    fn a_short_axis_tells_one_count_for_each_file() {
        assert_eq!(verdict(&[1, 4, 15, 59], Class::Log, |n| 2.0 + n).0, Some(Class::Linear));
        assert_eq!(verdict(&[1, 4, 15, 59], Class::Log, f64::log2).0, None);
    }

    #[test]
    fn a_tiny_axis_tells_a_scan_from_a_tree_that_holds_the_trial_s_own_rows_too() {
        let class = |cost: &dyn Fn(f64) -> f64| verdict(&[1, 4, 15, 59], Class::Log, cost).0;
        for own in 1..30 {
            assert_eq!(class(&|n| 2_000.0 + 100.0 * (n + f64::from(own)).log2()), None, "{own}");
        }
        let by_bits = |n: f64| 2_000.0 + 100.0 * f64::from((n as u32 + 4).count_ones());
        assert_eq!(class(&by_bits), None, "a trie's depth rises by fits");
        let near_a_line = Curve { sizes: &[1, 4, 15, 59], costs: &[1_778.0, 1_757.0, 1_832.0, 2_069.0] };
        assert_eq!(near_a_line.read(Class::Log, true), Reading::Within);
        assert_eq!(class(&|n| 1e6 + n), Some(Class::Linear));
        assert_eq!(class(&|n| 10.0 * n.sqrt()), Some(Class::Root));
        assert_eq!(class(&|n| 100.0 + n * n), Some(Class::Worse));
    }
}
