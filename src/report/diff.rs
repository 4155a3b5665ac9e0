//! How two pretty-printed answers differ: where, in how many parts, and line by line.

use crate::data::text::{clip, counted, grouped};
use similar::algorithms::{Capture, Compact, IdentifyDistinct, Replace, myers};
use similar::{DiffOp, DiffTag};
use std::time::{Duration, Instant};

/// A part that fits in this width stays on one line, and a line is cut to it.
const WIDTH: usize = 100;
/// Lines of a diff that are shown in all, of one side of one change, and around a change.
const MOST_LINES: usize = 24;
const MOST_IN_A_ROW: usize = 6;
const CONTEXT: usize = 1;
/// After this long the diff is coarser than it could be.
const PATIENCE: Duration = Duration::from_secs(1);

/// A value, as the indentation of `{:#?}` shows it.
#[derive(PartialEq, Eq, Hash)]
struct Printed<'a> {
    head: &'a str,
    parts: Vec<Printed<'a>>,
    tail: &'a str,
}

impl<'a> Printed<'a> {
    /// A part with no head, whose parts are the outermost values of `text`.
    fn of(text: &'a str) -> Printed<'a> {
        let mut open = vec![Printed { head: "", parts: Vec::new(), tail: "" }];
        for line in text.lines().map(str::trim) {
            let part = match open.pop_if(|part| !part.head.is_empty() && line.starts_with([')', ']', '}'])) {
                Some(part) => Printed { tail: line, ..part },
                None => Printed { head: line, parts: Vec::new(), tail: "" },
            };
            match open.last_mut() {
                Some(parent) if !line.ends_with(['(', '[', '{']) => parent.parts.push(part),
                _ => open.push(part),
            }
        }
        // A hand-written `Debug` may leave brackets open.
        open.into_iter().rev().reduce(|inner, mut outer| (outer.parts.push(inner), outer).1).expect("the root stays")
    }

    /// On one line, if that fits in `room`.
    fn flat(&self, room: usize) -> Option<String> {
        let mut text = self.head.to_owned();
        let gap = if self.head.ends_with(" {") && !self.head.ends_with(": {") { " " } else { "" };
        for (index, part) in self.parts.iter().enumerate() {
            let flat = part.flat(room.checked_sub(text.len())?)?;
            text += if index == 0 { gap } else { " " };
            text += if index + 1 == self.parts.len() { flat.trim_end_matches(',') } else { &flat };
        }
        Some(text + if self.parts.is_empty() { "" } else { gap } + self.tail)
            .filter(|text| text.len() <= room || self.parts.is_empty())
    }

    /// A list that is the answer itself gets a line for each item, however short.
    fn write(&self, depth: usize, is_outer: bool, lines: &mut Vec<String>) {
        let indent = "  ".repeat(depth);
        if let Some(flat) = self.flat(WIDTH).filter(|_| !is_outer || self.parts.is_empty()) {
            return lines.push(indent + &flat);
        }
        lines.push(format!("{indent}{}", self.head));
        let is_wrapper = is_outer && self.parts.len() == 1 && self.head.ends_with('(');
        self.parts.iter().for_each(|part| part.write(depth + 1, is_wrapper, lines));
        lines.push(indent + self.tail);
    }

    /// `[]` is one line, and still a list.
    fn opening(&self) -> &'a str {
        self.head.trim_end_matches(',').trim_end_matches([']', '}'])
    }

    fn is_list(&self) -> bool {
        let opening = self.opening();
        opening.ends_with('[') || opening == "{" || opening.ends_with(": {")
    }
}

/// Numbers stand for the items, so that one algorithm is compiled once. `capture_diff` brings six for each type.
fn changes<T: std::hash::Hash + Eq>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    let numbers = IdentifyDistinct::<u32>::new(old, 0..old.len(), new, 0..new.len());
    let old = numbers.old_lookup();
    let new = numbers.new_lookup();
    let mut found = Compact::new(Replace::new(Capture::new()), old, new);
    let deadline = Some(Instant::now() + PATIENCE);
    let Ok(()) = myers::diff_deadline(&mut found, old, numbers.old_range(), new, numbers.new_range(), deadline);
    found.into_inner().into_inner().into_ops()
}

/// Both lengths, the position of the first difference, and how many parts differ.
pub(super) fn summary([right, given]: [&str; 2], expected: &str, actual: &str) -> Option<String> {
    let roots = [expected, actual].map(Printed::of);
    let [mut ours, mut theirs] = roots.each_ref();
    let mut path = String::new();
    // Down through what wraps the one part that differs, as far as the first list.
    while !ours.is_list() && ours.parts.len() == theirs.parts.len() {
        let mut differing = ours.parts.iter().zip(&theirs.parts).filter(|(ours, theirs)| ours != theirs);
        let (Some((our_part, their_part)), None) = (differing.next(), differing.next()) else { break };
        let is_value = |part: &Printed<'_>| part.parts.is_empty() && !part.is_list();
        if our_part.opening() != their_part.opening() && !(is_value(our_part) && is_value(their_part)) {
            break;
        }
        let field =
            our_part.head.split_once(": ").filter(|(name, _)| name.chars().all(|c| c.is_alphanumeric() || c == '_'));
        path.extend(field.map(|(name, _)| format!(".{name}")));
        ours = our_part;
        theirs = their_part;
    }
    let (unit, lengths, changes) = if ours.parts.is_empty() && theirs.parts.is_empty() {
        let [ours, theirs] = [ours, theirs].map(|part| Vec::from_iter(part.head.trim_end_matches(',').chars()));
        ("character", [ours.len(), theirs.len()], changes(&ours, &theirs))
    } else {
        (
            if ours.is_list() { "item" } else { "part" },
            [ours.parts.len(), theirs.parts.len()],
            changes(&ours.parts, &theirs.parts),
        )
    };
    let differing = || changes.iter().filter(|change| change.tag() != DiffTag::Equal);
    let first = differing().next()?.old_range().start;
    let count: usize = differing().map(|change| change.old_range().len().max(change.new_range().len())).sum();
    Some(format!(
        "The {right} has {}{} and the {given} {}. {} {}, from index {}.",
        counted(lengths[0] as u64, unit),
        if path.is_empty() { path } else { format!(" in `{path}`") },
        grouped(lengths[1] as u64),
        grouped(count as u64),
        if count == 1 { "differs" } else { "differ" },
        grouped(first as u64),
    ))
}

/// A legend, and the lines that differ with those around them.
pub(super) fn lines([right, given]: [&str; 2], expected: &str, actual: &str) -> Vec<String> {
    let [old, new] = [expected, actual].map(|text| {
        let mut lines = Vec::new();
        Printed::of(text).parts.iter().for_each(|part| part.write(0, true, &mut lines));
        lines
    });
    let mut lines = vec![format!("- {right}"), format!("+ {given}")];
    let mut is_cut = false;
    for group in similar::group_diff_ops(changes(&old, &new), CONTEXT) {
        lines.push(if group[0].old_range().start == 0 { "" } else { "  …" }.to_owned());
        for change in &group {
            let gone = &old[change.old_range()];
            let come = &new[change.new_range()];
            // Of two long lines, the part where they differ.
            let shared = gone
                .first()
                .zip(come.first())
                .map_or(0, |(a, b)| a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count());
            let (sides, skipped) = match change.tag() {
                DiffTag::Equal => (vec![(' ', gone)], 0),
                _ => (vec![('-', gone), ('+', come)], if shared > WIDTH * 3 / 4 { shared - WIDTH / 4 } else { 0 }),
            };
            for (sign, side) in sides {
                for (index, line) in side.iter().take(MOST_IN_A_ROW).enumerate() {
                    let skipped = if index == 0 { skipped } else { 0 };
                    let shown = clip(&line.chars().skip(skipped).take(WIDTH + 1).collect::<String>(), WIDTH);
                    is_cut |= shown != *line;
                    lines.push(format!("{sign} {}{shown}", if skipped > 0 { "…" } else { "" }));
                }
                is_cut |= side.len() > MOST_IN_A_ROW;
                if side.len() > MOST_IN_A_ROW {
                    lines.push(format!("{sign} … {} more", grouped((side.len() - MOST_IN_A_ROW) as u64)));
                }
            }
        }
    }
    is_cut |= lines.len() > MOST_LINES;
    lines.truncate(MOST_LINES);
    if is_cut {
        lines.push("TWINCHECK_WHOLE_ANSWERS=1 shows all of both.".to_owned());
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 2] = ["reference", "candidate"];

    #[derive(Debug)]
    #[expect(dead_code, reason = "it is only printed")]
    struct Page {
        rows: Vec<(u32, &'static str)>,
        more: bool,
    }

    fn pretty(value: impl std::fmt::Debug) -> String {
        format!("{value:#?}")
    }

    #[test]
    fn a_row_lost_deep_in_a_long_answer_is_placed_and_shown() {
        let page = |lost| {
            pretty(Some(Page { rows: (0..500).filter(|&id| id != lost).map(|id| (id, "x")).collect(), more: false }))
        };
        let expected = page(500);
        let actual = page(300);
        assert_eq!(
            summary(NAMES, &expected, &actual).unwrap(),
            "The reference has 500 items in `.rows` and the candidate 499. 1 differs, from index 300."
        );
        assert_eq!(
            lines(NAMES, &expected, &actual)[2..],
            ["  …", r#"        (299, "x"),"#, r#"-       (300, "x"),"#, r#"        (301, "x"),"#]
        );
    }

    #[test]
    fn long_text_empty_lists_and_other_variants_are_told_too() {
        let text = |last: char| pretty(format!("{}{last}", "a".repeat(900)));
        assert!(summary(NAMES, &text('b'), &text('c')).unwrap().ends_with("903. 1 differs, from index 901."));
        assert!(lines(NAMES, &text('b'), &text('c'))[3].ends_with("aab\""));
        assert!(
            summary(NAMES, &pretty([1, 2]), &pretty([0; 0]))
                .unwrap()
                .starts_with("The reference has 2 items and the candidate 0. 2 differ")
        );
        let [ok, error] = [Ok(7), Err("gone")].map(pretty);
        assert_eq!(lines(NAMES, &ok, &error)[3..], ["- Ok(", "-   7,", "+ Err(", "+   \"gone\",", "  )"]);
        assert!(summary(NAMES, "a {\n[\n}\n)\n)", "").is_some());
    }
}
