//! Cases that build one state twice, but for one value. A comparison or a diff of two states fails only on such.

use super::stream::Drawer;
use super::{Domain, Salt, Sampled, one_in, rng_for};
use crate::data::value::Value;
use crate::data::{Case, Datum};
use fastrand::Rng;

pub(crate) const LENGTH: usize = 20;
const LONGEST_RUN: usize = 3;

/// How the second run of ops comes to meet another state than the first.
#[derive(Clone, Copy)]
enum Elsewhere {
    /// An op of this kind comes between, such as a swap or a fork.
    After(usize),
    /// Each op has another first flag, such as the side that it writes to.
    OtherFlag,
    /// Each is of this kind, which has the same fields.
    OtherKind(usize),
}

pub(super) fn case(suite: &Sampled, seed: u64, index: u64) -> Case {
    let mut rng = rng_for(&[seed, index, Salt::Varied as u64]);
    let setup = Drawer::one(&suite.setups, rng.fork());
    let domain = &suite.ops;
    let mut drawer = Drawer::new(domain, rng.fork());
    let kinds = Vec::from_iter(0..domain.kinds.len());
    // The kind with the more fields is the likelier write.
    let fields = |kind: &usize| domain.kinds[*kind].examples[0].tree().complexity().len();
    let kind = [(); 3].map(|()| rng.usize(..kinds.len())).into_iter().max_by_key(fields).unwrap_or(0);
    let run = Vec::from_iter((0..rng.usize(1..=LONGEST_RUN)).map(|_| drawer.of_kind(kind)));

    let between = kinds.iter().filter(|&&other| other != kind && (domain.kinds[other].is_bare || one_in(4, &mut rng)));
    let ways = between.map(|&other| Elsewhere::After(other)).chain([Elsewhere::OtherFlag; 3]);
    let ways = ways.chain(kinds.iter().filter(|&&other| other != kind).map(|&other| Elsewhere::OtherKind(other)));
    let ways = Vec::from_iter(ways.filter(|&way| moved(domain, &run[0], way).is_some()));
    let mut ops = run.clone();
    if let Some(&way) = rng.choice(&ways) {
        let mut again = run;
        let at = rng.usize(..again.len());
        again[at] = with_one_value_of(domain, &again[at], drawer.of_kind(kind), &mut rng);
        if let Elsewhere::After(other) = way {
            ops.push(drawer.of_kind(other));
        }
        ops.extend(again.iter().filter_map(|op| moved(domain, op, way)));
    }
    // Ops with no fields come first, since others are likelier to spoil the likeness.
    let mut looks = kinds;
    rng.shuffle(&mut looks);
    looks.sort_by_key(|&kind| !domain.kinds[kind].is_bare);
    ops.extend(looks.iter().cycle().take(LENGTH - ops.len()).map(|&kind| drawer.of_kind(kind)));
    Case { setup, bystanders: None, ops }
}

fn moved(domain: &Domain, op: &Datum, way: Elsewhere) -> Option<Datum> {
    let mut tree = op.tree();
    match (way, &mut tree) {
        (Elsewhere::After(_), _) => return Some(op.clone()),
        _ if !domain.changeable() => return None,
        (Elsewhere::OtherKind(other), Value::Variant(index, name, _)) => {
            let Value::Variant(its_index, its_name, _) = domain.kinds[other].examples[0].tree() else { return None };
            (*index, *name) = (its_index, its_name);
        }
        (Elsewhere::OtherKind(_), _) => return None,
        (Elsewhere::OtherFlag, tree) => {
            let mut other = None;
            tree.walk(&mut |path, slot, value| {
                let is_flag =
                    !path.is_empty() && (matches!(value, Value::Bool(_)) || value.children() == [Value::Unit]);
                let values =
                    domain.seen(slot).filter(|_| is_flag && other.is_none()).map_or(&[][..], |seen| seen.distinct());
                other = other.take().or(values.iter().find(|it| *it != value).map(|it| (path.to_vec(), it.clone())));
                !value.is_atom()
            });
            let (path, other) = other?;
            *tree.at_mut(&path)? = other;
        }
    }
    domain.build(&tree)
}

/// Where ops may not be changed, it is all of `donor`.
fn with_one_value_of(domain: &Domain, op: &Datum, donor: Datum, rng: &mut Rng) -> Datum {
    let (mut tree, theirs) = (op.tree(), donor.tree());
    let mut paths = Vec::new();
    tree.walk(&mut |path, _, value| {
        let is_leaf = value.is_atom() || value.children().is_empty() || value.children() == [Value::Unit];
        if is_leaf && theirs.at(path).is_some_and(|other| other != value) {
            paths.push(path.to_vec());
        }
        !is_leaf
    });
    let changed = rng.choice(paths).filter(|_| domain.changeable()).and_then(|path| {
        *tree.at_mut(&path)? = theirs.at(&path)?.clone();
        domain.build(&tree)
    });
    changed.unwrap_or(donor)
}
