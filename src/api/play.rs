//! Runs one subject on a list of ops, with no suite.

use super::describe::describe;
use super::stream::LoopExit;
use super::{Builder, Env, Stream};
use crate::data::{Act, Answer, Data, Datum, Side};
use crate::subject::{Invariant, Scratch, Session, State, reopening, scratch_root};
use std::fmt::Debug;

/// Runs a subject that owns its loop on `ops`, and gives each answer as `Debug` writes it. Exported tests
/// use this where a subject needs an [`Env`] or a [`Stream`].
///
/// ```
/// let answers = twincheck::play((), vec![2u8, 3], |_env, stream| {
///     let mut sum = 0;
///     while let Some(number) = stream.next_op() {
///         sum += number;
///         stream.answer(sum);
///     }
/// });
/// assert_eq!(answers, ["2", "5"]);
/// ```
///
/// # Panics
/// If the subject does, or returns early or with an `Err`.
#[track_caller]
pub fn play<Op: Data, Setup: Data, A: Debug + 'static, Exit: LoopExit>(
    setup: Setup,
    ops: Vec<Op>,
    run: impl FnOnce(&Env<Setup>, &mut Stream<Op, A>) -> Exit,
) -> Vec<String> {
    let run = std::cell::Cell::new(Some(run));
    play_reopening(setup, vec![ops], |env, stream| run.take().expect("it is not reopened")(env, stream))
}

/// Like [`play`], but the subject is dropped and opened again between the lists of ops. Each reopening has the
/// answer `()`.
///
/// # Panics
/// As `play` does.
#[track_caller]
pub fn play_reopening<Op: Data, Setup: Data, A: Debug + 'static, Exit: LoopExit>(
    setup: Setup,
    lists: Vec<Vec<Op>>,
    run: impl Fn(&Env<Setup>, &mut Stream<Op, A>) -> Exit,
) -> Vec<String> {
    let show = |_: &Datum, answer: &Answer| format!("{:?}", answer.shown(describe::<A>()));
    answers(lists, show, |scratch, session| {
        let env = Env { setup: &setup, scratch };
        reopening(Side::Candidate, scratch, session, |session| Stream::run(session, |stream| run(&env, stream)))
    })
}

impl<Op: Data, Setup: Data, R, A: Debug + 'static, C> Builder<Op, Setup, R, A, C> {
    /// [`play_reopening`] for the candidate of this name, with its invariants.
    ///
    /// # Panics
    /// If there is no such candidate, or it fails.
    #[track_caller]
    pub fn play(&self, candidate: &str, setup: Setup, lists: Vec<Vec<Op>>) -> Vec<String> {
        let parts = &self.pending.parts;
        let subject = &parts.candidates[parts.candidate(candidate).unwrap_or_else(|error| panic!("{error}"))].subject;
        let show = |op: &Datum, answer: &Answer| format!("{:?}", parts.shown(op, answer));
        answers(lists, show, |scratch, list| {
            list.invariants = &parts.invariants;
            subject(&Datum::new(setup), scratch, list)
        })
    }
}

#[track_caller]
fn answers<'i, Op: Data>(
    lists: Vec<Vec<Op>>,
    show: impl Fn(&Datum, &Answer) -> String,
    run: impl FnOnce(&Scratch, &mut List<'_, 'i>) -> Option<String>,
) -> Vec<String> {
    let lists: Vec<Vec<Datum>> = lists.into_iter().map(|ops| ops.into_iter().map(Datum::new).collect()).collect();
    let ops = lists.join(&Datum::from(Act::Reopen));
    let root = scratch_root().unwrap_or_else(|error| panic!("{error}"));
    let mut list = List { ops: &ops, invariants: &[], answers: Vec::new() };
    let scratch = Scratch::new(root.into());
    if let Some(how) = run(&scratch, &mut list).or_else(|| Some(scratch.check().err()?.to_string())) {
        panic!("{how}");
    }
    ops.iter().zip(&list.answers).map(|(op, answer)| show(op, answer)).collect()
}

struct List<'a, 'i> {
    ops: &'a [Datum],
    invariants: &'i [Invariant],
    answers: Vec<Answer>,
}

impl<'a> Session<'a> for List<'a, '_> {
    fn next(&mut self) -> Option<&'a Datum> {
        self.ops.get(self.answers.len())
    }

    fn stop(&mut self) {}

    fn record(&mut self, answer: Answer) {
        self.answers.push(answer);
    }

    fn inspect(&mut self, state: State<'_>) {
        if let Some(broken) = self.invariants.iter().find_map(|invariant| invariant.broken(state)) {
            panic!("the invariant at {} does not hold. {}", broken.location.unwrap_or_default(), broken.message);
        }
    }

    fn excuse(&mut self, _: String) {}

    fn is_done(&self) -> bool {
        self.answers.len() == self.ops.len()
    }
}
