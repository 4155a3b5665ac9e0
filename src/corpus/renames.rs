//! The names that saved ops and axes have now.

use crate::generate::Sampled;
use std::collections::BTreeMap;

pub(super) struct Renames<'a> {
    suite: &'a Sampled,
    kinds: BTreeMap<String, &'static str>,
}

impl<'a> Renames<'a> {
    /// An op shows its new name when it is read through an alias.
    pub fn shown_by<'t>(suite: &'a Sampled, ops: impl IntoIterator<Item = &'t String>) -> Self {
        let renamed = |text: &String| {
            let old = text.split('(').next().filter(|old| suite.ops.kind_index(old).is_none())?;
            Some((old.to_owned(), (suite.op_generator.codec.parse)(text).ok()?.kind))
        };
        Renames { suite, kinds: ops.into_iter().filter_map(renamed).collect() }
    }

    pub fn kind(&self, old: &str) -> String {
        self.kinds.get(old).copied().unwrap_or(old).to_owned()
    }

    /// A derived axis is named after its kinds of op.
    pub fn axis(&self, old: &str) -> String {
        let axes = || self.suite.axes.iter();
        let by_former_name = || axes().find(|axis| axis.former_names.iter().any(|name| name == old));
        if let Some(axis) = axes().find(|axis| axis.name == old).or_else(by_former_name) {
            return axis.name.clone();
        }
        let (kinds, rest) = old.split_at(old.find(',').unwrap_or(old.len()));
        Vec::from_iter(kinds.split('+').map(|kind| self.kind(kind))).join("+") + rest
    }
}
