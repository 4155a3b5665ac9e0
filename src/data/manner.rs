//! How an answer is wrong.

use serde::{Deserialize, Serialize};

/// How an answer is wrong. It is all that tells apart two faults that one op shows on the same state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Manner {
    TooLittle,
    TooMuch,
    OtherValue,
    OtherSchema,
    /// Two lists of one length, which a lost row under a limit gives as well as a wrong one does.
    #[default]
    Unclear,
}

impl Manner {
    pub fn may_be(self, other: Manner) -> bool {
        let both = [self, other];
        self == other || (both.contains(&Manner::Unclear) && !both.contains(&Manner::OtherSchema))
    }
}
