//! `clear` on an empty table should cost nothing, however much the table once held.

use std::collections::BTreeMap;
use twincheck::Cost;

twincheck::calls! {
    suite map { reference: BTreeMap<u64, u32> = BTreeMap::new(), candidate: hashbrown::HashMap::<u64, u32>::new() }

    #[weight(4)] fn insert(key: u64, value: u32);
    fn remove(key: &u64);
    fn get(key: &u64);
    fn len();
    fn shrink_to_fit() { reference => () }
    fn clear();
}

#[test]
fn study() {
    let suite = map().contract(|step| match step.op() {
        Op::Clear if step.reference().is_empty() => Cost::log().along("Insert, drained"),
        Op::Clear | Op::ShrinkToFit => Cost::any(),
        _ => Cost::log(),
    });
    suite.check();
}
