//! The store, which usually has 2,000 records of 8 fields on each of two shelves.

use crate::measure::{State, in_turns, scattered, seconds, table};
use rusqlite::Connection;
use std::collections::HashMap;
use twincheck_optimized::store::{AnchoredStore, Options};
use twincheck_reference::Fsync;
use twincheck_reference::store::{Address, Conflict, Fields, Name, Shelf, Store};

const USUAL: u32 = 2_000;
const PAGE: usize = 50;
const CACHES: [usize; 4] = [0, 1 << 20, 64 << 20, 1 << 30];

struct Subject {
    /// `None` while it is closed.
    store: Option<AnchoredStore>,
    records: u32,
    dir: tempfile::TempDir,
}

fn shelf(is_shared: bool) -> Shelf {
    Shelf { molecule: "m".into(), partition: is_shared.then(|| "p".into()) }
}

fn record(number: u32) -> (Name, Fields) {
    (Name(number, "card".into()), vec!["some-field-0".into(); 8])
}

fn options() -> Options {
    Options::default().fsync(Fsync::Off)
}

impl Subject {
    fn new(state: State) -> Subject {
        let mut it = Subject { store: None, records: USUAL * state.times(), dir: tempfile::tempdir().unwrap() };
        let records = Vec::from_iter((0..it.records).map(record));
        for shelf in [true, false].map(shelf) {
            it.store().put(&shelf, &records).unwrap();
        }
        for _ in 0..it.records / 10 {
            it.store().append(b"m", b"entry").unwrap();
        }
        for turn in (0..50_000).filter(|_| state == State::LongLife) {
            it.deleting(turn);
        }
        for number in (0..12).filter(|_| state == State::LargeValues) {
            let other = Shelf { molecule: "other".into(), partition: None };
            it.store().put(&other, &[(record(number).0, vec![vec![7; 16 << 20].into()])]).unwrap();
        }
        it
    }

    fn store(&mut self) -> &mut AnchoredStore {
        self.store.get_or_insert_with(|| AnchoredStore::open(&self.dir.path().join("store"), options()).unwrap())
    }

    fn timed<T>(
        &mut self,
        turn: u32,
        call: impl FnOnce(&mut AnchoredStore, Address) -> twincheck_reference::Result<T>,
    ) -> f64 {
        let address = Address(shelf(false), record(scattered(turn, self.records - PAGE as u32)).0);
        let store = self.store();
        seconds(|| call(store, address).unwrap())
    }

    /// Puts the record back.
    fn deleting(&mut self, turn: u32) -> f64 {
        let time = self.timed(turn, |store, address| store.delete(&address));
        self.timed(turn, put);
        time
    }

    /// Its files, open as they are, against the keys and values that a scan shows.
    fn disk_for_data(&mut self) -> f64 {
        let data: usize = self.store().scan(b"").unwrap().iter().map(|(key, value)| key.len() + value.len()).sum();
        self.dir.path().read_dir().unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>() as f64
            / data as f64
    }
}

fn put(store: &mut AnchoredStore, Address(shelf, name): Address) -> twincheck_reference::Result<()> {
    store.put(&shelf, &[record(name.0)])
}

fn conflict(record: Address) -> Conflict {
    Conflict { record, field: 0, origin: 0 }
}

pub fn run() {
    table(
        Subject::new,
        100,
        &[
            ("`show`", |it, turn| it.timed(turn, |store, address| store.show(&address))),
            ("`list` of 50, shared", |it, turn| {
                it.timed(turn, |store, address| store.list(&shelf(true), Some(&address.1), PAGE))
            }),
            ("`list` of 50, hash-only", |it, turn| {
                it.timed(turn, |store, address| store.list(&address.0, Some(&address.1), PAGE))
            }),
            ("`read_log` of 50", |it, turn| {
                it.timed(turn, |store, address| store.read_log(b"m", u64::from(address.1.0 / 14), PAGE))
            }),
            ("`scan`, anchored", |it, turn| it.timed(turn, |store, _| store.scan(b"m:h/"))),
            ("`scan`, unanchored", |it, turn| it.timed(turn, |store, _| store.scan(format!("m:h{turn}").as_bytes()))),
            ("`put`", |it, turn| it.timed(turn, put)),
            ("`delete`", Subject::deleting),
            ("`append`", |it, turn| it.timed(turn, |store, _| store.append(b"m", b"entry"))),
            ("`raise`", |it, turn| it.timed(turn, |store, address| store.raise(&conflict(address), b"theirs"))),
            ("`resolve`", |it, turn| it.timed(turn, |store, address| store.resolve(&conflict(address)))),
            ("`open`", |it, _| {
                it.store = None;
                seconds(|| _ = it.store())
            }),
        ],
    );
    println!("| Against bare SQLite | No cache | 1 MiB | 64 MiB | 1 GiB |\n|---|---|---|---|---|");
    for times in [1, 100] {
        against_bare(Subject::new(State::Times(times)));
    }
    println!("\nDisk for data, with 400,000 small records: {:.2}×", Subject::new(State::Times(100)).disk_for_data());
    println!("With twelve values of 16 MiB: {:.2}×", Subject::new(State::LargeValues).disk_for_data());
    for length in [400, 1_100, 2_100, 5_000, 18_500] {
        let (mut it, count) = (Subject::new(State::Times(0)), 100_000_000 / length);
        // Each is written twice, and in no order.
        for first in (0..2 * count).step_by(100) {
            let long = |turn| (record(scattered(turn, count)).0, vec![vec![7; length as usize].into()]);
            it.store().put(&shelf(false), &Vec::from_iter((first..first + 100).map(long))).unwrap();
        }
        println!("With 100 MB in values of {length} bytes: {:.2}×", it.disk_for_data());
    }
}

#[derive(Clone, Copy)]
enum Reading {
    Show,
    SharedPage,
    HashOnlyPage,
}

/// A connection to a copy of the store's file, which knows where each row is, and gives the same answers.
struct Bare {
    db: Connection,
    /// For each hash-only record, its group and key.
    homes: HashMap<u32, (u32, Vec<u8>)>,
    shared_group: u32,
}

impl Bare {
    fn new(path: &std::path::Path, records: u32) -> Bare {
        let db = Connection::open(path).unwrap();
        db.pragma_update(None, "locking_mode", "exclusive").unwrap();
        db.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true).unwrap();
        let mut all = db.prepare("SELECT grp, key FROM rows").unwrap();
        let groups: HashMap<Vec<u8>, u32> =
            all.query_map([], |row| Ok((row.get(1)?, row.get(0)?))).unwrap().map(Result::unwrap).collect();
        let home = |number: u32| {
            let escaped = number
                .to_be_bytes()
                .map(|byte| if b"%/:".contains(&byte) { format!("%{byte:X}").into_bytes() } else { vec![byte] });
            let key = [b"m:r:", &escaped.concat()[..], b"card/"].concat();
            (number, (groups[&key], key))
        };
        drop(all);
        Bare { homes: (0..records).map(home).collect(), shared_group: groups[&Bare::shared_key(0)], db }
    }

    fn shared_key(number: u32) -> Vec<u8> {
        [&b"m:p:p/"[..], &number.to_be_bytes(), b"card"].concat()
    }

    fn record(row: &rusqlite::Row<'_>) -> rusqlite::Result<(Vec<u8>, Vec<Vec<u8>>)> {
        Ok((row.get(0)?, row.get_ref(1)?.as_blob()?.chunks(16).map(|field| field[4..].to_vec()).collect()))
    }

    fn read(&self, reading: Reading, number: u32) -> f64 {
        let statement = |test: &str| {
            self.db.prepare_cached(&format!("SELECT key, value FROM rows WHERE grp = ?1 AND {test}")).unwrap()
        };
        let (mut point, mut range) = (statement("key = ?2"), statement("key > ?2 AND key < ?3 ORDER BY key"));
        let homes = Vec::from_iter((number..number + PAGE as u32).map(|number| &self.homes[&number]));
        let mut get = |(group, key): &(u32, Vec<u8>)| point.query_row((group, key), Bare::record).unwrap();
        let mut between = |group: u32, after: &[u8], end: &[u8]| {
            Vec::from_iter(range.query_map((group, after, end), Bare::record).unwrap().take(PAGE).map(Result::unwrap))
        };
        match reading {
            // The record, and its conflicts, of which it has none.
            Reading::Show => seconds(|| (get(homes[0]), between(self.shared_group, b"m:c:", b"m:c;"))),
            Reading::SharedPage => seconds(|| between(self.shared_group, &Bare::shared_key(number), b"m:p:p0")),
            Reading::HashOnlyPage => seconds(|| Vec::from_iter(homes.iter().copied().map(get))),
        }
    }
}

fn against_bare(mut it: Subject) {
    it.store = None;
    let copy = |name: String| {
        std::fs::copy(it.dir.path().join("store"), it.dir.path().join(&name)).unwrap();
        it.dir.path().join(name)
    };
    let (bare, paths) = (Bare::new(&copy("bare".into()), it.records), CACHES.map(|cache| copy(cache.to_string())));
    for (name, reading) in
        [("Show", Reading::Show), ("Shared page", Reading::SharedPage), ("Hash-only page", Reading::HashOnlyPage)]
    {
        let open = |(path, cache): (&std::path::PathBuf, usize)| {
            AnchoredStore::open(path, options().cache_bytes(cache)).unwrap()
        };
        let mut sides = Vec::from_iter(paths.iter().zip(CACHES).map(open).map(Some).chain([None]));
        let times = in_turns(&mut sides, 500, |side, turn| {
            let number = scattered(turn, it.records - PAGE as u32);
            let Some(store) = side else { return bare.read(reading, number) };
            let address = Address(shelf(matches!(reading, Reading::SharedPage)), record(number).0);
            match reading {
                Reading::Show => seconds(|| store.show(&address).unwrap().unwrap()),
                _ => seconds(|| store.list(&address.0, Some(&address.1), PAGE).unwrap()),
            }
        });
        let ratios =
            String::from_iter(times[..CACHES.len()].iter().map(|time| format!(" {:.2} |", time / times[CACHES.len()])));
        println!("| {name} among {} |{ratios}", it.records);
    }
}
