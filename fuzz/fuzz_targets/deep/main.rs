//! A table with five deep bugs, each of which shows in its own kind of op. `DEEP_IS_SOUND` turns them off.
#![no_main]

mod suite;
mod table;

twincheck::fuzz_target!(suite::suite());
