//! Finds a type and its methods in rustdoc's JSON. That is read loosely, since its format is not stable.

use crate::process::Result;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

pub struct Crate<'a> {
    name: &'a str,
    json: &'a Value,
}

pub struct Subject<'a> {
    pub name: String,
    /// By which a test names it.
    pub path: String,
    /// The type arguments that the user gave.
    pub arguments: Option<Vec<String>>,
    pub parameters: &'a [Value],
    pub has_default: bool,
    pub functions: Vec<Function<'a>>,
    /// A value of each of the crate's other types that has an obvious one, by the type's name.
    pub settings: BTreeMap<String, String>,
}

pub struct Function<'a> {
    pub name: &'a str,
    pub docs: &'a str,
    pub is_deprecated: bool,
    pub function: &'a Value,
    /// The `impl` that it is in.
    pub block: &'a Value,
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The last part of a path to a type or a trait.
pub fn last_name(path: &Value) -> &str {
    text(&path["path"]).rsplit("::").next().unwrap_or_default()
}

impl<'a> Crate<'a> {
    pub fn new(name: &'a str, json: &'a Value) -> Self {
        Crate { name, json }
    }

    fn item(&self, id: &Value) -> &'a Value {
        &self.json["index"][id.to_string()]
    }

    /// Each public struct and enum with a path to it, the shortest paths first.
    fn types(&self) -> Vec<(String, &'a Value)> {
        let mut types = Vec::new();
        let mut seen = BTreeSet::new();
        let mut modules = VecDeque::from([(self.name.to_owned(), self.item(&self.json["root"]))]);
        while let Some((path, module)) = modules.pop_front() {
            if !seen.insert(module["id"].to_string()) {
                continue;
            }
            for item in list(&module["inner"]["module"]["items"]).iter().map(|id| self.item(id)) {
                let import = &item["inner"]["use"];
                let (name, item) =
                    if import.is_null() { (&item["name"], item) } else { (&import["name"], self.item(&import["id"])) };
                let inner = &item["inner"];
                let own_path = format!("{path}::{}", text(name));
                if import["is_glob"] == true {
                    modules.push_front((path.clone(), item));
                } else if inner["module"].is_object() && inner["module"]["is_stripped"] != true {
                    modules.push_back((own_path, item));
                } else {
                    types.extend(
                        ["struct", "enum"].iter().filter_map(|kind| Some((own_path.clone(), inner.get(kind)?))),
                    );
                }
            }
        }
        types
    }

    fn has_default(&self, declared: &Value) -> bool {
        list(&declared["impls"]).iter().any(|id| last_name(&self.item(id)["inner"]["impl"]["trait"]) == "Default")
    }

    /// Its default, or else its first variant without fields.
    fn obvious_value(&self, path: &str, declared: &Value) -> Option<String> {
        if self.has_default(declared) {
            return Some(format!("{path}::default()"));
        }
        let mut variants = list(&declared["variants"]).iter().map(|id| self.item(id));
        let plain = variants.find(|variant| variant["inner"]["variant"]["kind"] == "plain")?;
        Some(format!("{path}::{}", text(&plain["name"])))
    }

    /// `wanted` may have a path and type arguments, as in `map::Tree<u64, String>`.
    pub fn subject(&self, wanted: Option<&str>) -> Result<Subject<'a>> {
        let types = self.types();
        let wanted = wanted.unwrap_or_default();
        let (path, arguments) =
            wanted.split_once('<').map_or((wanted, None), |(path, rest)| (path, rest.strip_suffix('>')));
        let found = types.iter().find(|(full, _)| format!("::{full}").ends_with(&format!("::{path}")));
        let Some((path, declared)) = found else {
            let names =
                Vec::from_iter(BTreeSet::from_iter(types.iter().filter_map(|(path, _)| path.rsplit("::").next())));
            let what =
                if path.is_empty() { "name a type".to_owned() } else { format!("there is no public type `{path}`") };
            return Err(format!("{what}; `{}` has these: {}", self.name, names.join(", ")));
        };
        let blocks = || list(&declared["impls"]).iter().map(|id| &self.item(id)["inner"]["impl"]);
        let functions = blocks().filter(|block| block["trait"].is_null()).flat_map(|block| {
            list(&block["items"]).iter().map(|id| self.item(id)).filter_map(move |item| {
                let name = text(&item["name"]);
                let docs = text(&item["docs"]);
                let is_deprecated = !item["deprecation"].is_null();
                Some(Function { name, docs, is_deprecated, function: item["inner"].get("function")?, block })
            })
        });
        // In reverse, so that the shortest path stays.
        let settings =
            types.iter().rev().filter(|(_, other)| other != declared).filter_map(|(path, other)| {
                Some((path.rsplit("::").next()?.to_owned(), self.obvious_value(path, other)?))
            });
        Ok(Subject {
            name: path.rsplit("::").next().unwrap_or_default().to_owned(),
            path: path.clone(),
            arguments: arguments.map(split_at_commas),
            parameters: list(&declared["generics"]["params"]),
            has_default: self.has_default(declared),
            settings: settings.collect(),
            functions: functions.collect(),
        })
    }
}

/// But for those within brackets.
fn split_at_commas(types: &str) -> Vec<String> {
    let mut depth = 0;
    let is_between = |c: char| {
        depth += i32::from("<([".contains(c)) - i32::from(">)]".contains(c));
        c == ',' && depth == 0
    };
    types.split(is_between).map(|part| part.trim().to_owned()).collect()
}
