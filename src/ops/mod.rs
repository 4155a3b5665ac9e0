//! Where ops and setups come from. You describe one op; twincheck builds the streams.

#[cfg(feature = "arbitrary-1")]
mod noise;

use crate::datum::{Codec, Data, Datum};
use fastrand::Rng;
use std::marker::PhantomData;

/// Draws one value after another for one case, of the kind asked for if that is easily done.
/// `None` is a draw that the generator rejected.
pub(crate) type Draws<'a> = Box<dyn FnMut(Option<&str>) -> Option<Datum> + 'a>;
type Validity = Box<dyn Fn(&Datum) -> bool>;

/// How a generator's randomness is fed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Feed {
    /// As its library would: this shows what the generator can make.
    Plain,
    /// Bent, differently for each case, towards small, long or colliding values.
    Varied,
}

pub(crate) trait Generate {
    fn start(&self, rng: Rng, feed: Feed) -> Draws<'_>;
}

impl<F: Fn(Rng, Feed) -> Draws<'static>> Generate for F {
    fn start(&self, rng: Rng, feed: Feed) -> Draws<'_> {
        self(rng, feed)
    }
}

/// A [`Source`] with its type erased.
pub(crate) struct Generator {
    pub generate: Box<dyn Generate>,
    pub codec: Codec,
    pub valid: Option<Validity>,
    /// Made by a derive macro, as far as can be told.
    pub derived: bool,
}

/// A generator of ops or of setups.
pub struct Source<T> {
    pub(crate) generator: Generator,
    item: PhantomData<T>,
}

impl<T: Data> Source<T> {
    fn new(generate: impl Generate + 'static) -> Self {
        let generator =
            Generator { generate: Box::new(generate), codec: Codec::of::<T>(), valid: None, derived: false };
        Source { generator, item: PhantomData }
    }

    /// Says which values are allowed. Others never run, whether generated, changed or shrunk.
    ///
    /// With this check the search may also change the ops of a hand-written generator, so that they
    /// hit the keys of earlier ops. Pass `|_| true` if every value of the type is allowed.
    #[must_use]
    pub fn valid(mut self, check: impl Fn(&T) -> bool + 'static) -> Self {
        self.generator.valid = Some(Box::new(move |datum| check(datum.get())));
        self
    }
}

/// Always the same value: a fixed setup.
pub fn just<T: Data>(value: T) -> Source<T> {
    let value = Datum::new(value);
    Source::new(move |_: Rng, _: Feed| -> Draws<'static> {
        let value = value.clone();
        Box::new(move |_| Some(value.clone()))
    })
}

/// Values from an [`arbitrary::Arbitrary`] implementation, derived or hand-written.
#[cfg(feature = "arbitrary-1")]
pub fn arbitrary<T: Data + for<'a> arbitrary::Arbitrary<'a>>() -> Source<T> {
    let (least, most) = T::size_hint(0);
    let learned = std::rc::Rc::new(std::cell::RefCell::new(noise::Learned::default()));
    let mut source = Source::new(move |rng: Rng, feed: Feed| -> Draws<'static> {
        let learned = learned.clone();
        let mut noise = noise::Noise::new(rng, feed, least, most, learned.borrow().has_lists);
        Box::new(move |kind| {
            let bytes = noise.refill(learned.borrow().openings(kind));
            let datum = Datum::new(T::arbitrary(&mut arbitrary::Unstructured::new(bytes)).ok()?);
            if feed == Feed::Plain && least > 0 {
                learned.borrow_mut().note(&datum, bytes, most.is_none());
            }
            Some(datum)
        })
    });
    // The derive macro gives a size hint, which people rarely write. The sample is checked as well.
    source.generator.derived = least > 0;
    source
}

/// Values from a proptest strategy. twincheck does its own shrinking.
#[cfg(feature = "proptest-1")]
pub fn proptest<S>(strategy: S) -> Source<S::Value>
where
    S: proptest::strategy::Strategy<Value: Data> + 'static,
{
    use proptest::strategy::ValueTree;
    use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

    let strategy = std::rc::Rc::new(strategy);
    let config = Config { failure_persistence: None, ..Config::default() };
    Source::new(move |mut rng: Rng, _: Feed| -> Draws<'static> {
        let noise = TestRng::from_seed(RngAlgorithm::XorShift, &rng.u128(1..).to_le_bytes());
        let mut runner = TestRunner::new_with_rng(config.clone(), noise);
        let strategy = strategy.clone();
        Box::new(move |_| strategy.new_tree(&mut runner).ok().map(|tree| Datum::new(tree.current())))
    })
}

/// Values from a [`quickcheck::Arbitrary`] implementation. Its `shrink` is not needed.
#[cfg(feature = "quickcheck-1")]
pub fn quickcheck<T: Data + quickcheck::Arbitrary>() -> Source<T> {
    Source::new(|mut rng: Rng, feed: Feed| -> Draws<'static> {
        // 100 is quickcheck's own size. Small sizes make short strings, which collide.
        let size = if feed == Feed::Plain { 100 } else { [2, 4, 16, 100][rng.usize(..4)] };
        let mut noise = quickcheck::Gen::from_size_and_seed(size, rng.u64(..));
        Box::new(move |_| Some(Datum::new(T::arbitrary(&mut noise))))
    })
}
