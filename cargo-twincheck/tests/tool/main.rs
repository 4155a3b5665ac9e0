//! The tool and the library as a user has them, on crates that the tests write. One binary, to link once.
#![cfg(target_os = "linux")]

mod against;
mod blame;
mod building;
mod calls;
mod cost;
mod export;
mod folders;
mod init;
mod project;
mod readme;
mod search;
mod stopping;
mod ways;
mod workflow;
