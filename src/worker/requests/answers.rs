//! The requests for what one subject answers.

use crate::data::{Case, Result, Tally, Transcript};
use crate::execute::Who;
use crate::generate::Sampled;
use crate::judge;
use crate::subject::own_code;
use crate::worker::Examiner;
use crate::worker::request::{Outcome, Request};
use serde::{Deserialize, Serialize};

/// What the candidate answers, as far as it gets.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Transcribe {
    pub case: Case<String>,
    pub size: Option<usize>,
    pub with_text: bool,
}

impl Request for Transcribe {
    type Output = Transcript;

    fn case(&self, suite: &Sampled, _: usize) -> Result<Case> {
        suite.parse(&self.case)
    }

    fn carry_out(&self, examiner: Examiner<'_>, _: &mut Tally) -> Result<Outcome<Transcript>> {
        let case = self.case(examiner.suite, 0)?;
        let script = examiner.script(&case, self.size)?;
        let history = match case.switch() {
            Some(_) => examiner.take_over(&case, self.size, &script)?.unwrap_or_default(),
            None => examiner.executor.run_alone(&script, Who::Candidate(examiner.candidate))?,
        };
        let told = examiner.transcript(&script, &history, self.with_text)?;
        let ops = (history.forgotten..).map(|index| script.op(index));
        let answers = history.answers.iter().zip(&told.answers).zip(ops);
        let by_text = own_code("an answer's `==`", || {
            judge::by_text_alone(examiner.suite, answers.map(|((answer, written), op)| (op, answer, written)))
        })?;
        Ok(Ok(Transcript { by_text, ..told }))
    }
}

/// What the reference answers to each op of a case's stream, on this many bystanders.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RightAnswers {
    pub case: Case<String>,
    pub size: Option<usize>,
}

impl Request for RightAnswers {
    type Output = Vec<String>;

    fn case(&self, suite: &Sampled, _: usize) -> Result<Case> {
        suite.parse(&self.case)
    }

    fn carry_out(&self, examiner: Examiner<'_>, _: &mut Tally) -> Result<Outcome<Vec<String>>> {
        let Examiner { suite, executor, .. } = examiner;
        let script = examiner.script(&self.case(suite, 0)?, self.size)?;
        let mut answers = Vec::new();
        let mut write = |history: &crate::data::History| {
            let text = |index| Some(format!("{:?}", suite.shown(script.op(index), history.answer(index)?)));
            answers.extend((script.loaded + answers.len()..history.len()).filter_map(text));
        };
        own_code("an answer's `Debug`", || executor.lead(&script, &mut write))??;
        Ok(Ok(answers))
    }
}
