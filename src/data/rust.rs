//! An op or a setup as a Rust expression.
//!
//! Serde tells the shape of a value, and `type_name` tells what serde hides: a `Box`, a set, an array.

use super::value::Misfit;
use serde::ser::{self, Serialize};

type Expression = Result<String, Misfit>;
type Name = &'static str;

/// Literals, each with the expression that is to stand in its place.
pub(crate) type Holes<'a> = &'a [(String, String)];

/// A list of more equal items than this is written as `vec![item; count]`.
const FEW: usize = 8;
const POINTERS: [(&str, &str); 3] =
    [("alloc::boxed::Box<", "Box"), ("alloc::rc::Rc<", "std::rc::Rc"), ("alloc::sync::Arc<", "std::sync::Arc")];

pub(crate) fn expression<T: Serialize + ?Sized>(value: &T, holes: Holes<'_>) -> Expression {
    let of = std::any::type_name::<T>().trim_start_matches('&');
    if of.split('<').next() == Some("twincheck::subject::fragile::Fragile") {
        return Err(Misfit("a `Fragile` key is watched only in a run, so no plain test can show this case".to_owned()));
    }
    let pointer = POINTERS.iter().find_map(|(start, name)| Some((of.strip_prefix(start)?, name)));
    let is_unsized = |inner: &str| inner.starts_with("str>") || (inner.starts_with('[') && !inner.contains(';'));
    let pointer = pointer.filter(|(inner, _)| !is_unsized(inner));
    let text = value.serialize(RustWriter { of: pointer.map_or(of, |(inner, _)| inner), holes })?;
    let text = holes.iter().find(|(literal, _)| *literal == text).map_or(text, |(_, filling)| filling.clone());
    Ok(match pointer {
        Some((_, name)) => format!("{name}::new({text})"),
        None if of.starts_with("core::num::nonzero::") => format!("std::num::NonZero::new({text}).unwrap()"),
        None => text,
    })
}

/// The name of a type, without the modules of its parts.
pub(crate) fn short_name<T>() -> String {
    let mut words = std::any::type_name::<T>().split("::").peekable();
    let is_name = |c: char| c.is_alphanumeric() || "_{}".contains(c);
    std::iter::from_fn(|| {
        words.next().map(|word| if words.peek().is_some() { word.trim_end_matches(is_name) } else { word })
    })
    .collect()
}

#[derive(Clone, Copy)]
struct RustWriter<'a> {
    /// The name of the type.
    of: &'a str,
    holes: Holes<'a>,
}

impl<'a> RustWriter<'a> {
    /// The type as the suite's file would name it.
    fn path(self) -> &'a str {
        match self.of.split(['<', '>']).next().unwrap_or_default().rsplit("::").next().unwrap_or_default() {
            "Bound" if self.of.starts_with("core::") => "std::ops::Bound",
            "Duration" if self.of.starts_with("core::") => "std::time::Duration",
            name => name,
        }
    }

    /// Serde may have renamed it to snake case.
    fn variant(self, name: Name) -> String {
        let capital = |word: &str| {
            word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
        };
        let name = if name.starts_with(char::is_uppercase) {
            name.to_owned()
        } else {
            name.split(['_', '-']).map(capital).collect()
        };
        match self.path() {
            "Pick" if self.of.starts_with("twincheck::") => "twincheck::Pick::new".to_owned(),
            "Result" => name,
            path => format!("{path}::{name}"),
        }
    }

    fn float(number: impl std::fmt::Debug + Into<f64> + Copy, of: &str) -> Expression {
        let (wide, sign): (f64, _) = (number.into(), if number.into().is_sign_negative() { "-" } else { "" });
        Ok(if wide.is_finite() {
            format!("{number:?}")
        } else {
            format!("{sign}{of}::{}", if wide.is_nan() { "NAN" } else { "INFINITY" })
        })
    }

    fn parts(self, head: String) -> Result<Compound<'a>, Misfit> {
        Ok(Compound { writer: self, head, parts: Vec::new() })
    }
}

macro_rules! literals {
    ($($method:ident: $type:ty),*) => {$(
        fn $method(self, value: $type) -> Expression {
            Ok(format!("{value:?}"))
        }
    )*};
}

impl<'a> ser::Serializer for RustWriter<'a> {
    type Ok = String;
    type Error = Misfit;
    type SerializeSeq = Compound<'a>;
    type SerializeTuple = Compound<'a>;
    type SerializeTupleStruct = Compound<'a>;
    type SerializeTupleVariant = Compound<'a>;
    type SerializeMap = Compound<'a>;
    type SerializeStruct = Compound<'a>;
    type SerializeStructVariant = Compound<'a>;

    literals!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128);
    literals!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_u128: u128);
    literals!(serialize_bool: bool, serialize_char: char);

    fn serialize_f32(self, number: f32) -> Expression {
        RustWriter::float(number, "f32")
    }
    fn serialize_f64(self, number: f64) -> Expression {
        RustWriter::float(number, "f64")
    }
    fn serialize_str(self, text: &str) -> Expression {
        Ok(format!("{text:?}.into()"))
    }
    fn serialize_bytes(self, bytes: &[u8]) -> Expression {
        Ok(format!("b\"{}\".to_vec().into()", bytes.escape_ascii()))
    }
    fn serialize_none(self) -> Expression {
        Ok("None".to_owned())
    }
    fn serialize_some<T: Serialize + ?Sized>(self, inner: &T) -> Expression {
        Ok(format!("Some({})", expression(inner, self.holes)?))
    }
    fn serialize_unit(self) -> Expression {
        Ok("()".to_owned())
    }
    fn serialize_unit_struct(self, _: Name) -> Expression {
        Ok(self.path().to_owned())
    }
    fn serialize_unit_variant(self, _: Name, _: u32, name: Name) -> Expression {
        Ok(self.variant(name))
    }
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, inner: &T) -> Expression {
        Ok(format!("{}({})", self.path(), expression(inner, self.holes)?))
    }
    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: Name, _: u32, name: Name, inner: &T) -> Expression {
        Ok(format!("{}({})", self.variant(name), expression(inner, self.holes)?))
    }
    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'a>, Misfit> {
        self.parts(String::new())
    }
    fn serialize_tuple(self, _: usize) -> Result<Compound<'a>, Misfit> {
        self.parts(String::new())
    }
    fn serialize_tuple_struct(self, _: Name, _: usize) -> Result<Compound<'a>, Misfit> {
        self.parts(self.path().to_owned())
    }
    fn serialize_tuple_variant(self, _: Name, _: u32, name: Name, _: usize) -> Result<Compound<'a>, Misfit> {
        self.parts(self.variant(name))
    }
    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'a>, Misfit> {
        self.parts(String::new())
    }
    fn serialize_struct(self, _: Name, _: usize) -> Result<Compound<'a>, Misfit> {
        self.parts(self.path().to_owned())
    }
    fn serialize_struct_variant(self, _: Name, _: u32, name: Name, _: usize) -> Result<Compound<'a>, Misfit> {
        self.parts(self.variant(name))
    }
}

/// A value whose parts are still arriving, each with the name of its field if it has one.
struct Compound<'a> {
    writer: RustWriter<'a>,
    head: String,
    parts: Vec<(Name, String)>,
}

impl Compound<'_> {
    fn push<T: Serialize + ?Sized>(&mut self, name: Name, part: &T) -> Result<(), Misfit> {
        expression(part, self.writer.holes).map(|part| self.parts.push((name, part)))
    }

    fn list(&self) -> String {
        Vec::from_iter(self.parts.iter().map(|(_, part)| part.as_str())).join(", ")
    }

    fn collection(self) -> Expression {
        Ok(match (self.writer.path(), &self.parts[..]) {
            ("Vec", [first, rest @ ..]) if rest.len() >= FEW && rest.iter().all(|item| item == first) => {
                format!("vec![{}; {}]", first.1, self.parts.len())
            }
            ("Vec", _) => format!("vec![{}]", self.list()),
            (_, []) => "Default::default()".to_owned(),
            _ => format!("[{}].into_iter().collect()", self.list()),
        })
    }

    fn tuple(self) -> Expression {
        let comma = if self.head.is_empty() && self.parts.len() == 1 { "," } else { "" };
        Ok(if self.writer.of.starts_with('[') {
            format!("[{}]", self.list())
        } else {
            format!("{}({}{comma})", self.head, self.list())
        })
    }

    fn record(self) -> Expression {
        Ok(match (self.writer.of.starts_with("core::").then_some(&self.head[..]), &self.parts[..]) {
            (Some("Range"), [(_, start), (_, end)]) => format!("{start}..{end}"),
            (Some("RangeInclusive"), [(_, start), (_, end)]) => format!("{start}..={end}"),
            (Some("RangeFrom"), [(_, start)]) => format!("{start}.."),
            (Some("RangeTo"), [(_, end)]) => format!("..{end}"),
            (Some("std::time::Duration"), _) => format!("{}::new({})", self.head, self.list()),
            (_, fields) => format!(
                "{} {{ {} }}",
                self.head,
                Vec::from_iter(fields.iter().map(|(name, value)| format!("{name}: {value}"))).join(", ")
            ),
        })
    }

    fn map(self) -> Expression {
        let entry = |pair: &[(Name, String)]| ("", format!("({}, {})", pair[0].1, pair[1].1));
        Compound { parts: self.parts.chunks_exact(2).map(entry).collect(), ..self }.collection()
    }
}

macro_rules! compounds {
    ($($compound:ident => $end:ident { $($method:ident($($name:ident)?))* })*) => {$(
        impl ser::$compound for Compound<'_> {
            type Ok = String;
            type Error = Misfit;
            $(fn $method<T: Serialize + ?Sized>(&mut self, $($name: Name,)? part: &T) -> Result<(), Misfit> {
                self.push([$($name,)? ""][0], part)
            })*
            fn end(self) -> Expression {
                self.$end()
            }
        }
    )*};
}

compounds! {
    SerializeSeq => collection { serialize_element() }
    SerializeTuple => tuple { serialize_element() }
    SerializeTupleStruct => tuple { serialize_field() }
    SerializeTupleVariant => tuple { serialize_field() }
    SerializeMap => map { serialize_key() serialize_value() }
    SerializeStruct => record { serialize_field(name) }
    SerializeStructVariant => record { serialize_field(name) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::{BTreeMap, BTreeSet};

    #[derive(serde::Serialize)]
    #[serde(rename_all = "snake_case")]
    enum Op {
        TurnAround(Box<Op>),
        Span { keys: std::ops::Range<u8>, end: std::ops::Bound<i8> },
        Many(Vec<u8>, BTreeSet<char>, BTreeMap<String, Option<f32>>, [bool; 2], (u8,)),
    }

    /// Each is written just as it stands here, which shows that it compiles.
    macro_rules! assert_written_back {
        ($($value:expr),*) => {$(
            let squeezed = |text: &str| text.replace(char::is_whitespace, "");
            assert_eq!(squeezed(&expression(&$value, &[]).unwrap()), squeezed(stringify!($value)));
        )*};
    }

    #[test]
    fn a_type_is_named_as_its_own_file_would() {
        assert_eq!(short_name::<(u8, Vec<Option<Op>>)>(), "(u8, Vec<Option<Op>>)");
    }

    #[test]
    fn a_value_is_written_as_its_own_source() {
        assert_written_back!(
            Op::TurnAround(Box::new(Op::Span { keys: 1..3, end: std::ops::Bound::Included(-1) })),
            Op::Many(
                vec![7; 9],
                Default::default(),
                [("\"\n".into(), Some(-f32::NAN))].into_iter().collect(),
                [true, false],
                (1,)
            ),
            Some(std::num::NonZero::new(5).unwrap())
        );
    }
}
