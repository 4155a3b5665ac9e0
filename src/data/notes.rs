//! What a run has to say, short of a finding.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Weight {
    Remark,
    /// Something was left unchecked without failing the run. It gets past a test's capture.
    Warning,
    /// The suite asks for something that the run could not judge. With no finding, that is an error.
    Unjudged,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Notes(Vec<(Weight, String)>);

impl Notes {
    pub fn add(&mut self, weight: Weight, text: impl Into<String>) {
        self.0.push((weight, text.into()));
    }

    pub fn remark(&mut self, text: impl Into<String>) {
        self.add(Weight::Remark, text);
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.add(Weight::Warning, text);
    }

    pub fn unjudged(&mut self, text: impl Into<String>) {
        self.add(Weight::Unjudged, text);
    }

    pub fn add_all(&mut self, weight: Weight, texts: impl IntoIterator<Item = String>) {
        self.0.extend(texts.into_iter().map(|text| (weight, text)));
    }

    pub fn of(&self, weight: Weight) -> impl Iterator<Item = &String> {
        self.0.iter().filter(move |(own, _)| *own == weight).map(|(_, text)| text)
    }

    pub fn has(&self, text: &str) -> bool {
        self.0.iter().any(|(_, own)| own == text)
    }

    pub fn take(&mut self, weight: Weight) -> Vec<String> {
        self.0.extract_if(.., |(own, _)| *own == weight).map(|(_, text)| text).collect()
    }

    /// Adds those of one candidate among several, and names it in all but the remarks.
    pub fn append(&mut self, other: Notes, candidate: Option<&str>) {
        for (weight, text) in other.0 {
            let name = candidate.filter(|_| weight != Weight::Remark);
            self.add(weight, name.map_or(text.clone(), |name| format!("`{name}`: {text}")));
        }
    }
}
