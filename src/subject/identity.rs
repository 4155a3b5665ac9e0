//! What tells one suite from another across processes, so that a worker can prove which one it holds.

use super::{Parts, Reference, Stepped};
use serde::{Deserialize, Serialize};
use std::hash::{Hash, Hasher};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub name: String,
    /// Hashes of the names of its parts, and of its types. A worker must have the same.
    pub outline: u64,
    pub types: u64,
    /// A hash of the plain values that its subjects captured. A worker may rightly have others, such as a port.
    pub captured: u64,
}

impl Identity {
    /// `types` stands for the types of its ops and of its subjects' closures.
    pub fn of(parts: &Parts, types: u64) -> Identity {
        let mut outline = fnv::FnvHasher::default();
        let mut captured = fnv::FnvHasher::default();
        (&parts.counters, parts.defaults.ops, parts.defaults.trials, parts.contract.is_some()).hash(&mut outline);
        parts.axes.iter().for_each(|axis| (&axis.name, axis.largest).hash(&mut outline));
        parts.situations.iter().for_each(|(name, _)| name.hash(&mut outline));
        for candidate in &parts.candidates {
            candidate.name.hash(&mut outline);
            hash_captures(&*candidate.subject, &mut captured);
        }
        match &parts.reference {
            Reference::Stepped(Stepped { open, apply, .. }) => {
                hash_captures(&**open, &mut captured);
                hash_captures(&**apply, &mut captured);
            }
            Reference::Looped(subject) => hash_captures(&**subject, &mut captured),
            Reference::None => {}
        }
        Identity { name: parts.name.clone(), outline: outline.finish(), types, captured: captured.finish() }
    }

    pub fn has_outline_of(&self, other: &Identity) -> bool {
        (&self.name, self.outline, self.types) == (&other.name, other.outline, other.types)
    }

    /// What is left of it in another build of the same source.
    pub fn across_builds(&self) -> Identity {
        Identity { types: 0, captured: 0, ..self.clone() }
    }
}

/// Hashes the bytes of a closure, but for addresses, which differ from process to process. The kernel
/// reads them, since Rust may not read padding.
#[cfg(all(target_os = "linux", target_pointer_width = "64", not(miri)))]
fn hash_captures<T: ?Sized>(closure: &T, hasher: &mut impl Hasher) {
    use std::os::unix::fs::FileExt;
    /// No mapping of a position-independent program lies lower.
    const LOWEST_ADDRESS: u64 = 1 << 32;
    /// Functions and constants lie within this distance below a static, and the heap lies above it.
    const PROGRAM_SIZE: u64 = 1 << 30;
    static ANCHOR: std::sync::atomic::AtomicU8 = std::sync::atomic::AtomicU8::new(0);

    let mut bytes = vec![0; size_of_val(closure)];
    let address = std::ptr::from_ref(closure).addr() as u64;
    if bytes.is_empty()
        || std::fs::File::open("/proc/self/mem").and_then(|memory| memory.read_exact_at(&mut bytes, address)).is_err()
    {
        return;
    }
    let anchor = (&raw const ANCHOR).addr() as u64;
    let (words, rest) = bytes.as_chunks::<8>();
    let is_in_program = |word: u64| anchor.wrapping_sub(word) < PROGRAM_SIZE;
    for word in words.iter().map(|word| u64::from_ne_bytes(*word)) {
        match word {
            _ if word < LOWEST_ADDRESS || align_of_val(closure) < 8 => word.hash(hasher),
            _ if is_in_program(word) => word.wrapping_sub(anchor).hash(hasher),
            _ => {}
        }
    }
    rest.hash(hasher);
}

#[cfg(not(all(target_os = "linux", target_pointer_width = "64", not(miri))))]
fn hash_captures<T: ?Sized>(_: &T, _: &mut impl Hasher) {}
