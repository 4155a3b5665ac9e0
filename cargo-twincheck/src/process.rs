//! Starts other programs, and says why that has failed.

use std::process::Command;

/// The error is a sentence for the user.
pub type Result<T> = std::result::Result<T, String>;

/// Its exit status.
pub fn run(mut command: Command) -> Result<u8> {
    let status =
        command.status().map_err(|error| format!("cannot run {}: {error}", command.get_program().display()))?;
    Ok(status.code().unwrap_or(2) as u8)
}

pub fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

pub fn rustc() -> Command {
    Command::new(std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()))
}
