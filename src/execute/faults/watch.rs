//! What is noted of one subject's calls, and what is done to them.
#![cfg_attr(
    not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"), not(miri))),
    allow(dead_code, reason = "no call is seen elsewhere")
)]

use super::disk::Disk;
use super::image::{Image, Snapshot};
use crate::data::Injected;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// In one op there is a crash before each of the first so many calls. From then on they thin out, but for syncs.
const EVERY_CALL: usize = 48;
const MOST_MOMENTS: usize = 160;
/// An op meets at most this many errors, each in a run of its own.
const MOST_INJECTIONS: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effect {
    Write { can_be_cut: bool },
    Sync,
    Other,
}

pub(crate) struct Call {
    pub text: String,
    pub effect: Effect,
}

pub(super) enum Fate {
    GoesOn,
    IsCutShort,
    Fails(io::Error),
}

#[derive(Clone, Copy, PartialEq)]
enum Injury {
    Io,
    NoSpace,
    Short,
    /// As a disk does that fills up.
    ShortThenNoSpace,
}

/// An error for one call of the op in flight.
#[derive(Clone, Copy)]
pub(crate) struct Injection {
    pub at: usize,
    trouble: Injury,
}

impl Injection {
    pub fn detail(self) -> &'static str {
        match self.trouble {
            Injury::Io => "fails with EIO",
            Injury::NoSpace => "fails with ENOSPC",
            Injury::Short => "writes only half",
            Injury::ShortThenNoSpace => "writes only half, and the next write fails with ENOSPC",
        }
    }
}

#[derive(Default)]
pub(crate) struct Watched {
    /// Of the op in flight.
    pub calls: Vec<Call>,
    /// The files before the calls with these indexes. One past the last call, the op has returned.
    pub(super) moments: Vec<(usize, Snapshot)>,
    /// What the subject left when it was dropped.
    pub closed: Image,
    pub injected: Injected,
}

impl Watched {
    /// The errors that the op could meet, evenly thinned if they are many, and how many calls then meet none.
    pub fn injections(&self) -> (Vec<Injection>, u64) {
        let each = self.calls.iter().enumerate().flat_map(|(at, call)| {
            let can_be_cut = call.effect == Effect::Write { can_be_cut: true };
            let cuts = [Injury::Short, Injury::ShortThenNoSpace].into_iter().filter(move |_| can_be_cut);
            let error = if at % 2 == 1 && call.effect != Effect::Sync { Injury::NoSpace } else { Injury::Io };
            [error].into_iter().chain(cuts).map(move |trouble| Injection { at, trouble })
        });
        let all: Vec<Injection> = each.collect();
        // A step that three divides would always land on the same trouble.
        let step = (all.len().div_ceil(MOST_INJECTIONS).max(1)..).find(|step| step % 3 != 0).unwrap_or(1);
        let mut kept: Vec<Injection> = all.into_iter().rev().step_by(step).collect();
        kept.reverse();
        let passed_over = self.calls.len() - kept.chunk_by(|ours, theirs| ours.at == theirs.at).count();
        (kept, passed_over as u64)
    }
}

pub(super) struct Watch {
    disk: Disk,
    injection: Option<Injection>,
    /// The op in flight is running.
    is_armed: bool,
    is_full: bool,
    watched: Watched,
    /// The thread that serves the calls must not stop, so its first error waits here.
    trouble: io::Result<()>,
}

pub(super) fn current() -> MutexGuard<'static, Option<Watch>> {
    static CURRENT: Mutex<Option<Watch>> = Mutex::new(None);
    CURRENT.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watch {
    pub fn new(folder: &Path, injection: Option<Injection>) -> io::Result<Watch> {
        let disk = Disk::new(folder)?;
        let watched = Watched::default();
        Ok(Watch { disk, injection, is_armed: false, is_full: false, watched, trouble: Ok(()) })
    }

    pub fn folder(&self) -> &Path {
        &self.disk.folder
    }

    /// `None` if none of them is in the folder.
    pub fn names(&self, paths: &[PathBuf]) -> Option<String> {
        let name = |path: &PathBuf| match path.strip_prefix(self.folder()).unwrap_or(path) {
            within if within.as_os_str().is_empty() => "(the folder)".to_owned(),
            within => within.display().to_string(),
        };
        paths
            .iter()
            .any(|path| path.starts_with(self.folder()))
            .then(|| Vec::from_iter(paths.iter().map(name)).join(" → "))
    }

    pub fn arm(&mut self, is_in_flight: bool) {
        if std::mem::replace(&mut self.is_armed, is_in_flight) != is_in_flight && self.injection.is_none() {
            // Without the look at its start, a write through a mapping would be laid to an earlier call.
            let snapshot = self.disk.snapshot();
            let kept = self.unless_failed(snapshot).filter(|_| !is_in_flight);
            self.watched.moments.extend(kept.map(|snapshot| (self.watched.calls.len(), snapshot)));
        }
    }

    pub fn cannot_follow<T>(&mut self, what: &str) -> Option<T> {
        self.watched.injected.unfollowed.insert(what.to_owned());
        None
    }

    /// Is told of a call on `file` before it is carried out.
    pub fn before(&mut self, call: Call, file: &Path) -> Fate {
        let at = self.watched.calls.len();
        let effect = call.effect;
        let is_write = matches!(effect, Effect::Write { .. });
        self.watched.injected.writes += u64::from(is_write && self.is_armed);
        if self.is_armed && self.injection.is_none() {
            let is_due = at < EVERY_CALL || effect == Effect::Sync || at.is_multiple_of(at.next_power_of_two() / 16);
            let snapshot = (is_due && self.watched.moments.len() < MOST_MOMENTS).then(|| self.disk.snapshot());
            self.watched.injected.passed_over += u64::from(snapshot.is_none());
            let snapshot = snapshot.and_then(|snapshot| self.unless_failed(snapshot));
            self.watched.moments.extend(snapshot.map(|snapshot| (at, snapshot)));
        }
        if effect != Effect::Sync {
            self.disk.expect_change(file);
        }
        if !self.is_armed {
            return Fate::GoesOn;
        }
        self.watched.calls.push(call);
        let fails = |error| Fate::Fails(io::Error::from_raw_os_error(error));
        match self.injection.filter(|injection| injection.at == at).map(|injection| injection.trouble) {
            Some(Injury::Io) => fails(libc::EIO),
            Some(Injury::NoSpace) => fails(libc::ENOSPC),
            // With threads, the calls may come in another order than last time.
            Some(trouble) if effect == (Effect::Write { can_be_cut: true }) => {
                self.is_full = trouble == Injury::ShortThenNoSpace;
                Fate::IsCutShort
            }
            _ if is_write && std::mem::take(&mut self.is_full) => fails(libc::ENOSPC),
            _ => Fate::GoesOn,
        }
    }

    /// A file or a folder, or else all there is, is on the disk now.
    pub fn sync(&mut self, path: Option<&Path>) {
        if self.injection.is_none() {
            let synced = match path {
                Some(path) => self.disk.sync(path),
                None => self.disk.sync_all(),
            };
            self.unless_failed(synced);
        }
    }

    fn unless_failed<T>(&mut self, outcome: io::Result<T>) -> Option<T> {
        outcome.map_err(|error| self.trouble = std::mem::replace(&mut self.trouble, Ok(())).and(Err(error))).ok()
    }

    pub fn finish(mut self) -> io::Result<Watched> {
        self.watched.closed = self.disk.snapshot()?.as_written();
        for (name, holds_data) in self.disk.mapped().filter(|_| self.injection.is_none()) {
            if holds_data {
                self.watched.injected.unfollowed.insert(format!("a mapping of {name}"));
            }
            self.watched.injected.mapped.insert(name);
        }
        self.trouble.map(|()| self.watched)
    }
}
