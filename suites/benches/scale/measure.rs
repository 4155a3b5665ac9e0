//! Times calls in turns, so that a change in the machine's speed is shared.

use std::time::Instant;

/// What a subject has been through.
#[derive(Clone, Copy, PartialEq)]
pub enum State {
    /// It holds so many times the usual data.
    Times(u32),
    LongLife,
    /// The calls do not ask for them.
    LargeValues,
}

pub const STATES: [State; 5] =
    [State::Times(1), State::Times(10), State::Times(100), State::LongLife, State::LargeValues];

/// A call's name, and the call. It is given a number that is new each time, and returns the seconds that count.
pub type Call<S> = (&'static str, fn(&mut S, u32) -> f64);

impl State {
    pub fn times(self) -> u32 {
        if let State::Times(times) = self { times } else { 1 }
    }
}

pub fn seconds<T>(call: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    std::hint::black_box(call());
    started.elapsed().as_secs_f64()
}

/// A number below `end`. Those of successive turns are far apart.
pub fn scattered(turn: u32, end: u32) -> u32 {
    (u64::from(turn) * 2_654_435_761 % u64::from(end)) as u32
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The seconds of a call on each of `sides`: the median of 21 rounds, each the mean of `calls` calls.
pub fn in_turns<S>(sides: &mut [S], calls: u32, mut call: impl FnMut(&mut S, u32) -> f64) -> Vec<f64> {
    let mut means = vec![Vec::new(); sides.len()];
    for round in 0..21 {
        for (side, means) in sides.iter_mut().zip(&mut means) {
            means.push(
                (round * calls..(round + 1) * calls).map(|turn| call(side, turn)).sum::<f64>() / f64::from(calls),
            );
        }
    }
    means.into_iter().map(median).collect()
}

/// Prints each call's time in each state, as a ratio to that in the first.
pub fn table<S>(make: impl Fn(State) -> S, calls_in_a_round: u32, calls: &[Call<S>]) {
    let mut subjects = STATES.map(make);
    println!("| Call | Usual | 10× | 100× | Long life | Large values |\n|---|---|---|---|---|---|");
    for (name, call) in calls {
        let times = in_turns(&mut subjects, calls_in_a_round, call);
        let ratios = String::from_iter(times[1..].iter().map(|time| format!(" {:.1} |", time / times[0])));
        println!("| {name} | {:.1} µs |{ratios}", times[0] * 1e6);
    }
    println!();
}
