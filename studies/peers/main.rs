//! twincheck against its peers. Each measurement is a process of its own.
//!
//!     studies/run program.peers [-- answers|cost|challenges|speed|scale|unseen [TOOL,…]]

mod stopwatch;
mod subjects;
mod tables;
mod tools;

use subjects::{cache, collision, index, lsm, ring, snapshots, tree};

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let Some(job) = arguments.first().and_then(|first| serde_json::from_str::<tools::Job>(first).ok()) {
        if !job.bug.is_empty() {
            subjects::PLANTED.set(job.bug.clone()).unwrap();
        }
        match job.subject.as_str() {
            "lsm" => tools::run::<lsm::Lsm>(&job),
            "ring" => tools::run::<ring::Ring>(&job),
            "index" => tools::run::<index::Indexed>(&job),
            "tree" => tools::run::<tree::Tree>(&job),
            "cache" => tools::run::<cache::Cache>(&job),
            "snapshots" => tools::run::<snapshots::Versioned>(&job),
            "collision-100" => tools::run::<collision::hundred::Slots>(&job),
            _ => tools::run::<collision::thousand::Slots>(&job),
        }
    }
    let wanted =
        |index: usize, name: &str| arguments.get(index).is_none_or(|only| only.split(',').any(|it| it == name));
    let tools: Vec<&str> = tools::TOOLS.into_iter().filter(|tool| wanted(1, tool)).collect();
    for (name, table) in tables::ALL.into_iter().filter(|(name, _)| wanted(0, name)) {
        println!("\n## {name}\n");
        table(&tools);
    }
}
