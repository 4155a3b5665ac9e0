#![no_main]
twincheck::fuzz_target!(twincheck_suites::store::suite().build());
