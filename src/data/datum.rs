//! An op or a setup with its type erased, so that nothing past the builder is generic.

use super::Act;
use super::rust::{self, Holes};
use super::value::{self, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::any::Any;
use std::rc::Rc;

/// What an op or a setup must be: plain data that serde can write and read back.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an op or a setup",
    note = "add `#[derive(Clone, serde::Serialize, serde::Deserialize)]` to `{Self}`"
)]
pub trait Data: Clone + Serialize + DeserializeOwned + 'static {}

impl<T: Clone + Serialize + DeserializeOwned + 'static> Data for T {}

trait Erased: Any {
    fn write_tree(&self, tree: &mut Value) -> Result<(), value::Misfit>;
    fn first_kind(&self) -> &'static str;
    fn ron(&self) -> ron::Result<String>;
    fn rust(&self, holes: Holes<'_>) -> Result<String, value::Misfit>;
    fn type_name(&self) -> String;
}

impl<T: Data> Erased for T {
    fn write_tree(&self, tree: &mut Value) -> Result<(), value::Misfit> {
        value::overwrite(tree, self).map(|()| value::add_kind(self, tree))
    }

    fn first_kind(&self) -> &'static str {
        value::first_kind_of(self)
    }

    fn rust(&self, holes: Holes<'_>) -> Result<String, value::Misfit> {
        rust::expression(self, holes)
    }

    fn type_name(&self) -> String {
        rust::short_name::<T>()
    }

    fn ron(&self) -> ron::Result<String> {
        ron_options().to_string_pretty(self, ron::ser::PrettyConfig::new().depth_limit(0))
    }
}

/// RON counts several of its own levels for each bracket, so its limit is only a backstop.
pub(crate) fn ron_options() -> ron::Options {
    ron::Options::default().with_recursion_limit(640)
}

/// A value of the harness's own, as RON.
pub(crate) fn one_line(value: &impl Serialize) -> String {
    ron::ser::to_string_pretty(value, ron::ser::PrettyConfig::new().depth_limit(0)).expect("headers are plain data")
}

#[derive(Clone)]
pub(crate) struct Datum {
    item: Rc<dyn Erased>,
    pub kind: &'static str,
    /// It was altered in a way that the generator might never have made, and that no check vouches for.
    pub changed: bool,
    /// Set if it is of the harness's own type, which no code of the suite may be shown.
    pub act: Option<Act>,
}

/// The variant index of an [`Act`] in a tree, which no user's variant has.
const ACT_INDEX: u32 = u32::MAX - 1;

impl From<Act> for Datum {
    fn from(act: Act) -> Datum {
        Datum { act: Some(act), ..Datum::new(act) }
    }
}

impl Datum {
    pub fn new<T: Data>(item: T) -> Datum {
        Datum { kind: value::kind_of(&item), item: Rc::new(item), changed: false, act: None }
    }

    pub fn get<T: 'static>(&self) -> &T {
        let item: &dyn Any = &*self.item;
        item.downcast_ref().expect("the builder gives each suite one op type and one setup type")
    }

    pub fn fault(&self) -> Option<super::Fault> {
        if let Some(Act::InjectFault(fault)) = self.act { Some(fault) } else { None }
    }

    /// Whether one is a clone of the other.
    pub fn is(&self, other: &Datum) -> bool {
        Rc::ptr_eq(&self.item, &other.item)
    }

    /// A copy that `edit` has worked on.
    pub fn map<T: Data>(&self, edit: impl FnOnce(&mut T)) -> Datum {
        let mut item = self.get::<T>().clone();
        edit(&mut item);
        Datum { changed: self.changed, ..Datum::new(item) }
    }

    pub fn tree(&self) -> Value {
        let mut tree = Value::Unit;
        self.write_tree(&mut tree);
        tree
    }

    /// Over the tree of a like op, this allocates nothing.
    pub fn write_tree(&self, tree: &mut Value) {
        if self.act.is_some() {
            *tree = Value::Variant(ACT_INDEX, self.kind, Value::Unit.into());
        } else if self.item.write_tree(tree).is_err() {
            // What cannot be serialized is reported by `try_text` when the generator is sampled.
            *tree = Value::Unit;
        }
    }

    pub fn rust(&self, holes: Holes<'_>) -> super::Result<String> {
        self.item.rust(holes).map_err(super::Error::new)
    }

    /// Its kind in cost records of version 1, which knew only of the outermost variant.
    pub fn first_kind(&self) -> &'static str {
        self.item.first_kind()
    }

    pub fn type_name(&self) -> String {
        self.item.type_name()
    }

    /// One line of RON.
    pub fn try_text(&self) -> ron::Result<String> {
        let text = self.item.ron()?;
        // RON leaves a `char` unescaped, which could break the line.
        let plain = |c: char| c.is_ascii() && !c.is_ascii_control();
        if text.chars().all(plain) {
            return Ok(text);
        }
        let mut line = String::new();
        for c in text.chars() {
            if plain(c) { line.push(c) } else { line.extend(c.escape_debug()) }
        }
        Ok(line)
    }

    pub fn text(&self) -> String {
        self.try_text().unwrap_or_else(|error| format!("/* {error} */"))
    }
}

/// The ways back into one user type.
#[derive(Clone, Copy)]
pub(crate) struct Codec {
    pub parse: fn(&str) -> ron::error::SpannedResult<Datum>,
    pub build: fn(&Value) -> Option<Datum>,
}

impl Codec {
    pub fn of<T: Data>() -> Codec {
        Codec {
            parse: |text| ron_options().from_str::<T>(text).map(Datum::new),
            build: |tree| value::from_value::<T>(value::without_kind(tree)).ok().map(Datum::new),
        }
    }
}

impl Codec {
    /// Also reads the harness's own ops.
    pub fn of_ops<T: Data>() -> Codec {
        let parse = |text: &str| {
            (Codec::of::<T>().parse)(text).or_else(|error| ron::from_str::<Act>(text).map(Datum::from).or(Err(error)))
        };
        Codec { parse, ..Codec::of::<T>() }
    }
}
