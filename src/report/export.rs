//! A case as the text of a Rust test.

use super::Finding;
use crate::data::Kind;
use crate::data::table::Waiver;
use crate::data::text::printable;
use std::fmt;

const RUNTIME: &str = "tokio::runtime::Runtime::new().unwrap()";

/// A function as a suite's source gives it.
#[derive(Clone)]
pub(crate) struct Argument {
    pub source: String,
    /// Its parameters and its body, if it is a closure.
    pub closure: Option<(String, String)>,
}

pub(crate) enum Subject {
    Stepped { open: Argument, apply: Argument, is_async: bool },
    Looped { run: Argument, is_async: bool },
    Built { expression: String, candidate: String },
}

pub(crate) enum Loading {
    Axis(Argument),
    /// The ops of unit `i`.
    Copies(Vec<String>),
    Listed(Vec<String>),
}

pub(crate) struct Test {
    pub file: String,
    /// `None` if the case passes today.
    pub finding: Option<Finding>,
    pub subject: Subject,
    pub imports: Vec<String>,
    /// Of an op, and of the setup.
    pub types: [String; 2],
    pub setup: String,
    /// With the number of bystanders.
    pub load: Option<(usize, Loading)>,
    /// `None` reopens the subject.
    pub ops: Vec<Option<String>>,
    /// The reference's, as `Debug` writes them. Empty if there is none.
    pub answers: Vec<String>,
    /// Answers that are written differently may then be the same.
    pub has_rule: bool,
    /// Only `play` writes the answers as the reference's are written.
    pub has_viewer: bool,
    pub waivers: Vec<Waiver>,
    /// It orders the rows of answers.
    pub row_id: Option<String>,
    /// The waivers are those of the last op.
    pub asserts_last_only: bool,
}

impl Argument {
    /// The expression that calls it. A closure is written out, since alone it has no types to go by.
    fn called(&self, argument: &str, is_async: bool) -> String {
        match &self.closure {
            Some((parameter, body)) if parameter == "_" || parameter == argument => body.clone(),
            Some((parameter, body)) => format!("{{ let {parameter} = {argument}; {body} }}"),
            None => format!("{}({argument}){}", self.source, if is_async { ".await" } else { "" }),
        }
    }
}

impl Test {
    /// The opening of the subject, and the name of what applies an op to it.
    fn opening<'a>(&self, open: &Argument, apply: &'a Argument, is_async: bool) -> (Vec<String>, &'a str) {
        let opened = format!("let mut subject = {};", open.called("env", is_async));
        if apply.closure.is_none() {
            return (vec![opened], &apply.source);
        }
        let bound = format!("{}Fn(&mut S, &{}) -> A", if is_async { "Async" } else { "" }, self.types[0]);
        let helper = format!("fn typed<S, A, F: {bound}>(_: &S, apply: F) -> F {{ apply }}");
        (vec![opened, helper, format!("let apply = typed(&subject, {});", apply.source)], "apply")
    }

    fn bystanders(&self, each: impl Fn(&str) -> String) -> Vec<String> {
        let (head, ops) = match &self.load {
            None => return Vec::new(),
            Some((_, Loading::Listed(ops))) => return ops.iter().map(|op| each(op)).collect(),
            Some((size, Loading::Axis(axis))) => (
                vec![format!("let n: usize = {size};"), format!("for op in {} {{", axis.called("n", false))],
                vec!["op".to_owned()],
            ),
            Some((size, Loading::Copies(ops))) => (vec![format!("for i in 0..{size}usize {{")], ops.clone()),
        };
        head.into_iter().chain(ops.iter().map(|op| format!("    {}", each(op)))).chain(["}".to_owned()]).collect()
    }

    /// Under a rule of the suite's own, only the op at fault.
    fn is_asserted(&self, step: usize) -> bool {
        !(self.has_rule || self.asserts_last_only) || step + 1 == self.ops.len()
    }

    /// For a subject that needs nothing of twincheck.
    fn plain(&self, open: &Argument, apply: &Argument) -> Vec<String> {
        let (mut lines, apply) = self.opening(open, apply, false);
        lines.extend(self.bystanders(|op| format!("_ = {apply}(&mut subject, &{op});")));
        for (step, op) in self.ops.iter().flatten().enumerate() {
            let call = format!("{apply}(&mut subject, &{op})");
            lines.push(match self.answers.get(step).filter(|_| self.is_asserted(step)) {
                Some(answer) => format!("assert_eq!(format!(\"{{:?}}\", {call}), {answer:?});"),
                None => format!("_ = {call};"),
            });
        }
        lines
    }

    fn reopens(&self) -> bool {
        self.ops.contains(&None)
    }

    /// `run` takes an `Env` and a `Stream`.
    fn played(&self, run: String) -> Vec<String> {
        // Only a suite can waive.
        if !self.waivers.is_empty() {
            let suite = format!(
                "twincheck::suite(\"export\", twincheck::ops::just(ops[0].clone()))\
                 .setup(twincheck::ops::just(setup.clone())).without_reference().candidate_loop(\"export\", {run})"
            );
            return self.played_in(&suite, "export");
        }
        self.played_by(|lists| match lists {
            Some(lists) => format!("twincheck::play_reopening(setup, {lists}, {run})"),
            None => format!("twincheck::play(setup, ops, {run})"),
        })
    }

    /// `suite` is the expression of a builder.
    fn played_in(&self, suite: &str, candidate: &str) -> Vec<String> {
        let mut rules = String::from_iter(self.waivers.iter().map(|it| format!(".waive(twincheck::Waiver::{it:?})")));
        rules.extend(self.row_id.iter().map(|column| format!(".row_id({column:?})")));
        self.played_by(|lists| {
            format!("{suite}{rules}.play({candidate:?}, setup, {})", lists.as_deref().unwrap_or("vec![ops]"))
        })
    }

    /// `play` is given the lists of ops, if there is more than `ops`.
    fn played_by(&self, play: impl Fn(Option<String>) -> String) -> Vec<String> {
        let mut lines = vec![
            format!("let setup: {} = {};", self.types[1], self.setup),
            format!("let mut ops: Vec<{}> = Vec::new();", self.types[0]),
        ];
        lines.extend(self.bystanders(|op| format!("ops.push({op});")));
        lines.push("let loaded = ops.len();".to_owned());
        let mut lists = Vec::new();
        for op in &self.ops {
            lines.push(op.as_ref().map_or_else(
                || {
                    lists.push(format!("before_reopening_{}", lists.len() + 1));
                    format!("let {} = std::mem::take(&mut ops);", lists[lists.len() - 1])
                },
                |op| format!("ops.push({op});"),
            ));
        }
        let call = play(self.reopens().then(|| format!("vec![{}, ops]", lists.join(", "))));
        lines.push(format!("let {} = &{call}[loaded..];", if self.answers.is_empty() { "_" } else { "answers" }));
        let asserted = self.answers.iter().enumerate().filter(|(step, _)| self.is_asserted(*step));
        lines.extend(asserted.map(|(step, answer)| format!("assert_eq!(answers[{step}], {answer:?});")));
        lines
    }

    fn body(&self) -> Vec<String> {
        match &self.subject {
            Subject::Built { expression, candidate } => self.played_in(expression, candidate),
            Subject::Stepped { open, apply, is_async: false }
                if open.closure.as_ref().is_some_and(|(env, _)| env == "_")
                    && !self.has_viewer
                    && self.waivers.is_empty()
                    && !self.answers.concat().contains('#') =>
            {
                self.plain(open, apply)
            }
            Subject::Stepped { open, apply, is_async } => {
                let env = if open.closure.as_ref().is_some_and(|(env, _)| env == "_") { "_" } else { "env" };
                let (mut lines, apply) = self.opening(open, apply, *is_async);
                let (start, wait, end) =
                    if *is_async { (format!("{RUNTIME}.block_on(async "), ".await", ")") } else { Default::default() };
                lines.push(format!(
                    "while let Some(op) = stream.next_op() {{ stream.answer({apply}(&mut subject, op){wait}); }}"
                ));
                self.played(format!("|{env}, stream| {start}{{\n        {}\n    }}{end}", lines.join("\n        ")))
            }
            Subject::Looped { run, is_async: false } => self.played(run.source.clone()),
            Subject::Looped { run, is_async: true } => {
                let (parameters, body) = run
                    .closure
                    .clone()
                    .unwrap_or_else(|| ("env, stream".to_owned(), format!("{}(env, stream).await", run.source)));
                self.played(format!("|{parameters}| {RUNTIME}.block_on(async {{ {body} }})"))
            }
        }
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_cost =
            self.finding.as_ref().is_some_and(|finding| matches!(finding.kind(), Kind::Budget | Kind::Growth));
        let comments = [
            self.finding.as_ref().map(Finding::headline),
            is_cost.then(|| "This test checks the answers and not the cost. Time or count its last op.".to_owned()),
            self.finding.as_ref().filter(|finding| finding.kind() == Kind::Invariant).map(|_| {
                "Unless the suite's builder is played below, assert the invariant after the last op.".to_owned()
            }),
            self.has_rule
                .then(|| "The suite compares answers by a rule of its own, and this test by their text.".to_owned()),
            Some(format!("From {}. It uses the types and functions of its suite.", self.file)),
        ];
        for comment in comments.iter().flatten() {
            printable(comment).lines().try_for_each(|line| writeln!(f, "// {line}"))?;
        }
        let name = self.file.trim_end_matches(".ron").replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_lowercase();
        let imports =
            self.imports.iter().flat_map(|path| ["#[allow(unused_imports)]".to_owned(), format!("use {path};")]);
        writeln!(
            f,
            "#[test]\nfn case_{name}() {{\n    {}\n}}",
            Vec::from_iter(imports.chain(self.body())).join("\n    ")
        )
    }
}
