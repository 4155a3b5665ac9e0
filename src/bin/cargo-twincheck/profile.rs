//! Gives single packages settings of our own in cargo's profile.

use crate::config::{Config, read_toml};
use cargo_metadata::semver::Version;
use cargo_metadata::{Metadata, Package};
use std::collections::BTreeSet;
use toml::{Table, Value};

pub struct Profile<'a> {
    name: &'a str,
    metadata: &'a Metadata,
    /// The keys of the user's own `[profile.NAME.package]`, and of the profiles that cargo merges with it.
    keys: BTreeSet<String>,
}

impl<'a> Profile<'a> {
    pub fn read(name: &'a str, metadata: &'a Metadata, config: &Config) -> Profile<'a> {
        let manifest = read_toml(metadata.workspace_root.join("Cargo.toml").as_std_path());
        let tables: Vec<&Table> = config.tables().chain([&manifest]).collect();
        let mut keys = BTreeSet::new();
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
            for profile in tables.iter().filter_map(|table| table.get("profile")?.get(name)) {
                open.extend(profile.get("inherits").and_then(Value::as_str));
                keys.extend(
                    profile.get("package").and_then(Value::as_table).into_iter().flat_map(Table::keys).cloned(),
                );
            }
        }
        Profile { name, metadata, keys }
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
