//! Splits a case file into its fields and ops without knowing their types. RON says where each value ends.
//!
//! So the version can be read from a file whose other fields this release does not understand.

use crate::data::text::clip;
use ron::de::Deserializer;
use serde::Deserialize;
use serde::de::IgnoredAny;

/// A line, and what is wrong there.
pub(super) type Flaw = (usize, String);

pub(crate) const MOST_OPS: usize = 1_000_000;
pub(super) const TOO_MANY_OPS: &str = "more than the limit of 1,000,000 ops";
const MOST_LEVELS: usize = 128;
/// RON goes this many levels down for each bracket.
const LEVELS_OF_A_BRACKET: usize = 2;

/// A stretch of the file.
#[derive(Clone, Copy, Default)]
pub(super) struct Piece<'a> {
    pub text: &'a str,
    /// All of the file that comes before it.
    pub before: &'a str,
}

impl Piece<'_> {
    pub fn flaw(self, cause: impl Into<String>) -> Flaw {
        (self.line(), cause.into())
    }

    fn line(self) -> usize {
        1 + self.before.matches('\n').count()
    }

    /// Of an error in its own text.
    pub fn located(self, error: &ron::error::SpannedError) -> Flaw {
        let (line, cause) = self.flaw(match error.code {
            ron::Error::ExceededRecursionLimit => format!("nested past the limit of {MOST_LEVELS} levels"),
            _ => clip(&error.code.to_string(), 400),
        });
        (line + error.span.end.line - 1, cause)
    }
}

#[derive(Default)]
pub(super) struct Outline<'a> {
    /// Name and value.
    pub fields: Vec<(Piece<'a>, Piece<'a>)>,
    /// The items of the field `ops`.
    pub ops: Vec<Piece<'a>>,
}

impl<'a> Outline<'a> {
    /// Fills in the outline as far as the text is sound.
    pub fn scan(&mut self, text: &'a str) -> Result<(), Flaw> {
        let mut cursor = Cursor { text, at: 0 };
        if !cursor.eat('(')? {
            let is_empty = cursor.rest().text.is_empty();
            return Err(cursor.rest().flaw(if is_empty {
                "the file is empty"
            } else {
                "not a case file: expected `(`"
            }));
        }
        cursor.each_until(')', |cursor| self.field(cursor))?;
        cursor.skip_blanks()?;
        if cursor.rest().text.is_empty() { Ok(()) } else { Err(cursor.rest().flaw("text after the end of the case")) }
    }

    fn field(&mut self, cursor: &mut Cursor<'a>) -> Result<(), Flaw> {
        let rest = cursor.rest().text;
        let name = cursor.take(rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()));
        if !cursor.eat(':')? {
            return Err(cursor.unexpected("expected `name: value`"));
        }
        let value = if name.text == "ops" { self.list_ops(cursor)? } else { cursor.value()? };
        self.fields.push((name, value));
        Ok(())
    }

    fn list_ops(&mut self, cursor: &mut Cursor<'a>) -> Result<Piece<'a>, Flaw> {
        if !cursor.eat('[')? {
            return Err(cursor.unexpected("`ops` must be a list in `[` and `]`"));
        }
        cursor.each_until(']', |cursor| {
            self.ops.push(cursor.value()?);
            if self.ops.len() > MOST_OPS { Err(cursor.rest().flaw(TOO_MANY_OPS)) } else { Ok(()) }
        })?;
        Ok(cursor.take(0))
    }
}

struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> Piece<'a> {
        let (before, text) = self.text.split_at(self.at);
        Piece { text, before }
    }

    fn take(&mut self, length: usize) -> Piece<'a> {
        let rest = self.rest();
        self.at += length;
        Piece { text: &rest.text[..length], ..rest }
    }

    fn unexpected(&self, cause: &str) -> Flaw {
        let is_at_end = self.rest().text.is_empty();
        self.rest().flaw(if is_at_end { "the file ends before its brackets do; is it cut short?" } else { cause })
    }

    /// RON at the next token.
    fn parser(&self) -> Result<Deserializer<'a>, Flaw> {
        let options = ron::Options::default().with_recursion_limit(LEVELS_OF_A_BRACKET * MOST_LEVELS);
        Deserializer::from_str_with_options(self.rest().text, &options).map_err(|error| self.rest().located(&error))
    }

    /// With comments, and the no-break spaces of text that was copied from a page.
    fn skip_blanks(&mut self) -> Result<(), Flaw> {
        loop {
            self.at = self.text.len() - self.rest().text.trim_start().len();
            if !["//", "/*"].iter().any(|start| self.rest().text.starts_with(start)) {
                return Ok(());
            }
            self.at = self.text.len() - self.parser()?.remainder().len();
        }
    }

    fn eat(&mut self, mark: char) -> Result<bool, Flaw> {
        self.skip_blanks()?;
        let is_there = self.rest().text.starts_with(mark);
        self.at += usize::from(is_there);
        Ok(is_there)
    }

    fn value(&mut self) -> Result<Piece<'a>, Flaw> {
        self.skip_blanks()?;
        let mut parser = self.parser()?;
        match IgnoredAny::deserialize(&mut parser) {
            Ok(_) => Ok(self.take(self.rest().text.len() - parser.remainder().len())),
            Err(error) if parser.remainder().trim_start().is_empty() || error == ron::Error::Eof => {
                Err(Cursor { at: self.text.len(), ..*self }.unexpected(""))
            }
            Err(error) => {
                let (line, cause) = self.rest().located(&parser.span_error(error));
                let first = self.rest().line();
                Err((line, if line == first { cause } else { format!("{cause}, in the value from line {first}") }))
            }
        }
    }

    /// Reads items with commas between them, and the bracket that closes them.
    fn each_until(&mut self, closer: char, mut item: impl FnMut(&mut Self) -> Result<(), Flaw>) -> Result<(), Flaw> {
        while !self.eat(closer)? {
            item(self)?;
            if !self.eat(',')? && !self.rest().text.starts_with(closer) {
                return Err(self.unexpected(&format!("expected `,` or `{closer}`; is a comma missing?")));
            }
        }
        Ok(())
    }
}
