//! The `twincheck` command, for the bundled suites.

fn main() -> std::process::ExitCode {
    twincheck::cli(twincheck_suites::all())
}
