#![no_main]
twincheck::fuzz_target!(twincheck_suites::scan::suite().build());
