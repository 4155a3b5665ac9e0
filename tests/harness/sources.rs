//! The three libraries that ops can come from.

use crate::toy::*;
use twincheck::ops::{self, Source};

fn finds_the_planted_bug_only(source: impl Fn() -> Source<Op>) {
    let suite = || twincheck::suite("toy", source()).reference(|_| Map::new(), apply).ops(4_000);
    passes(suite().candidate("right", |_| Map::new(), apply).build());
    let wrong = suite()
        .candidate("wrong", |_| Map::new(), |map, op| if is_hit(map, op) { Vec::new() } else { apply(map, op) })
        .build();
    let (first, second) = (run_seed(&wrong, 1), run_seed(&wrong, 1));
    assert_eq!(the_finding(&first).ops(), SHORTEST_HIT);
    assert_eq!(first.ops(), second.ops());
}

#[test]
fn arbitrary() {
    finds_the_planted_bug_only(ops::arbitrary);
}

#[cfg(feature = "proptest-1")]
#[test]
fn proptest() {
    use proptest::prelude::*;
    let put = || (0..20u32, any::<u8>()).prop_map(|(key, value)| Op::Put(key, value));
    finds_the_planted_bug_only(|| ops::proptest(prop_oneof![put(), (0..20u32).prop_map(Op::Get), Just(Op::Keys)]));
}

#[cfg(feature = "quickcheck-1")]
impl quickcheck::Arbitrary for Op {
    fn arbitrary(noise: &mut quickcheck::Gen) -> Op {
        let key = u32::arbitrary(noise) % 20;
        if bool::arbitrary(noise) { Op::Put(key, u8::arbitrary(noise)) } else { Op::Get(key) }
    }
}

#[cfg(feature = "quickcheck-1")]
#[test]
fn quickcheck() {
    finds_the_planted_bug_only(ops::quickcheck);
}
