//! Finds out how a type writes its variants, by watching what it asks of a deserializer.

use super::Misfit;
use serde::de::{DeserializeOwned, Deserializer, Expected, Visitor};
use std::cell::Cell;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tagging {
    /// Serde's default, with this many variants.
    External(usize),
    /// `#[serde(tag = "…")]`.
    Internal,
    Untagged,
    Other,
}

pub(super) fn tagging<T: DeserializeOwned>() -> Tagging {
    let seen = Cell::new(Tagging::Other);
    drop(T::deserialize(TagWatcher { seen: &seen, is_outermost: true }));
    seen.get()
}

struct TagWatcher<'a> {
    seen: &'a Cell<Tagging>,
    is_outermost: bool,
}

type Name = &'static str;

fn enough<T>() -> Result<T, Misfit> {
    Err(Misfit(String::new()))
}

macro_rules! other {
    ($($method:ident($($argument:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $argument,)* _: V) -> Result<V::Value, Misfit> {
            enough()
        }
    )*};
}

impl<'de> Deserializer<'de> for TagWatcher<'_> {
    type Error = Misfit;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        // These are the words of serde's derived code.
        match (&visitor as &dyn Expected).to_string().as_str() {
            "any value" if self.is_outermost => self.seen.set(Tagging::Untagged),
            words if words.starts_with("internally tagged enum") => self.seen.set(Tagging::Internal),
            _ => {}
        }
        enough()
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: Name, variants: &'static [Name], _: V) -> Result<V::Value, Misfit> {
        self.seen.set(Tagging::External(variants.len()));
        enough()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: Name, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_newtype_struct(TagWatcher { is_outermost: false, ..self })
    }

    other! {
        deserialize_bool() deserialize_char() deserialize_f32() deserialize_f64()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64()
        deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf()
        deserialize_option() deserialize_unit() deserialize_seq() deserialize_map()
        deserialize_identifier() deserialize_ignored_any()
        deserialize_unit_struct(Name) deserialize_tuple(usize) deserialize_tuple_struct(Name, usize)
        deserialize_struct(Name, &'static [Name])
    }
}
