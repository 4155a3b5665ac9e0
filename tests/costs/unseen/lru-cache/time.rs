#![allow(dead_code)]
#[path = "after.rs"]
mod after;
#[path = "before.rs"]
mod before;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;
use std::time::Instant;

const ROWS: u32 = 100_000;

// Each op's name, seconds and a digest of its answers.
type Times = Vec<(&'static str, f64, u64)>;

// Visits every row once, in a scattered order.
fn row(i: u32) -> u32 {
    (u64::from(i) * 61_803 % u64::from(ROWS)) as u32
}

fn time<T: Hash>(out: &mut Times, name: &'static str, calls: u32, mut op: impl FnMut(u32) -> T) {
    let mut answers = Vec::with_capacity(calls as usize);
    let start = Instant::now();
    for i in 0..calls {
        answers.push(op(black_box(i)));
    }
    let seconds = start.elapsed().as_secs_f64();
    let mut digest = DefaultHasher::new();
    answers.hash(&mut digest);
    out.push((name, seconds, digest.finish()));
}

macro_rules! round {
    ($side:ident) => {{
        let mut out = Times::new();
        let mut it = $side::Cache::new(1_000_000);
        time(&mut out, "load", ROWS, |i| it.put(row(i).into(), i));
        time(&mut out, "get hit", 2_000, |i| black_box(&mut it).get(row(i * 47).into()));
        time(&mut out, "get miss", 50_000, |i| black_box(&mut it).get((ROWS + i).into()));
        time(&mut out, "contains hit", 50_000, |i| black_box(&mut it).contains(row(i).into()));
        time(&mut out, "contains miss", 50_000, |i| black_box(&mut it).contains((ROWS + i).into()));
        time(&mut out, "put existing", 2_000, |i| black_box(&mut it).put(row(i * 43).into(), i));
        time(&mut out, "put fresh", 5_000, |i| black_box(&mut it).put((ROWS + i).into(), i));
        time(&mut out, "evict", 5_000, |_| black_box(&mut it).evict());
        out
    }};
}

fn main() {
    let mut best: Vec<(&str, f64, f64)> = Vec::new();
    let start = Instant::now();
    for _ in 0..25 {
        let (old, new) = (round!(before), round!(after));
        best.resize(old.len(), ("", f64::MAX, f64::MAX));
        for ((old, new), best) in old.iter().zip(&new).zip(&mut best) {
            assert_eq!(old.2, new.2, "answers differ for {}", old.0);
            *best = (old.0, best.1.min(old.1), best.2.min(new.1));
        }
        if start.elapsed().as_secs() >= 5 {
            break;
        }
    }
    let mut worst = 0.0f64;
    for (name, old, new) in best {
        println!("{name:<20} {:.2}", new / old);
        worst = worst.max(new / old);
    }
    println!("worst {worst:.2}");
}
