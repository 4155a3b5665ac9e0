//! The calls of apalis-sqlite 1.0.0-rc.9.

#[path = "study.rs"]
mod study;

use apalis_core::task::{builder::TaskBuilder, status::Status};
use apalis_core::worker::context::WorkerContext;
use apalis_sqlite::queries::{AckPayload, ack_tasks, fetch_next, push_tasks, register_worker};
use apalis_sqlite::{Config, SqliteConnectOptions, SqlitePool, SqliteStorage};

type Job = apalis_sqlite::SqliteTask;

async fn open(path: &std::path::Path) -> SqlitePool {
    let pool =
        SqlitePool::connect_with(SqliteConnectOptions::new().filename(path).create_if_missing(true)).await.unwrap();
    SqliteStorage::setup(&pool).await.unwrap();
    register_worker(&pool, &Config::default().queue("jobs"), &WorkerContext::new("worker"), "study").await.unwrap();
    pool
}

async fn push(pool: &SqlitePool, jobs: std::ops::Range<u32>, priority: u8) {
    let job = |number: u32| {
        TaskBuilder::new(number.to_le_bytes().to_vec())
            .priority(priority.into())
            .run_at_timestamp(number.into())
            .build()
    };
    push_tasks(&mut *pool.acquire().await.unwrap(), "jobs", &Vec::from_iter(jobs.map(job))).await.unwrap();
}

async fn claim(pool: &SqlitePool, batch: usize) -> Vec<Job> {
    fetch_next(pool, &Config::default().queue("jobs").batch_size(batch), &WorkerContext::new("worker")).await.unwrap()
}

async fn finish(pool: &SqlitePool, job: &Job) {
    let task_id = job.task_id().unwrap().clone();
    let done = AckPayload { task_id, status: Status::Done, attempt: 1, result: Ok(().into()) };
    assert_eq!(ack_tasks(pool, &[&done], "worker").await.unwrap(), 1);
}
