//! datafusion-ducklake as a candidate in twincheck's own scan suite.

mod per_row;
mod v8 {
    use ducklake_8 as ducklake;
    include!("lake.rs");
}
mod v9 {
    use ducklake_9 as ducklake;
    include!("lake.rs");
}

use twincheck::{Env, Suite};
use twincheck_suites::scan::{self, Col, Op, Setup, Subject, Test};

/// Rightful differences: DuckLake's `DELETE` and `UPDATE` cannot name `rowid`, and it is driven through SQL alone.
fn is_supported(op: &Op) -> bool {
    fn names_row_id(test: &Test) -> bool {
        match test {
            Test::RowId(..) | Test::IsNull(Col::RowId) | Test::Through(_, Col::RowId, ..) => true,
            Test::Not(test) => names_row_id(test),
            Test::And(left, right) | Test::Or(left, right) => names_row_id(left) || names_row_id(right),
            _ => false,
        }
    }
    match op {
        Op::Delete(Some(test)) | Op::Update { filter: Some(test), .. } => !names_row_id(test),
        _ => !matches!(op, Op::DeleteRowId(_) | Op::Project(_) | Op::Misuse(_)),
    }
}

fn suite() -> Suite {
    macro_rules! open {
        ($lake:ty) => {
            async |env: &Env<'_, Setup>| {
                let (setup, row_group) = (env.setup(), env.setup().row_group.get() as usize);
                Subject::new(<$lake>::create(env.dir(), setup.schema(), setup.session(), row_group).await, setup)
            }
        };
    }
    // The lake writes field IDs, which the naive table has no reason to.
    let suite = scan::from_outside("lake", is_supported).waive(twincheck::Waiver::AllMetadata);
    let suite = suite.candidate_async("0.8.0", open!(v8::Lake), Subject::apply).by_name_only();
    suite.candidate_async("0.9.0", open!(v9::Lake), Subject::apply).build()
}

fn main() -> std::process::ExitCode {
    twincheck::cli([suite(), per_row::suite()])
}
