//! The calls of apalis-sqlite 1.0.0-rc.8.

#[path = "study.rs"]
mod study;

use apalis_core::{task::status::Status, worker::context::WorkerContext};
use apalis_sqlite::queries::{ack_task::ack_task, register_worker::register_worker};
use apalis_sqlite::{Config, SqliteConnectOptions, SqlitePool, SqliteStorage, TaskBuilderExt, fetcher, sink};

type Job = apalis_sqlite::SqliteTask<Vec<u8>>;

async fn open(path: &std::path::Path) -> SqlitePool {
    let pool =
        SqlitePool::connect_with(SqliteConnectOptions::new().filename(path).create_if_missing(true)).await.unwrap();
    SqliteStorage::setup(&pool).await.unwrap();
    register_worker(pool.clone(), Config::new("jobs"), WorkerContext::new::<()>("worker"), "study").await.unwrap();
    pool
}

async fn push(pool: &SqlitePool, jobs: std::ops::Range<u32>, priority: u8) {
    let job = |number: u32| {
        Job::builder(number.to_le_bytes().to_vec()).priority(priority.into()).run_at_timestamp(number.into()).build()
    };
    sink::push_tasks(pool.clone(), Config::new("jobs"), jobs.map(job).collect()).await.unwrap();
}

async fn claim(pool: &SqlitePool, batch: usize) -> Vec<Job> {
    let config = Config::new("jobs").set_buffer_size(batch);
    fetcher::fetch_next(pool.clone(), config, WorkerContext::new::<()>("worker")).await.unwrap()
}

async fn finish(pool: &SqlitePool, job: &Job) {
    ack_task(pool, &job.parts.task_id.unwrap().to_string(), "worker", "null", &Status::Done, 1).await.unwrap();
}
