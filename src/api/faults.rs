//! What a suite says about crashes and I/O errors.

use super::Builder;
use crate::data::{Data, Datum, Fault};

impl<Op: Data, Setup: Data, R: 'static, A: 'static, C> Builder<Op, Setup, R, A, C> {
    /// Also searches cases with these faults. A candidate must keep its data in [`env.dir()`](crate::Env::dir), and
    /// open what is there. It works on Linux only.
    pub fn faults(mut self, faults: impl IntoIterator<Item = Fault>) -> Self {
        self.pending.parts.defaults.faults = faults.into_iter().collect();
        self
    }

    /// How many cases a round has with crashes, and again with errors: one for each 500 of its ops unless set.
    pub fn fault_cases(mut self, cases: u64) -> Self {
        self.pending.parts.defaults.fault_cases = Some(cases);
        self
    }

    /// Says which ops make themselves and all before them durable, as a commit or a flush does. A fault may lose the
    /// others, from some point on. Unless this is called, every op is durable once it returns.
    pub fn durable(mut self, is_durable: impl Fn(&Op) -> bool + 'static) -> Self {
        self.pending.parts.promises.is_durable = Some(Box::new(move |op| is_durable(op.get())));
        self
    }

    /// For ops that need not be atomic: the ops that each consists of, in the order in which the candidate applies
    /// them. A fault may leave the first few. An op with no parts is atomic.
    pub fn in_parts<I: IntoIterator<Item = Op>>(mut self, parts: impl Fn(&Op) -> I + 'static) -> Self {
        self.pending.parts.promises.parts =
            Some(Box::new(move |op| parts(op.get()).into_iter().map(Datum::new).collect()));
        self
    }

    /// Says which answers are errors. An op that meets an I/O error must then give one of those, or the right answer.
    /// Unless this is called, any other answer is taken for an error. A panic always is.
    pub fn is_error(mut self, is_error: impl Fn(&A) -> bool + 'static) -> Self {
        self.pending.parts.promises.is_error = Some(Box::new(move |answer| is_error(answer.get())));
        self
    }
}
