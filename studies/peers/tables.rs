//! The measurements, as Markdown.

use crate::stopwatch::{LIMIT, first_failure};
use crate::subjects::{BUGS, Bug, UNSEEN};
use crate::tools::{Job, Outcome};
use std::collections::HashSet;
use std::process::{Command, Stdio};
use std::time::Instant;

const BUDGET: u64 = 50_000;
const SEEDS: u64 = 20;
const SUBJECTS: [&str; 3] = ["lsm", "ring", "index"];

type Table = fn(&[&str]);
pub const ALL: [(&str, Table); 6] = [
    ("answers", answers),
    ("cost", cost),
    ("challenges", challenges),
    ("speed", speed),
    ("scale", scale),
    ("unseen", unseen),
];

/// CPU seconds and the largest resident size in KiB of all processes that have ended so far.
fn children() -> (f64, i64) {
    // SAFETY: all zeros is a valid `rusage`, and the call only writes to it.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
        usage
    };
    (
        [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum(),
        usage.ru_maxrss,
    )
}

fn run(job: &Job) -> Outcome {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command.arg(serde_json::to_string(job).unwrap()).stderr(Stdio::null()).output().unwrap();
    serde_json::from_str(String::from_utf8_lossy(&output.stdout).lines().last().expect("the job failed")).unwrap()
}

fn job(tool: &str, subject: &str, seed: u64) -> Job {
    Job { tool: tool.into(), subject: subject.into(), seed, budget: BUDGET, ..Job::default() }
}

fn hunt(tool: &str, bug: &Bug, seeds: u64) -> Vec<Outcome> {
    (1..=seeds)
        .map(|seed| run(&Job { bug: bug.name.into(), with_cost: bug.is_cost, ..job(tool, bug.subject, seed) }))
        .collect()
}

fn found(outcomes: &[Outcome]) -> impl Iterator<Item = &Vec<String>> {
    outcomes.iter().filter_map(|outcome| outcome.shrunk.as_ref())
}

/// A miss counts as the whole budget.
fn geometric_mean<'a>(outcomes: impl IntoIterator<Item = &'a Outcome>) -> f64 {
    let logs: Vec<f64> = outcomes.into_iter().map(|outcome| (outcome.ops.clamp(1, BUDGET) as f64).ln()).collect();
    (logs.iter().sum::<f64>() / logs.len() as f64).exp()
}

fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers.get(numbers.len() / 2).copied().unwrap_or(f64::NAN)
}

fn head(first: &str, tools: &[&str]) {
    println!("| {first} | {} |\n|---|{}", tools.join(" | "), "---|".repeat(tools.len()));
}

fn row<T>(first: &str, items: impl IntoIterator<Item = T>, cell: impl FnMut(T) -> String) {
    println!("| {first} | {} |", items.into_iter().map(cell).collect::<Vec<_>>().join(" | "));
}

fn answers(tools: &[&str]) {
    head("Bug (minimum): seeds, ops to find, at the minimum, distinct", tools);
    let mut all: Vec<Vec<(&Bug, Vec<Outcome>)>> = vec![Vec::new(); tools.len()];
    for bug in BUGS.iter().filter(|bug| !bug.is_cost && bug.exact.is_none()) {
        row(&format!("{} ({})", bug.name, bug.minimum), tools.iter().zip(&mut all), |(tool, all)| {
            let outcomes = hunt(tool, bug, SEEDS);
            assert!(
                found(&outcomes).all(|ops| ops.len() >= bug.minimum),
                "{} has a shorter case: {:?}",
                bug.name,
                found(&outcomes).map(Vec::len).min()
            );
            let (minimal, distinct) = (
                found(&outcomes).filter(|ops| ops.len() == bug.minimum).count(),
                HashSet::<&_>::from_iter(found(&outcomes)).len(),
            );
            if std::env::var_os("SHOW_CASES").is_some() {
                HashSet::<&Vec<String>>::from_iter(found(&outcomes))
                    .into_iter()
                    .for_each(|ops| eprintln!("    {}", ops.join(" ")));
            }
            let cell = format!("{}, {:.0}, {minimal}, {distinct}", found(&outcomes).count(), geometric_mean(&outcomes));
            all.push((bug, outcomes));
            cell
        });
    }
    let outcomes =
        |bugs: &[(&Bug, Vec<Outcome>)]| bugs.iter().flat_map(|(_, outcomes)| outcomes.clone()).collect::<Vec<_>>();
    row("**Runs that found the bug**", &all, |bugs| {
        format!("{}/{}", found(&outcomes(bugs)).count(), outcomes(bugs).len())
    });
    row("**Ops to first failure, geometric mean**", &all, |bugs| format!("{:.0}", geometric_mean(&outcomes(bugs))));
    row("**Failures shrunk to the minimum length**", &all, |bugs| {
        let minimal: usize =
            bugs.iter().map(|(bug, outcomes)| found(outcomes).filter(|ops| ops.len() == bug.minimum).count()).sum();
        format!("{:.1}%", 100.0 * minimal as f64 / found(&outcomes(bugs)).count() as f64)
    });
    row("**Executions spent shrinking, median**", &all, |bugs| {
        format!(
            "{}",
            median(
                outcomes(bugs)
                    .iter()
                    .filter(|outcome| outcome.shrunk.is_some())
                    .map(|outcome| outcome.executions as f64)
                    .collect()
            )
        )
    });
}

fn cost(tools: &[&str]) {
    head("Bug: seeds, median length", tools);
    for bug in BUGS.iter().filter(|bug| bug.is_cost) {
        row(&format!("{} ({})", bug.name, bug.minimum), tools, |tool| {
            let outcomes = hunt(tool, bug, SEEDS);
            let lengths: Vec<f64> = found(&outcomes).map(|ops| ops.len() as f64).collect();
            if lengths.is_empty() { "0".to_owned() } else { format!("{}, {}", lengths.len(), median(lengths)) }
        });
    }
    row("**False alarms with no bug**", tools, |tool| {
        let outcomes: Vec<Outcome> = (0..3 * SEEDS)
            .map(|seed| run(&Job { with_cost: true, ..job(tool, SUBJECTS[seed as usize % 3], seed) }))
            .collect();
        format!("{}/{}", found(&outcomes).count(), outcomes.len())
    });
}

fn challenges(tools: &[&str]) {
    head("Exact minimum in 100 seeds, mean executions", tools);
    for bug in BUGS.iter().filter(|bug| bug.exact.is_some()) {
        row(bug.name, tools, |tool| {
            let outcomes = hunt(tool, bug, 100);
            let exact = found(&outcomes).filter(|ops| Some(ops.join(" ").as_str()) == bug.exact).count();
            format!(
                "{exact}, {}",
                outcomes.iter().map(|outcome| outcome.executions).sum::<u64>() / found(&outcomes).count().max(1) as u64
            )
        });
    }
}

/// Ops, CPU seconds and elapsed seconds.
fn timed(job: &Job) -> (f64, f64, f64) {
    let (cpu, started, outcome) = (children().0, Instant::now(), run(job));
    assert!(outcome.shrunk.is_none(), "a finding with no bug planted");
    ((outcome.ops + outcome.more_ops) as f64, children().0 - cpu, started.elapsed().as_secs_f64())
}

fn speed(tools: &[&str]) {
    head("Thousand ops per CPU-second, median of 9", tools);
    let jobs = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(4));
    // At the default budget, starting processes is a large share.
    for (subject, times) in [1, 20].into_iter().flat_map(|times| SUBJECTS.map(|subject| (subject, times))) {
        row(&format!("{subject}, {times}× the default budget"), tools, |tool| {
            let rates = (1..=9)
                .map(|seed| timed(&Job { jobs, budget: times * BUDGET, ..job(tool, subject, seed) }))
                .map(|(ops, cpu, _)| ops / cpu / 1e3);
            format!("{:.0}", median(rates.collect()))
        });
    }
}

/// Memory is the peak of any process so far, so run this table alone for it.
fn scale(_: &[&str]) {
    head("twincheck, budget", &["CPU-seconds", "peak KiB", "two jobs against one"]);
    for times in [1, 10, 100] {
        let with = |jobs| timed(&Job { jobs, budget: times * BUDGET, ..job("twincheck", "lsm", 1) });
        let pairs: Vec<_> = (0..5).map(|_| (with(1), with(2))).collect();
        let (cpu, gain) = (
            median(pairs.iter().map(|(one, _)| one.1).collect()),
            median(pairs.iter().map(|(one, two)| one.2 / two.2).collect()),
        );
        row(&format!("{times}×"), [format!("{cpu:.3}"), children().1.to_string(), format!("{gain:.2}×")], |cell| {
            cell
        });
    }
}

/// A miss counts as the whole limit.
fn unseen(tools: &[&str]) {
    head("Bug: CPU milliseconds to the first failure, median of 10; seeds that found it", tools);
    let runs = |tool: &str, subject: &str, bug: &str, seeds: u64| -> Vec<Option<f64>> {
        (1..=seeds).map(|seed| first_failure(Job { bug: bug.into(), ..job(tool, subject, seed) })).collect()
    };
    let mut logs = vec![Vec::new(); tools.len()];
    for (subject, bugs) in UNSEEN {
        for (number, bug) in (1..).zip(bugs) {
            row(&format!("{subject} {number}"), tools.iter().zip(&mut logs), |(tool, logs)| {
                let runs = runs(tool, subject, bug, 10);
                let mut seconds: Vec<f64> = runs.iter().map(|run| run.unwrap_or(LIMIT.as_secs_f64())).collect();
                seconds.sort_by(f64::total_cmp);
                // `median` takes the upper of the two, which would make five misses as bad as ten.
                let middle = 1e3 * seconds[4].midpoint(seconds[5]);
                logs.push(middle.ln());
                format!("{middle:.1}; {}", runs.iter().flatten().count())
            });
        }
    }
    row("**False alarms with no bug**", tools, |tool| {
        let runs: Vec<_> = UNSEEN.iter().flat_map(|(subject, _)| runs(tool, subject, "", 2)).collect();
        format!("{}/{}", runs.iter().flatten().count(), runs.len())
    });
    let means: Vec<f64> = logs.iter().map(|logs| (logs.iter().sum::<f64>() / logs.len() as f64).exp()).collect();
    let quickcheck = tools.iter().position(|tool| *tool == "quickcheck").map(|at| means[at]);
    row("**Geometric mean; against quickcheck**", means, |mean| match quickcheck {
        Some(base) => format!("{mean:.1}; {:.2}×", mean / base),
        None => format!("{mean:.1}"),
    });
}
