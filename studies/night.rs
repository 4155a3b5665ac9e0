//! The suite of the fuzz target `deep`, with a command line.

#[path = "../fuzz/fuzz_targets/deep/suite.rs"]
mod suite;
#[path = "../fuzz/fuzz_targets/deep/table.rs"]
mod table;

fn main() -> std::process::ExitCode {
    twincheck::cli([suite::suite()])
}
