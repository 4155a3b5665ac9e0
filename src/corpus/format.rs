//! The text of a case file.

use super::losses;
use super::outline::{Flaw, MOST_OPS, Outline, Piece, TOO_MANY_OPS};
use super::renames::Renames;
use super::runs::{self, Repeated};
use super::saved_for::{FoundCost, Loads};
use crate::data::one_line;
use crate::data::text::{clip, listed};
use crate::data::{Bystanders, Case, Datum, Kind, ron_options};
use crate::generate::amounts::Ceilings;
use crate::generate::{Domain, Sampled};
use serde::de::DeserializeOwned;
use std::fmt::Write;

const VERSION: u64 = 1;
const FIELDS: [&str; 12] = [
    "version",
    "suite",
    "candidate",
    "kind",
    "known",
    "shows",
    "ceilings",
    "cost",
    "setup",
    "bystanders",
    "loads",
    "ops",
];

/// A case, and what it once found.
#[derive(Clone)]
pub(crate) struct CaseFile {
    pub candidate: Option<String>,
    pub kind: Option<Kind>,
    /// Why its finding is put off, if it is.
    pub known: Option<String>,
    /// How it failed, and which of its values that needed to be small. A mark holds for that alone.
    pub shows: Option<String>,
    pub ceilings: Ceilings,
    pub cost: Option<FoundCost>,
    pub loads: Option<Loads>,
    pub case: Case,
}

impl CaseFile {
    pub fn new(candidate: Option<&str>, kind: Option<Kind>, case: &Case) -> CaseFile {
        let candidate = candidate.map(str::to_owned);
        CaseFile {
            candidate,
            kind,
            known: Default::default(),
            shows: Default::default(),
            ceilings: Default::default(),
            cost: Default::default(),
            loads: Default::default(),
            case: case.clone(),
        }
    }

    pub fn render(&self, suite: &str) -> String {
        let mut text = format!("(\n    version: {VERSION},\n");
        let mut field = |name: &str, value: String| writeln!(text, "    {name}: {value},").expect("a string grows");
        field("suite", one_line(&suite));
        self.candidate.iter().for_each(|candidate| field("candidate", one_line(candidate)));
        self.kind.iter().for_each(|kind| field("kind", one_line(&kind.to_string())));
        self.known.iter().for_each(|why| field("known", one_line(why)));
        self.shows.iter().for_each(|sign| field("shows", one_line(sign)));
        if !self.ceilings.is_empty() {
            field("ceilings", one_line(&self.ceilings));
        }
        self.cost.iter().for_each(|cost| field("cost", one_line(cost)));
        field("setup", self.case.setup.text());
        self.case.bystanders.iter().for_each(|bystanders| field("bystanders", one_line(bystanders)));
        self.loads.iter().for_each(|loads| field("loads", one_line(loads)));
        let ops: String = runs::lines(&self.case.ops).iter().map(|line| format!("        {line},\n")).collect();
        field("ops", format!("[\n{ops}    ]"));
        text + ")\n"
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Care {
    /// It is an error if the suite passes over part of a value.
    Whole,
    Quick,
}

/// A case file whose structure and version are sound, before any suite has read its ops.
pub(super) struct Document<'a> {
    outline: Outline<'a>,
    pub suite: String,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Result<Document<'a>, Flaw> {
        let mut document = Document { outline: Outline::default(), suite: String::new() };
        let scanned = document.outline.scan(text);
        document.check_version(VERSION)?;
        scanned?;
        for (index, (name, _)) in document.outline.fields.iter().enumerate() {
            if !FIELDS.contains(&name.text) {
                let name_text = clip(name.text, 40);
                return Err(name.flaw(format!("unknown field `{name_text}`; the fields are {}", listed(FIELDS))));
            }
            if document.outline.fields[..index].iter().any(|(earlier, _)| earlier.text == name.text) {
                return Err(name.flaw(format!("the field `{}` is given twice", name.text)));
            }
        }
        document.required("version")?;
        document.suite = typed(document.required("suite")?)?;
        document.required("ops")?;
        Ok(document)
    }

    /// A newer format may differ in anything, so its version comes before every other complaint.
    fn check_version(&self, newest: u64) -> Result<(), Flaw> {
        let Some(piece) = self.field("version") else { return Ok(()) };
        let cause = match typed::<u64>(piece)? {
            0 => "there is no format version 0".to_owned(),
            version if version > newest => {
                format!("format version {version} is newer than this twincheck reads ({newest}); upgrade twincheck")
            }
            _ => return Ok(()),
        };
        Err(piece.flaw(cause))
    }

    pub fn read(&self, suite: &Sampled, care: Care) -> Result<CaseFile, Flaw> {
        if !suite.names().contains(&self.suite.as_str()) {
            let saved = &self.suite;
            let now = &suite.name;
            let cause = format!(
                "this is a case of suite `{saved}`, not `{now}`. If that was renamed, give it `.formerly({saved:?})`"
            );
            return Err(self.required("suite")?.flaw(cause));
        }
        let kind = |piece: Piece<'_>| {
            let name: String = typed(piece)?;
            let known = Kind::ALL.into_iter().find(|kind| kind.to_string() == name);
            known.ok_or_else(|| piece.flaw(format!("unknown kind `{name}`; the kinds are {}", listed(Kind::ALL))))
        };
        let setup = match self.field("setup") {
            Some(piece) => datum(&suite.setups, piece, care)?,
            None => (suite.setups.generator.codec.parse)("()").map_err(|_| missing("setup"))?,
        };
        let ops = self.ops(&suite.ops, care)?;
        Ok(CaseFile {
            candidate: self.field("candidate").map(typed).transpose()?,
            kind: self.field("kind").map(kind).transpose()?,
            known: self.field("known").map(reason).transpose()?,
            shows: self.field("shows").map(typed).transpose()?,
            ceilings: self.field("ceilings").map(typed).transpose()?.unwrap_or_default(),
            cost: self.field("cost").map(|piece| cost(piece, ops.len())).transpose()?,
            loads: self.field("loads").map(|piece| loads(suite, piece)).transpose()?,
            case: Case {
                setup,
                bystanders: self.field("bystanders").map(|piece| bystanders(suite, piece)).transpose()?,
                ops,
            },
        })
    }

    fn ops(&self, domain: &Domain, care: Care) -> Result<Vec<Datum>, Flaw> {
        let mut ops = Vec::new();
        for &piece in &self.outline.ops {
            match datum(domain, piece, care) {
                Err(_) if piece.text.starts_with("RunOf") => {
                    let Repeated::RunOf(count, first, second) = typed(piece)?;
                    if count > MOST_OPS.saturating_sub(ops.len()) {
                        return Err(piece.flaw(TOO_MANY_OPS));
                    }
                    let [first, second] =
                        [first, second].map(|op| datum(domain, Piece { text: op.get_ron().trim(), ..piece }, care));
                    ops.extend(runs::ops(domain, count, [first?, second?]).map_err(|cause| piece.flaw(cause))?);
                }
                op => ops.push(op?),
            }
        }
        Ok(ops)
    }

    fn field(&self, name: &str) -> Option<Piece<'a>> {
        self.outline.fields.iter().find(|(field, _)| field.text == name).map(|(_, value)| *value)
    }

    fn required(&self, name: &str) -> Result<Piece<'a>, Flaw> {
        self.field(name).ok_or_else(|| missing(name))
    }
}

/// Checks the version and the brackets of a file that is shaped like a case file.
pub(super) fn check_version(text: &str, newest: u64) -> Result<(), Flaw> {
    let mut document = Document { outline: Outline::default(), suite: String::new() };
    let scanned = document.outline.scan(text);
    document.check_version(newest).and(scanned)
}

fn reason(piece: Piece<'_>) -> Result<String, Flaw> {
    let why = typed::<String>(piece).ok().filter(|why| !why.trim().is_empty());
    why.ok_or_else(|| {
        piece.flaw(r#"`known` needs a reason in quotes, such as `known: "reported upstream"`"#.to_owned())
    })
}

fn missing(name: &str) -> Flaw {
    (1, format!("the field `{name}` is missing"))
}

fn cost(piece: Piece<'_>, ops: usize) -> Result<FoundCost, Flaw> {
    let cost: FoundCost = typed(piece)?;
    let cause =
        || format!("`cost` is about op {}, and the case has {ops}; change that number, or delete `cost`", cost.op);
    if (1..=ops).contains(&cost.op) { Ok(cost) } else { Err(piece.flaw(cause())) }
}

/// With its ops as they are written now.
fn loads(suite: &Sampled, piece: Piece<'_>) -> Result<Loads, Flaw> {
    let mut loads: Loads = typed(piece)?;
    for op in &mut loads.such_as {
        *op = whole(&suite.ops, op).map_err(|cause| piece.flaw(cause))?.text();
    }
    Ok(loads)
}

fn bystanders(suite: &Sampled, piece: Piece<'_>) -> Result<Bystanders, Flaw> {
    let mut bystanders: Bystanders = typed(piece)?;
    bystanders.axis = Renames::shown_by(suite, bystanders.ops()).axis(&bystanders.axis);
    check_bystanders(suite, &bystanders).map_err(|cause| piece.flaw(cause))?;
    Ok(bystanders)
}

pub(super) fn check_bystanders(suite: &Sampled, bystanders: &Bystanders) -> Result<(), String> {
    let sizes = &bystanders.sizes;
    bystanders.ops().try_for_each(|op| whole(&suite.ops, op).map(drop))?;
    if bystanders.derived.is_some() {
        suite.load(bystanders, 1).map_err(|error| error.to_string())?;
    } else if let Err(error) = suite.axis(&bystanders.axis) {
        return Err(format!("{error}. If it was renamed, write `.axis_formerly({:?})` after it", bystanders.axis));
    }
    if bystanders.wear.as_ref().is_some_and(|wear| wear.one_in == 0) {
        return Err("`one_in` must be 1 or more".to_owned());
    }
    if sizes.is_empty() || sizes.iter().any(|&size| size > MOST_OPS) {
        return Err("`sizes` needs one or more sizes, each within the limit of 1,000,000".to_owned());
    }
    if bystanders.show_growth() && !sizes.windows(2).all(|pair| (2 * pair[0].max(1)..=6 * pair[0]).contains(&pair[1])) {
        return Err("to judge growth, each of the `sizes` must be about four times the one before".to_owned());
    }
    Ok(())
}

/// A value that a file has in quotes.
pub(super) fn whole(domain: &Domain, text: &str) -> Result<Datum, String> {
    parsed(domain, Piece { text, before: "" }, Care::Whole).map_err(|(_, cause)| cause)
}

fn parsed(domain: &Domain, piece: Piece<'_>, care: Care) -> Result<Datum, Flaw> {
    let datum = (domain.generator.codec.parse)(piece.text).map_err(|error| {
        let (line, cause) = piece.located(&error);
        let advice = losses::advice(domain, piece.text, &error.code).map(|advice| format!(". {advice}"));
        (line, cause + &advice.unwrap_or_default())
    })?;
    let lost = if care == Care::Whole { losses::lost(domain, piece.text, &datum) } else { None };
    lost.map_or(Ok(datum), |cause| Err(piece.flaw(cause)))
}

fn datum(domain: &Domain, piece: Piece<'_>, care: Care) -> Result<Datum, Flaw> {
    let datum = parsed(domain, piece, care)?;
    if !domain.generator.allows(&datum) {
        let cause = format!(
            "the suite no longer allows `{}`. Widen its `in`, `if` or `.valid(…)` again, or change the file",
            clip(piece.text, 100)
        );
        return Err(piece.flaw(cause));
    }
    Ok(datum)
}

fn typed<T: DeserializeOwned>(piece: Piece<'_>) -> Result<T, Flaw> {
    ron_options().from_str(piece.text).map_err(|error| piece.located(&error))
}
