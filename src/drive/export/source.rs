//! Reads from a suite's source what it gave to a method of the builder.

use crate::data::{Error, Result};
use crate::report::export::Argument;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::panic::Location;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, ExprClosure, ReturnType, Token};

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
                Some(BuilderCall { method: method.to_string(), arguments: arguments(list?, text)? })
            }
            _ => None,
        }
    })
}

fn arguments(list: TokenStream, text: &str) -> Option<Vec<Argument>> {
    let source = |part: &dyn Spanned| text[part.span().byte_range()].to_owned();
    let closure = |closure: &ExprClosure| {
        let inputs = if closure.inputs.is_empty() { String::new() } else { source(&closure.inputs) };
        match &closure.output {
            ReturnType::Type(_, returned) => {
                (inputs, format!("std::convert::identity::<{}>({})", source(returned), source(&closure.body)))
            }
            ReturnType::Default => (inputs, source(&closure.body)),
        }
    };
    let argument = |expression: &Expr| Argument {
        source: source(expression),
        closure: if let Expr::Closure(it) = expression { Some(closure(it)) } else { None },
    };
    Some(Punctuated::<Expr, Token![,]>::parse_terminated.parse2(list).ok()?.iter().map(argument).collect())
}
