//! Draws the table's ops.

use super::{Col, Misuse, Op, Test, Write};
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use twincheck::Pick;
use twincheck_reference::scan::{Comparison, Function, Value};

const COLS: [Col; 6] = [Col::Id, Col::RowId, Col::Int, Col::Float, Col::Text, Col::Flag];

const FUNCTIONS: [Function; 8] = {
    use Function::*;
    [Negate, Halve, AsFlag, AsText, AsFloat, ArrowCast, Coalesce, Nvl]
};

fn floats() -> impl Strategy<Value = f64> {
    select(&[0.0, 0.0, 1.0, 2.5, 4.0, 8.0, 1e6, -0.0, f64::INFINITY, f64::NAN])
}

fn texts() -> impl Strategy<Value = String> {
    select(&["", "t03", "t08", "t12", "t20", "it's_%", "é"]).prop_map(String::from)
}

/// DataFusion treats short and long ones in different ways.
fn lists() -> impl Strategy<Value = Test> {
    let count = prop_oneof![30 => 1..7u16, 4 => Just(25), 1 => Just(1_100)];
    prop_oneof![
        3 => vec(floats(), 1..6).prop_map(Test::FloatIn),
        1 => (-2..14i64, 1..4u8, count).prop_map(|(first, step, count)| Test::IdIn { first, step, count }),
    ]
}

fn misuses() -> impl Strategy<Value = Misuse> {
    use Misuse::*;
    prop_oneof![
        2 => select(&[Misnamed, AppendNullId, SetNullId, ReadTheFuture]),
        1 => (0..12i64).prop_map(DeleteDividing),
        1 => (0..12i64).prop_map(UpdateDividing),
    ]
}

fn tests() -> impl Strategy<Value = Test> {
    use Comparison::*;
    let comparison = || select(&[Eq, Ne, Lt, Le, Gt, Ge, Gt, Ge]);
    let leaf = prop_oneof![
        4 => (comparison(), 0..16i64).prop_map(|(comparison, id)| Test::Id(comparison, id)),
        2 => (comparison(), any::<Pick<i64>>()).prop_map(|(comparison, pick)| Test::RowId(comparison, pick)),
        2 => (comparison(), select(&[0, 2, 5, 9, -1, i64::MAX])).prop_map(|(comparison, number)| Test::Int(comparison, number)),
        3 => (comparison(), floats()).prop_map(|(comparison, number)| Test::Float(comparison, number)),
        2 => (comparison(), texts()).prop_map(|(comparison, text)| Test::Text(comparison, text)),
        1 => any::<bool>().prop_map(Test::Flag),
        1 => select(&COLS).prop_map(Test::IsNull),
        4 => (lists(), any::<bool>()).prop_map(|(test, negated)| if negated { Test::Not(test.into()) } else { test }),
        4 => select(&["t0%", "t1_", "t_3", "t%2", "%3", "t08", "it's%", "é%", "%", r"it's\_%", r"it's\_\%", r"it's\__", r"i_'s\_%", r"t0\_"]).prop_map(|pattern| Test::Like(pattern.into())),
        5 => (select(&FUNCTIONS), select(&[Col::Id, Col::Int, Col::Int, Col::RowId]), comparison(), select(&[0, 0, 0, 2, 5, 11, -1]))
            .prop_map(|(function, column, comparison, number)| Test::Through(function, column, comparison, number)),
        2 => any::<Pick<i64>>().prop_map(Test::IdJustAboveDeleted),
    ]
    .boxed();
    let pair = || (leaf.clone().prop_map(Box::new), leaf.clone().prop_map(Box::new));
    let joined = prop_oneof![
        8 => leaf.clone(),
        1 => pair().prop_map(|(left, right)| Test::And(left, right)),
        2 => pair().prop_map(|(left, right)| Test::Or(left, right)),
    ];
    (joined, proptest::bool::weighted(0.15))
        .prop_map(|(test, negated)| if negated { Test::Not(test.into()) } else { test })
}

/// Half are about the row id, which is in no file and so takes a path of its own. Those are mostly true.
fn further_tests() -> impl Strategy<Value = Test> {
    let by_row_id = (select(&[Comparison::Lt, Comparison::Le, Comparison::Ne]), any::<Pick<i64>>());
    prop_oneof![by_row_id.prop_map(|(comparison, pick)| Test::RowId(comparison, pick)), tests()]
}

/// Writes mostly take a few rows, so that some stay to be read.
fn narrow_tests() -> impl Strategy<Value = Option<Test>> {
    let between =
        |(low, width)| Test::And(Test::Id(Comparison::Ge, low).into(), Test::Id(Comparison::Lt, low + width).into());
    let test = prop_oneof![3 => (0..16i64, 1..6i64).prop_map(between), 1 => (1..6i64).prop_map(|id| Test::Id(Comparison::Lt, id)), 6 => tests()];
    weighted(0.97, test)
}

pub(super) fn ops() -> impl Strategy<Value = Op> {
    let columns = || weighted(0.7, subsequence(&COLS[..], 0..=4).prop_shuffle());
    let at = || weighted(0.2, any::<Pick>());
    let value = prop_oneof![
        Just(Value::Null),
        (0..9i64).prop_map(Value::Int),
        floats().prop_map(Value::Float),
        texts().prop_map(Value::Text),
        any::<bool>().prop_map(Value::Flag),
    ];
    let append = (
        select(&[0, 0, 0, 0, 3, 8, 15, -3]),
        select(&[0, 1, 2, 4, 6, 9, 9, 13, 13, 17, 24, 24]),
        select(&[0, 1, 3, 4, 7]),
        proptest::bool::weighted(0.2),
    );
    let scan = (
        columns(),
        weighted(0.6, tests()),
        proptest::bool::weighted(0.2),
        weighted(0.3, select(&[1, 1, 2, 3, 7, 20, 0, 1_100, 8_200])),
        at(),
    );
    prop_oneof![
        14 => append.prop_map(|(first_id, rows, odd, bulk)| Op::Append { first_id, rows, odd, bulk }),
        // A file of one odd value has that for both of its bounds. The one at id 3 is `-0.0`.
        2 => select(&[3, 3, 3, 0, 1]).prop_map(|first_id| Op::Append { first_id, rows: 1, odd: 1, bulk: false }),
        16 => scan.prop_map(|(columns, filter, ordered, limit, at)| Op::Scan { columns, filter, ordered, limit, at }),
        2 => (0..14i64, columns()).prop_map(|(id, columns)| Op::FindId(id, columns)),
        2 => (0..6i64, further_tests(), columns()).prop_map(|(id, test, columns)| Op::FindIdAnd(id, test, columns)),
        2 => (any::<Pick<i64>>(), columns()).prop_map(|(pick, columns)| Op::FindRowId(pick, columns)),
        2 => columns().prop_map(Op::First),
        2 => (weighted(0.4, tests()), at()).prop_map(|(filter, at)| Op::Count { filter, at }),
        5 => narrow_tests().prop_map(Op::Delete),
        3 => any::<Pick<i64>>().prop_map(Op::DeleteRowId),
        3 => (narrow_tests(), value).prop_map(|(filter, set)| Op::Update { filter, set }),
        2 => Just(Op::Compact),
        1 => select(&[Write::Delete, Write::Update, Write::Compact]).prop_map(Op::AppendDuring),
        1 => Just(Op::Reopen),
        1 => (1..4u8, select(&[0, 1, 3, 255]))
            .prop_map(|(row_group_times, inline_deletes)| Op::ReopenWith { row_group_times, inline_deletes }),
        2 => Just(Op::TakeTurns),
        2 => vec(select(&COLS), 0..7).prop_map(Op::Project),
        2 => misuses().prop_map(Op::Misuse),
    ]
}
