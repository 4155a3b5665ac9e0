//! The `list` command.

use super::arguments::Format;
use crate::error::Result;
use crate::report::page::{Block, Page};
use crate::suite::Suite;
use serde_json::json;

pub(super) fn list(suites: &[Suite], format: Format) -> Result<String> {
    let (mut text, mut entries) = (String::new(), Vec::new());
    for suite in suites {
        let suite = suite.parts()?;
        let candidates = |by_name_only: bool| -> Vec<&str> {
            suite
                .candidates
                .iter()
                .filter(|candidate| candidate.by_name_only == by_name_only)
                .map(|candidate| &*candidate.name)
                .collect()
        };
        let aspects: [(&str, Vec<&str>); 6] = [
            ("candidates", candidates(false)),
            ("by name only", candidates(true)),
            ("ops", suite.ops.kinds.iter().map(|kind| kind.name).collect()),
            ("axes", suite.axes.iter().map(|axis| &*axis.name).collect()),
            ("counters", suite.counters.iter().map(String::as_str).collect()),
            ("workloads", suite.workloads.iter().map(|(name, _)| name.as_str()).collect()),
        ];
        text += &format!("{}\n", suite.name);
        let mut entry = json!({ "name": suite.name });
        for (aspect, names) in aspects {
            if !names.is_empty() {
                text += &format!("  {:14}{}\n", format!("{aspect}:"), names.join(", "));
            }
            entry[aspect.replace(' ', "_")] = json!(names);
        }
        entries.push(entry);
    }
    Ok(match format {
        Format::Text => text,
        Format::Json => format!("{:#}\n", json!({ "suites": entries })),
        Format::Markdown => Page(vec![Block::Verbatim(text.lines().map(String::from).collect())]).markdown(),
    })
}
