//! Steers the search round findings that cost it time: growth, and those that take their worker down.

use crate::data::Kind;
use crate::data::text::listed;
use crate::drive::Target;
use crate::drive::findings::Findings;
use crate::generate::{Avoid, Recipe};
use crate::judge::Lenience;

/// After this many cases the op is left out where it comes as in the finding, and after twice as many everywhere.
const HANGS: u64 = 8;
const CRASHES: u64 = 64;

pub(super) type Batch = Vec<Recipe>;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Steering {
    avoided: Vec<(Kind, Avoid)>,
    /// A hang has been found, so the next is not waited for as long.
    expects_hangs: bool,
    /// Growth that has been found is not confirmed again.
    pub lenience: Lenience,
    /// Why the search cannot go on.
    pub dead_end: Option<String>,
}

impl Steering {
    pub fn of(findings: &Findings<'_>) -> Steering {
        let mut steering = Steering::default();
        findings.new_growth().for_each(|failure| steering.lenience.allow(failure));
        for (failure, hits, ops) in
            findings.stops().filter(|(failure, ..)| matches!(failure.cause.kind(), Kind::Crash | Kind::Hang))
        {
            let kind = failure.cause.kind();
            steering.expects_hangs |= kind == Kind::Hang;
            match (hits / if kind == Kind::Hang { HANGS } else { CRASHES }, ops.and_then(Avoid::like)) {
                (0, _) | (1..4, None) => {}
                (1, Some(avoid)) => steering.avoided.push((kind, avoid)),
                (_, Some(avoid)) => {
                    steering.avoided.push((kind, Avoid { after: Vec::new(), on_one_key: false, ..avoid }))
                }
                (_, None) => {
                    steering.dead_end =
                        Some(format!("the search ended early, since no choice of ops gets round the {kind}"));
                }
            }
        }
        steering
    }

    pub fn target<'a>(&self, target: Target<'a>) -> Target<'a> {
        if self.expects_hangs { target.expecting(Kind::Hang) } else { target }
    }

    pub fn steer(&self, batch: Batch) -> Batch {
        let avoided: Vec<Avoid> = self.avoided.iter().map(|(_, avoid)| avoid.clone()).collect();
        let steer = |recipe| match recipe {
            _ if avoided.is_empty() => recipe,
            Recipe::Avoiding(recipe, _) => Recipe::Avoiding(recipe, avoided.clone()),
            _ => Recipe::Avoiding(recipe.into(), avoided.clone()),
        };
        batch.into_iter().map(steer).collect()
    }

    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.avoided.iter().map(|(_, avoid)| avoid.kind.as_str())
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.avoided.iter().map(|(finding, Avoid { kind, after, .. })| {
            let mut after = after.clone();
            after.dedup();
            let after = if after.is_empty() { String::new() } else { format!(" after {}", listed(after)) };
            format!("later cases left out `{kind}`{after}, to get round its {finding}")
        })
    }
}
