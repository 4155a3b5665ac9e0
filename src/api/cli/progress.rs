//! Shows how far a job has come.

use crate::api::log::Log;
use crate::api::{Suite, again, pages};
use crate::data::Doing;
use crate::data::Result;
use crate::data::text::counted;
use crate::drive::{Audience, Run, Settings};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::Write;

/// Runs one suite, with a line that changes on a terminal, and with one now and then in a log.
pub(super) fn with_progress<T>(
    suite: &Suite,
    settings: &Settings,
    job: impl FnOnce(&Run<'_>) -> Result<T>,
) -> Result<T> {
    pages::note_a_run()?;
    let style = ProgressStyle::with_template("{prefix}: {msg} · {elapsed}").expect("the template is fixed");
    let bar = ProgressBar::no_length().with_style(style).with_prefix(suite.name().to_owned());
    let announce = |line: &str| bar.suspend(|| drop(writeln!(std::io::stderr(), "{line}")));
    let log = Log::new();
    let progress = |doing: Doing, ops| match bar.is_hidden() {
        true => log.line(suite.name(), doing, ops).iter().for_each(|line| announce(line)),
        false => bar.set_message(format!("{}, {}", doing.words(), counted(ops, "op"))),
    };
    let audience = Audience { progress: &progress, announce: &announce, again: &|| again::of_cli(settings) };
    let outcome = job(&Run::new(suite.sampled()?, &suite.identity, settings, audience)?);
    bar.finish_and_clear();
    outcome
}
