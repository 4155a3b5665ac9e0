//! Turns a case file into a Rust test.

mod source;

use super::{Run, Target};
use crate::corpus::Loaded;
use crate::data::table::{Order, Waiver};
use crate::data::{Case, Datum, Error, Failure, Kind, Purpose, Result, bail};
use crate::generate::derived;
use crate::report::export::{Loading, Subject, Test};
use crate::worker::{Check, RightAnswers};
use std::path::Path;

const MOST_LISTED: usize = 32;

/// The test of the candidate that the settings name, or else the file, or else of the first.
pub(crate) fn export(run: &Run<'_>, path: &Path) -> Result<String> {
    let suite = run.suite;
    let file = Loaded::open(path)?.read(run.suite)?;
    let named = file
        .candidate
        .as_ref()
        .filter(|_| run.settings.candidates.is_empty())
        .and_then(|name| suite.candidate(name).ok());
    let target = named.map_or_else(|| run.targets().map(|targets| targets[0]), |index| Ok(run.target(index)))?;
    let case = &file.case;
    if suite.resolve.is_some() && case.ops.iter().any(|op| op.tree().any(&|value| value.is_pick())) {
        return Err(Error::at(
            path,
            "its picks are resolved by the reference, so its ops cannot stand in a test without that",
        ));
    }
    if matches!(case.purpose(), Purpose::Faulted | Purpose::Switched) {
        return Err(Error::at(
            path,
            "a plain test has no faults and one build. Replay it with `--images DIR` for its files",
        ));
    }
    let reply = target.ask(Check::of(case))?;
    let failure = reply.outcome.err().map(|failed| failed.failure);
    let escapes = failure.iter().flat_map(Failure::with_later).any(|failure| failure.cause.kind() == Kind::Escape);
    if escapes || reply.tally.held_back > 0 {
        return Err(Error::at(path, "nothing confines a plain test, and this one may change files outside its folder"));
    }
    let size = failure.as_ref().and_then(|failure| failure.size).or_else(|| case.first_size());
    let ask = || target.ask(RightAnswers { case: case.to_text(), size });
    let Ok(answers) = suite.has_reference().then(ask).transpose()?.map_or(Ok(Vec::new()), |reply| reply.outcome) else {
        bail!("the reference cannot run these ops");
    };
    let mut waivers = suite.table_rules.waivers.clone();
    // A function cannot be exported, so its answer for the last op stands for it.
    match case.ops.last().map_or(Order::Same, |op| suite.row_order(op)) {
        Order::AnyOf(_) => {
            return Err(Error::at(path, "any rows will do for its last op, and a plain test asserts one answer"));
        }
        Order::Any if !waivers.contains(&Waiver::RowOrder) => waivers.push(Waiver::RowOrder),
        _ => {}
    }
    let in_rust = |op: &Datum| op.act.is_none().then(|| op.rust(&[])).transpose();
    let example = suite.ops.kinds.iter().map(|kind| &kind.examples[0]).find(|op| op.act.is_none());
    let test = Test {
        file: path.file_name().unwrap_or_default().display().to_string(),
        finding: failure.map(|failure| target.finding(case, failure)),
        subject: subject(target)?,
        imports: suite.imports.clone(),
        types: [example.unwrap_or(&case.setup), &case.setup].map(Datum::type_name),
        setup: suite.setup(case, size)?.rust(&[])?,
        load: size.map(|size| load(target, case, size)).transpose()?,
        ops: case.ops.iter().map(in_rust).collect::<Result<_>>()?,
        answers,
        has_rule: suite.has_rule,
        waivers,
        row_id: suite.table_rules.row_id.clone(),
        asserts_last_only: suite.row_order.is_some(),
        has_viewer: suite.has_viewer,
    };
    Ok(test.to_string())
}

fn subject(target: Target<'_>) -> Result<Subject> {
    if let Some(expression) = &target.suite.written_as {
        return Ok(Subject::Built { expression: expression.clone(), candidate: target.name().to_owned() });
    }
    let location = target.suite.candidates[target.terms.candidate].written_at;
    let source::BuilderCall { method, arguments } = source::call_at(location)?;
    let is_async = method.contains("async");
    Ok(match &arguments[..] {
        [_, open, apply] => Subject::Stepped { open: open.clone(), apply: apply.clone(), is_async },
        [_, run] => Subject::Looped { run: run.clone(), is_async },
        _ => bail!("there is no candidate at {location}; has the file changed since this program was built?"),
    })
}

fn load(target: Target<'_>, case: &Case, size: usize) -> Result<(usize, Loading)> {
    let bystanders = case.bystanders.as_ref().expect("it has a size");
    // An axis that a function has added may not be written where the test will stand.
    let is_listed = bystanders.derived.is_none() && target.suite.written_as.is_some();
    let ops = if is_listed { target.suite.load(bystanders, size)? } else { Vec::new() };
    let has_no_formula = bystanders.wear.is_some()
        || bystanders.derived.as_ref().is_some_and(|it| it.churn.is_some() || it.long.is_some());
    let load = match &bystanders.derived {
        _ if has_no_formula => Some(Loading::Listed(
            target.suite.load(bystanders, size)?.iter().map(|op| op.rust(&[])).collect::<Result<_>>()?,
        )),
        None if is_listed && ops.len() <= MOST_LISTED => {
            Some(Loading::Listed(ops.iter().map(|op| op.rust(&[])).collect::<Result<_>>()?))
        }
        Some(derived) => derived::unit_in_rust(&target.suite.ops, derived).map(Loading::Copies),
        None => source::call_at(target.suite.axis(&bystanders.axis)?.written_at)?.arguments.pop().map(Loading::Axis),
    };
    Ok((
        size,
        load.ok_or_else(|| Error::new(format_args!("the axis `{}` cannot be written as Rust", bystanders.axis)))?,
    ))
}
