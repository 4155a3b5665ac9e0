//! The store's ops and setup, and their generators.

use crate::Damage;
use crate::common::is_default;
use arbitrary::{Arbitrary, Result, Unstructured};
use serde::{Deserialize, Serialize};
use std::num::NonZeroU16;
use twincheck::Pick;
use twincheck_reference::store::{Address, BString, Conflict, Name, Shelf};

/// A cache that holds everything that a case writes.
pub(super) const AMPLE: u32 = 64 << 20;

/// Both sides refuse a longer value.
pub(super) const LARGEST_VALUE: usize = 1_100_000;

/// How the store of a case is laid out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setup {
    /// Few groups make partitions collide.
    pub groups: NonZeroU16,
    /// The cache's budget in bytes.
    pub cache: u32,
}

/// Names a record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Which {
    /// One that was put earlier, and may have been deleted since.
    Earlier(Pick<Address>),
    /// Any.
    At(Address),
}

/// Where a page starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Cursor {
    /// At the first record.
    Start(Shelf),
    /// Past this record, on its shelf.
    After(Which),
}

/// One call on the store. A record has `fields` fields, each of them `value` and its number. A value with
/// `padding` is longer by so many bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the variants are the calls of `Store`")]
pub enum Op {
    Put {
        record: Which,
        fields: u8,
        value: BString,
        #[serde(default, skip_serializing_if = "is_default")]
        padding: u32,
    },
    Delete(Which),
    Show(Which),
    List {
        from: Cursor,
        limit: u32,
    },
    Append {
        molecule: BString,
        entry: BString,
        #[serde(default, skip_serializing_if = "is_default")]
        padding: u32,
    },
    ReadLog {
        molecule: BString,
        from: u64,
        limit: u32,
    },
    Raise {
        record: Which,
        field: u8,
        origin: u8,
        value: BString,
        #[serde(default, skip_serializing_if = "is_default")]
        padding: u32,
    },
    Resolve(Pick<Conflict>),
    Scan(BString),
    DropCache,
    Reopen,
    ForgetConflictList(BString),
    SpoilMarker(BString),
    /// `count` records with sort keys from 2 up, each shared by two of them.
    PutMany {
        shelf: Shelf,
        count: u32,
        fields: u8,
        #[serde(default, skip_serializing_if = "is_default")]
        last_padding: u32,
    },
    /// Reopens with other options. The file keeps its own number of groups.
    ReopenWith(Setup),
    /// Scans a copy of the file.
    ReadCopy(Damage),
    /// An earlier read, as programs make them again and again.
    Again(Pick<Box<Op>>),
}

impl Op {
    /// The read that it repeats, or else itself.
    pub(super) fn meant(&self) -> &Op {
        if let Op::Again(pick) = self { pick.get().map_or(self, |read| read) } else { self }
    }

    pub(super) fn is_read(&self) -> bool {
        matches!(self, Op::Show(_) | Op::List { .. } | Op::ReadLog { .. } | Op::Scan(_))
    }
}

impl Which {
    pub(super) fn get(&self) -> Option<&Address> {
        match self {
            Which::Earlier(pick) => pick.get(),
            Which::At(address) => Some(address),
        }
    }
}

impl Cursor {
    pub(super) fn get(&self) -> Option<(&Shelf, Option<&Name>)> {
        match self {
            Cursor::Start(shelf) => Some((shelf, None)),
            Cursor::After(record) => record.get().map(|Address(shelf, name)| (shelf, Some(name))),
        }
    }
}

/// The first choice comes up `favour` times in 8, so that ops meet.
fn bytes(noise: &mut Unstructured<'_>, favour: u8, choices: &[&[u8]]) -> Result<BString> {
    Ok(if noise.int_in_range(0..=7)? < favour { choices[0] } else { noise.choose(choices)? }.into())
}

fn molecule(noise: &mut Unstructured<'_>) -> Result<BString> {
    bytes(noise, 6, &[b"a", b"a\xff", b"b", b"\xff", b"a/b", b"a:p", b"a%2Fb", b""])
}

fn shelf(noise: &mut Unstructured<'_>) -> Result<Shelf> {
    let (molecule, shared) = (molecule(noise)?, noise.arbitrary::<bool>()?);
    Ok(Shelf { molecule, partition: shared.then(|| bytes(noise, 6, &[b"p", b"p/", b"pq", b""])).transpose()? })
}

/// An earlier record `earlier` times in 8.
fn which(noise: &mut Unstructured<'_>, earlier: u8) -> Result<Which> {
    if noise.int_in_range(0..=7)? < earlier {
        return noise.arbitrary().map(Which::Earlier);
    }
    // 37, 47 and 58 are the bytes that keys escape.
    let sort = *noise.choose(&[0, 0, 0, 0, 1, 1, 37, 47, 58, u32::MAX])?;
    let mut key = bytes(noise, 1, &[b"k", b"k\0", b"k\xff", b"k\xff\xff", b"l", b"k/x", b"k%2Fx", b"k.", b""])?;
    if noise.ratio(1, 8)? {
        key.splice(..0, vec![b'k'; *noise.choose(&[70, 70, 300])?]);
    }
    Ok(Which::At(Address(shelf(noise)?, Name(sort, key))))
}

fn value(noise: &mut Unstructured<'_>) -> Result<BString> {
    bytes(noise, 0, &[b"", b"v", b"w", b"\0\xff/"])
}

/// Mostly none. The others are about the sizes at which a store may keep a value in another way, or too long.
fn padding(noise: &mut Unstructured<'_>) -> Result<u32> {
    if noise.ratio(7, 8)? {
        return Ok(0);
    }
    let about = match noise.int_in_range(0..=63)? {
        63 => noise.choose(&[1 << 19, 1 << 20, LARGEST_VALUE as u32])?,
        _ => noise.choose(&[500, 500, 1_000, 1_000, 2_000, 4_096, 16_000, 1 << 16])?,
    };
    Ok(about + 2 - noise.int_in_range(0..=8)?)
}

/// Mostly a few, and now and then more than any usual batch.
fn count(noise: &mut Unstructured<'_>) -> Result<u32> {
    match noise.int_in_range(0..=255)? {
        255 => Ok(8_200),
        250.. => Ok(1_100),
        _ => noise.choose(&[2, 3, 4, 4, 6, 6, 9, 9, 20, 0, 120]).copied(),
    }
}

fn limit(noise: &mut Unstructured<'_>) -> Result<u32> {
    noise.choose(&[1, 2, 1, 2, 3, 3, 5, 5, 8, 8, 50, 0, u32::MAX, 1_025]).copied()
}

fn prefix(noise: &mut Unstructured<'_>) -> Result<BString> {
    let whole: [&[u8]; 8] = [
        b"a:p:p/\0\0\0\0k\xff\xff",
        b"a:p:p/\0\0\0\0k/x",
        b"a:r:\0\0\0\0k/",
        b"a:l:\0\0\0\0\0\0\0\0/",
        b"a:c:a%3A",
        b"a:h/",
        b"a\xff:h/",
        b"\xff\xff",
    ];
    let edges: [&[u8]; 4] = [b"", b"\xff", b"a\xff", b"a:p:p/\0\0\0\0k\xff"];
    // Where the optimized store keeps derived data, which must not show.
    let hidden: [&[u8]; 4] = [b"a:i/", b"a:m/", b"a:k/", b"a:u/"];
    Ok(match noise.int_in_range(0..=15)? {
        0 => (*noise.choose(&hidden)?).into(),
        1..6 => b"a:p:p/".into(),
        6..8 => (*noise.choose(&whole)?).into(),
        8..11 => (*noise.choose(&edges)?).into(),
        _ => {
            let key = noise.choose(&whole)?;
            key[..noise.int_in_range(0..=key.len())?].into()
        }
    })
}

impl Arbitrary<'_> for Op {
    fn arbitrary(noise: &mut Unstructured<'_>) -> Result<Op> {
        Ok(match noise.int_in_range(0..=89)? {
            64..84 => Op::Again(noise.arbitrary()?),
            0..12 | 84.. => Op::Put {
                record: which(noise, 1)?,
                fields: *noise.choose(&[1, 2, 3, 2, 0, 1, 2, 3, 60])?,
                value: value(noise)?,
                padding: padding(noise)?,
            },
            12..15 => Op::Delete(which(noise, 7)?),
            15..24 => Op::Show(which(noise, 7)?),
            24..29 => Op::List { from: Cursor::Start(shelf(noise)?), limit: limit(noise)? },
            29..35 => Op::List { from: Cursor::After(which(noise, 5)?), limit: limit(noise)? },
            35..41 => Op::Append { molecule: molecule(noise)?, entry: value(noise)?, padding: padding(noise)? },
            41..44 => {
                let from = *noise.choose(&[0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 36, u64::MAX])?;
                Op::ReadLog { molecule: molecule(noise)?, from, limit: limit(noise)? }
            }
            44..49 => {
                let (field, origin) = (*noise.choose(&[0, 0, 0, 1, 1, 2, 2, 38, 47])?, *noise.choose(b"\0\x01&/")?);
                Op::Raise { record: which(noise, 7)?, field, origin, value: value(noise)?, padding: padding(noise)? }
            }
            49..51 => Op::Resolve(noise.arbitrary()?),
            51..55 => Op::Scan(prefix(noise)?),
            55 => Op::DropCache,
            56 => match noise.int_in_range(0..=7)? {
                0..3 => Op::Reopen,
                3..6 => Op::ReopenWith(noise.arbitrary()?),
                _ => Op::ReadCopy(*noise.choose(&Damage::SAMPLES)?),
            },
            57..59 => Op::ForgetConflictList(molecule(noise)?),
            59..62 => Op::SpoilMarker(molecule(noise)?),
            _ => Op::PutMany {
                shelf: shelf(noise)?,
                count: count(noise)?,
                fields: 1,
                last_padding: if noise.ratio(7, 8)? { 0 } else { LARGEST_VALUE as u32 },
            },
        })
    }
}

impl Arbitrary<'_> for Setup {
    fn arbitrary(noise: &mut Unstructured<'_>) -> Result<Setup> {
        let groups = NonZeroU16::new(*noise.choose(&[1024, 16, 2, 1])?).expect("not zero");
        Ok(Setup { groups, cache: *noise.choose(&[AMPLE, AMPLE, 8192, 2048, 1024, 0])? })
    }
}
