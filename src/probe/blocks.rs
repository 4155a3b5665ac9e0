//! Counts executed basic blocks, in the crates that `cargo twincheck` has instrumented.

use super::crates::{self, CratePath, FIRST_NAMED, NAMED};
use super::runtime::{Runtime, SLOTS};
use super::{Probe, blame};
use crate::data::{Counter, Resource, Unit};
use std::sync::PoisonError;

/// Counts `blocks`, the basic blocks executed on every thread. It needs no change to the code under
/// test, but the program must be built by `cargo twincheck test` or `cargo twincheck run`.
pub fn blocks() -> Blocks {
    Blocks { crates: Vec::new(), slots: Vec::new() }
}

/// The probe that [`blocks`] makes.
#[must_use]
pub struct Blocks {
    crates: Vec<String>,
    slots: Vec<usize>,
}

impl Blocks {
    /// Also counts `blocks.NAME`: the blocks of that crate's own functions, generic ones included.
    pub fn of_crate(mut self, name: &str) -> Blocks {
        self.crates.push(name.to_owned());
        self
    }
}

impl Probe for Blocks {
    fn name(&self) -> &str {
        "blocks"
    }

    fn counters(&self) -> Vec<String> {
        super::names(self)
    }

    fn typed_counters(&self) -> Vec<Counter> {
        let of_crates = self.crates.iter().map(|name| Counter::own(format!("{}{name}", crates::PREFIX), Unit::Block));
        std::iter::once(Counter::of(Resource::Cpu, "blocks", Unit::Block)).chain(of_crates).collect()
    }

    fn start(&mut self) -> Result<(), String> {
        let runtime = Runtime::get().ok_or(
            "this program is not instrumented. Run it with `cargo twincheck test` or `cargo twincheck run`, \
             on Linux. That command is the crate `cargo-twincheck`: `cargo install` it",
        )?;
        for name in &self.crates {
            let path = CratePath::new(name);
            // Its generic functions are compiled into its callers, so finding some of its code is not enough.
            let listed = CratePath::counted().contains(&path);
            let present = || {
                (0..runtime.blocks())
                    .step_by(16)
                    .chain(0..runtime.blocks())
                    .any(|block| path.holds(runtime.address(block)))
            };
            if !listed || !present() {
                return Err(format!(
                    "the crate `{name}` is not instrumented. Add `--count {name}` to `cargo twincheck`"
                ));
            }
            let mut named = NAMED.lock().unwrap_or_else(PoisonError::into_inner);
            if !named.contains(&path) {
                named.push(path.clone());
            }
            let slot = FIRST_NAMED + named.iter().position(|other| *other == path).expect("just added");
            self.slots.push(Some(slot).filter(|&slot| slot < SLOTS).ok_or("it can tell at most 14 crates apart")?);
        }
        if !self.crates.is_empty() {
            runtime.set_hook(blame::hook);
        }
        Ok(())
    }

    fn read(&mut self, totals: &mut [u64]) {
        let Some(runtime) = Runtime::get() else { return };
        totals[0] = runtime.blocks_run(0, SLOTS);
        totals[1..].iter_mut().zip(&self.slots).for_each(|(total, &slot)| *total = runtime.blocks_run(slot, 1));
    }
}
