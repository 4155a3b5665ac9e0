//! The newest redb and fjall, each against one model of an ordered store with snapshots.

mod model;
mod on_fjall;
mod on_redb;

use model::{Model, Op};
use twincheck::ops;

/// One commit for all the bystanders: a commit for each would be nearly all of a survey's time.
fn batch(n: usize, value: Option<u8>) -> Op {
    Op::Batch((0..n as u32).map(|key| (key.to_be_bytes().into(), value)).collect())
}

fn main() -> std::process::ExitCode {
    // The setup says whether redb has a cache, and whether fjall keeps large values apart.
    let suite = |name, applies: fn(&Op) -> bool| {
        twincheck::suite(name, ops::arbitrary::<Op>().valid(move |op| op.is_valid() && applies(op)))
            .setup(ops::arbitrary::<bool>())
            .reference(|_| Model::default(), Model::apply)
            .axis("rows", |n| [batch(n, Some(1))])
            .axis("removed", |n| [batch(n, Some(1)), batch(n, None)])
    };
    twincheck::cli([
        suite("redb", |op| !matches!(op, Op::Flush)).candidate("5.0.1", on_redb::open, on_redb::apply).build(),
        // fjall has no savepoints.
        suite("fjall", |op| !matches!(op, Op::Save | Op::Restore))
            .candidate("3.1.13", on_fjall::open, on_fjall::apply)
            .build(),
    ])
}
