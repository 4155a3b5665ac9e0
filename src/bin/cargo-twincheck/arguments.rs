//! The command line: our own flags, and what must be known of cargo's.

use crate::Result;
use std::collections::BTreeMap;
use std::ffi::OsString;

/// Short flags of cargo that take a value, which may follow at once.
const SHORT_WITH_VALUE: [char; 5] = ['p', 'j', 'F', 'Z', 'C'];

/// Flags that stand for a `TWINCHECK_*` variable, and whether each takes a value.
const SETTINGS: [(&str, bool); 12] = [
    ("--seed", true),
    ("--ops", true),
    ("--time", true),
    ("--first", false),
    ("--deny-warnings", false),
    ("--survey", false),
    ("--against", true),
    ("--threshold", true),
    ("--way-back", false),
    ("--report", true),
    ("--faults", true),
    ("--images", true),
];

#[derive(Clone, Default)]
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
    pub fn parse(all: impl Iterator<Item = OsString>) -> Result<Arguments> {
        let mut all = all.peekable();
        let mut parsed = Arguments::default();
        while let Some(argument) = all.next() {
            let text = argument.to_string_lossy();
            let (name, value) = text.split_once('=').map_or((&*text, None), |(name, value)| (name, Some(value.into())));
            if text == "--survey" && all.peek().is_some_and(|next| next == "accept") {
                return Err("cargo would take `accept` for the name of a test. Write `--survey=accept`".to_owned());
            }
            if let Some(&(flag, takes_value)) = SETTINGS.iter().find(|(flag, _)| *flag == name) {
                let value = value.or_else(|| if takes_value { all.next() } else { Some("1".into()) });
                let value = value.filter(|value| !value.is_empty()).ok_or(format!("{flag} needs a value"))?;
                parsed.variables.insert(variable(flag), value);
                continue;
            }
            match &*text {
                _ if name == "--target-dir" => {
                    parsed.target_dir = Some(value.or_else(|| all.next()).ok_or("--target-dir needs a folder")?)
                }
                "--count" => {
                    parsed.counted.push(all.next().ok_or("--count needs the name of a crate")?.display().to_string())
                }
                flag if flag.starts_with("--count=") => parsed.counted.push(flag["--count=".len()..].to_owned()),
                flag @ ("--deps" | "--no-deps") => parsed.deps = Some(flag == "--deps"),
                "--" => parsed.rest.extend(std::iter::once(argument.clone()).chain(&mut all)),
                flag => {
                    parsed.flags.extend(spelled_out(flag));
                    parsed.rest.push(argument.clone());
                }
            }
        }
        Ok(parsed)
    }

    /// What one of our flags, or else its variable, is set to.
    pub fn setting(&self, flag: &str) -> Option<OsString> {
        let name = variable(flag);
        self.variables.get(&name).cloned().or_else(|| std::env::var_os(name)).filter(|value| !value.is_empty())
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

fn variable(flag: &str) -> String {
    format!("TWINCHECK_{}", flag.trim_start_matches('-').replace('-', "_").to_uppercase())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cargo_flags_are_read_in_every_spelling() {
        let parse = |line: &str| Arguments::parse(line.split(' ').map(OsString::from)).unwrap();
        for (line, profile) in [
            ("-qr", "release"),
            ("-rp redb", "release"),
            ("-predb", "dev"),
            ("--profile=ci -q", "ci"),
            ("-- -r", "dev"),
        ] {
            assert_eq!(parse(line).profile(), profile, "{line}");
        }
        let arguments = parse("--locked --count a -qFx --no-deps --features=y --count=b -- --count c");
        assert_eq!(
            arguments.pass_on(&["--locked", "--frozen"], &["-F", "--features"]).join(" "),
            "--locked -F x --features y"
        );
        assert_eq!((arguments.counted.join(" "), arguments.deps, arguments.rest.len()), ("a b".into(), Some(false), 6));
    }
}
