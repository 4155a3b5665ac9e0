//! Chooses a type that can be generated for each argument of a method.

use super::api::{Function, last_name, list, text};
use serde_json::Value;

/// The types of std that can be generated, as a test names them.
const KNOWN: [(&str, &str); 7] = [
    ("String", "String"),
    ("Vec", "Vec"),
    ("Box", "Box"),
    ("Option", "Option"),
    ("Bound", "std::ops::Bound"),
    ("Range", "std::ops::Range"),
    ("NonZeroU8", "std::num::NonZeroU8"),
];

pub struct Types<'a> {
    pub function: &'a Function<'a>,
    /// The subject's own type arguments.
    pub arguments: &'a [String],
}

/// The type arguments of a path.
pub fn arguments_of(path: &Value) -> impl Iterator<Item = &Value> {
    list(&path["args"]["angle_bracketed"]["args"])
        .iter()
        .filter(|argument| argument.get("lifetime").is_none())
        .map(|argument| &argument["type"])
}

impl Types<'_> {
    pub fn written(&self, of: &Value) -> Option<String> {
        let all = |types: &mut dyn Iterator<Item = &Value>| types.map(|of| self.owned(of)).collect::<Option<Vec<_>>>();
        let (kind, inner) = of.as_object()?.iter().next()?;
        match kind.as_str() {
            "primitive" => Some(text(inner).to_owned()),
            "borrowed_ref" if inner["is_mutable"] != true => Some(format!("&{}", self.written(&inner["type"])?)),
            "slice" => Some(format!("[{}]", self.owned(inner)?)),
            "array" => Some(format!("[{}; {}]", self.owned(&inner["type"])?, text(&inner["len"]))),
            "tuple" => Some(format!("({})", all(&mut list(inner).iter())?.join(", "))),
            "generic" => self.parameter(text(inner)),
            "impl_trait" => self.within(&Vec::from_iter(list(inner))),
            "resolved_path" => {
                let (_, path) = KNOWN.iter().find(|(name, _)| *name == last_name(inner))?;
                let arguments = all(&mut arguments_of(inner))?;
                Some(if arguments.is_empty() {
                    (*path).to_owned()
                } else {
                    format!("{path}<{}>", arguments.join(", "))
                })
            }
            _ => None,
        }
    }

    fn owned(&self, of: &Value) -> Option<String> {
        let written = self.written(of).filter(|written| !written.starts_with('&'))?;
        Some(match written.strip_prefix('[').and_then(|slice| slice.strip_suffix(']')) {
            Some(item) if of.get("slice").is_some() => format!("Vec<{item}>"),
            _ if written == "str" => "String".to_owned(),
            _ => written,
        })
    }

    fn parameter(&self, name: &str) -> Option<String> {
        let of_subject =
            arguments_of(&self.function.block["for"]["resolved_path"]).position(|of| of["generic"] == name);
        match of_subject {
            Some(index) => self.arguments.get(index).cloned(),
            None if name == "Self" => None,
            None => self.within(&self.bounds(name)),
        }
    }

    /// What the method and its `impl` ask of a type parameter.
    fn bounds(&self, name: &str) -> Vec<&Value> {
        let mut bounds = Vec::new();
        for generics in [self.function.function, self.function.block].map(|item| &item["generics"]) {
            let declared = list(&generics["params"]).iter().filter(|parameter| parameter["name"] == name);
            bounds.extend(declared.flat_map(|parameter| list(&parameter["kind"]["type"]["bounds"])));
            let clauses = list(&generics["where_predicates"]).iter().map(|clause| &clause["bound_predicate"]);
            bounds.extend(
                clauses.filter(|clause| clause["type"]["generic"] == name).flat_map(|clause| list(&clause["bounds"])),
            );
        }
        bounds
    }

    /// With no telling bound it is taken for a key, as `Q` is in `K: Borrow<Q>`.
    fn within(&self, bounds: &[&Value]) -> Option<String> {
        for bound in bounds.iter().map(|bound| &bound["trait_bound"]["trait"]) {
            let inner = || self.owned(arguments_of(bound).next()?);
            match last_name(bound) {
                "Fn" | "FnMut" | "FnOnce" => return None,
                "AsRef" | "Into" | "Borrow" => return inner(),
                "ToString" => return Some("String".to_owned()),
                "RangeBounds" => return Some(format!("std::ops::Range<{}>", inner()?)),
                "IntoIterator" => {
                    let item = &bound["args"]["angle_bracketed"]["constraints"][0]["binding"]["equality"]["type"];
                    return Some(format!("Vec<{}>", self.owned(item)?));
                }
                _ => {}
            }
        }
        Some(self.arguments.first().map_or("u32", String::as_str).to_owned())
    }

    /// The method's type arguments, if only its answer has one of them, as in `get<V>(key: &str) -> Option<V>`.
    pub fn given(&self) -> Option<String> {
        let function = self.function.function;
        let mentions =
            |part: &str, name: &str| function["sig"][part].to_string().contains(&format!("\"generic\":{name:?}"));
        let each = list(&function["generics"]["params"])
            .iter()
            .filter(|parameter| parameter["kind"]["type"]["is_synthetic"] == false)
            .map(|parameter| text(&parameter["name"]))
            .map(
                |name| if mentions("output", name) && !mentions("inputs", name) { self.parameter(name) } else { None },
            );
        let each: Vec<Option<String>> = each.collect();
        let written = || Vec::from_iter(each.iter().map(|of| of.as_deref().unwrap_or("_"))).join(", ");
        each.iter().any(Option::is_some).then(written)
    }

    /// Whether it takes a path, by itself or by a bound.
    pub fn is_path(&self, of: &Value) -> bool {
        let bounds = serde_json::json!([of, self.bounds(text(&of["generic"]))]).to_string();
        ["Path\"", "PathBuf\""].iter().any(|name| bounds.contains(name))
    }
}
