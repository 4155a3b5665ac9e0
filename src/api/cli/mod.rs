//! The command line, for any list of suites.

mod arguments;
mod compare;
mod list;
mod output;

use super::Suite;
use super::variables::Mode;
use crate::corpus::{self, Loaded};
use crate::data::text::{listed, printable};
use crate::data::{Error, Result, bail};
use crate::drive::night::FuzzTarget;
use crate::drive::{self, Audience, Base, Budget, Run, Settings};
use crate::report::page::Page;
use crate::report::{Report, json};
use crate::worker;
use arguments::{Arguments, Command, Format, Output};
use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use output::print;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Gives `suites` the commands `list`, `run`, `replay`, `shrink`, `export`, `survey`, `fuzz` and `compare`.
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
            eprintln!("error: {}", printable(&error.to_string()));
            ExitCode::from(2)
        }
    }
}

/// Whether nothing was found.
fn obey(suites: &[Suite]) -> Result<bool> {
    if let Some(name) = worker::wanted() {
        let suite = named(suites, name)?;
        suite.serve();
    }
    if let Some((_, twin)) = suites
        .iter()
        .enumerate()
        .find(|(index, suite)| suites[..*index].iter().any(|other| other.name() == suite.name()))
    {
        bail!("two suites are named `{}`; rename one", twin.name());
    }
    let (command, mode) = (Arguments::parse().command(), Mode::from_env()?);
    let accepts = matches!(mode, Some(Mode::Accept));
    match command {
        Command::List { format } => print(&list::list(suites, format)).map(|()| true),
        Command::Compare(compare) => compare.run(named(suites, &compare.suite)?),
        Command::Run { suites: names, search } => {
            let (settings, output) = (search.settings()?, &search.common.output);
            match mode {
                None | Some(Mode::Run) => search_in(suites, &names, settings, output),
                Some(Mode::Replay(path)) => replay(suites, &names, &[path], &settings, output),
                Some(Mode::Export(file)) => export(suites, &file, &settings),
                Some(Mode::Survey | Mode::Accept) => survey(suites, &names, accepts, &settings, output),
            }
        }
        Command::Replay { mut paths, common } => {
            if let (Some(Mode::Replay(path)), true) = (mode, paths.is_empty()) {
                paths.push(path);
            }
            replay(suites, &[], &paths, &common.settings()?, &common.output)
        }
        Command::Shrink { file, common } => {
            let report =
                with_progress(suite_of(suites, &file)?, &common.settings()?, |run| drive::replay::shrink(run, &file));
            publish(std::iter::once(report), &common.output)
        }
        Command::Export { file, common } => export(suites, &file, &common.settings()?),
        Command::Fuzz { suites: names, time, fuzz_dir, seed, common } => {
            let settings = seed.into_iter().fold(common.settings()?, Settings::seed).for_a_night();
            let chosen = choose(suites, &names, &settings)?;
            // What is going to fail should do so in the evening.
            let build = |suite: &&Suite| {
                settings.cases_of(&suite.names()).and_then(|_| FuzzTarget::build(&fuzz_dir, suite.name()))
            };
            let (targets, share) = (chosen.iter().map(build).collect::<Result<Vec<_>>>()?, time / chosen.len() as u32);
            let night = |(suite, target): (&&Suite, FuzzTarget)| {
                with_progress(suite, &settings, |run| target.night(run, share))
            };
            publish(chosen.iter().zip(targets).map(night), &common.output)
        }
        Command::Survey { suites: names, accept, time, seed, common } => {
            let settings = seed.into_iter().fold(common.settings()?, Settings::seed);
            let settings = time.into_iter().fold(settings, Settings::time);
            survey(suites, &names, accept || accepts, &settings, &common.output)
        }
    }
}

fn search_in(suites: &[Suite], names: &[String], mut settings: Settings, output: &Output) -> Result<bool> {
    let chosen = choose(suites, names, &settings)?;
    settings.other_suites = suites.iter().flat_map(Suite::names).map(String::from).collect();
    if let Some(Budget::Time(time)) = &mut settings.budget {
        *time /= chosen.len() as u32;
    }
    let check = |suite: &Suite| super::pages::leave_report(suite.name(), with_progress(suite, &settings, drive::check));
    publish(chosen.into_iter().map(check), output)
}

/// The cases in `paths`, or else in the corpus, that are of the suites named, or else of any.
fn replay(suites: &[Suite], names: &[String], paths: &[PathBuf], settings: &Settings, output: &Output) -> Result<bool> {
    let all = Vec::from_iter(suites.iter().flat_map(Suite::names));
    if let Some(own) = all.first().filter(|_| paths.is_empty()) {
        let unclaimed = corpus::unclaimed(&settings.corpus, own, &all)?.surely;
        if !unclaimed.is_empty() {
            bail!("{}", unclaimed.join("\n"));
        }
    }
    let mut groups = group_by_suite(suites, paths, settings)?;
    let found: Vec<String> = groups.iter().map(|(suite, _)| suite.name().to_owned()).collect();
    let chosen = choose(suites, if names.is_empty() && !paths.is_empty() { &found } else { names }, settings)?;
    groups.retain(|(suite, _)| chosen.iter().any(|other| other.name() == suite.name()));
    if groups.is_empty() {
        bail!("there is no case file to replay in {}", paths.first().unwrap_or(&settings.corpus).display());
    }
    publish(
        groups.iter().map(|(suite, files)| with_progress(suite, settings, |run| drive::replay::files(run, files))),
        output,
    )
}

fn survey(suites: &[Suite], names: &[String], accept: bool, settings: &Settings, output: &Output) -> Result<bool> {
    if let Some(base) = settings.base.clone().filter(|_| accept) {
        let settings = Settings { base: Some(Base { accepts: true, ..base }), ..settings.clone() };
        return search_in(suites, names, settings, output);
    }
    let (mut surveys, mut page) = (Vec::new(), Page::default());
    for suite in choose(suites, names, settings)? {
        surveys.extend(with_progress(suite, settings, |run| drive::survey::surveys(run, accept))?);
    }
    surveys.iter().for_each(|survey| page.add_survey(survey));
    let text = surveys.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
    output.publish(&text, &json::surveys(&surveys), &page).map(|()| true)
}

fn export(suites: &[Suite], file: &Path, settings: &Settings) -> Result<bool> {
    print(&with_progress(suite_of(suites, file)?, settings, |run| drive::export::export(run, file))?).map(|()| true)
}

fn named<'a>(suites: &'a [Suite], name: &str) -> Result<&'a Suite> {
    let unknown = || {
        Error::new(format_args!("there is no suite `{name}`; the suites: {}", listed(suites.iter().map(Suite::name))))
    };
    suites.iter().find(|suite| suite.name() == name).ok_or_else(unknown)
}

fn suite_of<'a>(suites: &'a [Suite], file: &Path) -> Result<&'a Suite> {
    let name = Loaded::open(file)?.suite()?;
    let renamed = |error| suites.iter().find(|suite| suite.names().contains(&&*name)).ok_or(error);
    named(suites, &name).or_else(renamed).map_err(|error| Error::at(file, error))
}

/// The suites named, or else all that have the candidates asked for.
fn choose<'a>(suites: &'a [Suite], names: &[String], settings: &Settings) -> Result<Vec<&'a Suite>> {
    let mut chosen: Vec<&Suite> = names.iter().map(|name| named(suites, name)).collect::<Result<_>>()?;
    let fits = |suite: &Suite| suite.sampled()?.select(&settings.candidates).map(drop);
    if names.is_empty() {
        chosen.extend(suites.iter().filter(|suite| suite.sampled().is_err() || fits(suite).is_ok()));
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

fn group_by_suite<'a>(
    suites: &'a [Suite],
    paths: &[PathBuf],
    settings: &Settings,
) -> Result<Vec<(&'a Suite, Vec<PathBuf>)>> {
    // A build with fewer suites can still replay the part of the corpus that is theirs.
    let of_corpus = suites.iter().filter(|_| paths.is_empty()).map(|suite| settings.cases_of(&suite.names()));
    let mut groups: Vec<(&Suite, Vec<PathBuf>)> = Vec::new();
    for files in paths.iter().map(|path| corpus::case_files(path)).chain(of_corpus) {
        for file in files? {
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
fn with_progress<T>(suite: &Suite, settings: &Settings, job: impl FnOnce(&Run<'_>) -> Result<T>) -> Result<T> {
    const STEPS: u64 = 1000;
    super::pages::note_a_run()?;
    let style = ProgressStyle::with_template("{prefix}: {msg:9} {bar:40} {elapsed}").expect("the template is fixed");
    let bar = ProgressBar::new(STEPS).with_style(style).with_prefix(suite.name().to_owned());
    let progress = |doing: &str, share: f64| {
        bar.set_message(doing.to_owned());
        bar.set_position((share.min(1.0) * STEPS as f64) as u64);
    };
    let announce = |line: &str| bar.suspend(|| drop(writeln!(std::io::stderr(), "{line}")));
    let audience = Audience { progress: &progress, announce: &announce, again: &|| super::again::of_cli(settings) };
    let outcome = job(&Run::new(suite.sampled()?, &suite.identity, settings, audience)?);
    bar.finish_and_clear();
    outcome
}

/// Prints text as each suite ends, and the other forms once all have.
fn publish(reports: impl Iterator<Item = Result<Report>>, output: &Output) -> Result<bool> {
    let (mut all, mut page) = (Vec::new(), Page::default());
    for report in reports {
        let report = report?;
        if output.format == Format::Text {
            output.print_verdicts(&format!("{}{report}", if all.is_empty() { "" } else { "\n" }))?;
        }
        page.add_report(&report);
        all.push(report);
    }
    output.publish("", &json::reports(&all), &page)?;
    Ok(all.iter().all(Report::passed))
}
