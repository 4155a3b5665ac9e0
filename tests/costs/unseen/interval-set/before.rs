use std::collections::BTreeMap;

/// Half-open intervals that never overlap, as start and end.
#[derive(Default)]
pub struct Bookings {
    spans: BTreeMap<u64, u64>,
}

fn bounds(start: u32, len: u8) -> (u64, u64) {
    (start.into(), u64::from(start) + u64::from(len.max(1)))
}

impl Bookings {
    /// Books at least one slot, unless part of the interval is taken.
    pub fn book(&mut self, start: u32, len: u8) -> bool {
        let (start, end) = bounds(start, len);
        let taken = self.spans.range(..end).next_back().is_some_and(|(_, &to)| to > start);
        if !taken {
            self.spans.insert(start, end);
        }
        !taken
    }

    pub fn cancel(&mut self, start: u32) -> bool {
        self.spans.remove(&start.into()).is_some()
    }

    /// The bookings that overlap an interval, earliest first.
    pub fn conflicts(&self, start: u32, len: u8) -> Vec<(u64, u64)> {
        let (start, end) = bounds(start, len);
        let mut found: Vec<_> =
            self.spans.range(..end).rev().take_while(|&(_, &to)| to > start).map(|(&from, &to)| (from, to)).collect();
        found.reverse();
        found
    }
}
