//! A finding as text.

use super::{Again, Age, Finding, HeldTo, Kept, diff};
use crate::data::text::clip;
use crate::data::text::{counted, grouped, listed, measured, printable, shell_word, table};
use crate::data::{Act, Build, Class};
use crate::data::{Blamed, Cause, Escape, Failure, Growth, Mismatch, Panic, Place, Side};
use crate::data::{Churn, Derived, Placement};
use std::fmt;

/// A longer stream is shown by its end. The file has all of it.
const SHOWN_OPS: usize = 24;
const LONG_RUN: usize = 8;
const OP_WIDTH: usize = 110;
const OUTPUT_LINES: usize = 8;
/// Answers no longer than this are compared faster by eye than in a diff.
const SHORT_ANSWER: usize = 24;
const NAN_IS_UNEQUAL: &str = "They print alike, but NaN is not equal to itself. Answer with `to_bits()`, or compare \
                              with `total_cmp` in `.compare_by(…)`.";
const ALIKE_BUT_UNEQUAL: &str =
    "They print alike, so `==` looks at something that `Debug` leaves out. Show it, or use `.compare_by(…)`.";

impl Finding {
    /// One sentence on what went wrong.
    pub(crate) fn headline(&self) -> String {
        let failure = &self.failure;
        let op = format!("`{}`", failure.op_kind.as_deref().unwrap_or("an op"));
        let subject = match failure.cause.side() {
            Side::Reference => "reference",
            Side::Candidate if self.of_baseline => "baseline",
            Side::Candidate if self.switch() == Some(Build::Base) => "base",
            Side::Candidate => "candidate",
        };
        let on_thread = matches!(failure.cause, Cause::Panic { on_thread: true, .. });
        let who = format!("{} {subject}", if on_thread { "A thread of the" } else { "The" });
        let when = match failure.place {
            Place::Open => "while opening".to_owned(),
            Place::Load(_) => "while loading bystanders".to_owned(),
            Place::Op(_) if matches!(self.op_kind(), Some("SwitchTo" | "InjectFault")) => "while opening".to_owned(),
            Place::Op(_) => format!("in {op}"),
            Place::Close => "while closing".to_owned(),
        };
        let what = match &failure.cause {
            Cause::Mismatch(_) => match self.first_difference(&failure.cause) {
                Some(difference) => format!("The answers to {op} differ. {difference}"),
                None => format!("The answers to {op} differ."),
            },
            Cause::Panic { location: Some(location), .. } => format!("{who} panicked {when}, at {location}."),
            Cause::Panic { .. } => format!("{who} stopped {when}."),
            Cause::Invariant(Panic { location, .. }) => {
                format!("The invariant at {} does not hold after {op}.", location.as_deref().unwrap_or_default())
            }
            Cause::Escape { escape: Escape { verb, path }, .. } => {
                format!(
                    "{who} tried to {verb} `{}` {when}. That is outside its folder, and was refused.",
                    clip(path, 4 * OP_WIDTH)
                )
            }
            Cause::Crash { how, .. } => format!("{who} {how} {when}."),
            Cause::Hang { limit, .. } => {
                format!("{who} spent more than {} {when}.", humantime::format_duration(*limit))
            }
            Cause::Budget { counter, allowed, spent } => {
                let [allowed, spent] = [*allowed, *spent].map(grouped);
                match self.held_to {
                    HeldTo::Base => format!("{op} cost {allowed} on `{counter}` in the base, and now {spent}."),
                    HeldTo::Record(_) => format!("{op} is recorded at {allowed} on `{counter}`, but it cost {spent}."),
                    HeldTo::Contract => format!("{op} may cost {allowed} on `{counter}`, but it cost {spent}."),
                }
            }
            Cause::Shortfall { counter, least, spent } => {
                format!(
                    "{op} must count at least {} on `{counter}`, but it counted {}.",
                    grouped(*least),
                    grouped(*spent)
                )
            }
            Cause::Growth(growth) => {
                let Growth { allowed, found, .. } = **growth;
                let axis = self.axis().unwrap_or_default();
                let verb = match self.held_to {
                    HeldTo::Base => "was",
                    HeldTo::Record(_) => "is recorded as",
                    HeldTo::Contract => "may be",
                };
                let counter = &growth.counter;
                let allowed = allowed.adjective();
                let found = found.adjective();
                let what = if counter.is_level() { "What the candidate holds" } else { &op };
                format!("{what} {verb} {allowed} in `{axis}`, but it is {found}. That is on `{counter}`.")
            }
            Cause::Recovery(recovery) => self.recovery_headline(recovery),
            Cause::Unrecorded => format!("{op} is not in the cost record."),
            Cause::Blind { probe, why } => format!("The probe `{probe}` is blind: {why}."),
        };
        let what = match self.switch() {
            Some(Build::NewBuild) => format!("On data that the base has stored: {what}"),
            Some(Build::Base) => format!("Back in the base, on data that the new build has stored: {what}"),
            None => what,
        };
        match self.recurred {
            Some((times, tries)) => {
                format!("A {} came back in {times} of {tries} reruns. {what}", failure.cause.kind())
            }
            None => what,
        }
    }

    /// The build that took over on the way.
    fn switch(&self) -> Option<Build> {
        let act = |op: &String| if let Ok(Act::SwitchTo(build)) = ron::from_str(op) { Some(build) } else { None };
        self.case.ops.iter().find_map(act)
    }

    /// The line that says, before anything is shrunk, that it has been found.
    pub(crate) fn announcement(&self) -> String {
        let file = self.file().map(|file| format!(" The case so far is in {}", file.display()));
        format!(
            "{} / {}: found {} {}. {}{}",
            self.suite,
            self.candidate,
            match self.kind() {
                crate::data::Kind::Invariant => "a broken",
                crate::data::Kind::Recovery => "a failed",
                crate::data::Kind::Escape => "an",
                _ => "a",
            },
            self.kind(),
            self.headline(),
            file.unwrap_or_default()
        )
    }

    pub(super) fn stream(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if self.case.setup != "()" {
            lines.push(format!("setup: {}", clip(&self.case.setup, 4 * OP_WIDTH)));
        }
        if let Some((axis, size)) = self.axis().zip(self.failure.size) {
            lines.push(format!("bystanders: {} of `{axis}`", grouped(size as u64)));
        }
        lines.extend(self.case.bystanders.iter().flat_map(made_of));
        let here = if let Place::Op(index) = self.failure.place { Some(index) } else { None };
        let warm_up = self.case.bystanders.as_ref().map_or(0, |bystanders| bystanders.warm_up);
        let row = |index: usize| {
            let kind = &self.op_kinds[index];
            let warming = Some(kind.as_str()) == self.op_kind()
                && self.op_kinds[..index].iter().filter(|&other| other == kind).count() < warm_up;
            let mark = if Some(index) == here {
                "← here"
            } else if warming {
                "(warm-up)"
            } else {
                ""
            };
            let answer = self
                .failure
                .answers
                .get(index)
                .filter(|answer| *answer != "…")
                .map(|answer| format!("→ {answer}   "))
                .unwrap_or_default();
            vec![(index + 1).to_string(), short(&self.case.ops[index]), answer + mark]
        };
        // The ops at which each row starts. A run of one kind has one row, but for its last op.
        let mut starts = Vec::new();
        let mut next = 0;
        for run in self.op_kinds.chunk_by(|ours, theirs| ours == theirs).map(<[_]>::len) {
            let is_shown = |&index: &usize| {
                run < LONG_RUN
                    || index == next
                    || index + 1 == next + run
                    || here.is_some_and(|here| index == here || index == here + 1)
            };
            starts.extend((next..next + run).filter(is_shown));
            next += run;
        }
        let at = here.map(|here| starts.partition_point(|&start| start <= here));
        let end = at.map_or(starts.len(), |at| at.max(SHOWN_OPS).min(starts.len()));
        let start = end.saturating_sub(SHOWN_OPS);
        starts.push(next);
        let folded = |ops: &[usize]| match ops[1] - ops[0] {
            1 => row(ops[0]),
            count => vec![
                format!("{}-{}", ops[0] + 1, ops[1]),
                format!("{}, and {} more of its kind", short(&self.case.ops[ops[0]]), count - 1),
            ],
        };
        if start > 0 {
            lines.push(format!("… after {}", counted(starts[start] as u64, "op")));
        }
        lines.extend(table(&starts[start..=end].windows(2).map(folded).collect::<Vec<_>>(), |column| column == 0));
        if starts[end] < next {
            lines.push(format!("… and {} more", next - starts[end]));
        }
        lines
    }

    pub(super) fn evidence(&self) -> Vec<String> {
        self.evidence_of(&self.failure.cause)
    }

    pub(super) fn evidence_of(&self, cause: &Cause) -> Vec<String> {
        match cause {
            Cause::Recovery(recovery) => self.recovery_evidence(recovery),
            Cause::Mismatch(mismatch) => self.difference(mismatch),
            Cause::Panic { message, .. } | Cause::Invariant(Panic { message, .. }) => paragraph(message),
            Cause::Growth(growth) => growth_table(growth, self.axis().unwrap_or_default()),
            _ => Vec::new(),
        }
    }

    /// One sentence, if the answers have tables that differ.
    pub(super) fn first_difference(&self, cause: &Cause) -> Option<String> {
        let Cause::Mismatch(mismatch) = cause else { return None };
        Some(mismatch.difference.as_ref()?.sentence(self.sides(mismatch)))
    }

    /// Whose answers they are.
    fn sides(&self, mismatch: &Mismatch) -> [&'static str; 2] {
        match (mismatch.is_with_base, self.switch()) {
            (true, Some(Build::Base)) => ["new build", "base"],
            (true, _) => ["base", "new build"],
            (false, _) => ["reference", "candidate"],
        }
    }

    fn difference(&self, mismatch: &Mismatch) -> Vec<String> {
        let Mismatch { excerpts, why, whole, difference, .. } = mismatch;
        let names = self.sides(mismatch);
        let labelled =
            |answers: [&String; 2]| [0, 1].map(|side| format!("{:10} {}", format!("{}:", names[side]), answers[side]));
        let mut lines = difference.as_ref().map_or_else(|| paragraph(why), |difference| difference.lines(names));
        match whole {
            Some([expected, actual]) if self.shows_whole_answers => {
                lines.extend(diff::summary(names, &expected.pretty, &actual.pretty));
                lines.extend(
                    labelled([&expected.pretty, &actual.pretty]).iter().flat_map(|text| text.lines().map(String::from)),
                );
            }
            // Tables, and a rule that explains at length, have shown the answers in their own way.
            _ if lines.len() > 1 => {}
            Some([expected, actual])
                if excerpts.iter().any(|excerpt| excerpt.len() > SHORT_ANSWER) && expected.pretty != actual.pretty =>
            {
                lines.extend(diff::summary(names, &expected.pretty, &actual.pretty));
                lines.extend(diff::lines(names, &expected.pretty, &actual.pretty));
            }
            _ => lines.extend(labelled(excerpts.each_ref())),
        }
        let [expected, actual] =
            whole.as_ref().map_or(excerpts.each_ref(), |whole| whole.each_ref().map(|whole| &whole.plain));
        if why.is_empty() && expected == actual {
            lines.push(if expected.contains("NaN") { NAN_IS_UNEQUAL } else { ALIKE_BUT_UNEQUAL }.to_owned());
        }
        lines
    }

    pub(super) fn remarks(&self) -> Vec<String> {
        let mut lines = self.failure.notes.clone();
        let output: Vec<&str> = self.output.lines().filter(|line| !line.trim().is_empty()).collect();
        lines.extend(
            output[output.len().saturating_sub(OUTPUT_LINES)..]
                .iter()
                .map(|line| format!("output: {}", clip(line, 2 * OP_WIDTH))),
        );
        if let Cause::Panic { on_thread: true, .. } = self.failure.cause {
            lines.push("If its threads may panic, say so with `.allow_thread_panics()`.".to_owned());
        }
        if let Cause::Escape { .. } = self.failure.cause {
            lines.push("If it is meant to write there, say so with `.writes_to(path)`.".to_owned());
        }
        if self.failure.is_leak() {
            lines.push(
                "The data stays the same size. If it is meant to grow so, say that with `.keeps_history()`.".to_owned(),
            );
        }
        if !self.shown_by.is_empty() {
            lines.push(format!("The same ops also give wrong answers to {}.", listed(&self.shown_by)));
        }
        lines.extend(self.shrinking.cut_short.iter().map(|why| format!("Shrinking was cut short: {why}")));
        if self.shrinking.needs_a_changed_op {
            lines.push(
                "Found with a changed op: if your generator must never make one of these, say so with `.valid(…)`."
                    .to_owned(),
            );
        }
        lines
    }

    /// The command that shows this finding again.
    pub(crate) fn again(&self) -> Option<String> {
        let file = shell_word(&self.file()?.to_string_lossy());
        match &self.again {
            Again::Cli { program, flags } => {
                Some(format!("{program} replay {file} --candidate {}{flags}", shell_word(&self.candidate)))
            }
            Again::Rerun { command, .. } => Some(command.clone()),
            Again::Unknown => None,
        }
    }

    pub(super) fn footer(&self) -> Vec<String> {
        let saved = if self.search.is_some() || self.shrinking.from.is_some() { "saved as" } else { "replayed from" };
        let age = |age| match age {
            Age::New => "new",
            Age::Old => "old: the base has it too",
            Age::Fixed => "fixed: only the base has it",
        };
        let facts = [
            self.age.map(age).map(String::from),
            // The ops of cases with faults are not counted.
            self.search.filter(|&(_, ops)| ops > 0).map(|(_, ops)| format!("found after {}", counted(ops, "op"))),
            self.shrinking.from.map(|ops| format!("shrunk from {}", counted(ops as u64, "op"))),
            (self.hits > 1).then(|| format!("hit by {}", counted(self.hits, "case"))),
            self.search.map(|(seed, _)| format!("seed {seed}")),
            match &self.kept {
                Kept::In(file) => Some(format!("{saved} {}", file.display())),
                Kept::Unsaved { why, .. } => Some(why.clone()),
                Kept::Nowhere => None,
            },
        ];
        let facts: Vec<String> = facts.into_iter().flatten().collect();
        let mut lines: Vec<String> = (!facts.is_empty()).then(|| facts.join(" · ")).into_iter().collect();
        lines.extend(self.again().map(|command| format!("again: {command}")));
        if let HeldTo::Record(record) = &self.held_to {
            lines.push(format!("recorded in {}", record.display()));
            lines.push(format!("if this is intended: {}", self.again.accept(&self.suite, &self.candidate)));
        }
        let is_acceptable = self.held_to == HeldTo::Base
            || (self.failure.mismatch().is_some_and(|mismatch| mismatch.is_with_base) && self.switch().is_none());
        if is_acceptable && self.age == Some(Age::New) {
            lines.push(format!("if this is intended: {}", self.again.accept(&self.suite, &self.candidate)));
        }
        if let Some(text) = self.unsaved() {
            lines.push(format!(
                "to keep it, put this in a .ron file in the corpus folder `{}`:\n\n{}",
                self.suite,
                text.trim_end()
            ));
        }
        lines
    }
}

fn short(op: &str) -> String {
    clip(&super::long::shortened(op), OP_WIDTH)
}

fn paragraph(text: &str) -> Vec<String> {
    text.lines().take(SHOWN_OPS).map(|line| clip(line, 4 * OP_WIDTH)).collect()
}

fn growth_table(growth: &Growth, axis: &str) -> Vec<String> {
    let shown = || growth.curves().filter(|(_, costs)| costs.iter().any(|&cost| cost > 0.0)).take(5);
    let mut rows =
        vec![std::iter::once(axis.to_owned()).chain(shown().map(|(counter, _)| counter.clone())).collect::<Vec<_>>()];
    for (at, &size) in growth.sizes.iter().enumerate() {
        rows.push(std::iter::once(grouped(size as u64)).chain(shown().map(|(_, costs)| measured(costs[at]))).collect());
    }
    let mut lines = table(&rows, |_| true);
    if growth.found == Class::Linear {
        lines.push(format!("{} `{}` for each unit of `{axis}`", measured(growth.slope()), growth.counter));
    }
    lines
}

pub(super) fn blame_table(failure: &Failure, blame: &[Blamed]) -> Vec<String> {
    table(&blame_cells(failure, blame), |column| column == 0)
}

pub(super) fn blame_cells(failure: &Failure, blame: &[Blamed]) -> Vec<Vec<String>> {
    let row = |Blamed { file, lines: (first, last), function, count }: &Blamed| {
        let place = if first == last { format!("{file}:{first}") } else { format!("{file}:{first}-{last}") };
        vec![measured(*count), place, clip(function, 70)]
    };
    let unit = if failure.growth().is_some() { "per unit" } else { "runs" };
    let head = (!blame.is_empty()).then(|| [unit, "line to blame", "function"].map(String::from).to_vec());
    head.into_iter().chain(blame.iter().map(row)).collect()
}

/// What the suite does not say of them.
pub(super) fn made_of(bystanders: &crate::data::Bystanders) -> impl Iterator<Item = String> {
    let worn = bystanders.wear.as_ref().map(|wear| match wear.one_in {
        1 => format!("then on each of them: {}", clip(&wear.op.0, 50)),
        count => format!("then on one in {count} of them: {}", clip(&wear.op.0, 50)),
    });
    bystanders.derived.iter().map(|derived| format!("bystanders: {derived}")).chain(worn)
}

impl fmt::Display for Derived {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ops: Vec<String> = self.unit.iter().map(|(op, _)| clip(op, 50)).collect();
        let keys = match self.place {
            _ if self.unit.iter().all(|(_, keys)| keys.is_empty()) => "",
            Placement::Below => ", with fresh low keys",
            Placement::Above => ", with fresh high keys",
            Placement::Among => ", with fresh keys spread evenly",
        };
        let Some(Churn { fill, remove, refill, renew, percent, drain }) = &self.churn else {
            let long = if self.long.is_some() { ", each with a long value" } else { "" };
            return write!(f, "copies of {}{keys}{long}", ops.join(" then "));
        };
        let word = |order: &crate::data::Order| format!("{order:?}").to_lowercase();
        let fill = word(fill);
        let drain = word(drain);
        write!(f, "copies of {} in {fill} order", ops.join(" then "))?;
        f.write_str(if *refill { ", half of them taken out and put back" } else { "" })?;
        if !renew.is_empty() {
            let orders = Vec::from_iter(renew.iter().map(word)).join(" and then ");
            write!(f, ", each taken out by {} and put back in {orders} order", clip(&remove.0, 50))?;
        }
        if *percent > 0 { write!(f, ", then {} on {percent}% in {drain} order", clip(&remove.0, 50)) } else { Ok(()) }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = format!("{} / {}: {}. {}\n", self.suite, self.candidate, self.kind(), self.headline());
        for (indent, lines) in [
            ("  ", self.stream()),
            ("  ", self.evidence()),
            ("  ", blame_table(&self.failure, &self.blame)),
            ("  ", self.remarks()),
            ("", self.footer()),
        ] {
            if !lines.is_empty() {
                text += "\n";
                text.extend(lines.iter().map(|line| format!("{}{line}\n", if line.is_empty() { "" } else { indent })));
            }
        }
        f.write_str(&printable(&text))
    }
}
