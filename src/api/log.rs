//! Progress as lines, for a test or a log.

use crate::data::Doing;
use crate::data::text::counted;
use std::cell::Cell;
use std::time::{Duration, Instant};

/// The first lines are this far apart. Later ones come each time that a run has grown a tenth longer.
const QUIET_FOR: Duration = Duration::from_secs(10);

pub(super) struct Log {
    started: Instant,
    due: Cell<Duration>,
}

impl Log {
    pub fn new() -> Log {
        Log { started: Instant::now(), due: Cell::new(QUIET_FOR) }
    }

    /// `None` unless one is due.
    pub fn line(&self, suite: &str, doing: Doing, ops: u64) -> Option<String> {
        self.line_at(self.started.elapsed(), suite, doing, ops)
    }

    fn line_at(&self, now: Duration, suite: &str, doing: Doing, ops: u64) -> Option<String> {
        (now >= self.due.get()).then(|| {
            self.due.set(now + QUIET_FOR.max(now / 10));
            let time = humantime::format_duration(Duration::from_secs(now.as_secs()));
            format!("twincheck: {suite}: {}, after {time} and {}", doing.words(), counted(ops, "op"))
        })
    }
}

#[test]
fn a_minute_has_a_line_every_ten_seconds_and_a_night_has_few() {
    let lines = |seconds: u64| {
        let log = Log::new();
        Vec::from_iter(
            (0..seconds).filter_map(|now| log.line_at(Duration::from_secs(now), "a", Doing::Searching, 1_200)),
        )
    };
    assert_eq!(lines(60).len(), 5);
    assert_eq!(lines(60)[0], "twincheck: a: searching, after 10s and 1,200 ops");
    assert!(lines(8 * 3_600).len() < 100);
}
