//! The suite for the row-ID scan with deletes.

mod contract;
mod generator;
mod ops;
mod setup;
mod situations;
mod sql;
mod subject;
mod workloads;

pub use contract::reads;
pub use ops::{Misuse, Op, Test, Write};
pub use setup::{Col, Setup};
pub use sql::SqlTable;
pub use subject::{Answer, Reopen, Subject};

use crate::common::{fsync, witnessed};
use object_store::ObjectStore;
use proptest::strategy::Strategy;
use std::sync::{Arc, LazyLock};
use twincheck::probe::object_store_0_13::Objects;
use twincheck::{Async, Builder, Env, Step};
use twincheck_optimized::scan::Options;
use twincheck_reference::scan::{Comparison, NaiveTable};

type Reference = Async<Subject<NaiveTable>>;
type ScanStep<'a> = Step<'a, Op, Setup, Reference, Answer>;
type Switch = fn(Options) -> Options;

static OBJECTS: LazyLock<Objects> = LazyLock::new(Objects::new);

/// They are slow, or else fast and unsafe.
const BY_NAME: [(&str, Switch); 4] = [
    ("always-mask", |options| options.masks_by_run(false)),
    ("eager-deletes", |options| options.lazy_deletes(false)),
    ("no-pruning", |options| options.pruning(false)),
    ("no-fsync", |options| options.fsync(twincheck_reference::Fsync::Off)),
];

/// Bystanders' ids start here, past any that a stream asks for. Each unit has this many rows.
const FAR: i64 = 1000;
const UNIT: u32 = 8;
const MOST_UNITS: usize = 64;

impl Reopen for NaiveTable {
    async fn reopen(&mut self) -> twincheck_reference::Result<()> {
        Ok(())
    }
}

/// The suite, to which more candidates can be added.
pub fn suite() -> Builder<Op, Setup, Reference, Answer> {
    let metric = |name| move |subject: &Subject<SqlTable>| subject.table.plans.total(name);
    witnessed(from_outside("scan", |_| true))
        .axis_up_to("small-deletes", MOST_UNITS, small_deletes)
        .axis_up_to("scattered-deletes", MOST_UNITS, scattered_deletes)
        .counter("plan.masked_rows", metric("masked_rows"))
        .counter("plan.files_with_deletes_opened", metric("files_with_deletes_opened"))
        .counter("plan.delete_files_read", metric("delete_files_read"))
        // A short run may meet no mask and no delete file.
        .may_stay_zero("plan.masked_rows")
        .may_stay_zero("plan.delete_files_read")
        .contract(contract::from_inside)
}

/// The suite without the plan's own metrics, which another implementation does not have, and with
/// only the ops that it `supports`.
pub fn from_outside(name: &str, supports: fn(&Op) -> bool) -> Builder<Op, Setup, Reference, Answer> {
    let open = |switch: Switch| {
        async move |env: &Env<'_, Setup>| {
            let table = SqlTable::with(env.dir(), env.setup(), switch(Options::default().fsync(fsync(env))));
            Subject::resumed(table.unwrap_or_else(|error| panic!("{error}")), env.setup()).await
        }
    };
    let suite = twincheck::suite(name, twincheck::ops::proptest(generator::ops().prop_filter("supported", supports)))
        .setup(twincheck::ops::proptest(setup::setups()))
        .reference_async(
            async |env| Subject::new(NaiveTable::new(env.dir(), &env.setup().schema()), env.setup()),
            Subject::apply,
        )
        .resolve(|reference, op| op.resolve(&reference.table, reference.snapshot_of(op)))
        .on_reopen(|reference| reference.keep_one_of_each_snapshot())
        .row_order(Op::row_order)
        .is_error(|answer| *answer == Answer::Failed)
        .candidate_async("optimized", open(|options| options), Subject::apply)
        .probe(OBJECTS.clone())
        .axis_up_to("files", MOST_UNITS, |n| (0..n).map(far_file))
        .axis_up_to("row-groups", MOST_UNITS, |n| {
            [Op::Append { first_id: FAR, rows: UNIT * n as u32, odd: 0, bulk: false }]
        })
        .axis_up_to("deletes", MOST_UNITS, |n| (0..n).flat_map(|number| [far_file(number), delete_half(number)]))
        .contract(contract::reads)
        .size(|step| if let Answer::Count(rows) = step.answer() { *rows } else { 0 })
        .workload("full-scan", || workloads::scan(false))
        .workload("sparse-deletes", || workloads::scan(true))
        .round_of(2_000)
        .trials(2);
    let suite = BY_NAME
        .into_iter()
        .fold(suite, |suite, (name, switch)| suite.candidate_async(name, open(switch), Subject::apply).by_name_only());
    situations::SITUATIONS.into_iter().fold(suite, |suite, (name, reached)| suite.situation(name, reached))
}

/// `store`, counted by the suite's probe. Another candidate reads its files through this.
pub fn counted(store: Arc<dyn ObjectStore>) -> Arc<dyn ObjectStore> {
    OBJECTS.wrap(store)
}

fn far_id(file: usize) -> i64 {
    FAR + i64::from(UNIT) * file as i64
}

fn far_file(number: usize) -> Op {
    Op::Append { first_id: far_id(number), rows: UNIT, odd: 0, bulk: false }
}

/// One file, of which `n` rows are deleted one at a time.
fn small_deletes(n: usize) -> impl Iterator<Item = Op> {
    let file = Op::Append { first_id: FAR, rows: 2 * MOST_UNITS as u32, odd: 0, bulk: false };
    let delete = |number| Op::Delete(Some(Test::Id(Comparison::Eq, FAR + 2 * number as i64)));
    [file].into_iter().chain((0..n).map(delete))
}

/// One file, less every other row. It has more rows than a unit's, since work for each batch and run is small.
fn scattered_deletes(n: usize) -> [Op; 2] {
    let rows = 4 * UNIT * n as u32;
    let delete = Op::Delete(Some(Test::IdIn { first: FAR, step: 2, count: (rows / 2) as u16 }));
    [Op::Append { first_id: FAR, rows, odd: 0, bulk: false }, delete]
}

/// The later half of the newest file: more rows than are ever kept inline.
fn delete_half(file: usize) -> Op {
    Op::Delete(Some(Test::Id(Comparison::Ge, far_id(file) + i64::from(UNIT / 2))))
}
