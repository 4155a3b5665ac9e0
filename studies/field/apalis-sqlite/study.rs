//! apalis-sqlite's job queue against two lists. Its calls differ by version, and are in `bad.rs` and `fixed.rs`.

use crate::{Job, claim, finish, open, push};
use apalis_sqlite::SqlitePool;
use std::{cmp::Reverse, num::NonZeroU8};
use twincheck::{Cost, Pick, ops, probe};

#[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
enum Op {
    Push { priority: u8, jobs: u8 },
    Claim { batch: NonZeroU8 },
    Finish(Pick),
}

/// Jobs are numbered as they are pushed. The number is also their payload and their due time.
#[derive(Default)]
struct Model {
    pushed: u32,
    pending: std::collections::BTreeSet<(Reverse<u8>, u32)>,
    claimed: Vec<u32>,
}

fn next(pushed: &mut u32, jobs: u8) -> std::ops::Range<u32> {
    *pushed += u32::from(jobs);
    *pushed - u32::from(jobs)..*pushed
}

fn model(queue: &mut Model, op: &Op) -> Vec<u32> {
    match op {
        Op::Push { priority, jobs } => {
            queue.pending.extend(next(&mut queue.pushed, *jobs).map(|job| (Reverse(*priority), job)));
            Vec::new()
        }
        Op::Claim { batch } => {
            let mut jobs: Vec<u32> = (0..batch.get()).filter_map(|_| Some(queue.pending.pop_first()?.1)).collect();
            jobs.sort();
            queue.claimed.extend(&jobs);
            jobs
        }
        Op::Finish(pick) => Vec::from_iter(pick.among(0..queue.claimed.len()).map(|index| queue.claimed.remove(index))),
    }
}

async fn apply((pool, pushed, claimed): &mut (SqlitePool, u32, Vec<(u32, Job)>), op: &Op) -> Vec<u32> {
    match op {
        Op::Push { priority, jobs } => {
            push(pool, next(pushed, *jobs), *priority).await;
            Vec::new()
        }
        Op::Claim { batch } => {
            let numbered = |job: Job| (u32::from_le_bytes(job.args[..].try_into().unwrap()), job);
            let mut jobs: Vec<(u32, Job)> = claim(pool, batch.get().into()).await.into_iter().map(numbered).collect();
            jobs.sort_by_key(|job| job.0);
            let numbers = jobs.iter().map(|job| job.0).collect();
            claimed.extend(jobs);
            numbers
        }
        Op::Finish(pick) => {
            let Some((number, job)) = pick.among(0..claimed.len()).map(|index| claimed.remove(index)) else {
                return Vec::new();
            };
            finish(pool, &job).await;
            vec![number]
        }
    }
}

#[test]
fn study() {
    let batches = |n: usize| (0..n).step_by(100).map(move |done| (n - done).min(100) as u8);
    let push = |jobs| Op::Push { priority: 0, jobs };
    let work = move |jobs| {
        [
            vec![push(jobs), Op::Claim { batch: NonZeroU8::new(jobs).unwrap() }],
            vec![Op::Finish(Pick::new(0)); jobs.into()],
        ]
        .concat()
    };
    twincheck::suite("apalis-sqlite", ops::arbitrary::<Op>())
        .reference(|_| Model::default(), model)
        .candidate_async("apalis", async |env| (open(&env.dir().join("jobs.db")).await, 0, Vec::new()), apply)
        .probe(probe::sqlite())
        .axis("pending", move |n| batches(n).map(push))
        .axis("finished", move |n| batches(n).flat_map(work))
        .contract(|_| Cost::log())
        .check();
}
