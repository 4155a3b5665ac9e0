//! A generator of ops or setups, with its type erased.

use crate::data::{Act, Codec, Data, Datum};
use fastrand::Rng;
use std::rc::Rc;

/// Draws one value after another for one case, of the kind asked for if that is easily done.
/// `None` is a draw that the generator rejected.
pub(crate) type Draws = Box<dyn FnMut(Option<&str>) -> Option<Datum>>;
type Validity = Box<dyn Fn(&Datum) -> bool>;

/// How a generator's randomness is fed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Feed {
    /// As its library would: this shows what the generator can make.
    Plain,
    /// Bent, differently for each case, towards small, long or colliding values.
    Varied,
}

pub(crate) struct Generator {
    pub start: Box<dyn Fn(Rng, Feed) -> Draws>,
    pub codec: Codec,
    pub valid: Option<Validity>,
    /// Like `valid`, but it does not vouch for the values that it lets pass.
    pub filter: Option<Validity>,
    /// Made by a derive macro, as far as can be told.
    pub derived: bool,
    /// For ops that only describe their values: the same op with one that is longer than a page.
    pub lengthen: Option<fn(&Datum) -> Option<Datum>>,
    pub is_constant: bool,
}

impl Generator {
    pub fn new<T: Data>(start: impl Fn(Rng, Feed) -> Draws + 'static) -> Generator {
        let start = Box::new(start);
        let codec = Codec::of::<T>();
        Generator { start, codec, valid: None, filter: None, derived: false, lengthen: None, is_constant: false }
    }

    pub fn just<T: Data>(value: T) -> Generator {
        let value = Rc::new(Datum::new(value));
        let generator = Generator::new::<T>(move |_, _| {
            let value = value.clone();
            Box::new(move |_| Some(Datum::clone(&value)))
        });
        Generator { is_constant: true, ..generator }
    }

    /// Makes one draw in so many a `Reopen`.
    pub fn mix_in_reopen(&mut self, one_in: u8) {
        self.is_constant = false;
        let start = std::mem::replace(&mut self.start, Box::new(|_, _| Box::new(|_| None)));
        self.start = Box::new(move |mut rng, feed| {
            let mut draws = start(rng.fork(), feed);
            Box::new(
                move |kind| {
                    if kind.is_none() && rng.u8(..one_in) == 0 { Some(Act::Reopen.into()) } else { draws(kind) }
                },
            )
        });
    }

    /// Whether the suite's validity check, if it has one, lets `datum` run.
    #[inline]
    pub fn allows(&self, datum: &Datum) -> bool {
        datum.act.is_some() || self.valid.iter().chain(&self.filter).all(|check| check(datum))
    }
}
