#![no_main]
twincheck::fuzz_target!(twincheck_suites::queue::suite().build());
