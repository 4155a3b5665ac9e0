//! Reads cargo's configuration, which stable cargo does not print.

use crate::arguments::Arguments;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use toml::{Table, Value};

/// Cargo refuses a circle of includes, so this only has to end one.
const DEEPEST_INCLUDE: usize = 16;

/// One file, or one `--config`.
struct Layer {
    table: Table,
    /// What its relative paths start from.
    root: PathBuf,
}

/// Each list has the strongest layer first. Cargo's variables rank between the two.
pub struct Config {
    of_flags: Vec<Layer>,
    of_files: Vec<Layer>,
}

/// Where the configuration of `folder` can be. Cargo reads the first that is there.
pub fn files_of(folder: &Path) -> [PathBuf; 2] {
    [folder.join(".cargo/config"), folder.join(".cargo/config.toml")]
}

/// What cannot be read is left for cargo to report.
pub fn read_toml(path: &Path) -> Table {
    std::fs::read(path).ok().and_then(|bytes| toml::from_slice(&bytes).ok()).unwrap_or_default()
}

impl Config {
    pub fn read(arguments: &Arguments) -> Config {
        let here = std::env::current_dir().unwrap_or_default();
        let mut of_flags = Vec::new();
        for value in arguments.values("--config") {
            let layers = if Path::new(value).is_file() {
                layers(&here.join(value), 0)
            } else {
                vec![Layer { table: value.parse().unwrap_or_default(), root: here.clone() }]
            };
            of_flags.splice(..0, layers);
        }
        let home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
        let home = home.or_else(|| Some(std::env::home_dir()?.join(".cargo")));
        let of_home = home.map(|home| [home.join("config"), home.join("config.toml")]);
        let places = here.ancestors().map(files_of).chain(of_home);
        let files = places.filter_map(|names| names.into_iter().find(|file| file.is_file()));
        Config { of_flags, of_files: files.flat_map(|file| layers(&file, 0)).collect() }
    }

    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.of_flags.iter().chain(&self.of_files).map(|layer| &layer.table)
    }

    /// The program that cargo would take for `build.KEY`. It is empty if there is none.
    pub fn program(&self, key: &str) -> OsString {
        let name = key.replace('-', "_").to_uppercase();
        let of_variable = |name: &str| Some(located(std::env::var_os(name)?, &std::env::current_dir().ok()?));
        let of_layer = |layer: &Layer| Some(located(layer.table.get("build")?.get(key)?.as_str()?.into(), &layer.root));
        of_variable(&name)
            .or_else(|| self.of_flags.iter().find_map(of_layer))
            .or_else(|| of_variable(&format!("CARGO_BUILD_{name}")))
            .or_else(|| self.of_files.iter().find_map(of_layer))
            .unwrap_or_default()
    }
}

/// A bare name is looked for in `PATH`.
fn located(program: OsString, root: &Path) -> OsString {
    if program.as_encoded_bytes().contains(&b'/') { root.join(program).into() } else { program }
}

/// The file, and then those that it includes.
fn layers(file: &Path, depth: usize) -> Vec<Layer> {
    let table = read_toml(file);
    let mut all = Vec::new();
    if depth < DEEPEST_INCLUDE {
        for entry in table.get("include").and_then(Value::as_array).into_iter().flatten() {
            if let Some(path) = entry.get("path").unwrap_or(entry).as_str() {
                all.splice(..0, layers(&file.with_file_name(path), depth + 1));
            }
        }
    }
    let root = file.ancestors().nth(2).unwrap_or(file).to_owned();
    all.insert(0, Layer { table, root });
    all
}
