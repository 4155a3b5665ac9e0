//! Reads the settings of a run: the defaults, then the `TWINCHECK_*` variables, then the flags.

use super::base;
use super::job::Job;
use super::table::{FlagForm, OPS, Options, SETTINGS, Setting, TIME};
use crate::data::text::listed;
use crate::data::{Error, Result, bail};
use crate::drive::{Length, Settings};
use crate::worker;
use std::ffi::OsString;

/// The seed in CI, where a run should not turn red without a change.
const CI_SEED: u64 = 0;

impl Settings {
    /// With `CI` set, the seed is fixed, and findings are printed instead of saved.
    pub(crate) fn of_this_machine() -> Settings {
        let in_ci = std::env::var("CI").is_ok_and(|value| !["", "0", "false"].contains(&value.to_lowercase().as_str()));
        if in_ci { Settings { in_ci, seed: CI_SEED, save: false, ..Settings::default() } } else { Settings::default() }
    }
}

impl Options {
    /// For a test or a fuzz target, which has no flags.
    pub fn of_variables() -> Result<Options> {
        Options::read(Settings::of_this_machine(), &[])
    }

    pub fn read(defaults: Settings, flags: &[(&Setting, OsString)]) -> Result<Options> {
        check_variables()?;
        let mut options = Options { settings: defaults, ..Options::default() };
        for setting in SETTINGS.iter().filter(|setting| flags.iter().all(|(given, _)| given.flag != setting.flag)) {
            for value in values_of_variable(setting) {
                let refused = |cause| Error::new(format_args!("{}={value:?}: {cause}", setting.variable()));
                (setting.set)(&mut options, &value).map_err(refused)?;
            }
        }
        for (setting, value) in flags {
            (setting.set)(&mut options, value).map_err(Error::new)?;
        }

        let is_a_survey = matches!(options.job, Some(Job::Survey | Job::Accept));
        if matches!(options.settings.length, Some(Length::Time(_))) && !is_a_survey {
            options.settings = options.settings.for_a_night();
        }
        options.settings.base = base::find(&options)?;
        // The tree is left as it is.
        options.settings.save &= options.settings.base.is_none();
        Ok(options)
    }
}

fn check_variables() -> Result<()> {
    let known = SETTINGS.map(Setting::variable);
    for name in std::env::vars_os().map(|(name, _)| name.display().to_string()) {
        let is_internal = name.starts_with("TWINCHECK__") || name == worker::VARIABLE;
        if name.starts_with("TWINCHECK_") && !is_internal && !known.contains(&name) {
            bail!("unknown variable {name}; the known ones: {}", listed(known));
        }
    }
    if OPS.value().and(TIME.value()).is_some() {
        bail!("set {} or {}, not both", OPS.variable(), TIME.variable());
    }
    Ok(())
}

fn values_of_variable(setting: &Setting) -> Vec<OsString> {
    match (setting.value(), setting.form) {
        (Some(list), FlagForm::List(_)) => list.to_string_lossy().split(',').map(|item| item.trim().into()).collect(),
        (value, _) => Vec::from_iter(value),
    }
}

/// Whether results on standard output get colour: as cargo decides it, unless `choice` says.
pub(crate) fn has_colour(choice: Option<&str>) -> bool {
    match choice.map(str::to_owned).or_else(|| std::env::var("CARGO_TERM_COLOR").ok()).as_deref() {
        Some("always") => true,
        Some("never") => false,
        _ => anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never,
    }
}
