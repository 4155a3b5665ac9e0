//! No op takes 1.3 times as long, and some take far less.

use crate::regressions::{page_cut_to, page_of, put_byte_by_byte, scanning_get, sum, synced_put};
use crate::store::{Design, HASH, LOGGED, SORTED, Store, TREE};
use crate::{Change, change};
use std::hint::black_box;

const UNSORTED: Design = Design {
    put: |it, key, value| match it.list.iter().position(|row| row.0 == key) {
        Some(at) => it.list[at].1 = value,
        None => it.list.push((key, value)),
    },
    get: |it, key| it.list.iter().find(|row| row.0 == key).map(|row| row.1),
    remove: |it, key| it.list.retain(|row| row.0 != key),
    ..SORTED
};

/// Hashing a key takes as long as it does for a long one.
const SLOWLY_HASHED: Design = Design {
    put: |it, key, value| {
        it.checksum(96);
        (HASH.put)(it, key, value);
    },
    get: |it, key| {
        it.checksum(96);
        (HASH.get)(it, key)
    },
    remove: |it, key| {
        it.checksum(96);
        (HASH.remove)(it, key);
    },
    ..HASH
};

fn get_with_a_crc(it: &mut Store, key: u32) -> Option<u16> {
    it.checksum(128);
    (HASH.get)(it, key)
}

/// Each op also checks a header.
fn checking<const IS_TREE: bool>() -> Design {
    Design {
        put: |it, key, value| {
            it.checksum(512);
            (if IS_TREE { TREE } else { HASH }.put)(it, key, value);
        },
        get: |it, key| {
            it.checksum(512);
            (if IS_TREE { TREE } else { HASH }.get)(it, key)
        },
        remove: |it, key| {
            it.checksum(512);
            (if IS_TREE { TREE } else { HASH }.remove)(it, key);
        },
        total: if IS_TREE { TREE.total } else { HASH.total },
        ..HASH
    }
}

pub fn all() -> Vec<Change> {
    vec![
        change("crc32fast", Design { get: get_with_a_crc, ..HASH }, |it| Design {
            get: |it, key| {
                black_box(crc32fast::hash(&it.bytes[..128]));
                (HASH.get)(it, key)
            },
            ..it
        }),
        change("slow-hash-to-tree", SLOWLY_HASHED, |it| Design { page: it.page, ..TREE }),
        change("hash-to-tree-behind-a-checksum", checking::<false>(), |_| checking::<true>()),
        change("entry-for-insert", HASH, |it| Design {
            put: |it, key, value| *it.hash.entry(key).or_default() = value,
            ..it
        }),
        change("early-return", HASH, |it| Design {
            get: |it, key| if it.hash.is_empty() { None } else { (HASH.get)(it, key) },
            ..it
        }),
        change("statistics", TREE, |it| Design {
            get: |it, key| {
                it.calls += 1;
                (TREE.get)(it, key)
            },
            ..it
        }),
        change("list-to-hash", UNSORTED, |_| HASH),
        change("list-to-tree", UNSORTED, |it| Design { page: it.page, ..TREE }),
        change("index-added", Design { get: scanning_get, ..TREE }, |_| TREE),
        change("page-stops-early", Design { page: page_cut_to::<500>, ..TREE }, |it| Design {
            page: page_of::<500>,
            ..it
        }),
        change("page-with-room", TREE, |it| Design {
            page: |it, from| {
                let mut keys = Vec::with_capacity(16);
                keys.extend(it.tree.range(from..).take(10).map(|(key, _)| *key));
                keys
            },
            ..it
        }),
        change("buffered", Design { put: put_byte_by_byte, ..LOGGED }, |_| LOGGED),
        change("sync-dropped", Design { put: synced_put, ..LOGGED }, |_| LOGGED),
        change("checksum-beside-a-scan", Design { total: sum, ..SORTED }, |it| Design {
            total: |it| {
                it.checksum(256);
                sum(it)
            },
            ..it
        }),
        change("loop-for-an-iterator", Design { total: sum, ..SORTED }, |it| Design {
            total: |it| {
                let mut total = 0;
                for (_, value) in &it.list {
                    total += u64::from(*value);
                }
                total
            },
            ..it
        }),
        change("hash-grows-sooner", HASH, |it| Design {
            put: |it, key, value| {
                it.hash.reserve(if it.hash.len() == it.hash.capacity() { 3 * it.hash.len() } else { 0 });
                it.hash.insert(key, value);
            },
            ..it
        }),
    ]
}
