//! The text of a first suite. Each line has several forms, and gives way to the next where the compiler objects.

use super::api::{Function, Subject, last_name, list, text};
use super::types::{Types, arguments_of};
use crate::process::Result;
use heck::ToSnakeCase;
use std::collections::VecDeque;

/// What type parameters stand for, in the order in which that is tried.
const FILLERS: [&str; 3] = ["u32", "String", "Vec<u8>"];
const MOST_OPENINGS: usize = 6;
/// A method that says so may rightly never return.
const WAITS: [&str; 4] = ["blocks until", "block until", "blocks the current", "block the current"];
const HUGE_SIZES: [&str; 4] = ["size::max", "capacity overflow", "overflows `usize`", "overflows a `usize`"];

struct Line {
    method: String,
    /// Empty once it is left out.
    forms: VecDeque<String>,
    why: String,
}

/// One way to open the subject, with the calls at those type arguments.
struct Variant {
    candidate: String,
    lines: Vec<Line>,
}

pub struct Draft {
    pub name: String,
    head: Vec<String>,
    variants: VecDeque<Variant>,
}

impl Draft {
    pub fn new(subject: &Subject<'_>, library: &str, is_of_2015: bool) -> Result<Draft> {
        let mut choices = subject
            .arguments
            .clone()
            .map_or_else(|| FILLERS.map(|filler| filled(subject, filler)).into(), |given| vec![given]);
        choices.dedup();
        let mut variants = VecDeque::new();
        for arguments in choices {
            let state = if arguments.is_empty() {
                subject.name.clone()
            } else {
                format!("{}::<{}>", subject.name, arguments.join(", "))
            };
            variants.extend(openings(subject, &arguments).into_iter().take(MOST_OPENINGS).map(|opening| {
                let methods =
                    subject.functions.iter().filter(|function| function.function["sig"]["inputs"][0][0] == "self");
                let mut lines: Vec<Line> = Vec::new();
                for function in methods {
                    if lines.iter().all(|line| line.method != function.name) {
                        lines.push(line(&Types { function, arguments: &arguments }));
                    }
                }
                Variant { candidate: format!("{state}::{opening}"), lines }
            }));
        }
        if variants.is_empty() {
            return Err(format!(
                "`{}` has no `Default`, and no constructor that takes only paths, numbers and plain settings",
                subject.name
            ));
        }
        let mut head = vec![
            format!("//! A first suite for `{}`. Add a `reference:`, and its answers are compared.", subject.name),
            String::new(),
        ];
        head.extend(["twincheck", library].iter().filter(|_| is_of_2015).map(|name| format!("extern crate {name};")));
        head.extend([format!("use {};", subject.path), String::new(), "twincheck::calls! {".to_owned()]);
        Ok(Draft { name: subject.name.to_snake_case(), head, variants })
    }

    fn lines(&self) -> &[Line] {
        &self.variants[0].lines
    }

    pub fn kept(&self) -> usize {
        self.lines().iter().filter(|line| !line.forms.is_empty()).count()
    }

    pub fn left_out(&self) -> impl Iterator<Item = String> {
        self.lines().iter().filter(|line| line.forms.is_empty()).map(|line| format!("`{}`: {}", line.method, line.why))
    }

    pub fn text(&self) -> String {
        let mut lines = self.head.clone();
        lines.extend([
            format!("    suite {} {{ candidate: {} }}", self.name, self.variants[0].candidate),
            String::new(),
        ]);
        lines.extend(self.lines().iter().filter_map(|line| Some(format!("    {}", line.forms.front()?))));
        lines.extend(self.left_out().map(|line| format!("    // Left out {line}")));
        lines.push(format!("}}\n\n#[test]\nfn check() {{\n    {}().check();\n}}\n", self.name));
        lines.join("\n")
    }

    /// Takes in the compiler's errors, each with the numbers of its lines.
    pub fn give_way(&mut self, errors: &[(Vec<usize>, String)]) -> Result<()> {
        let opening = self.head.len() + 1;
        let mut has_changed = false;
        let on = |number: usize| errors.iter().find(|(lines, _)| lines.contains(&number)).map(|(_, message)| message);
        let kept = self.variants[0].lines.iter_mut().filter(|line| !line.forms.is_empty());
        for (number, line) in (opening + 2..).zip(kept) {
            if let Some(message) = on(number) {
                line.forms.pop_front();
                line.why = message.lines().next().unwrap_or_default().to_owned();
                has_changed = true;
            }
        }
        if on(opening).is_none() && has_changed && self.kept() > 0 {
            return Ok(());
        }
        let why = match self.kept() {
            0 => format!("no method can be called: {}", Vec::from_iter(self.left_out()).join("; ")),
            _ => format!("`{}` does not compile: {}", self.variants[0].candidate, on(opening).unwrap_or(&errors[0].1)),
        };
        self.variants.pop_front();
        if self.variants.is_empty() {
            Err(format!("{why}. You can give type arguments, as in `Map<u64, String>`"))
        } else {
            Ok(())
        }
    }
}

/// An argument for each parameter that has no default.
fn filled(subject: &Subject<'_>, filler: &str) -> Vec<String> {
    let each = subject.parameters.iter().filter_map(|parameter| {
        match (parameter["kind"].get("type"), parameter["kind"].get("const")) {
            (Some(of), _) => of["default"].is_null().then_some(filler),
            (_, of) => of?["default"].is_null().then_some("8"),
        }
    });
    each.map(String::from).collect()
}

/// The calls that may make a subject: those on a path first, then the simplest.
fn openings(subject: &Subject<'_>, arguments: &[String]) -> Vec<String> {
    let opening = |function: &Function<'_>| {
        let signature = &function.function["sig"];
        let types = Types { function, arguments };
        let is_subject =
            |of: &serde_json::Value| of["generic"] == "Self" || last_name(&of["resolved_path"]) == subject.name;
        let wrapper = &signature["output"]["resolved_path"];
        let end = match last_name(wrapper) {
            _ if is_subject(&signature["output"]) => "",
            "Option" => arguments_of(wrapper).next().filter(|of| is_subject(of)).map(|_| ".unwrap()")?,
            _ => arguments_of(wrapper).next().filter(|of| is_subject(of)).map(|_| "?")?,
        };
        let value = |input: &serde_json::Value| match types.written(&input[1]).as_deref() {
            _ if types.is_path(&input[1]) && input[1].get("borrowed_ref").is_some() => {
                Some("&env.dir().join(\"data\")")
            }
            _ if types.is_path(&input[1]) => Some("env.dir().join(\"data\")"),
            _ if input[1].to_string().contains("NonZero") => Some("std::num::NonZero::new(16).unwrap()"),
            Some("f32" | "f64") => Some("0.01"),
            Some("bool") => Some("false"),
            Some(number) if number.starts_with(['u', 'i']) => Some("16"),
            _ => subject.settings.get(last_name(&input[1]["resolved_path"])).map(String::as_str),
        };
        let values = list(&signature["inputs"]).iter().map(value).collect::<Option<Vec<_>>>()?.join(", ");
        let rank = (!values.contains("env.dir"), !["create", "open", "new"].contains(&function.name), values.len());
        refusal(function)
            .filter(|why| !why.contains("panic"))
            .is_none()
            .then(|| (rank, format!("{}({values}){end}", function.name)))
    };
    let mut openings: Vec<_> = subject.functions.iter().filter_map(opening).collect();
    if subject.has_default {
        openings.push(((true, true, 0), "default()".to_owned()));
    }
    openings.sort_by_key(|(rank, _)| *rank);
    openings.into_iter().map(|(_, call)| call).collect()
}

/// Whether its docs tell of a panic, other than at a size that no case reaches.
fn may_panic(docs: &str) -> bool {
    let docs = docs.to_lowercase();
    let mut is_in_section = false;
    let mut paragraphs = Vec::new();
    for paragraph in docs.split("\n\n").flat_map(|paragraph| paragraph.split("\n-")).map(str::trim) {
        let mut words = paragraph;
        if paragraph.starts_with('#') {
            let (heading, rest) = paragraph.split_once('\n').unwrap_or((paragraph, ""));
            is_in_section = heading.contains("panic");
            words = rest;
        }
        if words.contains("panic") || (is_in_section && !words.is_empty()) {
            paragraphs.push(words);
        }
    }
    let is_of_size = |words: &&str| HUGE_SIZES.iter().any(|size| words.contains(size));
    docs.contains("panic") && (paragraphs.is_empty() || !paragraphs.iter().all(is_of_size))
}

fn refusal(function: &Function<'_>) -> Option<&'static str> {
    let header = &function.function["header"];
    let docs = function.docs.to_lowercase().replace('\n', " ");
    let reasons = [
        (header["is_unsafe"] == true, "it is unsafe"),
        (header["is_async"] == true, "it is async; list it as `async fn`, under an `async candidate`"),
        (function.is_deprecated, "it is deprecated"),
        (
            may_panic(function.docs),
            "its docs say that it may panic; list it with an `if` or a body that rules that out",
        ),
        (WAITS.iter().any(|words| docs.contains(words)), "its docs say that it may wait"),
    ];
    reasons.into_iter().find_map(|(holds, why)| holds.then_some(why))
}

fn line(types: &Types<'_>) -> Line {
    let (forms, why) = forms(types).map_or_else(|why| (VecDeque::new(), why), |forms| (forms, String::new()));
    Line { method: types.function.name.to_owned(), forms, why }
}

fn forms(types: &Types<'_>) -> Result<VecDeque<String>> {
    let function = types.function;
    let signature = &types.function.function["sig"];
    if let Some(why) = refusal(function) {
        return Err(why.to_owned());
    }
    if signature["inputs"][0][1].get("borrowed_ref").is_none() {
        return Err("it consumes the subject".to_owned());
    }
    let mut names = Vec::new();
    let mut declared = Vec::new();
    for (index, input) in list(&signature["inputs"]).iter().enumerate().skip(1) {
        let is_usable =
            |name: &&str| !["it", "_"].contains(name) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let name = Some(text(&input[0])).filter(is_usable).map_or(format!("argument_{index}"), String::from);
        let written =
            types.written(&input[1]).ok_or(format!("no value of its `{name}` can be generated; give it a body"))?;
        // A count or an index. A large one would only fill the memory.
        let values = match written.as_str() {
            "usize" => " in 0..64",
            "f32" | "f64" => " in 0.0..=1.0",
            _ => "",
        };
        declared.push(format!("{name}: {written}{values}"));
        names.push(name);
    }
    let given = types.given().map(|given| format!("::<{given}>"));
    let head = format!("fn {}({})", function.name, declared.join(", "));
    let call = format!("it.{}{}({})", function.name, given.as_deref().unwrap_or_default(), names.join(", "));
    let end = if given.is_some() { format!(" {{ {call} }}") } else { ";".to_owned() };
    let forms =
        [format!("{head}{end}"), format!("{head} {{ format!(\"{{:?}}\", {call}) }}"), format!("{head} -> (){end}")];
    // A handle or an entry would print the whole subject, and so excuse a scan.
    let is_handle = ["\"Self\"", "Entry", "Guard"].iter().any(|name| signature["output"].to_string().contains(name));
    Ok(forms.into_iter().skip(if is_handle { 2 } else { 0 }).collect())
}
