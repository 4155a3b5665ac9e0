//! The suite for the partitioned store.

mod contract;
mod meter;
mod ops;
mod situations;
mod subject;
mod workloads;

pub use ops::{Cursor, Op, Setup, Which};
pub use subject::{Answer, Subject};

use crate::common::{fsync, witnessed};
use twincheck::{Builder, Env, Pick, Step};
use twincheck_optimized::store::{AnchoredStore, Options};
use twincheck_reference::Fsync;
use twincheck_reference::store::{Address, BString, NaiveStore, Name, Shelf};

type Reference = Subject<NaiveStore>;
type StoreStep<'a> = Step<'a, Op, Setup, Reference, Answer>;
type Switch = fn(Options) -> Options;

const AXES: [&str; 7] = ["partitions", "molecules", "records", "entries", "conflicts", "value-bytes", "long-values"];

/// They are slow, or else fast and unsafe.
const BY_NAME: [(&str, Switch); 6] = [
    ("no-page-index", |options| options.page_index(false)),
    ("scanned-logs", |options| options.addressed_logs(false)),
    ("scanned-conflicts", |options| options.conflict_lists(false)),
    ("unbounded-rebuild", |options| options.repair_budget(false)),
    ("all-sweeps", |options| {
        options.anchored_scans(false).page_index(false).addressed_logs(false).conflict_lists(false)
    }),
    ("no-fsync", |options| options.fsync(Fsync::Off)),
];

/// The suite, to which more candidates can be added.
pub fn suite() -> Builder<Op, Setup, Reference, Answer> {
    let open = |switch: Switch| {
        move |env: &Env<Setup>| {
            let fsync = fsync(env);
            Subject::open(env, move |path, setup| AnchoredStore::open(path, switch(options(setup).fsync(fsync))))
        }
    };
    let naive = |env: &Env<Setup>| NaiveStore::new(env.setup().groups).largest_value(ops::LARGEST_VALUE);
    let suite = twincheck::suite("store", twincheck::ops::arbitrary::<Op>())
        .setup(twincheck::ops::arbitrary::<Setup>())
        .reference(move |env| Subject::in_memory(naive(env)), Subject::apply)
        .resolve(Subject::resolve)
        .is_error(|answer| *answer == Answer::Failed)
        .candidate("optimized", open(|options| options), Subject::apply)
        .probe(meter::StoreProbe::default())
        // Each unit takes a commit or several.
        .axis_up_to("partitions", 4096, |n| (0..n).map(|number| put("a", Some(format!("other-{number}").into()))))
        .axis_up_to("molecules", 1024, |n| (0..n).flat_map(molecule))
        .axis_up_to("records", 4096, records)
        .axis_up_to("entries", 1024, |n| vec![Op::Append { molecule: "a".into(), entry: "v".into(), padding: 0 }; n])
        .axis_up_to("conflicts", 4096, conflicts)
        .axis_up_to("value-bytes", 4096, large_values)
        .axis_up_to("long-values", 1024, |n| {
            vec![Op::Append { molecule: "other".into(), entry: "v".into(), padding: 600 }; n]
        })
        .shape(shape)
        .workload("board-list", workloads::board_list)
        .workload("show-card", workloads::show_card)
        .contract_with_state(contract::contract);
    let suite = BY_NAME
        .into_iter()
        .fold(suite, |suite, (name, switch)| suite.candidate(name, open(switch), Subject::apply).by_name_only());
    situations::SITUATIONS.into_iter().fold(witnessed(suite), |suite, (name, reached)| suite.situation(name, reached))
}

/// The options that follow a case's setup, and count where the suite's probe reads.
pub fn options(setup: &Setup) -> Options {
    Options::default()
        .groups(setup.groups)
        .cache_bytes(setup.cache as usize)
        .largest_value(ops::LARGEST_VALUE)
        .fsync(Fsync::Off)
        .meter(meter::METER.clone())
}

fn shape(op: &Op) -> &'static str {
    match op.meant() {
        Op::Scan(prefix) if prefix.contains(&b'/') => "anchored",
        Op::Scan(_) => "unanchored",
        Op::List { from, .. } if from.get().is_some_and(|(shelf, _)| shelf.partition.is_none()) => "hash-only",
        Op::Show(_) if matches!(op, Op::Again(_)) => "show",
        Op::ReadLog { .. } if matches!(op, Op::Again(_)) => "log",
        _ => "",
    }
}

fn first_of(molecule: &str, partition: Option<BString>) -> Address {
    Address(Shelf { molecule: molecule.into(), partition }, Name(0, "k".into()))
}

fn put(molecule: &str, partition: Option<BString>) -> Op {
    Op::Put { record: Which::At(first_of(molecule, partition)), fields: 1, value: "v".into(), padding: 0 }
}

/// Another molecule with one row of each kind.
fn molecule(number: usize) -> [Op; 4] {
    let name = format!("other-{number}");
    [
        put(&name, Some("p".into())),
        put(&name, None),
        Op::Raise { record: Which::Earlier(Pick::new(0)), field: 0, origin: 0, value: "w".into(), padding: 0 },
        Op::Append { molecule: name.into(), entry: "v".into(), padding: 0 },
    ]
}

/// More records on the two shelves that streams use most. Cursors fall before, among and after them.
fn records(n: usize) -> [Op; 2] {
    [Some("p".into()), None].map(|partition| Op::PutMany {
        shelf: Shelf { molecule: "a".into(), partition },
        count: n as u32,
        fields: 1,
        last_padding: 0,
    })
}

/// Conflicts of other records of the molecule that streams use most, 64 for each.
fn conflicts(n: usize) -> impl Iterator<Item = Op> {
    (0..n)
        .flat_map(|number| {
            let origin = (number % 64) as u8;
            let record = (origin == 0).then(|| put("a", Some(format!("disputed-{number}").into())));
            let conflict = Op::Raise {
                record: Which::At(first_of("a", Some(format!("disputed-{}", number / 64 * 64).into()))),
                field: 0,
                origin,
                value: "w".into(),
                padding: 0,
            };
            record.into_iter().chain([conflict])
        })
        // So that the newest record and conflict, which picks favour, are not among the many.
        .chain(molecule(0))
}

/// Twelve log entries of another molecule, each with 16 bytes for a unit.
fn large_values(n: usize) -> impl Iterator<Item = Op> {
    (0..12).map(move |number| Op::Append {
        molecule: "other".into(),
        entry: format!("{number}").into(),
        padding: 16 * n as u32,
    })
}
