//! Serde passes over a field that it does not know, so an op that parses may still have lost part of what was saved.
//!
//! Which parts it has read is found out by spoiling them, since that works however the type writes its variants.

use super::outline::{Token, tokens};
use crate::data::Datum;
use crate::data::text::clip;
use crate::generate::Domain;
use std::collections::BTreeMap;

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
    let saved = tokens(text);
    let mut places = BTreeMap::<&str, Vec<usize>>::new();
    names(&saved).for_each(|(index, name)| places.entry(name).or_default().push(index));
    let kept = tokens(&written);
    let mut times_kept = BTreeMap::<&str, usize>::new();
    names(&kept).for_each(|(_, name)| *times_kept.entry(name).or_default() += 1);
    places.retain(|name, places| places.len() > times_kept.get(name).copied().unwrap_or(0));

    let is_ignored = |(start, end): (usize, usize), spoiled: &str| {
        let spoiled = [&text[..start], spoiled, &text[end..]].concat();
        (domain.generator.codec.parse)(&spoiled).is_ok_and(|other| other.text() == written)
    };
    let loss = |name: &str, index: usize| match value_after(&saved, index) {
        Some(value) => is_ignored(value, NO_VALUE)
            .then(|| format!("`{}` has no `{name}` any more, so its saved value would be lost", read.kind)),
        None => is_ignored((saved[index].start, saved[index].end()), NO_NAME)
            .then(|| format!("`{name}` is no longer known, and would be read as something else")),
    };
    // All that is inside a lost field is lost too, and comes after it.
    let losses = places.into_iter().filter_map(|(name, places)| {
        let name = clip(name, NAME_WIDTH);
        let (index, loss) = places.into_iter().take(MOST_TRIES).find_map(|index| Some((index, loss(&name, index)?)))?;
        Some((index, format!("{loss}. {}", if_renamed(&name))))
    });
    losses.min().map(|(_, loss)| loss)
}

/// What to write, for an error that a rename may have caused.
pub(super) fn advice(domain: &Domain, text: &str, error: &ron::Error) -> Option<String> {
    let former = match error {
        ron::Error::NoSuchEnumVariant { found, .. } | ron::Error::NoSuchStructField { found, .. } => found.clone(),
        ron::Error::MissingStructField { .. } => {
            let examples = Vec::from_iter(domain.kinds.iter().flat_map(|kind| &kind.examples).map(Datum::text));
            let is_known =
                |name: &str| examples.iter().any(|text| names(&tokens(text)).any(|(_, known)| known == name));
            let saved = tokens(text);
            names(&saved).find(|&(index, name)| value_after(&saved, index).is_some() && !is_known(name))?.1.to_owned()
        }
        _ => return None,
    };
    Some(if_renamed(&clip(&former, NAME_WIDTH)))
}

fn if_renamed(name: &str) -> String {
    format!("If `{name}` was renamed, write `#[serde(alias = {name:?})]` before its new name")
}

/// Those of variants and fields, each with the index of its token. A flattened struct has its fields in quotes.
fn names<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = (usize, &'a str)> {
    tokens.iter().enumerate().filter_map(|(index, token)| {
        let is_key = tokens.get(index + 1).is_some_and(|next| next.text == ":");
        let is_word = token.text.starts_with(|c: char| c.is_alphabetic() || c == '_');
        (is_word || (is_key && token.text.starts_with('"'))).then(|| (index, token.text.trim_matches('"')))
    })
}

/// Where the value of the field starts and ends, if the token is the name of one.
fn value_after(tokens: &[Token<'_>], name: usize) -> Option<(usize, usize)> {
    let colon = tokens.get(name + 1).filter(|colon| colon.text == ":")?;
    let mut depth = 0;
    let end = tokens[name + 2..].iter().find(|token| {
        match token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        depth < 0 || (depth == 0 && token.text == ",")
    })?;
    Some((colon.end(), end.start))
}
