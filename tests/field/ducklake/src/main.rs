//! datafusion-ducklake as a candidate in twincheck's own scan suite.

mod per_row;
#[cfg(feature = "old")]
mod v8 {
    use ducklake_8 as ducklake;
    include!("lake.rs");
}
mod v9 {
    use ducklake_9 as ducklake;
    include!("lake.rs");
}

use twincheck::{Cost, Env, Suite};
use twincheck_reference::scan::Value;
use twincheck_suites::scan::{self, Col, Op, Setup, Subject, Test};

/// A rightful difference: DuckLake's `DELETE` and `UPDATE` cannot name `rowid`.
fn is_supported(op: &Op) -> bool {
    fn names_row_id(test: &Test) -> bool {
        match test {
            Test::RowId(..) | Test::IsNull(Col::RowId) => true,
            Test::Not(test) => names_row_id(test),
            Test::And(left, right) | Test::Or(left, right) => names_row_id(left) || names_row_id(right),
            _ => false,
        }
    }
    match op {
        Op::Delete(Some(test)) | Op::Update { filter: Some(test), .. } => !names_row_id(test),
        _ => !matches!(op, Op::DeleteRowId(_)),
    }
}

/// Steps round a bug, so that the search can go on: a file of nothing but `-0.0` reads as `0.0`.
fn has_no_negative_zero(op: &Op) -> bool {
    is_supported(op)
        && match *op {
            Op::Append { first_id, rows, odd: odd @ 1.. } => {
                (first_id..first_id + i64::from(rows)).all(|id| id % (4 * i64::from(odd)) != 3 * i64::from(odd))
            }
            Op::Update { set: Value::Float(number), .. } => number.to_bits() != (-0f64).to_bits(),
            _ => true,
        }
}

/// The suite with its contract on some ops only, since a run ends at its first finding.
fn holding(name: &str, ops: fn(&Op) -> bool, is_held: fn(&Op) -> bool) -> Suite {
    macro_rules! open {
        ($lake:ty, $is_guarded:expr) => {
            async |env: &Env<'_, Setup>| {
                let (setup, row_group) = (env.setup(), env.setup().row_group.get() as usize);
                let mut lake = <$lake>::create(env.dir(), setup.schema(), setup.session(), row_group).await;
                lake.is_guarded = $is_guarded;
                Subject::new(lake, setup)
            }
        };
    }
    let suite = scan::from_outside(name, ops);
    #[cfg(feature = "old")]
    let suite = suite.candidate_async("0.8.0", open!(v8::Lake, true), Subject::apply);
    suite
        .candidate_async("0.9.0", open!(v9::Lake, true), Subject::apply)
        .candidate_async("0.9.0-unguarded", open!(v9::Lake, false), Subject::apply)
        .by_name_only()
        .contract(move |step| if is_held(step.op()) { scan::reads(step) } else { Cost::any() })
        .build()
}

fn main() -> std::process::ExitCode {
    twincheck::cli([
        holding("zeros", is_supported, |_| false),
        holding("answers", has_no_negative_zero, |_| false),
        holding("by-id", has_no_negative_zero, |op| matches!(op, Op::FindId(..) | Op::FindIdAnd(..))),
        holding("by-row-id", has_no_negative_zero, |op| matches!(op, Op::FindRowId(..))),
        holding("count", has_no_negative_zero, |op| matches!(op, Op::Count { .. })),
        holding("first", has_no_negative_zero, |op| matches!(op, Op::First(_))),
        per_row::suite(),
    ])
}
