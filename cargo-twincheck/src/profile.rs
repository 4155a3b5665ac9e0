//! Gives single packages settings of our own in cargo's profile.

use crate::config::{Config, read_toml};
use cargo_metadata::semver::Version;
use cargo_metadata::{Metadata, Package};
use std::collections::BTreeSet;
use toml::{Table, Value};

const COUNTED_BY: [&str; 4] = ["opt-level", "debug-assertions", "overflow-checks", "lto"];

pub struct Profile<'a> {
    name: &'a str,
    metadata: &'a Metadata,
    /// The keys of the user's own `[profile.NAME.package]`, and of the profiles that cargo merges with it.
    keys: BTreeSet<String>,
    /// The settings of those profiles that change what is counted, as `KEY=VALUE`.
    counted_by: BTreeSet<String>,
}

impl<'a> Profile<'a> {
    pub fn read(name: &'a str, metadata: &'a Metadata, config: &Config) -> Profile<'a> {
        let manifest = read_toml(metadata.workspace_root.join("Cargo.toml").as_std_path());
        let tables: Vec<&Table> = config.tables().chain([&manifest]).collect();
        let mut keys = BTreeSet::new();
        let mut counted_by = BTreeSet::new();
        let mut seen = BTreeSet::new();
        let mut open = vec![name];
        while let Some(name) = open.pop() {
            if !seen.insert(name) {
                continue;
            }
            match name {
                "dev" | "test" => open.extend(["dev", "test"]),
                "release" | "bench" => open.extend(["release", "bench"]),
                _ => {}
            }
            for key in COUNTED_BY {
                let variable = format!("CARGO_PROFILE_{name}_{key}").replace('-', "_").to_uppercase();
                counted_by.extend(std::env::var(variable).map(|value| format!("{key}={value}")));
            }
            for profile in tables.iter().filter_map(|table| table.get("profile")?.get(name)) {
                let packages = profile.get("package").and_then(Value::as_table).into_iter().flatten();
                for (package, table) in
                    packages.map(|(name, table)| (format!("{name}."), table)).chain([(String::new(), profile)])
                {
                    let settings =
                        COUNTED_BY.iter().filter_map(|key| Some(format!("{package}{key}={}", table.get(key)?)));
                    counted_by.extend(settings.map(|setting| setting.replace('"', "")));
                }
                open.extend(profile.get("inherits").and_then(Value::as_str));
                keys.extend(
                    profile.get("package").and_then(Value::as_table).into_iter().flat_map(Table::keys).cloned(),
                );
            }
        }
        let flags = std::env::var("RUSTFLAGS").unwrap_or_default();
        let flags = flags.split_whitespace().map(|flag| flag.trim_start_matches("-C"));
        counted_by.extend(flags.filter(|flag| COUNTED_BY.iter().any(|key| flag.starts_with(key))).map(String::from));
        Profile { name, metadata, keys, counted_by }
    }

    /// Its name, and what the user has set that changes counts.
    pub fn description(&self) -> String {
        self.counted_by.iter().fold(self.name.to_owned(), |text, setting| format!("{text}, {setting}"))
    }

    /// Whether the user has given `package` a value of its own for this setting.
    pub fn sets(&self, package: &Package, setting: &str) -> bool {
        let start = format!("{}.{setting}=", self.key(package));
        self.counted_by.iter().any(|given| given.starts_with(&start))
    }

    /// The value of a `--config` that gives `package` this setting.
    pub fn setting(&self, package: &Package, setting: &str) -> String {
        format!("profile.{}.package.{:?}.{setting}", self.name, self.key(package))
    }

    /// Cargo refuses two keys that fit one package, so this is the user's if there is one.
    fn key(&self, package: &Package) -> String {
        if let Some(key) = self.keys.iter().find(|key| fits(key, &package.name, &package.version)) {
            return key.clone();
        }
        let has_namesake =
            self.metadata.packages.iter().any(|other| other.name == package.name && other.id != package.id);
        if has_namesake { format!("{}@{}", package.name, package.version) } else { package.name.to_string() }
    }
}

/// Whether a package ID specification means this package.
pub fn fits(specification: &str, name: &str, version: &Version) -> bool {
    let (url, short) = specification.rsplit_once('#').unwrap_or(("", specification));
    let (its_name, its_version) = match short.split_once(['@', ':']) {
        _ if short.contains("://") => (short, ""),
        Some(both) => both,
        None if short.starts_with(|first: char| first.is_ascii_digit()) => (url, short),
        None => (short, ""),
    };
    let rest = version.to_string().strip_prefix(its_version).map(str::to_owned);
    its_name.rsplit('/').next() == Some(name)
        && (its_version.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '+'])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_is_known_by_each_form_of_its_id() {
        let fits = |key: &&str| fits(key, "hex", &Version::new(0, 41, 3));
        let same =
            ["hex", "hex@0", "hex@0.41", "hex:0.41.3", "file:///a#hex@0.41.3", "file:///hex#0.41", "file:///hex"];
        let others = ["*", "hexa", "hex@0.4", "hex@1", "file:///hex#other", "file:///a#0.41.3"];
        assert_eq!(same.iter().find(|key| !fits(key)), None);
        assert_eq!(others.iter().find(|key| fits(key)), None);
    }
}
