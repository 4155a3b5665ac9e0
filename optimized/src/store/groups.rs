//! The one way to the groups. The engine and the cache are private to it, so nothing goes uncounted.

use super::cache::{Cache, Lookup, Rows};
use super::engine::Engine;
use super::keys::SEPARATOR;
use super::read::{Extent, GroupId, Read};
use super::{Meter, Options};
use crate::unnamed::Result;
use std::hash::Hasher;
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
    /// What a transaction reads may be rolled back, so the cache keeps none of it.
    is_writing: bool,
}

impl Groups {
    pub fn open(path: &Path, options: &Options) -> Result<Groups> {
        let engine = Engine::open(path, options.groups.get(), options.fsync)?;
        Ok(Groups {
            engine,
            cache: Cache::new(options.cache_bytes),
            meter: options.meter.clone(),
            largest_value: options.largest_value,
            is_writing: false,
        })
    }

    pub fn drop_cache(&mut self) {
        self.cache.clear();
    }

    pub fn transaction<T>(&mut self, work: impl FnOnce(&mut Groups) -> Result<T>) -> Result<T> {
        self.engine.command("BEGIN")?;
        self.is_writing = true;
        let outcome = work(self).and_then(|result| self.engine.command("COMMIT").map(|()| result));
        self.is_writing = false;
        if outcome.is_err() {
            // SQLite has rolled back by itself after some errors, and then refuses this.
            drop(self.engine.command("ROLLBACK"));
        }
        outcome
    }

    /// What `decode` makes of a row's value.
    pub fn get<T>(&mut self, space: Space, key: &[u8], decode: impl Fn(&[u8]) -> Result<T>) -> Result<Option<T>> {
        let (read, mut found) = (Read { group: self.home(space, key), key, extent: Extent::Row }, None);
        self.visit(read, |_, value| decode(value).map(|value| found = Some(value)))?;
        Ok(found)
    }

    pub fn has(&mut self, space: Space, key: &[u8]) -> Result<bool> {
        Ok(self.get(space, key, |_| Ok(()))?.is_some())
    }

    /// Writes a row, or removes it. Says whether a row changed.
    pub fn write(&mut self, space: Space, key: &[u8], value: Option<&[u8]>) -> Result<bool> {
        if let Some(value) = value.filter(|value| value.len() > self.largest_value) {
            return Err(format!("a value has {} bytes, and the most is {}", value.len(), self.largest_value).into());
        }
        let id = self.home(space, key);
        self.meter.visits.fetch_add(1, Relaxed);
        self.cache.forget(id, key);
        self.engine.write(id, key, value)
    }

    /// What `decode` makes of at most `limit` rows under a prefix that names its partition, past `after` and in order.
    /// Keys are given without the prefix.
    pub fn anchored<T>(
        &mut self,
        space: Space,
        prefix: &[u8],
        after: Option<&[u8]>,
        limit: usize,
        decode: impl Fn(&[u8], &[u8]) -> Result<T>,
    ) -> Result<Vec<T>> {
        debug_assert!(prefix.contains(&SEPARATOR));
        let (past, mut rows) = (after.map(|after| [prefix, after, b"\0"].concat()), Vec::new());
        let (key, extent) = (past.as_deref().unwrap_or(prefix), Extent::Range { prefix: prefix.len(), limit });
        if limit > 0 {
            self.visit(Read { group: self.home(space, prefix), key, extent }, |key, value| {
                decode(&key[prefix.len()..], value).map(|row| rows.push(row))
            })?;
        }
        Ok(rows)
    }

    /// The same for the keys alone, of derived data.
    pub fn listed(&mut self, prefix: &[u8], after: Option<&[u8]>, limit: usize) -> Result<Vec<Vec<u8>>> {
        self.anchored(Space::Derived, prefix, after, limit, |key, _| Ok(key.to_vec()))
    }

    /// Shows `each` the rows under `prefix` in every group. Keys are given without the prefix.
    pub fn sweep(&mut self, prefix: &[u8], reason: &'static str, mut each: impl FnMut(&[u8], &[u8])) -> Result<()> {
        self.meter.sweep(prefix, reason);
        let extent = Extent::Range { prefix: prefix.len(), limit: usize::MAX };
        (0..self.engine.groups).try_for_each(|group| {
            self.visit(Read { group, key: prefix, extent }, |key, value| {
                each(&key[prefix.len()..], value);
                Ok(())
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

    fn visit(&mut self, read: Read<'_>, mut each: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        self.meter.visits.fetch_add(1, Relaxed);
        let mut examined = 0;
        let mut examine = |key: &[u8], value: &[u8]| {
            examined += 1;
            each(key, value)
        };
        match if self.is_writing { Lookup::Missed } else { self.cache.look_up(read) } {
            Lookup::Found(rows) => rows.iter().try_for_each(|(key, value)| examine(key, value))?,
            lookup => {
                let mut kept = matches!(lookup, Lookup::WorthKeeping).then(Rows::default);
                self.meter.cold_loads.fetch_add(1, Relaxed);
                self.engine.read(read, |key, value| {
                    kept = kept.take().and_then(|rows| self.cache.gather(rows, key, value));
                    examine(key, value)
                })?;
                if let Some(rows) = kept {
                    self.cache.keep(read, rows);
                }
            }
        }
        self.meter.rows.fetch_add(examined, Relaxed);
        Ok(())
    }
}
