//! Ops that point at earlier things.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;

/// An index into what is live, counted from the newest.
///
/// A literal id means something else once an op is deleted or bystanders are added; a pick keeps
/// its meaning. Where each subject keeps its own list, call [`among`](Pick::among) in `apply`.
/// Where only the reference knows the ids, call [`resolve`](Pick::resolve) in
/// [`Builder::resolve`](crate::Builder::resolve), and [`get`](Pick::get) in `apply`.
///
/// ```
/// let snapshots = ["first", "second", "third"];
/// assert_eq!(twincheck::Pick::<u64>::new(0).among(snapshots), Some("third"));
/// assert_eq!(twincheck::Pick::<u64>::new(4).among(snapshots), Some("second"));
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pick<Id = u64> {
    index: u16,
    resolved: Option<Option<Id>>,
}

impl<Id> Pick<Id> {
    /// The pick `index` places back from the newest. It wraps round past the oldest.
    pub const fn new(index: u16) -> Self {
        Pick { index, resolved: None }
    }

    /// The item picked from `live`, which is ordered oldest first; `None` if it is empty.
    pub fn among<I>(&self, live: I) -> Option<I::Item>
    where
        I: IntoIterator<IntoIter: DoubleEndedIterator>,
    {
        let index = usize::from(self.index);
        let mut newest: Vec<_> = live.into_iter().rev().take(index + 1).collect();
        index.checked_rem(newest.len()).map(|index| newest.swap_remove(index))
    }

    /// Fixes the id that this pick stands for, from the live ids ordered oldest first.
    pub fn resolve(&mut self, live: impl IntoIterator<Item = Id, IntoIter: DoubleEndedIterator>) {
        self.resolved = Some(self.among(live));
    }

    /// The id that this pick was resolved to; `None` if nothing was live.
    ///
    /// # Panics
    /// If the suite did not resolve it.
    #[track_caller]
    pub fn get(&self) -> Option<&Id> {
        self.resolved
            .as_ref()
            .expect("this pick is unresolved: call `Pick::resolve` in the suite's `.resolve(…)`")
            .as_ref()
    }

    /// Half of all picks are one of the two newest, and any of 256 can be reached.
    #[cfg(any(feature = "arbitrary-1", feature = "proptest-1", feature = "quickcheck-1"))]
    fn from_noise([spread, index]: [u8; 2]) -> Self {
        Pick::new(u16::from(index) % [1, 2, 2, 4, 4, 8, 32, 256][usize::from(spread % 8)])
    }
}

impl<Id: fmt::Debug> fmt::Debug for Pick<Id> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pick({})", self.index)?;
        self.resolved.iter().try_for_each(|id| write!(f, " = {id:?}"))
    }
}

/// A variant, since RON and the value tree keep the name of a variant but not of a struct. The
/// tree knows it by the name of the type, which no file holds.
#[derive(Serialize, Deserialize)]
#[serde(rename = "TwincheckPick")]
enum SavedPick {
    Pick(u16),
}

impl<Id> Serialize for Pick<Id> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SavedPick::Pick(self.index).serialize(serializer)
    }
}

impl<'de, Id> Deserialize<'de> for Pick<Id> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        SavedPick::deserialize(deserializer).map(|SavedPick::Pick(index)| Pick::new(index))
    }
}

#[cfg(feature = "arbitrary-1")]
impl<'a, Id> arbitrary::Arbitrary<'a> for Pick<Id> {
    fn arbitrary(noise: &mut arbitrary::Unstructured<'a>) -> arbitrary::Result<Self> {
        noise.arbitrary().map(Pick::from_noise)
    }

    fn size_hint(_: usize) -> (usize, Option<usize>) {
        (2, Some(2))
    }
}

#[cfg(feature = "proptest-1")]
impl<Id: fmt::Debug + 'static> proptest::arbitrary::Arbitrary for Pick<Id> {
    type Parameters = ();
    type Strategy = proptest::strategy::BoxedStrategy<Self>;

    fn arbitrary_with((): ()) -> Self::Strategy {
        use proptest::strategy::Strategy;
        proptest::arbitrary::any::<[u8; 2]>().prop_map(Pick::from_noise).boxed()
    }
}

#[cfg(feature = "quickcheck-1")]
impl<Id: Clone + 'static> quickcheck::Arbitrary for Pick<Id> {
    fn arbitrary(noise: &mut quickcheck::Gen) -> Self {
        Pick::from_noise([u8::arbitrary(noise), u8::arbitrary(noise)])
    }
}
