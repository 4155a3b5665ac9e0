//! The case-file parser, on raw bytes.
#![no_main]

thread_local! {
    static SUITES: [twincheck::Suite; 2] = [twincheck_suites::queue::suite().build(), twincheck_suites::store::suite().build()];
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    SUITES.with(|suites| suites.iter().for_each(|suite| twincheck::__fuzz::check_parser(suite, input)));
});
