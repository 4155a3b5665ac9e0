//! Reads from a suite's source what it gave to a method of the builder.

use crate::data::{Error, Result};
use crate::report::export::Argument;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::panic::Location;

/// A call of a builder's method.
pub(super) struct BuilderCall {
    pub method: String,
    pub arguments: Vec<Argument>,
}

pub(super) fn call_at(location: &Location<'_>) -> Result<BuilderCall> {
    let unreadable = |why: &dyn std::fmt::Display| {
        Error::new(format_args!("an export needs the suite's source at {location}: {why}"))
    };
    // Its name is from the workspace's folder, and a test runs in its package's.
    let starts = std::env::var_os("CARGO_MANIFEST_DIR").map(Into::into).into_iter().chain(std::env::current_dir());
    let starts: Vec<std::path::PathBuf> = starts.collect();
    let path = starts
        .iter()
        .flat_map(|start| start.ancestors())
        .map(|folder| folder.join(location.file()))
        .find(|path| path.exists());
    let text =
        std::fs::read_to_string(path.unwrap_or_else(|| location.file().into())).map_err(|error| unreadable(&error))?;
    let tokens = text.parse().map_err(|error| unreadable(&error))?;
    find(tokens, &text, location).ok_or_else(|| unreadable(&"it has changed since this program was built"))
}

fn find(tokens: TokenStream, text: &str, location: &Location<'_>) -> Option<BuilderCall> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    tokens.iter().enumerate().find_map(|(index, token)| {
        let start = token.span().start();
        match token {
            TokenTree::Group(group) => find(group.stream(), text, location),
            TokenTree::Ident(method)
                if (start.line, start.column + 1) == (location.line() as usize, location.column() as usize) =>
            {
                let list = tokens[index..].iter().find_map(|token| match token {
                    TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis => Some(group.stream()),
                    _ => None,
                });
                Some(BuilderCall { method: method.to_string(), arguments: arguments(&Vec::from_iter(list?), text) })
            }
            _ => None,
        }
    })
}

fn is(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

fn arguments(mut tokens: &[TokenTree], text: &str) -> Vec<Argument> {
    let source = |tokens: &[TokenTree]| {
        let ends = tokens.first().zip(tokens.last());
        ends.map_or("", |(first, last)| &text[first.span().byte_range().start..last.span().byte_range().end]).to_owned()
    };
    let mut arguments = Vec::new();
    while !tokens.is_empty() {
        let keywords =
            tokens.iter().take_while(|token| ["move", "async"].contains(&token.to_string().as_str())).count();
        let is_closure = tokens.get(keywords).is_some_and(|token| is(token, '|'));
        let bar = is_closure.then(|| (keywords + 1..tokens.len()).find(|&index| is(&tokens[index], '|'))).flatten();
        let end = comma(tokens, bar.map_or(0, |bar| bar + 1));
        let body = |bar: usize| match &tokens[bar + 1..end] {
            [dash, arrow, returned @ .., block] if is(dash, '-') && is(arrow, '>') => {
                format!("std::convert::identity::<{}>({})", source(returned), source(std::slice::from_ref(block)))
            }
            body => source(body),
        };
        let closure = bar.map(|bar| (source(&tokens[keywords + 1..bar]), body(bar)));
        arguments.push(Argument { source: source(&tokens[..end]), closure });
        tokens = tokens.get(end + 1..).unwrap_or_default();
    }
    arguments
}

/// The next comma that is not inside `::<…>` or a return type, or else the end.
fn comma(tokens: &[TokenTree], from: usize) -> usize {
    let mut depth = 0usize;
    let mut is_type = false;
    for index in from..tokens.len() {
        let follows = |mark| index > 0 && is(&tokens[index - 1], mark);
        match &tokens[index] {
            token if is(token, '>') && follows('-') => is_type = true,
            token if is(token, '<') && (depth > 0 || is_type || follows(':')) => depth += 1,
            token if is(token, '>') => depth = depth.saturating_sub(1),
            token if is(token, ',') && depth == 0 => return index,
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => is_type = false,
            _ => {}
        }
    }
    tokens.len()
}
