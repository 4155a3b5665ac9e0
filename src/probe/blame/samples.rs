//! Takes a stack now and then while events of one kind happen. Each stands for the events since the last.

use super::lines::{Owner, is_downloaded};
use super::{Frame, Hot, Profile, Resolver};
use crate::probe::event::Event;
use crate::probe::runtime::Runtime;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A stack is taken whenever the total has grown by this share, so their number grows with its logarithm.
const SHARE: u64 = 64;
const MOST_SAMPLES: usize = 2048;
const MOST_DEPTH: usize = 256;
const NONE: usize = usize::MAX;

static WATCHED: AtomicUsize = AtomicUsize::new(NONE);
static SAMPLES: Mutex<Samples> =
    Mutex::new(Samples { by_calls: false, total: 0, sampled: 0, addresses: Vec::new(), ends: Vec::new() });

/// An event may come from inside an allocator, so the lists are reserved beforehand.
struct Samples {
    by_calls: bool,
    total: u64,
    /// The part of the total that has stacks.
    sampled: u64,
    addresses: Vec<usize>,
    /// Where each stack ends among the addresses, and its weight.
    ends: Vec<(usize, u64)>,
}

fn samples() -> MutexGuard<'static, Samples> {
    SAMPLES.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn set(watched: Option<(Event, bool)>) {
    if let Some((_, by_calls)) = watched {
        let addresses = Vec::with_capacity(MOST_SAMPLES * MOST_DEPTH);
        let ends = Vec::with_capacity(MOST_SAMPLES);
        *samples() = Samples { by_calls, total: 0, sampled: 0, addresses, ends };
    }
    WATCHED.store(watched.map_or(NONE, |(event, _)| event as usize), Relaxed);
    if let Some(runtime) = Runtime::get() {
        runtime.set_sampler(watched.map(|_| sample as _));
    }
}

/// For an event that the library counts itself.
pub(in crate::probe) fn note(event: Event, amount: u64) {
    sample(event as usize, amount);
}

extern "C" fn sample(event: usize, amount: u64) {
    if event != WATCHED.load(Relaxed) {
        return;
    }
    // Taking a stack causes events too.
    let Ok(mut samples) = SAMPLES.try_lock() else { return };
    let Samples { by_calls, total, sampled, addresses, ends } = &mut *samples;
    *total += if *by_calls { 1 } else { amount };
    if *total - *sampled > *total / SHARE && ends.len() < ends.capacity() {
        let most = addresses.len() + MOST_DEPTH;
        // SAFETY: the lock keeps other samples out, and nothing else takes stacks while an op is watched.
        unsafe {
            backtrace::trace_unsynchronized(|frame| {
                addresses.push(frame.ip().addr());
                addresses.len() < most
            });
        }
        ends.push((addresses.len(), *total - std::mem::replace(sampled, *total)));
    }
}

/// The samples, added up for each of the user's lines.
pub(super) fn take() -> Profile {
    let mut samples = samples();
    let mut resolver = Resolver::default();
    let owner = Owner::new(None);
    let mut spots = BTreeMap::<Option<Frame>, BTreeMap<Option<Frame>, Hot>>::new();
    let mut start = 0;
    for (end, weight) in std::mem::take(&mut samples.ends) {
        let mut frames = resolver.frames(&samples.addresses[std::mem::replace(&mut start, end)..end]);
        let own = frames.iter().position(|frame| owner.owns(frame));
        // A line of the dependency says more than the line of std that it calls.
        let inner = frames[..own.unwrap_or(frames.len())].iter().position(|frame| is_downloaded(&frame.file));
        let within = spots.entry(own.map(|own| frames[own].clone())).or_default();
        let frames = frames.split_off(inner.unwrap_or(0));
        within.entry(frames.first().cloned()).or_insert(Hot { count: 0, frames }).count += weight;
    }
    let add_up = |(line, within): (Option<Frame>, BTreeMap<_, Hot>)| {
        let count = within.values().map(|hot| hot.count).sum();
        let hottest = within.into_values().max_by_key(|hot| hot.count)?;
        Some((fnv::FnvBuildHasher::default().hash_one(line), Hot { count, ..hottest }))
    };
    spots.into_iter().filter_map(add_up).collect()
}
