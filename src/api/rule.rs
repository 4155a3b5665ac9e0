//! Tracks in the builder's type how answers are compared, so that `PartialEq` is asked only when used.

/// Marks a suite whose answers are compared with `==`.
pub enum ByEquality {}

/// Marks a suite whose answers are compared by [`Builder::compare_by`](crate::Builder::compare_by).
pub enum ByRule {}

/// Marks a suite with no reference. Where its answers are compared all the same, as with those of an earlier build,
/// that is by their `Debug` text.
pub enum ByText {}

/// Not nameable outside the crate.
#[diagnostic::on_unimplemented(
    message = "answers of type `{A}` cannot be compared",
    note = "derive `PartialEq` for `{A}`, or give the suite a rule with `.compare_by(…)`"
)]
pub trait Comparison<A> {
    /// Used only if the suite has no rule.
    fn equal(expected: &A, actual: &A) -> bool;
}

impl<A: PartialEq> Comparison<A> for ByEquality {
    fn equal(expected: &A, actual: &A) -> bool {
        expected == actual
    }
}

impl<A> Comparison<A> for ByRule {
    fn equal(_: &A, _: &A) -> bool {
        unreachable!("only `compare_by` makes a `ByRule` suite, and it sets the rule")
    }
}

impl<A: std::fmt::Debug> Comparison<A> for ByText {
    fn equal(expected: &A, actual: &A) -> bool {
        format!("{expected:?}") == format!("{actual:?}")
    }
}

/// What an [invariant](crate::Builder::invariant) returns. Not nameable outside the crate.
#[diagnostic::on_unimplemented(message = "an invariant returns `bool`, a `Result` or `()`, and not `{Self}`")]
pub trait InvariantResult {
    /// What is wrong, as far as it says.
    fn into_result(self) -> Result<(), String>;
}

impl InvariantResult for () {
    fn into_result(self) -> Result<(), String> {
        Ok(())
    }
}

impl InvariantResult for bool {
    fn into_result(self) -> Result<(), String> {
        self.then_some(()).ok_or_else(String::new)
    }
}

impl<T: InvariantResult, E: std::fmt::Debug> InvariantResult for Result<T, E> {
    fn into_result(self) -> Result<(), String> {
        self.map_err(|error| format!("{error:?}"))?.into_result()
    }
}
