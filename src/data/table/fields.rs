//! All that a schema says, and where two differ.

use super::difference::{Around, Contrast, Difference, Spot};
use crate::data::manner::Manner;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

/// A schema is one too, with no name and no type.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Field {
    pub name: String,
    /// Without its children.
    pub data_type: String,
    pub is_nullable: bool,
    pub metadata: BTreeMap<String, String>,
    pub children: Vec<Field>,
}

/// Those of one answer.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Schemas {
    pub promised: Field,
    /// The answer said so itself. Otherwise `promised` is its first batch's, if it has a batch.
    pub is_declared: bool,
    pub has_batch: bool,
    /// Each other one that a batch has, sorted.
    pub of_odd_batches: Vec<Field>,
}

impl Schemas {
    pub fn difference(&self, candidate: &Schemas) -> Option<Difference> {
        if [self, candidate].iter().any(|side| !side.is_declared && !side.has_batch) {
            return None;
        }
        between([&self.promised, &candidate.promised], "").or_else(|| {
            let ours = self.batch_unlike(candidate);
            between([ours, candidate.batch_unlike(self)], " in one batch")
        })
    }

    /// The schema of one of its batches: if it can be, one that no batch of `other` has.
    fn batch_unlike(&self, other: &Schemas) -> &Field {
        self.of_odd_batches.iter().find(|schema| !other.of_odd_batches.contains(schema)).unwrap_or(&self.promised)
    }
}

fn between(schemas: [&Field; 2], place: &str) -> Option<Difference> {
    let Contrast(what, values) = claim(schemas, "")?;
    let [ours, theirs] = schemas.map(|schema| &schema.children);
    let first = ours.iter().zip(theirs).take_while(|(ours, theirs)| ours == theirs).count();
    let around = |fields: &Vec<Field>| {
        let cells =
            |index: usize| vec![fields[index].name.clone(), fields[index].type_in_full(), fields[index].notes()];
        Around::new(fields.len(), Spot::At(first), cells)
    };
    let head = ["name", "type", "metadata"].map(String::from).into();
    Some(Difference::new(
        Contrast(what + place, values),
        Manner::OtherSchema,
        "field",
        head,
        [ours, theirs].map(around),
    ))
}

/// The first difference of two fields of one name. `path` is empty for a schema.
fn claim(fields @ [ours, theirs]: [&Field; 2], path: &str) -> Option<Contrast> {
    let it = if path.is_empty() { "schema".to_owned() } else { format!("field `{path}`") };
    if ours.data_type != theirs.data_type {
        return Some(Contrast(format!("The type of the {it}"), fields.map(|field| field.data_type.clone())));
    }
    if ours.is_nullable != theirs.is_nullable {
        let word = |field: &Field| if field.is_nullable { "nullable" } else { "not nullable" }.to_owned();
        return Some(Contrast(format!("The {it}"), fields.map(word)));
    }
    let mut children = ours.children.iter().zip(&theirs.children);
    let of_children = names(fields, path)
        .or_else(|| children.find_map(|(ours, theirs)| claim([ours, theirs], &within(path, &ours.name))));
    of_children.or_else(|| {
        let mut keys = ours.metadata.keys().chain(theirs.metadata.keys());
        let key = keys.find(|key| ours.metadata.get(*key) != theirs.metadata.get(*key))?;
        let value = |field: &Field| field.metadata.get(key).map_or("missing".to_owned(), |value| format!("{value:?}"));
        Some(Contrast(format!("The metadata `{key}` of the {it}"), fields.map(value)))
    })
}

/// The first child that is missing, has another name, or stands elsewhere.
fn names(parents: [&Field; 2], path: &str) -> Option<Contrast> {
    let names = parents.map(|parent| Vec::from_iter(parent.children.iter().map(|child| child.name.as_str())));
    let first = (0..names[0].len().max(names[1].len())).find(|&index| names[0].get(index) != names[1].get(index))?;
    let position = |side: usize, name: &str| Some(first + names[side][first..].iter().position(|own| *own == name)?);
    let only_in = |side: usize| names[side].get(first).filter(|name| position(1 - side, name).is_none());
    let field = |name: &str| format!("The field `{}`", within(path, name));
    Some(match (only_in(0), only_in(1)) {
        (Some(ours), Some(theirs)) => Contrast(
            format!("The name of field {}", first + 1),
            [ours, theirs].map(|name| format!("`{}`", within(path, name))),
        ),
        (Some(name), None) => Contrast(field(name), ["present", "missing"].map(String::from)),
        (None, Some(name)) => Contrast(field(name), ["missing", "present"].map(String::from)),
        (None, None) => {
            let name = names[0][first];
            Contrast(field(name), [first, position(1, name)?].map(|index| format!("at position {}", index + 1)))
        }
    })
}

fn within(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

impl Field {
    fn type_in_full(&self) -> String {
        let children = if self.children.is_empty() { String::new() } else { self.children_listed() };
        format!("{}{children}{}", self.data_type, if self.is_nullable { "" } else { " not null" })
    }

    fn children_listed(&self) -> String {
        let child = |child: &Field| format!("{:?} {} {}", child.name, child.type_in_full(), child.notes());
        format!("({})", Vec::from_iter(self.children.iter().map(|it| child(it).trim_end().to_owned())).join(", "))
    }

    fn notes(&self) -> String {
        if self.metadata.is_empty() { String::new() } else { format!("{:?}", self.metadata) }
    }
}

/// As a schema.
impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{} {}", self.children_listed(), self.notes()).trim_end())
    }
}
