//! Shows how far a job has come.

use crate::api::{Suite, again, pages};
use crate::data::Result;
use crate::drive::{Audience, Run, Settings};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::Write;

/// Runs one suite under a progress bar, which shows only on a terminal.
pub(super) fn with_progress<T>(
    suite: &Suite,
    settings: &Settings,
    job: impl FnOnce(&Run<'_>) -> Result<T>,
) -> Result<T> {
    const STEPS: u64 = 1000;
    pages::note_a_run()?;
    let style = ProgressStyle::with_template("{prefix}: {msg:9} {bar:40} {elapsed}").expect("the template is fixed");
    let bar = ProgressBar::new(STEPS).with_style(style).with_prefix(suite.name().to_owned());
    let progress = |doing: &str, share: f64| {
        bar.set_message(doing.to_owned());
        bar.set_position((share.min(1.0) * STEPS as f64) as u64);
    };
    let announce = |line: &str| bar.suspend(|| drop(writeln!(std::io::stderr(), "{line}")));
    let audience = Audience { progress: &progress, announce: &announce, again: &|| again::of_cli(settings) };
    let outcome = job(&Run::new(suite.sampled()?, &suite.identity, settings, audience)?);
    bar.finish_and_clear();
    outcome
}
