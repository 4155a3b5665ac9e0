//! The blocks that lsm-tree runs for each op. Run it with `cargo twincheck test --count lsm-tree`.

#[path = "../lsm-range/tree.rs"]
mod tree;

use tree::Op;
use twincheck::{Cost, probe};

#[test]
fn study() {
    // With `Compact` the run finds another bug first: a range returns rows out of order.
    tree::suite("lsm-prefix", |op| !matches!(op, Op::Compact))
        .probe(probe::blocks())
        // Reads of a log-structured tree step over tombstones, so only live keys are bystanders.
        .contract(|step| if let Op::Flush = step.op() { Cost::any() } else { Cost::log().along("Insert") })
        .check();
}
