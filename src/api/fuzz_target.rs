//! The macro that hands a suite to libFuzzer, and what it expands to. Nothing else here is for use by name.

use super::Suite;
use super::options::Options;
use crate::drive::fuzz::{self, Fuzzer, Marks, or_exit};
use crate::drive::{Audience, Run};
use crate::report::Again;

impl Fuzzer {
    /// Ends the process if the suite or a setting is wrong.
    pub fn new(suite: Suite, marks: &'static Marks) -> Fuzzer {
        let suite: &'static Suite = Box::leak(Box::new(suite));
        let settings = Box::leak(Box::new(or_exit(Options::of_variables()).settings.in_process(true).save(false)));
        let audience = Audience { progress: &|_, _| {}, announce: &|_| {}, again: &|| Again::Unknown };
        or_exit(suite.runnable().and_then(|suite| fuzz::confine(suite)));
        let run = or_exit(Run::new(or_exit(suite.runnable()), &suite.identity, settings, audience));
        or_exit(Fuzzer::start(Box::leak(Box::new(run)), marks))
    }
}

/// For fuzzing the parser: any bytes are an error or a case, and a case comes back from its own text.
///
/// # Panics
/// If it does not.
pub fn check_parser(suite: &Suite, input: &[u8]) {
    fuzz::check_parser(or_exit(suite.runnable()), input);
}

/// Makes a suite a `cargo fuzz` target. The crate also needs `libfuzzer-sys` as a dependency.
///
/// ```ignore
/// #![no_main]
/// twincheck::fuzz_target!(my_crate::suite().build());
/// ```
///
/// Inputs are case files, and cost is feedback. `TWINCHECK_CANDIDATE` names the candidate, and
/// `TWINCHECK_CORPUS` the regression corpus that seeds the fuzzer.
#[macro_export]
macro_rules! fuzz_target {
    ($suite:expr) => {
        #[used]
        #[cfg_attr(target_os = "linux", unsafe(link_section = "__libfuzzer_extra_counters"))]
        static TWINCHECK_MARKS: $crate::__fuzz::Marks = $crate::__fuzz::Marks::new();

        ::std::thread_local! {
            static TWINCHECK_FUZZER: ::std::cell::RefCell<$crate::__fuzz::Fuzzer> =
                $crate::__fuzz::Fuzzer::new($suite, &TWINCHECK_MARKS).into();
        }

        // cargo-fuzz ends by printing the input's `Debug` form, which is made to be the finding.
        struct TwincheckInput(::std::vec::Vec<u8>);

        impl<'a> ::libfuzzer_sys::arbitrary::Arbitrary<'a> for TwincheckInput {
            fn arbitrary(
                bytes: &mut ::libfuzzer_sys::arbitrary::Unstructured<'a>,
            ) -> ::libfuzzer_sys::arbitrary::Result<Self> {
                bytes.bytes(bytes.len()).map(|bytes| TwincheckInput(bytes.into()))
            }
        }

        impl ::std::fmt::Debug for TwincheckInput {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.write_str(&TWINCHECK_FUZZER.with_borrow(|fuzzer| fuzzer.describe(&self.0)))
            }
        }

        ::libfuzzer_sys::fuzz_target!(|input: TwincheckInput| -> ::libfuzzer_sys::Corpus {
            if TWINCHECK_FUZZER.with_borrow_mut(|fuzzer| fuzzer.run(&input.0)) {
                ::libfuzzer_sys::Corpus::Keep
            } else {
                ::libfuzzer_sys::Corpus::Reject
            }
        });

        ::libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
            TWINCHECK_FUZZER.with_borrow_mut(|fuzzer| fuzzer.mutate(data, size, most, seed))
        });

        ::libfuzzer_sys::fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| {
            TWINCHECK_FUZZER.with_borrow(|fuzzer| fuzzer.cross(first, second, out, seed))
        });
    };
}
