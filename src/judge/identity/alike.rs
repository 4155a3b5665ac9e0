//! Which failures count as one, going by how they look.

use crate::corpus::CaseFile;
use crate::data::{Case, Cause, Failure, Kind, Panic};
use std::collections::BTreeSet;

const MOST_WORDS: usize = 24;

/// The same kind, op, counter and panic line. Growth on counters that rise together is one scan, and so is
/// one panic that several ops run into.
pub(crate) fn is_alike(earlier: &Failure, failure: &Failure) -> bool {
    let in_same_op = earlier.op_kind == failure.op_kind || earlier.op_kind.is_none() || failure.op_kind.is_none();
    match (&earlier.cause, &failure.cause) {
        (Cause::Growth(ours), Cause::Growth(theirs)) => {
            in_same_op
                && (ours.growing_counters().any(|counter| *counter == theirs.counter.name)
                    || theirs.growing_counters().any(|counter| *counter == ours.counter.name))
        }
        (Cause::Panic { message: ours, location: Some(_), .. }, Cause::Panic { message: theirs, .. }) => {
            earlier.same_as(failure) && (in_same_op || words(ours).eq(words(theirs)))
        }
        // A worker that is lost while it loads bystanders does not say in which op.
        _ if earlier.is_stop() => in_same_op && earlier.in_op(failure.op_kind.clone()).same_as(failure),
        _ => earlier.same_as(failure),
    }
}

/// Whether `failure` may be the known one: alike, wrong in the same manner, and in no worse a class.
pub(crate) fn may_be_known(known: &Failure, failure: &Failure) -> bool {
    is_alike(known, failure)
        && std::mem::discriminant(&known.cause) == std::mem::discriminant(&failure.cause)
        && known.mismatch().zip(failure.mismatch()).is_none_or(|(ours, theirs)| ours.manner.may_be(theirs.manner))
        && known.growth().zip(failure.growth()).is_none_or(|(ours, theirs)| theirs.found <= ours.found)
}

/// The same, and the two messages differ only by what each has from its own case, such as a key.
pub(crate) fn fails_the_same(known: (&Case, &Failure), other: (&Case, &Failure)) -> bool {
    let is_explained = |(case, failure): (&Case, &Failure), (_, by): (&Case, &Failure)| {
        let shared: BTreeSet<&str> = words(message(by)).collect();
        let own: Vec<&str> = words(message(failure)).filter(|word| !shared.contains(word)).collect();
        own.is_empty() || {
            let values = values(case);
            own.iter().all(|word| values.contains(word))
        }
    };
    may_be_known(known.1, other.1) && is_explained(known, other) && is_explained(other, known)
}

/// How a case fails, in a form that is the same each time that it does so: the wrong answer, or the message.
pub(crate) fn sign(failure: &Failure) -> Option<String> {
    match &failure.cause {
        Cause::Mismatch(mismatch) => Some(mismatch.excerpts[1].clone()),
        Cause::Crash { how, .. } => Some(how.clone()),
        _ => Some(Vec::from_iter(words(message(failure)).take(MOST_WORDS)).join(" ")).filter(|text| !text.is_empty()),
    }
}

/// An answer may have its items in any order.
pub(crate) fn is_same_sign(ours: &str, theirs: &str) -> bool {
    let sorted = |text: &str| {
        let mut pieces = Vec::from_iter(text.split(|c: char| !c.is_alphanumeric()).map(str::to_owned));
        pieces.sort();
        pieces
    };
    sorted(ours) == sorted(theirs)
}

/// A new fault may make a marked case fail in another way, or sooner.
pub(crate) fn is_as_marked(file: &CaseFile, failure: &Failure) -> bool {
    let is_at_end = failure.growth().is_some() || failure.step().is_none_or(|step| step + 1 == file.case.ops.len());
    let is_of_kind = file.kind.is_none_or(|kind| kind == failure.cause.kind());
    shows(file.shows.as_deref(), failure) && (file.kind == Some(Kind::Flaky) || (is_of_kind && is_at_end))
}

/// Whether `failure` is as a file says, if it does.
pub(crate) fn shows(saved: Option<&str>, failure: &Failure) -> bool {
    saved.is_none_or(|saved| sign(failure).is_some_and(|now| is_same_sign(saved, &now)))
}

fn message(failure: &Failure) -> &str {
    match &failure.cause {
        Cause::Panic { message, .. } | Cause::Invariant(Panic { message, .. }) => message,
        _ => "",
    }
}

/// Without numbers, ids and paths, which differ from case to case.
fn words(message: &str) -> impl Iterator<Item = &str> {
    let pieces = message.split_whitespace().filter(|piece| !piece.contains('/'));
    let is_word = |word: &&str| word.chars().all(char::is_alphabetic) && !word.chars().all(|c| c.is_ascii_hexdigit());
    pieces.flat_map(|piece| piece.split(|c: char| !c.is_alphanumeric())).filter(is_word)
}

/// In each form in which a message may show them.
fn values(case: &Case) -> String {
    let mut text = String::new();
    for datum in case.ops.iter().chain([&case.setup]) {
        text += &datum.text();
        for bytes in datum.tree().atoms().iter().filter_map(|atom| atom.bytes()) {
            text += &format!(" {} {} ", String::from_utf8_lossy(&bytes), bytes.escape_ascii());
        }
    }
    text
}
