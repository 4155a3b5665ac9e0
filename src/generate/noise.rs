//! The bytes that feed an `Arbitrary` implementation.
//!
//! Uniform bytes give strings and lists of about one item and numbers that never collide. Bent
//! bytes reach the other values, and the result is still something that the generator made.

use super::{one_in, one_of};
use crate::data::value::{Value, kind_among};
use crate::data::{Data, Datum};
use crate::subject::{Feed, Generator};
use fastrand::Rng;

/// A derived enum reads its variant from the first bytes, which stay uniform to keep the mix fair.
const VARIANT_BYTES: usize = 4;
/// Lengths of lists. Engines have thresholds at a page or so, which only long payloads cross.
const PAGE_LENGTHS: [usize; 4] = [512, 1024, 2048, 4096];
const ANY_LENGTHS: [usize; 6] = [4, 8, 32, 256, 1024, 4096];
/// A type that may take more bytes than this is fed as if it had no bound.
const LARGEST_BOUND: usize = 4096;
/// Bytes past the least that a type with no bound takes.
const UNBOUNDED_ROOM: usize = 192;
/// Bytes past the most that a type admits to, since a `with` attribute may read more.
const BOUNDED_ROOM: usize = 16;

/// Values from an [`arbitrary::Arbitrary`] implementation.
pub(crate) fn arbitrary<T: Data + for<'a> arbitrary::Arbitrary<'a>>() -> Generator {
    from_noise(T::size_hint(0), |noise| T::arbitrary(noise))
}

/// Values from a function that takes at least and at most so many bytes.
pub(crate) fn from_noise<T: Data>(
    (least, most): (usize, Option<usize>),
    make: impl Fn(&mut arbitrary::Unstructured<'_>) -> arbitrary::Result<T> + 'static,
) -> Generator {
    let make = std::rc::Rc::new(make);
    let learned = std::rc::Rc::new(std::cell::RefCell::new(Learned::default()));
    let generator = Generator::new::<T>(move |rng, feed| {
        let learned = learned.clone();
        let make = make.clone();
        let mut noise = Noise::new(rng, feed, least, most, learned.borrow().has_lists);
        Box::new(move |kind| {
            let bytes = noise.refill(learned.borrow().openings(kind));
            let datum = Datum::new(make(&mut arbitrary::Unstructured::new(bytes)).ok()?);
            if feed == Feed::Plain && least > 0 {
                learned.borrow_mut().note(&datum, bytes, most.is_none());
            }
            Some(datum)
        })
    });
    // The derive macro gives a size hint, which people rarely write. The sample is checked as well.
    Generator { derived: least > 0, ..generator }
}

#[derive(Clone, Copy)]
enum Texture {
    Uniform,
    /// Mostly zeros: small numbers, empty lists.
    Sparse,
    /// A few letters: strings longer than one character that still collide.
    Letters,
    /// Odd bytes, which a list reads as "one more", for about this many items.
    Long(usize),
}

/// What the sample showed of a type.
#[derive(Default)]
struct Learned {
    /// For each kind, first bytes that led to it. They spare drawing until a kind comes up.
    openings: Vec<(&'static str, Vec<[u8; VARIANT_BYTES]>)>,
    pub has_lists: bool,
}

impl Learned {
    pub fn note(&mut self, made: &Datum, bytes: &[u8], unbounded: bool) {
        let index = self.index_of(made.kind).unwrap_or_else(|| {
            self.openings.push((made.kind, Vec::new()));
            self.openings.len() - 1
        });
        self.openings[index].1.extend(bytes.first_chunk());
        self.has_lists = self.has_lists || (unbounded && made.tree().any(&|value| matches!(value, Value::List(_))));
    }

    #[inline]
    pub fn openings(&self, kind: Option<&str>) -> &[[u8; VARIANT_BYTES]] {
        // With one kind, the first bytes are not a choice of variant but a value.
        let known = kind.filter(|_| self.openings.len() > 1).and_then(|kind| self.index_of(kind));
        known.map_or(&[], |index| &self.openings[index].1)
    }

    fn index_of(&self, kind: &str) -> Option<usize> {
        kind_among(kind, self.openings.iter().map(|(known, _)| *known))
    }
}

struct Noise {
    rng: Rng,
    texture: Texture,
    /// The bytes that an op can use, where its type says.
    most: Option<usize>,
    least: usize,
    bytes: Vec<u8>,
}

impl Noise {
    pub fn new(mut rng: Rng, feed: Feed, least: usize, most: Option<usize>, has_lists: bool) -> Noise {
        let texture = match if feed == Feed::Plain { 0 } else { rng.u8(..16) } {
            lot if has_lists && (2..9).contains(&lot) => Texture::Long(one_of(&PAGE_LENGTHS, &mut rng)),
            0..8 => Texture::Uniform,
            8..10 => Texture::Sparse,
            10..12 => Texture::Letters,
            _ if most.is_some() => Texture::Uniform,
            _ => Texture::Long(one_of(&ANY_LENGTHS, &mut rng)),
        };
        Noise { rng, texture, most: most.filter(|&most| most <= LARGEST_BOUND), least, bytes: Vec::new() }
    }

    /// Fresh bytes, which start with one of `openings` if there are any.
    pub fn refill(&mut self, openings: &[[u8; VARIANT_BYTES]]) -> &[u8] {
        let rng = &mut self.rng;
        let texture = if one_in(4, rng) { Texture::Uniform } else { self.texture };
        let room = if let Texture::Long(items) = texture { 4 * items } else { 0 };
        let length = self.most.map_or(self.least + UNBOUNDED_ROOM + room, |most| most + BOUNDED_ROOM);
        self.bytes.resize(length, 0);
        rng.fill(&mut self.bytes);
        let (opening, body) = self.bytes.split_at_mut(VARIANT_BYTES);
        if let Some(chosen) = rng.choice(openings) {
            opening.copy_from_slice(chosen);
        }
        match texture {
            Texture::Uniform => {}
            Texture::Sparse => body.iter_mut().for_each(|byte| *byte = if *byte < 192 { 0 } else { *byte % 4 }),
            Texture::Letters => {
                body.iter_mut().for_each(|byte| *byte = b'a' + *byte % 3);
                // Strings take their lengths from the end.
                body.iter_mut().rev().take(8).for_each(|byte| *byte = rng.u8(..5));
            }
            Texture::Long(items) => {
                // Every other byte is a list's "one more"; which ones depends on the fields before.
                let mut at = 0;
                while at < body.len() {
                    let end = body.len().min(at + rng.usize(..=2 * items));
                    body[at..end].iter_mut().for_each(|byte| *byte |= 1);
                    body[end..].iter_mut().take(2).for_each(|byte| *byte &= !1);
                    at = end + 2;
                }
            }
        }
        &self.bytes
    }
}
