//! The settings as flags, for a suite's own command line and for `cargo twincheck`.

use super::table::{FlagForm, OPS, Options, ROUNDS, Setting, TIME};
use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches};
use std::ffi::OsString;

impl Setting {
    /// It refuses the values that its variable does.
    pub fn arg(&'static self) -> Arg {
        let check = |value: OsString| (self.set)(&mut Options::default(), &value).map(|()| value);
        let arg = Arg::new(self.flag).long(self.flag).help(self.help).help_heading("Settings");
        let arg = arg.action(ArgAction::Set).value_parser(OsStringValueParser::new().try_map(check));
        let arg = if [ROUNDS.flag, OPS.flag, TIME.flag].contains(&self.flag) { arg.group("length") } else { arg };
        match self.form {
            FlagForm::Switch => arg.num_args(0).default_missing_value("1"),
            FlagForm::SwitchOr(word) => {
                arg.num_args(0..=1).require_equals(true).value_name(word).default_missing_value("1")
            }
            FlagForm::Value(name) => arg.value_name(name),
            FlagForm::List(name) => arg.value_name(name).action(ArgAction::Append),
        }
    }

    /// The values that its flag was given.
    pub fn given(&self, matches: &ArgMatches) -> Vec<OsString> {
        matches.get_many(self.flag).into_iter().flatten().cloned().collect()
    }
}
