//! The reference, with its types erased.

use super::{Scratch, Session};
use crate::data::{Act, Answer, Datum, Done};
use std::any::Any;

/// Runs a subject through a session, given the setup and a scratch folder. It gives what its loop
/// returned, if that was early or an error.
pub(crate) type Subject = Box<dyn Fn(&Datum, &Scratch, &mut dyn Session<'_>) -> Option<String>>;

type Open = Box<dyn Fn(&Datum, &Scratch) -> Box<dyn Any>>;

type Apply = Box<dyn Fn(&mut dyn Any, &Datum) -> Answer>;

type OnReopen = Box<dyn Fn(&mut dyn Any)>;

pub(crate) enum Reference {
    /// Its state can be shown to a contract and to the resolver of picks.
    Stepped(Stepped),
    Looped(Subject),
    None,
}

pub(crate) struct Stepped {
    pub open: Open,
    pub apply: Apply,
    pub on_reopen: Option<OnReopen>,
}

impl Stepped {
    pub fn step(&self, state: &mut dyn Any, op: &Datum) -> Answer {
        match op.act {
            None => return (self.apply)(state, op),
            Some(Act::PassOver) => {}
            Some(_) => self.on_reopen.iter().for_each(|forget| forget(state)),
        }
        Answer::new(Done)
    }
}
