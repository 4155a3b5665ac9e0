//! From a user's type to a tree.

use super::{IntType, Misfit, PICK_INDEX, PICK_TYPE, Value};
use serde::ser::{self, Serialize};

pub(crate) fn to_value<T: Serialize + ?Sized>(item: &T) -> Result<Value, Misfit> {
    let mut tree = Value::Unit;
    overwrite(&mut tree, item).map(|()| tree)
}

/// Where `tree` has the right shape already, this allocates nothing.
pub(crate) fn overwrite<T: Serialize + ?Sized>(tree: &mut Value, item: &T) -> Written {
    item.serialize(Writer(tree))
}

type Written = Result<(), Misfit>;
type Name = &'static str;

struct Writer<'t>(&'t mut Value);

/// The fields of a value of this shape, which it is given if it has another.
macro_rules! shaped {
    ($value:expr, $shape:pat => $fields:expr, $empty:expr) => {{
        #[allow(unused_variables, reason = "only the shape is asked")]
        if !matches!($value, $shape) {
            *$value = $empty;
        }
        let $shape = $value else { unreachable!("it was just given this shape") };
        $fields
    }};
}

impl<'t> Writer<'t> {
    #[inline]
    fn put(self, value: Value) -> Written {
        *self.0 = value;
        Ok(())
    }

    #[inline]
    fn payload(self, index: u32, name: Name) -> Writer<'t> {
        let fields = shaped!(self.0, Value::Variant(a, b, c) => (a, b, c), Value::Variant(0, "", Value::Unit.into()));
        *fields.0 = index;
        *fields.1 = name;
        Writer(fields.2)
    }
}

macro_rules! integers {
    ($($method:ident: $int:ty),*) => {$(
        #[inline]
        fn $method(self, number: $int) -> Written {
            let int = IntType { bits: <$int>::BITS as u8, signed: <$int>::MIN != 0 };
            match self.0 {
                // This spares a call to drop what was there.
                Value::Int(old, of) => (*old, *of) = (number.into(), int),
                other => *other = Value::Int(number.into(), int),
            }
            Ok(())
        }
    )*};
}

impl<'t> ser::Serializer for Writer<'t> {
    type Ok = ();
    type Error = Misfit;
    type SerializeSeq = Parent<'t>;
    type SerializeTuple = Parent<'t>;
    type SerializeTupleStruct = Parent<'t>;
    type SerializeTupleVariant = Parent<'t>;
    type SerializeMap = Parent<'t>;
    type SerializeStruct = Named<'t>;
    type SerializeStructVariant = Named<'t>;

    integers!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128);
    integers!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64);

    fn serialize_u128(self, number: u128) -> Written {
        let int = IntType { bits: 128, signed: false };
        self.put(i128::try_from(number).map_or(Value::Huge(number), |small| Value::Int(small, int)))
    }
    fn serialize_bool(self, flag: bool) -> Written {
        self.put(Value::Bool(flag))
    }
    fn serialize_f32(self, number: f32) -> Written {
        self.serialize_f64(number.into())
    }
    fn serialize_f64(self, number: f64) -> Written {
        // A case file keeps the sign of a NaN but has no way to write its payload.
        let number = if number.is_nan() { f64::NAN.copysign(number) } else { number };
        self.put(Value::Float(number.to_bits()))
    }
    fn serialize_char(self, c: char) -> Written {
        self.put(Value::Char(c))
    }
    fn serialize_str(self, text: &str) -> Written {
        text.clone_into(shaped!(self.0, Value::Text(old) => old, Value::Text(String::new())));
        Ok(())
    }
    fn serialize_bytes(self, bytes: &[u8]) -> Written {
        bytes.clone_into(shaped!(self.0, Value::Bytes(old) => old, Value::Bytes(Vec::new())));
        Ok(())
    }
    fn serialize_none(self) -> Written {
        self.put(Value::Option(Vec::new()))
    }
    fn serialize_some<T: Serialize + ?Sized>(self, item: &T) -> Written {
        overwrite(Parent::new(shaped!(self.0, Value::Option(all) => all, Value::Option(Vec::new())), 1).next(), item)
    }
    fn serialize_unit(self) -> Written {
        self.put(Value::Unit)
    }
    fn serialize_unit_struct(self, _: Name) -> Written {
        self.put(Value::Unit)
    }
    fn serialize_unit_variant(self, _: Name, index: u32, name: Name) -> Written {
        self.payload(index, name).put(Value::Unit)
    }
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, item: &T) -> Written {
        overwrite(shaped!(self.0, Value::Newtype(inner) => inner, Value::Newtype(Value::Unit.into())), item)
    }
    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, of: Name, index: u32, name: Name, item: &T) -> Written {
        item.serialize(self.payload(if of == PICK_TYPE { PICK_INDEX } else { index }, name))
    }
    fn serialize_seq(self, length: Option<usize>) -> Result<Parent<'t>, Misfit> {
        Ok(Parent::new(shaped!(self.0, Value::List(all) => all, Value::List(Vec::new())), length.unwrap_or(0)))
    }
    #[inline]
    fn serialize_tuple(self, length: usize) -> Result<Parent<'t>, Misfit> {
        Ok(Parent::new(shaped!(self.0, Value::Tuple(all) => all, Value::Tuple(Vec::new())), length))
    }
    fn serialize_tuple_struct(self, _: Name, length: usize) -> Result<Parent<'t>, Misfit> {
        self.serialize_tuple(length)
    }
    #[inline]
    fn serialize_tuple_variant(self, _: Name, index: u32, name: Name, length: usize) -> Result<Parent<'t>, Misfit> {
        self.payload(index, name).serialize_tuple(length)
    }
    fn serialize_map(self, length: Option<usize>) -> Result<Parent<'t>, Misfit> {
        Ok(Parent::new(shaped!(self.0, Value::Map(all) => all, Value::Map(Vec::new())), length.unwrap_or(0)))
    }
    fn serialize_struct(self, _: Name, length: usize) -> Result<Named<'t>, Misfit> {
        let (names, all) = shaped!(self.0, Value::Record(a, b) => (a, b), Value::Record(Vec::new(), Vec::new()));
        names.clear();
        Ok(Named(names, Parent::new(all, length)))
    }
    fn serialize_struct_variant(self, of: Name, index: u32, name: Name, length: usize) -> Result<Named<'t>, Misfit> {
        self.payload(index, name).serialize_struct(of, length)
    }
}

/// A value whose children are still arriving.
struct Parent<'t> {
    children: &'t mut Vec<Value>,
    written: usize,
}

struct Named<'t>(&'t mut Vec<Name>, Parent<'t>);

impl<'t> Parent<'t> {
    #[inline]
    fn new(children: &'t mut Vec<Value>, length: usize) -> Self {
        children.reserve_exact(length.saturating_sub(children.len()));
        Parent { children, written: 0 }
    }

    #[inline]
    fn next(&mut self) -> &mut Value {
        if self.written == self.children.len() {
            self.children.push(Value::Unit);
        }
        self.written += 1;
        &mut self.children[self.written - 1]
    }

    #[inline]
    fn finish(self) -> Written {
        self.children.truncate(self.written);
        Ok(())
    }
}

macro_rules! unnamed_children {
    ($($compound:ident::$method:ident),*) => {$(
        impl ser::$compound for Parent<'_> {
            type Ok = ();
            type Error = Misfit;
            fn $method<T: Serialize + ?Sized>(&mut self, child: &T) -> Written {
                overwrite(self.next(), child)
            }
            #[inline]
            fn end(self) -> Written {
                self.finish()
            }
        }
    )*};
}

unnamed_children!(
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
);

macro_rules! named_children {
    ($($compound:ident),*) => {$(
        impl ser::$compound for Named<'_> {
            type Ok = ();
            type Error = Misfit;
            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: Name, child: &T) -> Written {
                self.0.push(name);
                overwrite(self.1.next(), child)
            }
            fn end(self) -> Written {
                self.1.finish()
            }
        }
    )*};
}

named_children!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Parent<'_> {
    type Ok = ();
    type Error = Misfit;
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written {
        Writer(self.next()).put(Value::Tuple(vec![to_value(key)?, Value::Unit]))
    }
    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        overwrite(&mut self.children[self.written - 1].children_mut()[1], value)
    }
    fn end(self) -> Written {
        self.finish()
    }
}
