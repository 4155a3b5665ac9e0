//! A suite together with what its generators were seen to make.

use super::{Domain, derived};
use crate::data::text::listed;
use crate::data::{Bystanders, Case, DRAINED, Datum, Derived, Error, Result, Script, bail, repeated_ops};
use crate::subject::{Parts, own_code};
use std::hash::BuildHasher;
use std::rc::Rc;

pub(crate) struct Sampled {
    parts: Rc<Parts>,
    pub ops: Domain,
    pub setups: Domain,
}

impl std::ops::Deref for Sampled {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.parts
    }
}

impl Sampled {
    pub fn new(parts: Rc<Parts>) -> Result<Sampled> {
        let learn = |generator: &Rc<_>, what| own_code("its generator", || Domain::learn(Rc::clone(generator), what))?;
        Ok(Sampled { ops: learn(&parts.op_generator, "op")?, setups: learn(&parts.setup_generator, "setup")?, parts })
    }

    /// A hash of the counters and of what the generators make, which two builds must share to be compared.
    pub fn likeness(&self) -> u64 {
        let examples = self.ops.kinds.iter().chain(&self.setups.kinds).flat_map(|kind| &kind.examples);
        fnv::FnvBuildHasher::default().hash_one((&self.counters, Vec::from_iter(examples.map(Datum::text))))
    }

    /// With no axis declared, a name must be one that a derived axis could have.
    pub fn check_axis(&self, name: &str) -> Result<()> {
        let repeated = repeated_ops(name).or(name.strip_suffix(DRAINED));
        if !self.axes.is_empty() && repeated.is_none() {
            return self.axis(name).map(drop);
        }
        if repeated.unwrap_or(name).split('+').any(|kind| self.ops.kind_index(kind).is_none()) {
            let kinds = listed(self.ops.kinds.iter().map(|kind| kind.name));
            bail!("suite `{}` has no axis `{name}`; a derived axis is named after kinds of op: {kinds}", self.name);
        }
        Ok(())
    }

    /// The ops that load `size` bystanders.
    pub fn load(&self, bystanders: &Bystanders, size: usize) -> Result<Vec<Datum>> {
        let mut ops = self.units(bystanders, size)?;
        if let Some(wear) = &bystanders.wear {
            ops.extend(own_code("an axis", || super::wear::ops(&self.ops, wear, &ops, size))?);
        }
        Ok(ops)
    }

    fn units(&self, bystanders: &Bystanders, size: usize) -> Result<Vec<Datum>> {
        let Some(derived) = &bystanders.derived else {
            let axis = self.axis(&bystanders.axis)?;
            return own_code("an axis", || (axis.ops)(size));
        };
        let load = || match &derived.churn {
            Some(churn) => super::turnover::load(&self.ops, derived, churn, size),
            None => derived::units(&self.ops, derived, 0..size),
        };
        own_code("an axis", load)?.ok_or_else(|| {
            Error::new(format_args!(
                "the derived axis `{}` makes an op that suite `{}` does not allow",
                bystanders.axis, self.name
            ))
        })
    }

    /// The setup of `case`, as its axis has it at `size`.
    pub fn setup(&self, case: &Case, size: Option<usize>) -> Result<Datum> {
        let declared = case.bystanders.as_ref().filter(|bystanders| bystanders.derived.is_none());
        let choose = declared.and_then(|bystanders| self.axis(&bystanders.axis).ok()?.setup.as_ref());
        choose
            .zip(size)
            .map_or(Ok(case.setup.clone()), |(choose, size)| own_code("an axis", || choose(&case.setup, size)))
    }

    /// `case` on top of `size` of its bystanders.
    pub fn script(&self, case: &Case, size: Option<usize>) -> Result<Script> {
        let load = case.bystanders.as_ref().zip(size).map(|(bystanders, size)| self.load(bystanders, size));
        Ok(Script::new(self.setup(case, size)?, load.transpose()?.unwrap_or_default(), &case.ops))
    }

    /// The kinds of the ops in one unit of a derived axis.
    pub fn kinds_in(&self, derived: &Derived) -> impl Iterator<Item = &'static str> {
        derived.unit.iter().filter_map(|(op, _)| Some((self.op_generator.codec.parse)(op).ok()?.kind))
    }

    pub fn parse(&self, case: &Case<String>) -> Result<Case> {
        let parse = |domain: &Domain, text: &String| {
            (domain.generator.codec.parse)(text)
                .map_err(|error| Error::new(format_args!("`{text}` cannot be read back from RON: {}", error.code)))
        };
        Ok(Case {
            setup: parse(&self.setups, &case.setup)?,
            bystanders: case.bystanders.clone(),
            ops: case.ops.iter().map(|op| parse(&self.ops, op)).collect::<Result<_>>()?,
        })
    }
}
