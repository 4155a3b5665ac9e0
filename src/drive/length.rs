//! How long a run is, and how it shares out its time.

use super::{Length, Settings};
use crate::subject::Parts;
use std::time::Duration;

/// With no length given. The last of each leaves time to start and to print, within one minute and two.
const USUAL: Times = Times::of_seconds([5, 33, 48, 56]);
const AGAINST_A_BASE: Times = Times::of_seconds([5, 75, 98, 110]);
/// The most that a given time keeps back for the last findings, and for the cases that are under way.
const FOR_FINDINGS: Duration = Duration::from_secs(8);
const FOR_LAST_CASES: Duration = Duration::from_secs(2);
/// The most work that one size of a trial may be, where nothing is in doubt.
const DEAREST: Duration = Duration::from_secs(3);

/// Each is counted from the start of the run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Times {
    /// No case is started after this, once the first round is over.
    pub light: Duration,
    /// Nor after this, once each kind of check has had a turn.
    pub heavy: Duration,
    /// What is still being checked is given up.
    pub checking: Duration,
    /// So is shrinking, and blame.
    pub end: Duration,
}

impl Times {
    const fn of_seconds([light, heavy, checking, end]: [u64; 4]) -> Times {
        Times {
            light: Duration::from_secs(light),
            heavy: Duration::from_secs(heavy),
            checking: Duration::from_secs(checking),
            end: Duration::from_secs(end),
        }
    }

    /// `None` if the settings give a number of ops or rounds.
    pub fn of(settings: &Settings) -> Option<Times> {
        match settings.length {
            Some(Length::Ops(_) | Length::Rounds(_)) => None,
            Some(Length::Time(end)) => {
                let checking = end - FOR_FINDINGS.min(end / 8);
                let last_case = checking - FOR_LAST_CASES.min(end / 16);
                Some(Times { light: last_case, heavy: last_case, checking, end })
            }
            None => {
                let usual = if settings.base.is_some() { AGAINST_A_BASE } else { USUAL };
                Some(Times { heavy: usual.heavy / settings.suites, ..usual })
            }
        }
    }

    /// For one of several candidates that are left `now`. It may take from the others what its first checks need.
    pub fn share(self, now: Duration, left: u32) -> Times {
        let share = |time: Duration| now + time.saturating_sub(now) / left;
        Times { light: share(self.light), heavy: share(self.heavy), ..self }
    }
}

impl Settings {
    #[cfg(feature = "cli")]
    pub(crate) fn shared_by(self, suites: usize) -> Settings {
        let suites = suites as u32;
        if let Some(Length::Time(time)) = self.length { self.time(time / suites) } else { Settings { suites, ..self } }
    }

    /// The ops of a search, if they and not the time decide its length.
    pub(super) fn ops_of(&self, suite: &Parts) -> Option<u64> {
        match self.length {
            Some(Length::Ops(ops)) => Some(ops),
            Some(Length::Rounds(rounds)) => Some(rounds.saturating_mul(suite.defaults.ops)),
            Some(Length::Time(_)) => None,
            None => suite.defaults.is_one_round.then_some(suite.defaults.ops),
        }
    }

    /// In CI the same commit must get the same verdict, unless a time is asked for.
    pub(super) fn goes_by_work(&self) -> bool {
        self.in_ci && !matches!(self.length, Some(Length::Time(_)))
    }

    /// For a profile, which has no later rounds to go further in.
    pub(super) fn dearest(&self) -> Duration {
        match self.length {
            Some(Length::Time(time)) => DEAREST.max(time / 30),
            _ => DEAREST,
        }
    }
}

/// The same for the search, in this round.
pub(super) fn dearest_in(round: u64) -> Duration {
    DEAREST * (round.saturating_add(1).ilog2() + 1)
}

#[test]
fn every_time_is_in_order_and_within_the_one_given() {
    for millis in [1, 900, 30_000, 28_800_000] {
        let time = Duration::from_millis(millis);
        let Times { light, heavy, checking, end } = Times::of(&Settings::default().time(time)).unwrap();
        assert!([time * 3 / 4, light, heavy, checking, end].is_sorted() && end == time, "{time:?}");
    }
    assert_eq!(USUAL.share(Duration::from_secs(3), 2), Times::of_seconds([4, 18, 48, 56]));
    assert_eq!(Times::of(&Settings::default().rounds(1)), None);
}
