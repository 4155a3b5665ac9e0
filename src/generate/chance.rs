//! The randomness of a case.

use fastrand::Rng;

/// What a stream of randomness is for, which keeps it apart from the others of its seed.
#[derive(Clone, Copy)]
pub(super) enum Salt {
    Length = 1,
    Trial,
    OrderOfKinds,
    Loaded,
    Focused,
    Interrupted,
    Faulty,
    Hard,
    Big,
    Continued,
    Hits,
    Long,
    Varied,
}

/// Independent randomness for each list of numbers.
pub(crate) fn rng_for(numbers: &[u64]) -> Rng {
    numbers
        .iter()
        .fold(Rng::with_seed(0), |mut rng, number| Rng::with_seed(rng.u64(..) ^ Rng::with_seed(*number).u64(..)))
}

/// One of `options`. Listing one twice makes it twice as likely.
pub(super) fn one_of<T: Copy>(options: &[T], rng: &mut Rng) -> T {
    options[rng.usize(..options.len())]
}

/// A chance, in 256ths.
#[derive(Clone, Copy)]
pub(super) struct Chance(pub u8);

impl Chance {
    pub(super) fn comes_up(self, rng: &mut Rng) -> bool {
        rng.u8(..) < self.0
    }
}

pub(super) fn one_in(count: u8, rng: &mut Rng) -> bool {
    rng.u8(..count) == 0
}
