//! Suites with no counter of their own, for `cargo twincheck test`. One binary, to link once.

mod caught;
mod honest;
mod record;

fn settings(seed: u64) -> twincheck::Settings {
    twincheck::Settings::default().rounds(1).seed(seed).jobs(1).corpus("no-such-corpus").save(false)
}
