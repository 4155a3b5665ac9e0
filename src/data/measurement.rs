//! What a stream cost on one number of bystanders.

use super::Class;
use serde::{Deserialize, Deserializer, Serialize};
use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// The kind of an op, and the shape that the suite gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub(crate) struct Label {
    pub kind: &'static str,
    pub shape: &'static str,
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.shape.is_empty() { f.write_str(self.kind) } else { write!(f, "{} ({})", self.kind, self.shape) }
    }
}

/// As a worker sends it.
#[derive(Deserialize)]
struct SentLabel {
    kind: String,
    shape: String,
}

impl<'de> Deserialize<'de> for Label {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Label, D::Error> {
        SentLabel::deserialize(deserializer).map(|SentLabel { kind, shape }| Label::new(&kind, &shape))
    }
}

impl Label {
    /// A suite has few labels, so each name is kept for good.
    pub fn new(kind: &str, shape: &str) -> Label {
        static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
        let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        let [kind, shape] = [kind, shape].map(|name| {
            let name = names.get(name).copied().unwrap_or_else(|| name.to_owned().leak());
            names.insert(name);
            name
        });
        Label { kind, shape }
    }

    /// Reads one from a file, which has it as `Display` writes it.
    pub fn of_text(text: &str) -> Label {
        let parts = text.strip_suffix(')').and_then(|text| text.split_once(" ("));
        let (kind, shape) = parts.unwrap_or((text, ""));
        Label::new(kind, shape)
    }
}

/// For `#[serde(with)]`, in a file that people read.
pub(crate) mod label_as_text {
    use super::Label;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(label: &Label, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(label)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Label, D::Error> {
        String::deserialize(deserializer).map(|text| Label::of_text(&text))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Measurement {
    pub size: usize,
    /// What loading the bystanders cost, on each counter.
    pub load: Vec<u64>,
    /// What the stream cost, on the dearest counter that is not of bytes.
    pub stream: u64,
    /// What it took to measure, as the CPU time that its counts stand for.
    pub work: Duration,
    pub ops: Vec<MeasuredOp>,
}

impl Measurement {
    /// What the size after this one will take, going by the one before too. That is from 4 to 16 times the last rise.
    pub fn next_work(&self, before: &Measurement) -> Duration {
        let gain = self.work.div_duration_f64(before.work.max(Duration::from_nanos(1))).clamp(4.0, 16.0);
        self.work + self.work.saturating_sub(before.work).mul_f64(gain)
    }

    /// The mean cost of these ops.
    pub fn mean(&self, ops: &[usize], counter: usize) -> f64 {
        ops.iter().map(|&op| self.ops[op].counts[counter] as f64).sum::<f64>() / ops.len() as f64
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct MeasuredOp {
    pub label: Label,
    pub counts: Vec<u64>,
    /// The class that it is held to on each counter, if any.
    pub allowed: Vec<Option<Class>>,
    /// In words, plus the rows that the suite says it handled.
    pub answer_size: u64,
    pub answer_hash: u64,
    pub answer_start: String,
    pub notes: Vec<String>,
}
