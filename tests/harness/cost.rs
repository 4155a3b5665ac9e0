//! Verdicts on cost that rules of their own once got wrong.

use crate::toy::*;

use twincheck::{Cost, Kind};

#[test]
fn a_full_page_explains_no_scan() {
    let paging = |stops: bool| {
        let page = move |map: &mut Map, op: &Op| {
            let Op::Keys = op else { return apply(map, op) };
            visit(if stops { map.len().min(500) } else { map.len() } as u64);
            map.keys().copied().take(500).collect()
        };
        let suite = twincheck::suite("toy", twincheck::ops::arbitrary::<Op>()).reference(|_| Map::new(), page);
        let suite = suite.candidate("paging", |_| Map::new(), page).counter("visits", visits).axis("keys", bystanders);
        suite.contract(|_| Cost::log()).ops(4_000).build()
    };
    passes(paging(true));
    assert_eq!(finds(paging(false)).op_kind(), Some("Keys"));
}

#[test]
fn a_counter_s_name_gives_it_no_slack() {
    for name in ["sst_blocks", "blocks.bytes"] {
        let suite = |cost: u64| costing_on(name, move |_, _| cost).build();
        let corpus = tempfile::tempdir().unwrap();
        let settings = settings(corpus.path()).ops(1).first(true);
        suite(1).accept(&settings).unwrap();
        assert_eq!(the_finding(&suite(52).run(&settings).unwrap()).counter(), Some(name));
    }
}

#[test]
fn a_hit_that_scans_is_surveyed_as_a_scan_however_short_the_trials() {
    let suite = costing(|map, op| if is_hit(map, op) { map.len() as u64 } else { 1 }).ops(200).trials(1).build();
    for seed in 1..=4 {
        let surveys = suite.survey(&settings("no-such-corpus".as_ref()).seed(seed)).unwrap();
        assert_says(&surveys[0], "`Get` is linear in `keys`");
    }
}

#[test]
fn a_class_along_an_axis_holds_for_its_repeats() {
    let leaking = |leaks: bool, axis: &'static str| {
        let remember = move |(map, removed): &mut (Map, Vec<u64>), op: &Op| {
            removed.extend((leaks && matches!(op, Op::Remove(key) if map.contains_key(key))).then_some(0));
            apply(map, op)
        };
        let class = move |op: &Op| if let Op::Put(..) = op { Cost::log().along(axis) } else { Cost::any() };
        reference()
            .candidate("planted", |_| Default::default(), remember)
            .contract(move |step| class(step.op()))
            .build()
    };
    for axis in ["Put+Remove", "Put+Remove, repeated"] {
        passes(leaking(false, axis));
        let leak = finds(leaking(true, axis));
        assert_eq!((leak.kind(), leak.axis()), (Kind::Growth, Some("Put+Remove, repeated")));
    }
    refused(leaking(false, "Keys+Get, repeated"), "no trial could judge");
}
