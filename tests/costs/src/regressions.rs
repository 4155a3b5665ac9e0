//! Some op takes three times as long, or does three times the disk work.

use crate::store::{Design, HASH, LOGGED, SORTED, Store, TREE, entry};
use crate::{Change, change};
use std::hint::black_box;
use std::os::unix::fs::FileExt;

pub fn page_of<const ROWS: usize>(it: &mut Store, from: u32) -> Vec<u32> {
    it.tree.range(from..).take(ROWS).map(|(key, _)| *key).collect()
}

pub fn page_cut_to<const ROWS: usize>(it: &mut Store, from: u32) -> Vec<u32> {
    let mut keys: Vec<u32> = it.tree.range(from..).map(|(key, _)| *key).collect();
    keys.truncate(ROWS);
    keys
}

pub fn scanning_get(it: &mut Store, key: u32) -> Option<u16> {
    it.tree.iter().find(|row| *row.0 == key).map(|row| *row.1)
}

pub fn put_byte_by_byte(it: &mut Store, key: u32, value: u16) {
    entry(key, Some(value)).iter().for_each(|byte| it.log(&[*byte]));
    it.tree.insert(key, value);
}

pub fn synced_put(it: &mut Store, key: u32, value: u16) {
    (LOGGED.put)(it, key, value);
    it.file().sync_data().unwrap();
}

pub fn sum(it: &mut Store) -> u64 {
    it.list.iter().map(|row| u64::from(row.1)).sum()
}

/// A removal makes the index again.
const INDEXED: Design = Design {
    put: |it, key, value| {
        it.tree.insert(key, value);
        it.hash.insert(key, value);
    },
    get: |it, key| {
        it.checksum(128);
        if it.is_indexed { it.hash.get(&key).copied() } else { scanning_get(it, key) }
    },
    remove: |it, key| {
        it.tree.remove(&key);
        it.hash = it.tree.iter().map(|(key, value)| (*key, *value)).collect();
    },
    ..TREE
};

fn checked_get<const SHARE: usize>(it: &mut Store, key: u32) -> Option<u16> {
    it.checksum(1_024);
    it.walk(it.tree.len() / SHARE);
    (TREE.get)(it, key)
}

/// A miss looks everywhere, and a hit checks so many bytes.
fn thorough_get<const BYTES: usize>(it: &mut Store, key: u32) -> Option<u16> {
    let value = (TREE.get)(it, key).inspect(|_| it.checksum(BYTES));
    value.or_else(|| scanning_get(it, key))
}

pub fn all() -> Vec<Change> {
    let scanning_put = Design {
        put: |it, key, value| {
            it.walk(usize::MAX);
            (LOGGED.put)(it, key, value);
        },
        ..LOGGED
    };
    vec![
        change("page-of-500", Design { page: page_of::<500>, ..TREE }, |it| Design { page: page_cut_to::<500>, ..it }),
        change("page-of-2000", Design { page: page_of::<2_000>, ..TREE }, |it| Design {
            page: page_cut_to::<2_000>,
            ..it
        }),
        change("index-dropped", INDEXED, |it| Design {
            remove: |it, key| {
                it.tree.remove(&key);
                it.is_indexed = false;
            },
            ..it
        }),
        // By its disk work: it writes 700,000 bytes for 7.
        change("rewrite-for-a-scan", scanning_put, |it| Design {
            put: |it, key, value| {
                it.tree.insert(key, value);
                it.log(&entry(key, Some(value)));
                let whole = std::fs::read(&it.path).unwrap();
                it.file().set_len(0).unwrap();
                it.log(&whole);
            },
            ..it
        }),
        change("steeper-behind-a-checksum", Design { get: checked_get::<64>, ..TREE }, |it| Design {
            get: checked_get::<1>,
            ..it
        }),
        change("sync-on-read", LOGGED, |it| Design {
            get: |it, key| {
                it.file().sync_all().unwrap();
                (TREE.get)(it, key)
            },
            ..it
        }),
        change("scan-on-a-hit", TREE, |it| Design {
            remove: |it, key| _ = it.tree.remove(&key).inspect(|_| it.walk(usize::MAX)),
            ..it
        }),
        change("scan-on-a-miss", TREE, |it| Design { get: thorough_get::<0>, ..it }),
        change("dear-hit-beside-a-scan", Design { get: thorough_get::<0>, ..TREE }, |it| Design {
            get: thorough_get::<256>,
            ..it
        }),
        change("load-all", TREE, |it| Design {
            get: |it, key| Vec::from_iter(it.tree.clone()).into_iter().find(|row| row.0 == key).map(|row| row.1),
            ..it
        }),
        change("no-index", TREE, |it| Design { get: scanning_get, ..it }),
        change("mask-on-every-row", Design { total: sum, ..SORTED }, |it| Design {
            total: |it| {
                let deleted = black_box(std::collections::HashSet::from([usize::MAX]));
                let kept = it.list.iter().enumerate().filter(|(at, _)| !deleted.contains(at));
                kept.map(|(_, row)| u64::from(row.1)).sum()
            },
            ..it
        }),
        change("sweep-of-groups", TREE, |it| Design {
            get: |it, key| {
                (0..1_024).filter(|group| black_box(key % 1_024) == *group).fold(None, |_, _| (TREE.get)(it, key))
            },
            ..it
        }),
        change("copy-on-read", SORTED, |it| Design {
            get: |it, key| {
                black_box(it.list.clone());
                (SORTED.get)(it, key)
            },
            ..it
        }),
        change("sort-on-write", SORTED, |it| Design {
            put: |it, key, value| match it.place(key) {
                Ok(at) => it.list[at].1 = value,
                Err(_) => {
                    it.list.push((key, value));
                    it.list.sort();
                }
            },
            ..it
        }),
        change("counted-length", TREE, |it| Design {
            total: |it| it.tree.keys().fold(0, |count, _| black_box(count + 1)),
            ..it
        }),
        change("key-through-text", HASH, |it| Design {
            get: |it, key| {
                (HASH.get)(it, format!("table/{key:020}").to_uppercase().replace("TABLE/", "").parse().unwrap())
            },
            ..it
        }),
        change("unbuffered", LOGGED, |it| Design { put: put_byte_by_byte, ..it }),
        change("sync-on-write", LOGGED, |it| Design { put: synced_put, ..it }),
        change("header-read-again", LOGGED, |it| Design {
            get: |it, key| {
                black_box(it.file().read_at(&mut [0; 16], 0).unwrap());
                (TREE.get)(it, key)
            },
            ..it
        }),
        change("buffer-cloned", HASH, |it| Design {
            get: |it, key| {
                black_box(it.bytes.clone());
                (HASH.get)(it, key)
            },
            ..it
        }),
        change("page-from-the-start", TREE, |it| Design {
            page: |it, from| it.tree.keys().copied().skip_while(|key| *key < from).take(10).collect(),
            ..it
        }),
        change("tree-to-sorted-list", Design { page: SORTED.page, ..TREE }, |_| SORTED),
        change("scan-when-large", TREE, |it| Design {
            get: |it, key| if it.tree.len() > 2_000 { scanning_get(it, key) } else { (TREE.get)(it, key) },
            ..it
        }),
        change("square-root", TREE, |it| Design {
            get: |it, key| {
                it.walk(2 * it.tree.len().isqrt());
                (TREE.get)(it, key)
            },
            ..it
        }),
        change("scan-every-eighth-write", TREE, |it| Design {
            remove: |it, key| {
                it.calls += 1;
                it.walk(if it.calls % 8 == 0 { usize::MAX } else { 0 });
                it.tree.remove(&key);
            },
            ..it
        }),
    ]
}
