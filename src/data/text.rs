//! Numbers, tables and other people's text, made fit for a terminal.

use std::fmt::Display;
use unicode_width::UnicodeWidthStr;

/// `text` with control characters escaped, so that it cannot move the cursor or reorder the line.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::new();
    for c in text.chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if (c.is_control() && c != '\n' && c != '\t') || reorders {
            shown.extend(c.escape_default())
        } else {
            shown.push(c)
        }
    }
    shown
}

/// 12,345
pub(crate) fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<&str> = digits.as_bytes().rchunks(3).rev().filter_map(|group| str::from_utf8(group).ok()).collect();
    groups.join(",")
}

/// A mean or a slope, with decimals only while they matter.
pub(crate) fn measured(number: f64) -> String {
    match number.abs() {
        size if size >= 100.0 || size.fract() == 0.0 => {
            format!("{}{}", if number < 0.0 { "-" } else { "" }, grouped(size.round() as u64))
        }
        size if size >= 1.0 => format!("{number:.1}"),
        _ => format!("{number:.3}"),
    }
}

/// 1 op, 2 ops
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// Lines of columns, of which those that `right` picks are aligned to the right.
pub(crate) fn table(rows: &[Vec<String>], right: impl Fn(usize) -> bool) -> Vec<String> {
    let width =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let line = |row: &Vec<String>| {
        let pad = |(column, (cell, &width)): (usize, (&String, &usize))| {
            let blanks = " ".repeat(width - cell.width());
            if right(column) { blanks + cell } else { cell.clone() + &blanks }
        };
        row.iter().zip(&widths).enumerate().map(pad).collect::<Vec<_>>().join("   ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

/// `word` as a POSIX shell must be given it.
pub(crate) fn shell_word(word: &str) -> String {
    // Only a NUL cannot be quoted, and no command could be given one.
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default().into_owned()
}

/// Names for an error message: `` `a`, `b` ``, or "none".
pub(crate) fn listed<T: Display>(names: impl IntoIterator<Item = T>) -> String {
    let names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}

/// The first `width` characters of `text`, with an ellipsis if there were more.
pub(crate) fn clip(text: &str, width: usize) -> String {
    match text.char_indices().nth(width) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// So many characters of each text, around their first difference.
pub(super) fn excerpts(texts: [&str; 2], width: usize) -> [String; 2] {
    let shared = texts[0].chars().zip(texts[1].chars()).take_while(|(ours, theirs)| ours == theirs).count();
    let before = width / 4;
    let skipped = if shared > width - before { shared - before } else { 0 };
    texts.map(|text| {
        let rest: String = text.chars().skip(skipped).take(width + 1).collect();
        format!("{}{}", if skipped > 0 { "…" } else { "" }, clip(&rest, width))
    })
}
