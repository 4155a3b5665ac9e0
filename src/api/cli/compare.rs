//! The `compare` command.

use super::output::Output;
use super::progress::with_progress;
use crate::api::Suite;
use crate::corpus::Loaded;
use crate::cost::timing::LEAST_PAIRS;
use crate::data::{Error, Result, bail};
use crate::drive::Settings;
use crate::drive::compare::{SavedComparison, compare};
use crate::report::json;
use crate::report::page::Page;
use crate::worker::{Load, Timed};
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub(super) struct Compare {
    pub suite: String,
    /// One of the suite's workloads, or a case file
    #[arg(long, value_name = "NAME|FILE")]
    workload: String,
    /// The candidate to compare with, or `reference` [default with a base or --against: the candidate itself]
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,
    /// Timed runs of each subject
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(LEAST_PAIRS as i64..=1000))]
    pairs: u16,
    /// Exit with 0 only if the candidate is shown to take this much less CPU, such as 5%
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    require: Option<f64>,
    /// Start each subject on its own copy of this folder, instead of loading data
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// Fail if a counter is past the tolerance, going by this JSON output of an earlier build
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
}

fn percent(text: &str) -> std::result::Result<f64, &'static str> {
    let number = text.strip_suffix('%').and_then(|number| number.trim().parse::<f64>().ok());
    number
        .filter(|number| (0.0..100.0).contains(number))
        .map(|number| number / 100.0)
        .ok_or("expected from 0% to below 100%, such as 5%")
}

impl Compare {
    pub fn run(&self, suite: &Suite, settings: &Settings, output: &Output) -> Result<bool> {
        let parts = if settings.base.is_some() { suite.sampled()? } else { suite.runnable()? };
        let [candidate] = parts.select(&settings.candidates)?[..] else { bail!("name one candidate with --candidate") };
        let baseline = match self.baseline.as_deref() {
            Some(name @ "reference") if parts.has_reference() => {
                parts.candidate(name).unwrap_or(parts.candidates.len())
            }
            Some(name) => parts.candidate(name)?,
            None if self.against.is_some() || settings.base.is_some() => candidate,
            None => bail!("say what to compare with: --baseline NAME, or `cargo twincheck run --against REV`"),
        };
        let path = PathBuf::from(&self.workload);
        let (source, workload) = if parts.workloads.iter().all(|(name, _)| *name != self.workload)
            && (path.exists() || path.extension().is_some())
        {
            (
                Timed::Case(Loaded::open(&path)?.read(parts)?.case.to_text().into()),
                path.file_name().unwrap_or_default().display().to_string(),
            )
        } else {
            (Timed::Workload(self.workload.clone()), self.workload.clone())
        };
        if let Some(from) = &self.from {
            std::fs::read_dir(from).map_err(|error| Error::at(from, error))?;
        }
        let earlier =
            self.against.as_ref().map(|file| SavedComparison::read(file, suite.name(), &workload)).transpose()?;
        let warnings = [
            cfg!(debug_assertions).then_some("This is a debug build, so the times say little. Build with --release."),
            crate::probe::instrumented().then_some("Block counts are on, and slow the code that they count."),
            settings.in_process.then_some("In process, probes stay installed while subjects are timed."),
        ];
        warnings.iter().flatten().for_each(|warning| eprintln!("warning: {warning}"));

        let load = Load { source, from: self.from.clone() };
        let mut comparison =
            with_progress(suite, settings, |run| compare(run, [baseline, candidate], &load, self.pairs.into()))?;
        comparison.workload = workload;
        comparison.required = self.require;
        comparison.remarks.extend(warnings.into_iter().flatten().map(String::from));
        earlier
            .filter(|_| comparison.finding.is_none())
            .map(|earlier| earlier.judge(parts, &mut comparison))
            .transpose()?;
        let mut page = Page::default();
        page.add_comparison(&comparison);
        crate::api::pages::leave(&page, comparison.passed())?;
        output.publish(&page.text(), &json::comparison(&comparison), &page)?;
        Ok(comparison.passed())
    }
}
