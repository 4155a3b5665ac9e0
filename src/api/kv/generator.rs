//! Draws the ops that a store has calls for, with keys and values at which stores tend to break.

use super::{Op, Take, Value, model};
use arbitrary::{Result, Unstructured};
use std::ops::{Bound, RangeInclusive};

pub(super) type Draw<T> = fn(&mut Unstructured<'_>) -> Result<T>;

/// The most rows that one op of a stream fills: enough to split a page.
const MOST_FILLED: u16 = 200;
/// Where a length outgrows a byte, a page or a few.
const EDGES: [u16; 8] = [128, 256, 512, 1_024, 2_048, 4_096, 8_192, 16_384];
const LONGEST_VALUE: u16 = 20_000;
const HARD_BYTES: [u8; 8] = [0, 0, 1, b'a', 0x7f, 0x80, 0xfe, 0xff];

#[derive(Clone)]
pub(super) struct Mix {
    pub gets: bool,
    pub removes: bool,
    pub ranges: bool,
    pub backwards: bool,
    pub inverted: bool,
    pub key_lengths: RangeInclusive<usize>,
    pub maintenance: Vec<&'static str>,
}

impl Default for Mix {
    fn default() -> Mix {
        Mix {
            gets: Default::default(),
            removes: Default::default(),
            ranges: Default::default(),
            backwards: Default::default(),
            inverted: true,
            key_lengths: 1..=511,
            maintenance: Default::default(),
        }
    }
}

impl Mix {
    /// It may be one that is not allowed.
    pub fn draw<Own>(&self, noise: &mut Unstructured<'_>, own: Option<Draw<Own>>) -> Result<Op<Own>> {
        Ok(match noise.arbitrary::<u32>()? % 32 {
            0..10 => Op::Put(self.key(noise)?, value(noise)?),
            10..15 => Op::Get(self.key(noise)?),
            15..19 => Op::Remove(self.key(noise)?),
            19..25 => Op::Range { from: self.bound(noise)?, to: self.bound(noise)?, take: self.take(noise)? },
            25 => Op::Fill { first: noise.int_in_range(0..=1_000)?, rows: noise.int_in_range(1..=MOST_FILLED)? },
            26..28 => Op::Maintain((*noise.choose(&self.maintenance)?).to_owned()),
            _ => Op::Do(own.ok_or(arbitrary::Error::EmptyChoose)?(noise)?),
        })
    }

    pub fn allows<Own>(&self, op: &Op<Own>) -> bool {
        let fits = |key: &Vec<u8>| self.key_lengths.contains(&key.len());
        match op {
            Op::Put(key, value) => fits(key) && value.length <= LONGEST_VALUE,
            Op::Get(key) => self.gets && fits(key),
            Op::Remove(key) => self.removes && fits(key),
            Op::Range { from, to, take } => {
                self.ranges
                    && (self.backwards || matches!(take, Take::First(_) | Take::All))
                    && (self.inverted || !model::is_inverted(from, to))
                    && [from, to]
                        .iter()
                        .all(|end| !matches!(end, Bound::Included(key) | Bound::Excluded(key) if !fits(key)))
            }
            Op::Fill { rows, .. } => *rows <= MOST_FILLED,
            Op::Maintain(name) => self.maintenance.contains(&name.as_str()),
            Op::Do(_) => true,
        }
    }

    fn key(&self, noise: &mut Unstructured<'_>) -> Result<Vec<u8>> {
        let (shortest, longest) = self.key_lengths.clone().into_inner();
        let style = noise.int_in_range(0..=15)?;
        let end = noise.int_in_range(0..=4)?;
        // A long key is a run of one byte with a short end, so that several share a prefix.
        let length = match style {
            0 => longest.min(usize::from(u16::MAX)),
            1 => noise.int_in_range(shortest..=longest.min(1_024))?,
            _ => end.max(shortest),
        };
        let mut key = vec![*noise.choose(&HARD_BYTES)?; length];
        for byte in key.iter_mut().rev().take(end) {
            *byte = if style % 2 == 0 { *noise.choose(&HARD_BYTES)? } else { noise.arbitrary()? };
        }
        Ok(key)
    }

    fn bound(&self, noise: &mut Unstructured<'_>) -> Result<Bound<Vec<u8>>> {
        Ok(match noise.int_in_range(0..=4)? {
            0 | 1 => Bound::Included(self.key(noise)?),
            2 | 3 => Bound::Excluded(self.key(noise)?),
            _ => Bound::Unbounded,
        })
    }

    fn take(&self, noise: &mut Unstructured<'_>) -> Result<Take> {
        let most = *noise.choose(&[1, 1, 2, 3, 8, 64])?;
        let all = [Take::First(most), Take::All, Take::First(most), Take::Last(most), Take::InTurn(most)];
        noise.choose(if self.backwards { &all } else { &all[..3] }).copied()
    }
}

fn value(noise: &mut Unstructured<'_>) -> Result<Value> {
    let length = match noise.int_in_range(0..=7)? {
        0..5 => noise.int_in_range(0..=16)?,
        5 => noise.int_in_range(0..=1_500)?,
        // An engine's own header takes a few bytes of the page.
        _ => noise.choose(&EDGES)? + 2 - noise.int_in_range(0..=66)?,
    };
    Ok(Value { length, seed: noise.arbitrary()? })
}
