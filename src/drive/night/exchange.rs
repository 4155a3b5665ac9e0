//! What the search and the fuzzer hand each other.

use super::inputs::files_in;
use crate::corpus::{CaseFile, Loaded};
use crate::data::{Error, Result};
use crate::drive::Target;
use crate::generate::{Recipe, rng_for};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// The fuzzer is offered a case for each so many ops of a round.
const OPS_FOR_AN_OFFER: u64 = 500;
/// Each new input is continued in so many ways, and so many cases go together.
const WAYS: usize = 8;
const BATCH: usize = 256;

/// Adds cases of each sort that the search makes to the fuzzer's `inputs`. Trimming keeps those that reach something.
pub(super) fn offer(target: Target<'_>, turn: u64, inputs: &Path) -> Result<()> {
    std::fs::create_dir_all(inputs).map_err(|error| Error::at(inputs, error))?;
    let seed = rng_for(&[target.settings.seed, target.settings.shard.index, turn]).u64(..);
    for index in 0..target.suite.defaults.ops.div_ceil(OPS_FOR_AN_OFFER) {
        let recipe = match index % 8 {
            0 => Recipe::Hard { seed, index },
            1 => Recipe::Varied { seed, index },
            _ => Recipe::Plain { seed, index },
        };
        let text = CaseFile::new(Some(target.name()), None, &recipe.case(target.suite)?).render(&target.suite.name);
        let path = inputs.join(format!("search-{seed:x}-{index}"));
        std::fs::write(&path, text).map_err(|error| Error::at(&path, error))?;
    }
    Ok(())
}

/// The inputs that the search has had.
#[derive(Default)]
pub(super) struct Exchange(HashSet<PathBuf>);

impl Exchange {
    /// Batches of cases that go on from the other `inputs`, the latest first. Those are the hardest to reach.
    pub fn take(&mut self, target: Target<'_>, turn: u64, inputs: &Path) -> Result<Vec<Vec<Recipe>>> {
        let mut rng = rng_for(&[target.settings.seed, turn]);
        let mut new = files_in(inputs)?;
        new.retain(|path| self.0.insert(path.clone()));
        new.sort_by_cached_key(|path| std::cmp::Reverse(path.metadata().and_then(|file| file.modified()).ok()));
        // The fuzzer says so if one cannot be read.
        let cases = new.iter().filter_map(|path| Some(Loaded::open(path).ok()?.read(target.suite).ok()?.case));
        let starts = cases.filter(|case| case.bystanders.is_none() && !case.has_fault()).map(|case| case.to_text());
        let starts = starts.flat_map(|start| std::iter::repeat_n(start, WAYS));
        let all = Vec::from_iter(starts.map(|start| Recipe::Continued { seed: rng.u64(..), start }));
        Ok(all.chunks(BATCH).map(<[Recipe]>::to_vec).collect())
    }
}
