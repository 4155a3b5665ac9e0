//! The one way to the groups. The engine and the cache are private to it, so nothing goes uncounted.

use super::cache::{Cache, Group, weight};
use super::engine::{Engine, GroupId};
use super::keys::SEPARATOR;
use super::{Meter, Options};
use crate::unnamed::Result;
use std::hash::Hasher;
use std::ops::{Bound, ControlFlow};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Space {
    Rows,
    /// Indexes and markers, which no read shows.
    Derived,
}

pub(super) struct Groups {
    engine: Engine,
    cache: Cache,
    meter: Arc<Meter>,
    largest_value: usize,
}

impl Groups {
    pub fn open(path: &Path, options: &Options) -> Result<Groups> {
        let engine = Engine::open(path, options.groups.get(), options.fsync)?;
        Ok(Groups { engine, cache: Cache::new(options.cache_bytes), meter: options.meter.clone(), largest_value: options.largest_value })
    }

    pub fn drop_cache(&mut self) {
        self.cache.clear();
    }

    pub fn transaction<T>(&mut self, work: impl FnOnce(&mut Groups) -> Result<T>) -> Result<T> {
        self.engine.command("BEGIN")?;
        let outcome = work(self).and_then(|result| self.engine.command("COMMIT").map(|()| result));
        if outcome.is_err() {
            // SQLite has rolled back by itself after some errors, and then refuses this.
            drop(self.engine.command("ROLLBACK"));
            self.cache.clear();
        }
        outcome
    }

    pub fn get(&mut self, space: Space, key: &[u8]) -> Result<Option<Vec<u8>>> {
        let mut found = None;
        self.visit(self.home(space, key), key, key, |other, value| {
            found = (other == key).then(|| value.to_vec());
            ControlFlow::Break(())
        })?;
        Ok(found)
    }

    /// Writes a row, or removes it. Says whether a row changed.
    pub fn write(&mut self, space: Space, key: &[u8], value: Option<&[u8]>) -> Result<bool> {
        if let Some(value) = value.filter(|value| value.len() > self.largest_value) {
            return Err(format!("a value has {} bytes, and the most is {}", value.len(), self.largest_value).into());
        }
        let id = self.home(space, key);
        self.meter.visits.fetch_add(1, Relaxed);
        self.cache.write(id, key, value);
        self.engine.write(id, key, value)
    }

    /// At most `limit` rows under a prefix that names its partition, past `after` and in order.
    /// Keys are given without the prefix.
    pub fn anchored(
        &mut self,
        space: Space,
        prefix: &[u8],
        after: Option<&[u8]>,
        limit: usize,
    ) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
        debug_assert!(prefix.contains(&SEPARATOR));
        let from = after.map_or_else(|| prefix.to_vec(), |after| [prefix, after, b"\0"].concat());
        let mut rows = Vec::new();
        if limit > 0 {
            self.visit(self.home(space, prefix), prefix, &from, |key, value| {
                rows.push((key[prefix.len()..].to_vec(), value.to_vec()));
                if rows.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
        }
        Ok(rows)
    }

    /// Shows `each` the rows under `prefix` in every group. Keys are given without the prefix.
    pub fn sweep(&mut self, prefix: &[u8], reason: &'static str, mut each: impl FnMut(&[u8], &[u8])) -> Result<()> {
        self.meter.sweep(prefix, reason);
        (0..self.engine.groups).try_for_each(|id| {
            self.visit(id, prefix, prefix, |key, value| {
                each(&key[prefix.len()..], value);
                ControlFlow::Continue(())
            })
        })
    }

    fn home(&self, space: Space, key: &[u8]) -> GroupId {
        // Part of the file format: FNV-1a, whose low bits alone mix poorly.
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(key.split(|&byte| byte == SEPARATOR).next().unwrap_or_default());
        let hash = hasher.finish();
        let first = if space == Space::Derived { self.engine.groups } else { 0 };
        first + (hash ^ (hash >> 32)) as u32 % self.engine.groups
    }

    /// Reads one group's rows under `prefix`, from the key `from` on, until `each` breaks.
    fn visit(
        &mut self,
        id: GroupId,
        prefix: &[u8],
        from: &[u8],
        mut each: impl FnMut(&[u8], &[u8]) -> ControlFlow<()>,
    ) -> Result<()> {
        self.meter.visits.fetch_add(1, Relaxed);
        if self.cache.should_load(id) {
            self.load(id)?;
        }
        let mut examined = 0;
        let mut examine = |key: &[u8], value: &[u8]| {
            // The row that ends the range is not counted: whether there is one is up to the hash.
            if !key.starts_with(prefix) {
                return ControlFlow::Break(());
            }
            examined += 1;
            each(key, value)
        };
        if let Some(group) = self.cache.get(id) {
            let mut rows = group.rows.range::<[u8], _>((Bound::Included(from), Bound::Unbounded));
            _ = rows.try_for_each(|(key, value)| examine(key, value));
        } else {
            self.meter.cold_loads.fetch_add(1, Relaxed);
            self.engine.read(id, from, examine)?;
        }
        self.meter.rows.fetch_add(examined, Relaxed);
        Ok(())
    }

    fn load(&mut self, id: GroupId) -> Result<()> {
        self.meter.cold_loads.fetch_add(1, Relaxed);
        let (mut rows, mut bytes) = (Vec::new(), 0);
        self.engine.read(id, b"", |key, value| {
            bytes += weight(key, value);
            rows.push((key.into(), value.into()));
            if self.cache.fits(bytes) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        self.cache.insert(id, Group { rows: rows.into_iter().collect(), bytes });
        Ok(())
    }
}
