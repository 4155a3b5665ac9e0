//! The images that a kill or a loss of power may leave, at each moment of an op.

use super::image::{Contents, Image, Names, Node, Snapshot};
use super::page::{HASHER, PAGE};
use super::watch::{Effect, Watched};
use crate::data::text::{counted, listed};
use crate::data::{Fault, Outage};
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::BuildHasher;
use std::path::PathBuf;
use std::sync::Arc;

/// A disk writes a sector wholly or not at all.
const SMALL_SECTOR: usize = 512;

/// Most is unsynced just before a sync, so files are torn in every way there, at up to so many places in an op.
const MOST_TORN_MOMENTS: usize = 8;

/// Which of the unsynced sectors, of all files in a row, have reached the disk.
#[derive(Clone, Copy, PartialEq)]
enum Tear {
    Any,
    AllButOne,
    First,
    Last,
    /// The first so many, and the file ends after them if it has grown.
    Start,
}

const TEARS: [(Tear, usize); 7] = [
    (Tear::First, PAGE),
    (Tear::Last, PAGE),
    (Tear::AllButOne, PAGE),
    (Tear::Any, PAGE),
    (Tear::Start, SMALL_SECTOR),
    (Tear::AllButOne, SMALL_SECTOR),
    (Tear::Any, SMALL_SECTOR),
];

impl Snapshot {
    fn image(&self, names: &Names, mut version: impl FnMut(usize) -> Arc<Contents>) -> Image {
        let indexes = names.values().filter_map(|node| if let Node::File(index) = node { Some(*index) } else { None });
        Image { names: names.clone(), files: indexes.map(|index| (index, version(index))).collect() }
    }

    pub fn as_written(&self) -> Image {
        self.image(&self.names, |index| self.versions[index][1].clone())
    }

    /// The names of the files that are not as they were synced, with their indexes.
    fn unsynced(&self) -> impl Iterator<Item = (std::path::Display<'_>, usize)> {
        self.names.iter().filter_map(|(name, node)| match node {
            Node::File(index) if self.versions[*index][0] != self.versions[*index][1] => Some((name.display(), *index)),
            _ => None,
        })
    }

    fn dropped(&self, names: &Names) -> (Image, String) {
        let image = self.image(names, |index| self.versions[index][0].clone());
        (image, format!("what was not synced is gone from {}", listed(self.unsynced().map(|(name, _)| name))))
    }

    fn torn(&self, (tear, sector): (Tear, usize), rng: &mut Rng) -> Option<(Image, String)> {
        let changes = |index: usize| self.versions[index][0].changes(&self.versions[index][1], sector);
        let mut changes: BTreeMap<usize, Vec<u64>> =
            self.unsynced().map(|(_, index)| (index, changes(index))).collect();
        let count = Some(changes.values().map(Vec::len).sum()).filter(|count: &usize| *count > 1)?;
        let chosen = rng.usize(..count);
        let mut numbers = 0..;
        for sectors in changes.values_mut() {
            sectors.retain(|_| match (tear, numbers.next().unwrap_or(0)) {
                (Tear::Any, _) => rng.bool(),
                (Tear::AllButOne, number) => number != chosen,
                (Tear::First, number) => number == 0,
                (Tear::Last, number) => number == count - 1,
                (Tear::Start, number) => number < chosen.max(1),
            });
        }
        let image = self.image(&self.names, |index| {
            let ([synced, now], Some(kept)) = (&self.versions[index], changes.get(&index)) else {
                return self.versions[index][1].clone();
            };
            let end = kept.last().map_or(0, |last| last + sector as u64).min(now.length).max(synced.length);
            synced.with(now, kept, sector, if tear == Tear::Start { end } else { now.length }).into()
        });
        let kept = changes.values().map(Vec::len).sum::<usize>();
        let files = listed(self.unsynced().map(|(name, _)| name));
        Some((
            image,
            format!(
                "{kept} of {} of {sector} bytes reached the disk, in {files}",
                counted(count as u64, "unsynced sector")
            ),
        ))
    }

    fn with_synced_names(&self) -> [(Image, String); 2] {
        let differs = |name: &&PathBuf| self.names.get(*name) != self.synced_names.get(*name);
        let names: BTreeSet<&PathBuf> = self.names.keys().chain(self.synced_names.keys()).filter(differs).collect();
        let detail =
            format!("a folder was not synced after a change to {}", listed(names.iter().map(|name| name.display())));
        [1, 0].map(|version| {
            (self.image(&self.synced_names, |index| self.versions[index][version].clone()), detail.clone())
        })
    }
}

/// Every image that is to be tried for `fault`, each once, and those of milder faults first.
pub(crate) fn crashes(watched: &Watched, fault: Fault) -> impl Iterator<Item = (Outage, Image)> {
    let is_rich = |at: usize| watched.calls.get(at).is_none_or(|call| !matches!(call.effect, Effect::Write { .. }));
    let rich =
        watched.moments.iter().filter(move |(at, snapshot)| is_rich(*at) && snapshot.unsynced().next().is_some());
    let step = rich.clone().count().div_ceil(MOST_TORN_MOMENTS).max(1);
    let all = || watched.moments.iter();
    let killed = all()
        .map(|(at, snapshot)| (Fault::Kill, *at, (snapshot.as_written(), "all that was written is kept".to_owned())));
    let dropped = all().map(|(at, snapshot)| (Fault::Power, *at, snapshot.dropped(&snapshot.names)));
    let torn = Vec::from_iter(rich).into_iter().rev().step_by(step).flat_map(|(at, snapshot)| {
        let mut rng = Rng::with_seed(*at as u64);
        TEARS.into_iter().filter_map(move |tear| Some((Fault::Power, *at, snapshot.torn(tear, &mut rng)?)))
    });
    let nameless =
        all().flat_map(|(at, snapshot)| snapshot.with_synced_names().map(|image| (Fault::Names, *at, image)));
    let mut seen = HashSet::new();
    let images = killed.chain(dropped).chain(torn).chain(nameless).take_while(move |(mildest, ..)| *mildest <= fault);
    images.filter_map(move |(fault, at, (image, detail))| {
        let is_acknowledged = at == watched.calls.len();
        let calls = || watched.calls.iter().map(|call| call.text.clone()).collect();
        seen.insert(HASHER.hash_one((&image, is_acknowledged)))
            .then(|| (Outage { fault, calls: calls(), at, detail, is_acknowledged }, image))
    })
}
