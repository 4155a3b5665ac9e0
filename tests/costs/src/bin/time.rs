//! Prints, for each change, how many times as long its worst op takes at 100,000 rows.

use costs::{Design, Store};
use std::hint::black_box;
use std::time::{Duration, Instant};

const ROWS: u32 = 100_000;
const MOST_CALLS: u32 = 10_000;
const LONGEST: Duration = Duration::from_millis(10);
const RUNS: usize = 7;

/// Each is given a key that is there. Removals come first, since they may change what the others cost.
type Op = (&'static str, fn(&mut Store, u32));
const OPS: [Op; 8] = [
    ("remove, miss", |it, key| it.remove(key + 1)),
    ("get, hit", |it, key| _ = black_box(it.get(key))),
    ("get, miss", |it, key| _ = black_box(it.get(key + 1))),
    ("page", |it, key| _ = black_box(it.page(key))),
    ("total", |it, _| _ = black_box(it.total())),
    ("put, hit", |it, key| it.put(key, 2)),
    ("put, new", |it, key| it.put(key + 2, 2)),
    ("remove, hit", |it, key| it.remove(key)),
];

/// Seconds for one call of each op.
fn times(design: Design) -> [f64; OPS.len()] {
    let path = std::env::temp_dir().join(format!("costs-{}", std::process::id()));
    std::fs::write(&path, vec![0; 7 * ROWS as usize]).unwrap();
    let mut store = Store::with(design, path.clone(), (0..ROWS).map(|row| (4 * row, 1)).collect());
    let times = OPS.map(|(_, op)| {
        let (started, mut calls) = (Instant::now(), 0);
        while calls < MOST_CALLS && started.elapsed() < LONGEST {
            let end = (2 * calls + 1).min(MOST_CALLS);
            (calls..end).for_each(|call| op(&mut store, 4 * ((call + 1) * 61_803 % ROWS)));
            calls = end;
        }
        started.elapsed().as_secs_f64() / f64::from(calls)
    });
    std::fs::remove_file(path).unwrap();
    times
}

fn main() {
    for (label, change) in costs::changes() {
        let mut best = [[f64::INFINITY; OPS.len()]; 2];
        for _ in 0..RUNS {
            for (best, design) in best.iter_mut().zip([change.before, change.after]) {
                best.iter_mut().zip(times(design)).for_each(|(best, time)| *best = best.min(time));
            }
        }
        let ratios = (0..OPS.len()).map(|op| (best[1][op] / best[0][op], OPS[op].0));
        let (ratio, op) = ratios.max_by(|ours, theirs| ours.0.total_cmp(&theirs.0)).unwrap();
        println!("{:32} {label:11} {ratio:9.2}  {op}", change.name);
    }
}
