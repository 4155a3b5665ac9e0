//! The command line, for any list of suites.

mod arguments;
mod compare;
mod list;
mod output;
mod progress;

use super::Suite;
use super::options::{Job, Options, Verb};
use crate::corpus::{self, Loaded};
use crate::data::text::{listed, printable};
use crate::data::{Error, Result, bail};
use crate::drive::night::FuzzTarget;
use crate::drive::{self, Settings};
use crate::report::page::Page;
use crate::report::{Report, json};
use crate::worker;
use arguments::Arguments;
use compare::Compare;
use output::{Format, Output, print};
use progress::with_progress;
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
    let _patience = (!worker::is_worker()).then(worker::Patience::new);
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
    let arguments = Arguments::parse();
    if let (Verb::List, [format]) = (arguments.verb, &arguments.values("format")[..]) {
        return print(&list::list(suites, *format)).map(|()| true);
    }
    let output: Output = arguments.group();
    output.check()?;
    let Options { settings, job, .. } = arguments.options()?;
    let names: Vec<String> = arguments.values("suites");
    let mut paths: Vec<PathBuf> = arguments.values("paths");

    let job = match (arguments.verb, job) {
        (Verb::Compare, _) => {
            let compare: Compare = arguments.group();
            return compare.run(named(suites, &compare.suite)?, &settings, &output);
        }
        (Verb::Shrink, _) => Job::Shrink(paths.remove(0)),
        (Verb::Fuzz, _) => {
            return fuzz(suites, &names, &arguments.values::<PathBuf>("fuzz-dir")[0], &settings, &output);
        }
        (Verb::Export, _) => Job::Export(paths.remove(0)),
        (Verb::Replay, Some(Job::Replay(of_variable))) if paths.is_empty() => Job::Replay(of_variable),
        (Verb::Replay, _) => Job::Replay(paths),
        (Verb::List | Verb::Run | Verb::Survey, job) => job.unwrap_or(Job::Run),
    };
    match job {
        Job::Survey => survey(suites, &names, false, &settings, &output),
        Job::Accept if settings.base.is_none() => survey(suites, &names, true, &settings, &output),
        Job::Run | Job::Accept => search_in(suites, &names, settings, &output),
        Job::Replay(paths) => replay(suites, &names, &paths, &settings, &output),
        Job::Export(file) => export(suites, &file, &settings),
        Job::Shrink(file) => {
            let report = with_progress(suite_of(suites, &file)?, &settings, |run| drive::replay::shrink(run, &file));
            publish(std::iter::once(report), &output)
        }
    }
}

fn fuzz(suites: &[Suite], names: &[String], project: &Path, settings: &Settings, output: &Output) -> Result<bool> {
    let chosen = choose(suites, names, settings)?;
    // What is going to fail should do so in the evening.
    let build =
        |suite: &&Suite| settings.cases_of(&suite.names()).and_then(|_| FuzzTarget::build(project, suite.name()));
    let targets = chosen.iter().map(build).collect::<Result<Vec<_>>>()?;
    let settings = &settings.clone().shared_by(chosen.len());
    let night = |(suite, target): (&&Suite, FuzzTarget)| with_progress(suite, settings, |run| target.night(run));
    publish(chosen.iter().zip(targets).map(night), output)
}

fn search_in(suites: &[Suite], names: &[String], mut settings: Settings, output: &Output) -> Result<bool> {
    let chosen = choose(suites, names, &settings)?;
    settings.other_suites = suites.iter().flat_map(Suite::names).map(String::from).collect();
    settings = settings.shared_by(chosen.len());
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
    let mut surveys = Vec::new();
    let mut page = Page::default();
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

/// Prints text as each suite ends, and the other forms once all have.
fn publish(reports: impl Iterator<Item = Result<Report>>, output: &Output) -> Result<bool> {
    let mut all = Vec::new();
    let mut page = Page::default();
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
