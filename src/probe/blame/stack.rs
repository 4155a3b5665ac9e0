//! Hot spots, with the places in the source that lead to them.

use std::collections::BTreeMap;

/// The hot spots of one op, under numbers that are the same in every run of this process.
pub(crate) type Profile = BTreeMap<u64, Hot>;

/// A block that ran often, or a line that caused many events.
pub(crate) struct Hot {
    pub(super) count: u64,
    /// From the innermost outwards.
    pub(super) frames: Vec<Frame>,
}

/// A place in the source.
#[derive(Clone, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Frame {
    pub file: std::path::PathBuf,
    pub line: u32,
    pub function: String,
}

/// The source of the call that returns to `address`, inlined functions first.
pub(crate) fn frames(address: usize) -> Vec<Frame> {
    let mut frames = Vec::new();
    backtrace::resolve(std::ptr::without_provenance_mut(address), |symbol| {
        frames.push(Frame {
            file: symbol.filename().map(Into::into).unwrap_or_default(),
            line: symbol.lineno().unwrap_or(0),
            function: symbol.name().map(|name| format!("{name:#}")).unwrap_or_default(),
        });
    });
    frames
}

/// Turns stacks into frames, looking each address up once.
#[derive(Default)]
pub(super) struct Resolver(std::collections::HashMap<usize, Vec<Frame>>);

impl Resolver {
    /// Without the frames of whatever did the counting.
    pub(super) fn frames(&mut self, stack: &[usize]) -> Vec<Frame> {
        const COUNTING: [&str; 5] =
            ["__sanitizer_cov", "__wrap_", "twincheck::probe::", "__rust_alloc", "__rust_realloc"];
        let mut all = Vec::new();
        for &address in stack {
            all.extend_from_slice(self.0.entry(address).or_insert_with(|| frames(address)));
        }
        let is_counting = |frame: &Frame| {
            COUNTING.iter().any(|name| frame.function.contains(name)) && !frame.function.contains("CountedKey")
        };
        all.split_off(all.iter().rposition(is_counting).map_or(0, |last| last + 1))
    }
}
