//! Serde passes over a field that it does not know, so an op that parses may still have lost part of what was saved.
//!
//! Which parts it has read is found out by spoiling them, since that works however the type writes its variants.

use crate::data::Datum;
use crate::data::text::clip;
use crate::generate::Domain;
use proc_macro2::{TokenStream, TokenTree};
use std::collections::BTreeMap;
use std::ops::Range;

/// A name that no variant has, and a value that no field takes.
const NO_NAME: &str = "TwincheckSpoiled";
const NO_VALUE: &str = "((twincheck_spoiled: [(), 0.5, \"\"]))";
const NAME_WIDTH: usize = 40;
/// Of one name. An op may hold a long list of like items.
const MOST_TRIES: usize = 8;

/// What is in `text` and not in `read`, with what to write.
pub(super) fn lost(domain: &Domain, text: &str, read: &Datum) -> Option<String> {
    let written = read.text();
    if written == text {
        return None;
    }
    let mut places = BTreeMap::<String, Vec<Name>>::new();
    for name in names(text) {
        places.entry(name.text.clone()).or_default().push(name);
    }
    let mut times_kept = BTreeMap::<String, usize>::new();
    for name in names(&written) {
        *times_kept.entry(name.text).or_default() += 1;
    }
    places.retain(|name, places| places.len() > times_kept.get(name).copied().unwrap_or(0));

    let is_ignored = |place: &Range<usize>, spoiled: &str| {
        let spoiled = [&text[..place.start], spoiled, &text[place.end..]].concat();
        (domain.generator.codec.parse)(&spoiled).is_ok_and(|other| other.text() == written)
    };
    let is_lost = |name: &Name| match &name.value {
        Some(value) => is_ignored(value, NO_VALUE),
        None => is_ignored(&name.place, NO_NAME),
    };
    // All that is inside a lost field is lost too, and comes after it.
    let losses = places.into_values().filter_map(|places| places.into_iter().take(MOST_TRIES).find(is_lost));
    let first = losses.min_by_key(|name| name.place.start)?;
    let name = clip(&first.text, NAME_WIDTH);
    let loss = match first.value {
        Some(_) => format!("`{}` has no `{name}` any more, so its saved value would be lost", read.kind),
        None => format!("`{name}` is no longer known, and would be read as something else"),
    };
    Some(format!("{loss}. {}", if_renamed(&name)))
}

/// What to write, for an error that a rename may have caused.
pub(super) fn advice(domain: &Domain, text: &str, error: &ron::Error) -> Option<String> {
    let former = match error {
        ron::Error::NoSuchEnumVariant { found, .. } | ron::Error::NoSuchStructField { found, .. } => found.clone(),
        ron::Error::MissingStructField { .. } => {
            let examples = domain.kinds.iter().flat_map(|kind| &kind.examples);
            let known = Vec::from_iter(examples.flat_map(|example| names(&example.text())).map(|name| name.text));
            names(text).into_iter().find(|name| name.value.is_some() && !known.contains(&name.text))?.text
        }
        _ => return None,
    };
    Some(if_renamed(&clip(&former, NAME_WIDTH)))
}

fn if_renamed(name: &str) -> String {
    format!("If `{name}` was renamed, write `#[serde(alias = {name:?})]` before its new name")
}

/// Of a variant or a field. A flattened struct has its fields in quotes.
struct Name {
    text: String,
    place: Range<usize>,
    /// Where its value is, if it is a field.
    value: Option<Range<usize>>,
}

/// A value in RON has the tokens of Rust.
fn names(text: &str) -> Vec<Name> {
    let mut names = Vec::new();
    gather(text.parse().unwrap_or_default(), &mut names);
    names
}

fn gather(tokens: TokenStream, names: &mut Vec<Name>) {
    let is = |token: &TokenTree, mark: char| matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark);
    for item in Vec::from_iter(tokens).split(|token| is(token, ',')) {
        for (index, token) in item.iter().enumerate() {
            let value = match &item[index + 1..] {
                [colon, .., last] if is(colon, ':') => {
                    Some(colon.span().byte_range().end..last.span().byte_range().end)
                }
                _ => None,
            };
            let text = match token {
                TokenTree::Group(group) => {
                    gather(group.stream(), names);
                    continue;
                }
                TokenTree::Ident(word) => word.to_string(),
                TokenTree::Literal(key) if value.is_some() && key.to_string().starts_with('"') => key.to_string(),
                _ => continue,
            };
            names.push(Name { text: text.trim_matches('"').to_owned(), place: token.span().byte_range(), value });
        }
    }
}
