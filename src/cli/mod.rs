//! The command line, for any list of suites.

mod arguments;
mod compare;
mod list;
mod night;
mod output;

use crate::corpus::{self, Loaded};
use crate::error::{Error, Result, bail, listed};
use crate::report::page::Page;
use crate::report::{Again, Report, json};
use crate::run::Runner;
use crate::settings::{Budget, Settings};
use crate::suite::Suite;
use crate::worker::{self, Ticket};
use arguments::{Arguments, Command, Format, Output};
use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use output::print;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Gives `suites` the commands `list`, `run`, `replay`, `shrink`, `survey`, `fuzz` and `compare`.
///
/// ```no_run
/// # fn my_suite() -> twincheck::Suite { unimplemented!() }
/// fn main() -> std::process::ExitCode {
///     twincheck::cli([my_suite()])
/// }
/// ```
pub fn cli(suites: impl IntoIterator<Item = Suite>) -> ExitCode {
    let suites: Vec<Suite> = suites.into_iter().collect();
    match obey(&suites) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {}", crate::report::printable(&error.to_string()));
            ExitCode::from(2)
        }
    }
}

/// Whether nothing was found.
fn obey(suites: &[Suite]) -> Result<bool> {
    if let Some(ticket) = Ticket::mine() {
        worker::serve(named(suites, &ticket.suite)?, &ticket);
    }
    if let Some((_, twin)) = suites
        .iter()
        .enumerate()
        .find(|(index, suite)| suites[..*index].iter().any(|other| other.name() == suite.name()))
    {
        bail!("two suites are named `{}`; rename one", twin.name());
    }
    match Arguments::parse().command() {
        Command::List { format } => print(&list::list(suites, format)?).map(|()| true),
        Command::Compare(compare) => compare.run(named(suites, &compare.suite)?),
        Command::Run { suites: names, search } => {
            let mut settings = search.settings()?;
            let chosen = choose(suites, &names, &settings)?;
            if let Some(Budget::Time(time)) = &mut settings.budget {
                *time /= chosen.len() as u32;
            }
            let reports = chosen.into_iter().map(|suite| drive(suite, &settings, |runner| runner.run()));
            publish(reports, &search.common.output)
        }
        Command::Replay { paths, common } => {
            let settings = common.settings()?;
            let mut groups = group_by_suite(suites, &paths, &settings.corpus)?;
            let names: Vec<String> = groups.iter().map(|(suite, _)| suite.name().to_owned()).collect();
            let chosen = choose(suites, if paths.is_empty() { &[] } else { &names }, &settings)?;
            groups.retain(|(suite, _)| chosen.iter().any(|other| other.name() == suite.name()));
            if groups.is_empty() {
                bail!("there is no case file to replay");
            }
            publish(
                groups.iter().map(|(suite, files)| drive(suite, &settings, |runner| runner.replay(files))),
                &common.output,
            )
        }
        Command::Shrink { file, common } => {
            let report = drive(suite_of(suites, &file)?, &common.settings()?, |runner| runner.shrink(&file));
            publish(std::iter::once(report), &common.output)
        }
        Command::Fuzz { suites: names, time, fuzz_dir, seed, common } => {
            let settings = seed.into_iter().fold(common.settings()?, Settings::seed);
            let chosen = choose(suites, &names, &settings)?;
            // A build that fails should do so in the evening.
            let targets =
                chosen.iter().map(|suite| night::Target::build(&fuzz_dir, suite.name())).collect::<Result<Vec<_>>>()?;
            let share = time / chosen.len() as u32;
            publish(
                chosen
                    .iter()
                    .zip(targets)
                    .map(|(suite, target)| drive(suite, &settings, |runner| target.night(runner, share))),
                &common.output,
            )
        }
        Command::Survey { suites: names, accept, seed, common } => {
            let settings = common.settings()?;
            let settings = seed.into_iter().fold(settings, Settings::seed);
            let mut surveys = Vec::new();
            for suite in choose(suites, &names, &settings)? {
                surveys.extend(drive(suite, &settings, |runner| runner.surveys(accept))?);
            }
            let mut page = Page::default();
            surveys.iter().for_each(|survey| page.add_survey(survey));
            let text = surveys.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
            common.output.publish(&text, &json::surveys(&surveys), &page).map(|()| true)
        }
    }
}

fn named<'a>(suites: &'a [Suite], name: &str) -> Result<&'a Suite> {
    let unknown = || {
        Error::new(format_args!("there is no suite `{name}`; the suites: {}", listed(suites.iter().map(Suite::name))))
    };
    suites.iter().find(|suite| suite.name() == name).ok_or_else(unknown)
}

fn suite_of<'a>(suites: &'a [Suite], file: &Path) -> Result<&'a Suite> {
    named(suites, &Loaded::open(file)?.suite()?).map_err(|error| Error::at(file, error))
}

/// The suites named, or else all that have the candidates asked for.
fn choose<'a>(suites: &'a [Suite], names: &[String], settings: &Settings) -> Result<Vec<&'a Suite>> {
    let mut chosen: Vec<&Suite> = names.iter().map(|name| named(suites, name)).collect::<Result<_>>()?;
    let fits = |suite: &Suite| suite.parts()?.select(&settings.candidates).map(drop);
    if names.is_empty() {
        chosen.extend(suites.iter().filter(|suite| suite.parts().is_err() || fits(suite).is_ok()));
    }
    chosen.iter().try_for_each(|suite| fits(suite))?;
    match (chosen.is_empty(), suites.is_empty()) {
        (true, true) => bail!("this program was built with no suite"),
        (true, false) => {
            bail!("no suite has the candidates {}; `list` shows what there is", listed(&settings.candidates))
        }
        _ => Ok(chosen),
    }
}

fn group_by_suite<'a>(suites: &'a [Suite], paths: &[PathBuf], corpus: &Path) -> Result<Vec<(&'a Suite, Vec<PathBuf>)>> {
    // A build with fewer suites can still replay the part of the corpus that is theirs.
    let folders: Vec<PathBuf> =
        suites.iter().map(|suite| corpus.join(suite.name())).filter(|folder| folder.is_dir()).collect();
    if paths.is_empty() && folders.is_empty() {
        bail!("there is no case file to replay in {}", corpus.display());
    }
    let mut groups: Vec<(&Suite, Vec<PathBuf>)> = Vec::new();
    for path in if paths.is_empty() { &folders } else { paths } {
        for file in corpus::case_files(path)? {
            let suite = suite_of(suites, &file)?;
            match groups.iter_mut().find(|(other, _)| other.name() == suite.name()) {
                Some((_, files)) => files.push(file),
                None => groups.push((suite, vec![file])),
            }
        }
    }
    Ok(groups)
}

/// Runs one suite under a progress bar, which shows only on a terminal.
fn drive<T>(suite: &Suite, settings: &Settings, work: impl FnOnce(&mut Runner<'_>) -> Result<T>) -> Result<T> {
    const STEPS: u64 = 1000;
    let style = ProgressStyle::with_template("{prefix}: {msg:9} {bar:40} {elapsed}").expect("the template is fixed");
    let bar = ProgressBar::new(STEPS).with_style(style).with_prefix(suite.name().to_owned());
    let progress = |doing: &str, share: f64| {
        bar.set_message(doing.to_owned());
        bar.set_position((share.min(1.0) * STEPS as f64) as u64);
    };
    let program =
        std::env::args_os().next().and_then(|path| Some(Path::new(&path).file_name()?.to_string_lossy().into_owned()));
    let mut runner = Runner::new(suite, settings, Again::Cli(program.unwrap_or_else(|| "twincheck".to_owned())))?;
    runner.progress = &progress;
    let outcome = work(&mut runner);
    bar.finish_and_clear();
    outcome
}

/// Prints text as each suite ends, and the other forms once all have.
fn publish(reports: impl Iterator<Item = Result<Report>>, output: &Output) -> Result<bool> {
    let (mut all, mut page) = (Vec::new(), Page::default());
    for report in reports {
        let report = report?;
        if output.format == Format::Text {
            print(&format!("{}{report}", if all.is_empty() { "" } else { "\n" }))?;
        }
        page.add_report(&report);
        all.push(report);
    }
    output.publish("", &json::reports(&all), &page)?;
    Ok(all.iter().all(Report::passed))
}
