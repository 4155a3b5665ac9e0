//! The `list` command.

use super::output::Format;
use crate::api::Suite;
use crate::data::text::printable;
use crate::generate::Sampled;
use crate::report::page::{Block, Page};
use serde_json::json;

fn aspects(suite: &Sampled) -> [(&'static str, Vec<&str>); 6] {
    let candidates = |by_name_only: bool| {
        let chosen = suite.candidates.iter().filter(|candidate| candidate.by_name_only == by_name_only);
        chosen.map(|candidate| &*candidate.name).collect()
    };
    [
        ("candidates", candidates(false)),
        ("by name only", candidates(true)),
        ("ops", suite.ops.kinds.iter().map(|kind| kind.name).collect()),
        ("axes", suite.axes.iter().map(|axis| &*axis.name).collect()),
        ("counters", suite.counters.iter().map(|counter| counter.name.as_str()).collect()),
        ("workloads", suite.workloads.iter().map(|(name, _)| name.as_str()).collect()),
    ]
}

pub(super) fn list(suites: &[Suite], format: Format) -> String {
    let mut text = String::new();
    let mut entries = Vec::new();
    for suite in suites {
        let error = suite.runnable().err().map(|error| error.to_string());
        let mut entry = json!({ "name": suite.name(), "error": error });
        text += &format!("{}\n", suite.name());
        text.extend(error.map(|error| format!("  {:14}{error}\n", "CANNOT RUN:")));
        for (aspect, names) in suite.sampled().into_iter().flat_map(aspects) {
            if !names.is_empty() {
                text += &format!("  {:14}{}\n", format!("{aspect}:"), names.join(", "));
            }
            entry[aspect.replace(' ', "_")] = json!(names);
        }
        entries.push(entry);
    }
    match format {
        Format::Text => printable(&text),
        Format::Json => format!("{:#}\n", json!({ "suites": entries })),
        Format::Markdown => Page(vec![Block::Verbatim(text.lines().map(String::from).collect())]).markdown(),
    }
}
