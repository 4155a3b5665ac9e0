//! What a cargo command is to count and to run, and what must be known of cargo's own flags.

use std::collections::BTreeMap;
use std::ffi::OsString;
use twincheck::__tool::Setting;

/// Short flags of cargo that take a value, which may follow at once.
const SHORT_WITH_VALUE: [char; 5] = ['p', 'j', 'F', 'Z', 'C'];

#[derive(clap::Args)]
pub struct Counting {
    /// Count a dependency like the workspace's own crates, and blame its lines; the others are then left out
    #[arg(long, value_name = "CRATE")]
    count: Vec<String>,
    /// Count the other dependencies all the same
    #[arg(long, overrides_with = "no_deps")]
    deps: bool,
    /// Leave the dependencies out, so that none is built again
    #[arg(long)]
    no_deps: bool,
    /// As for cargo
    #[arg(long, value_name = "DIR")]
    target_dir: Option<OsString>,
}

#[derive(Clone)]
pub struct Arguments {
    /// The variables that our flags set.
    pub variables: BTreeMap<String, OsString>,
    pub counted: Vec<String>,
    /// Whether `--deps` or `--no-deps` was given.
    pub deps: Option<bool>,
    /// Cargo is not told of it, since we have folders of our own in there.
    pub target_dir: Option<OsString>,
    /// All that is for cargo.
    pub rest: Vec<OsString>,
    /// Cargo's own flags, with `-qr` as `-q -r` and `--a=b` as `--a b`.
    flags: Vec<String>,
}

impl Arguments {
    pub fn new(counting: Counting, rest: Vec<OsString>) -> Arguments {
        let own = rest.iter().take_while(|word| *word != "--");
        Arguments {
            variables: BTreeMap::new(),
            counted: counting.count,
            deps: (counting.deps || counting.no_deps).then_some(counting.deps),
            target_dir: counting.target_dir,
            flags: own.flat_map(|word| spelled_out(&word.to_string_lossy())).collect(),
            rest,
        }
    }

    /// What its flag, or else its variable, is set to.
    pub fn setting(&self, setting: &Setting) -> Option<OsString> {
        self.variables.get(&setting.variable()).cloned().or_else(|| setting.value())
    }

    /// Whether the program is to time its subjects, which counting would slow.
    pub fn is_a_comparison(&self) -> bool {
        self.rest.iter().skip_while(|argument| *argument != "--").nth(1).is_some_and(|command| command == "compare")
    }

    /// Whether it only builds, lists or explains.
    pub fn runs_nothing(&self) -> bool {
        self.rest.iter().any(|argument| ["--no-run", "--list", "--help", "-h"].iter().any(|flag| argument == flag))
    }

    /// Takes `-p NAME` away for each name that is not `wanted`.
    pub fn retain_packages(&mut self, wanted: impl Fn(&str) -> bool) {
        let is_unwanted = |pair: &[String]| ["-p", "--package"].contains(&pair[0].as_str()) && !wanted(&pair[1]);
        while let Some(at) = self.flags.windows(2).position(is_unwanted) {
            self.flags.drain(at..at + 2);
        }
    }

    pub fn add(&mut self, switch: &str) {
        self.rest.insert(0, switch.into());
        self.flags.insert(0, switch.to_owned());
    }

    pub fn has(&self, name: &str) -> bool {
        self.flags.iter().any(|flag| flag == name)
    }

    pub fn values(&self, name: &'static str) -> impl Iterator<Item = &str> {
        self.flags.windows(2).filter(move |pair| pair[0] == name).map(|pair| pair[1].as_str())
    }

    pub fn profile(&self) -> &str {
        self.values("--profile").next().unwrap_or(if self.has("--release") || self.has("-r") {
            "release"
        } else {
            "dev"
        })
    }

    /// Those of these flags that were given, the second lot with their values.
    pub fn pass_on(&self, switches: &[&'static str], options: &[&'static str]) -> Vec<String> {
        let options = options.iter().flat_map(|name| self.values(name).flat_map(move |value| [*name, value]));
        switches.iter().copied().filter(|name| self.has(name)).chain(options).map(String::from).collect()
    }
}

fn spelled_out(flag: &str) -> Vec<String> {
    match flag.strip_prefix('-') {
        Some(long) if long.starts_with('-') => flag.splitn(2, '=').map(String::from).collect(),
        Some(shorts) => {
            let (letters, value) = shorts.split_at(shorts.find(SHORT_WITH_VALUE).map_or(shorts.len(), |at| at + 1));
            let value = Some(value.trim_start_matches('=').to_owned()).filter(|value| !value.is_empty());
            letters.chars().map(|letter| format!("-{letter}")).chain(value).collect()
        }
        None => vec![flag.to_owned()],
    }
}
