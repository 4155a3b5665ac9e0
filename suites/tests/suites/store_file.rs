//! The optimized store and its file: counts, crashes and damage.

use std::io::{BufRead, BufReader};
use std::num::NonZeroU16;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use twincheck::probe::{self, Probe};
use twincheck_optimized::store::{AnchoredStore, Meter, Options};
use twincheck_reference::Fsync;
use twincheck_reference::store::{Address, Conflict, NaiveStore, Name, Shelf, Store};

const GROUPS: NonZeroU16 = NonZeroU16::new(16).unwrap();

fn options() -> Options {
    Options::default().groups(GROUPS).fsync(Fsync::Off)
}

fn shelf() -> Shelf {
    Shelf { molecule: "m".into(), partition: None }
}

fn record(number: u32) -> Address {
    Address(shelf(), Name(number % 50, "k".into()))
}

/// Write `number` of an endless series, which touches every kind of derived data.
fn write(store: &mut dyn Store, number: u32) {
    let fields = vec![number.to_string().into()];
    match number % 4 {
        0 => store
            .put(&shelf(), &(0..9).map(|more| (record(number + more).1, fields.clone())).collect::<Vec<_>>())
            .unwrap(),
        1 => _ = store.raise(&Conflict { record: record(number), field: 0, origin: 1 }, &fields[0]).unwrap(),
        2 => _ = store.delete(&record(number)).unwrap(),
        _ => _ = store.append(b"m", &fields[0]).unwrap(),
    }
}

fn child(test: &str, path: &Path) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([test, "--exact", "--ignored", "--nocapture"]).env("STORE_FILE", path);
    command
}

#[test]
#[ignore = "never ends; run by the test below"]
fn writer() {
    let Some(path) = std::env::var_os("STORE_FILE") else { return };
    let mut store = AnchoredStore::open(path.as_ref(), options()).unwrap();
    for number in 0.. {
        write(&mut store, number);
        println!("\nacknowledged {number}");
    }
}

#[test]
fn a_killed_store_has_every_acknowledged_write_and_right_derived_data() {
    for wanted in [1, 30, 77, 402, 1_503] {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("store");
        let mut writer = child("store_file::writer", &path).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(writer.stdout.take().unwrap()).lines().map(Result::unwrap);
        let mut acknowledged = 0;
        for _ in lines.filter(|line| line.starts_with("acknowledged")) {
            acknowledged += 1;
            if acknowledged == wanted {
                writer.kill().unwrap();
            }
        }
        assert!(!writer.wait().unwrap().success() && acknowledged >= wanted);

        let meter = Arc::new(Meter::default());
        let (mut store, mut naive) =
            (AnchoredStore::open(&path, options().meter(meter.clone())).unwrap(), NaiveStore::new(GROUPS));
        (0..acknowledged).for_each(|number| write(&mut naive, number));
        if store.scan(b"").unwrap() != naive.scan(b"").unwrap() {
            // The write that was under way may have landed, but only whole.
            write(&mut naive, acknowledged);
        }
        assert_eq!(store.scan(b"").unwrap(), naive.scan(b"").unwrap());
        let sweeps = meter.sweeps();
        assert_eq!(store.list(&shelf(), None, 99).unwrap(), naive.list(&shelf(), None, 99).unwrap());
        (0..50)
            .for_each(|number| assert_eq!(store.show(&record(number)).unwrap(), naive.show(&record(number)).unwrap()));
        assert_eq!(meter.sweeps(), sweeps, "derived data had to be repaired");
    }
}

/// In a process of its own, since the SQLite probe counts every connection.
#[test]
fn cold_loads_are_the_engine_s_own_reads() {
    let dir = tempfile::tempdir().unwrap();
    let output = child("store_file::counted_reads", &dir.path().join("store")).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
}

#[test]
#[ignore = "run alone by the test above"]
fn counted_reads() {
    let Some(path) = std::env::var_os("STORE_FILE") else { return };
    let mut sqlite = probe::sqlite();
    sqlite.start().unwrap();
    let meter = Arc::new(Meter::default());
    let mut store = AnchoredStore::open(path.as_ref(), options().meter(meter.clone())).unwrap();
    (0..200).for_each(|number| write(&mut store, number));
    let rows = store.scan(b"").unwrap().len() as u64;
    // Cold loads, and the rows and steps that SQLite saw.
    let mut cost = |store: &mut AnchoredStore, prefix: &[u8]| {
        let (loads, mut before, mut after) = (meter.cold_loads(), [0; 3], [0; 3]);
        sqlite.read(&mut before);
        store.scan(prefix).unwrap();
        sqlite.read(&mut after);
        (meter.cold_loads() - loads, after[0] - before[0], after[1] > before[1])
    };
    assert_eq!(cost(&mut store, b""), (0, 0, false));
    store.drop_cache();
    assert_eq!(cost(&mut store, b"m:h/").0, 1);
    assert_eq!(cost(&mut store, b"m:h/"), (0, 0, false));
    // SQLite may also show the row that ends the range.
    let (loads, read, _) = cost(&mut store, b"m:n/");
    assert!(loads == 1 && read <= 2, "more than was asked for was read: {read}");
    assert_eq!(cost(&mut store, b""), (16, rows, true));
    assert!(meter.take_sweeps().is_empty(), "the tracer is off unless asked for");
}

#[test]
fn a_truncated_foreign_newer_or_busy_file_is_an_error_that_names_it() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("it's?.store");
    let mut store = AnchoredStore::open(&path, options()).unwrap();
    (0..400).for_each(|number| write(&mut store, number));
    let refusal = || AnchoredStore::open(&path, options()).err().expect("it opened").to_string();
    assert!(refusal().contains("locked"));
    drop(store);

    let whole = std::fs::read(&path).unwrap();
    let after = |start: &[u8], sql: &str| {
        std::fs::write(&path, start).unwrap();
        rusqlite::Connection::open(&path).unwrap().execute_batch(sql).unwrap();
        std::fs::read(&path).unwrap()
    };
    let (foreign, newer) = (after(b"", "CREATE TABLE rows (x)"), after(&whole, "PRAGMA user_version = 3"));
    let cut = [0, 1, 100, 4096, whole.len() - 4096, whole.len() - 1].map(|length| whole[..length].to_vec());
    for bytes in cut.into_iter().chain([foreign, newer, b"some notes\n".repeat(40)]) {
        std::fs::write(&path, &bytes).unwrap();
        assert!(refusal().contains("it's?.store"));
        assert!(std::fs::read(&path).unwrap() == bytes, "a refused file was changed");
    }
}

#[test]
fn a_file_that_ends_inside_a_page_opens_only_if_its_log_has_that_page() {
    let dir = tempfile::tempdir().unwrap();
    let [path, log] = ["store", "store-wal"].map(|name| dir.path().join(name));
    // The files as a crash after these writes would leave them, the file once it is closed, and its rows.
    let after = |writes: std::ops::Range<u32>| {
        let mut store = AnchoredStore::open(&path, options()).unwrap();
        writes.for_each(|number| write(&mut store, number));
        let (logged, rows) = (std::fs::read(&log).unwrap(), store.scan(b"").unwrap());
        drop(store);
        (logged, std::fs::read(&path).unwrap(), rows)
    };
    let lay = |file: &[u8], logged: &[u8]| {
        std::fs::write(&path, file).unwrap();
        std::fs::write(&log, logged).unwrap();
        AnchoredStore::open(&path, options())
    };
    let (logged, whole, rows) = after(0..200);
    let cut = &whole[..whole.len() - 512];
    assert_eq!(lay(cut, &logged).unwrap().scan(b"").unwrap(), rows);

    // A log of only the first page.
    let db = rusqlite::Connection::open(&path).unwrap();
    db.execute_batch("PRAGMA user_version = 2").unwrap();
    let other = std::fs::read(&log).unwrap();
    drop(db);
    assert!(lay(cut, &other).err().expect("it opened").to_string().contains("ends inside a page"));
    assert!(
        std::fs::read(&path).unwrap() == cut && std::fs::read(&log).unwrap() == other,
        "a refused file was changed"
    );
}

#[test]
fn values_of_16_mib_take_their_own_size_on_disk_and_give_it_back() {
    let dir = tempfile::tempdir().unwrap();
    let mut store = AnchoredStore::open(&dir.path().join("store"), options()).unwrap();
    let fields = |number: u32| vec![format!("{number}-pattern").repeat((16 << 20) / 9).into()];
    for number in 0..8 {
        store.put(&shelf(), &[(record(number).1, fields(number))]).unwrap();
        if number >= 4 {
            assert!(store.delete(&record(number - 4)).unwrap());
        }
    }
    assert!(
        store.list(&shelf(), None, 9).unwrap()
            == Vec::from_iter((4..8).map(|number| (record(number).1, fields(number))))
    );
    let on_disk: u64 = dir.path().read_dir().unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum();
    assert!(on_disk < 6 * (16 << 20), "{on_disk}");
}
