//! What went wrong after a fault, as text.

use super::Finding;
use crate::data::text::{clip, counted};
use crate::data::{Cause, Damage, Fault, Outage, Recovery};

/// The calls shown before the fault, and after it.
const CALLS_BEFORE: usize = 8;
const CALLS_AFTER: usize = 3;

impl Finding {
    pub(super) fn recovery_headline(&self, Recovery { outage, damage, is_in_first_open, .. }: &Recovery) -> String {
        let fault = match outage.fault {
            Fault::Kill => "A kill",
            Fault::Power => "A loss of power",
            Fault::Names => "A loss of power that takes unsynced names",
            Fault::Errors => "An I/O error",
        };
        let op = match self.op_kind() {
            Some(kind) => format!("`{kind}`"),
            None if *is_in_first_open => "the very first open".to_owned(),
            None => "recovery".to_owned(),
        };
        let when = match (outage.fault, outage.is_acknowledged) {
            (Fault::Errors, true) => format!("in {op}, which reports success,"),
            (_, true) => format!("after {op}"),
            (_, false) => format!("in {op}"),
        };
        let what = match damage {
            Damage::Lost(op) => format!("loses `{}`, which had returned", clip(op, 60)),
            Damage::Torn => "leaves a state that never was".to_owned(),
            Damage::Misreported => "gives an answer that is neither right nor an error".to_owned(),
            Damage::Unopenable => "leaves files that do not open".to_owned(),
            Damage::Stops => "leaves files on which the candidate stops".to_owned(),
        };
        format!("{fault} {when} {what}.")
    }

    pub(super) fn recovery_evidence(&self, Recovery { outage, shown, .. }: &Recovery) -> Vec<String> {
        let Outage { fault, calls, at, detail, .. } = outage;
        let mut lines = Vec::from_iter(self.first_difference(shown));
        lines.extend(self.evidence_of(shown));
        if let Cause::Panic { location: Some(location), .. } = shown {
            lines.push(format!("at {location}"));
        }
        let start = at.saturating_sub(CALLS_BEFORE);
        let end = calls.len().min(at + CALLS_AFTER);
        let mut listed: Vec<String> = calls[start..end].iter().map(|call| format!("  {}", clip(call, 100))).collect();
        match listed.get_mut(at - start).filter(|_| *fault == Fault::Errors) {
            Some(call) => *call += &format!("   ← {detail}"),
            None => listed.insert(at - start, format!("  ← the crash: {detail}")),
        }
        let after = if start > 0 { format!(", after {start} more") } else { String::new() };
        lines.extend([
            String::new(),
            if calls.is_empty() { "It made no call:".to_owned() } else { format!("Its calls{after}:") },
        ]);
        lines.extend(
            listed
                .into_iter()
                .chain((end < calls.len()).then(|| format!("  … and {}", counted((calls.len() - end) as u64, "call")))),
        );
        lines
    }
}
