//! Growth contracts, on subjects whose cost is a formula.

use crate::toy::*;
use twincheck::{Cost, Kind, ops};

#[test]
fn a_scan_is_shrunk_to_one_op_although_clear_removes_the_bystanders() {
    let suite = on_get(|n| n).contract(|_| Cost::log()).build();
    for seed in 0..4 {
        let finding = the_finding(&run_seed(&suite, seed));
        assert_eq!((finding.kind(), finding.axis(), finding.counter()), (Kind::Growth, Some("keys"), Some("visits")));
        assert_eq!(finding.ops(), ["Get(0)"]);
        assert_says(&finding, "`Get` may be logarithmic in `keys`, but it is linear.");
        assert_says(&finding, "1 `visits` for each unit of `keys`");
    }
}

#[test]
fn each_class_admits_itself_and_not_the_next() {
    type Formula = fn(u64) -> u64;
    type Class = fn() -> Cost;
    let classes: [(Class, Formula, Formula, &str); 4] = [
        (Cost::flat, |_| 7, |n| 3 * u64::from((n + 1).ilog2()), "logarithmic."),
        (Cost::log, |n| 3 * u64::from((n + 1).ilog2()), u64::isqrt, "square-root."),
        (Cost::root, u64::isqrt, |n| n, "linear."),
        (Cost::linear, |n| n, |n| n * n, "worse than linear."),
    ];
    for (class, within, beyond, name) in classes {
        passes(on_get(within).contract(move |_| class()).build());
        assert_says(finds(on_get(beyond).contract(move |_| class()).build()), &format!("but it is {name}"));
    }
}

#[test]
fn a_longer_answer_explains_linear_cost_and_no_more() {
    let listing =
        |power| costing(move |map, op| if matches!(op, Op::Keys) { (map.len() as u64).pow(power) } else { 1 });
    passes(listing(1).contract(|_| Cost::log()).build());
    assert_eq!(finds(listing(2).contract(|_| Cost::log()).build()).ops(), ["Keys"]);
}

#[test]
fn a_suite_can_say_what_an_op_s_size_is() {
    let clearing =
        || costing(|map, op| if matches!(op, Op::Clear) { map.len() as u64 } else { 1 }).contract(|_| Cost::log());
    let case = |name: &str| {
        let dir = tempfile::tempdir().unwrap();
        let text =
            "(version: 1, suite: \"toy\", bystanders: (axis: \"keys\", sizes: [250, 1000, 4000, 16000]), ops: [Clear])";
        std::fs::write(dir.path().join(name), text).unwrap();
        dir
    };
    let dir = case("clear.ron");
    assert!(!clearing().build().replay(dir.path(), &settings(dir.path())).unwrap().passed());
    let sized = clearing().size(|step| if matches!(step.op(), Op::Clear) { step.reference().len() as u64 } else { 0 });
    assert!(sized.build().replay(dir.path(), &settings(dir.path())).unwrap().passed());
}

#[test]
fn a_class_applies_only_along_the_axes_it_names() {
    let suite = |axis| {
        on_get(|n| n).axis("nothing", |n| vec![Op::Remove(0); n]).contract(move |_| Cost::log().along(axis)).build()
    };
    passes(suite("nothing"));
    assert_eq!(finds(suite("keys")).axis(), Some("keys"));
}

/// The first `Get` builds an index, and with `scans` every later one walks it.
fn lazily_indexed(scans: bool) -> twincheck::Suite {
    reference()
        .candidate(
            "lazy",
            |_| (Map::new(), false),
            move |(map, indexed), op| {
                if matches!(op, Op::Get(_)) {
                    let passes = u64::from(!std::mem::replace(indexed, true)) + u64::from(scans);
                    visit(1 + passes * map.len() as u64);
                }
                apply(map, op)
            },
        )
        .counter("visits", visits)
        .axis("keys", bystanders)
        .contract(|_| Cost::log())
        .build()
}

#[test]
fn a_cost_paid_once_is_no_alarm_and_no_saved_case_relies_on_it() {
    passes(lazily_indexed(false));
    let corpus = tempfile::tempdir().unwrap();
    let finding = the_finding(&lazily_indexed(true).run(&settings(corpus.path())).unwrap());
    assert_says(&finding, "(warm-up)");
    let fixed = lazily_indexed(false).replay(finding.file().unwrap(), &settings(corpus.path())).unwrap();
    assert!(fixed.passed(), "{fixed}");
}

#[test]
fn an_op_that_only_changes_the_bystanders_gives_way_to_their_axis() {
    // `Keys` stands for an op that finishes all entries, and a `Get` walks the finished ones.
    let suite = reference()
        .candidate(
            "finishing",
            |_| (Map::new(), 0),
            |(map, finished), op| {
                *finished = if let Op::Keys = op { map.len() as u64 } else { *finished };
                visit(if let Op::Get(_) = op { *finished } else { 1 });
                apply(map, op)
            },
        )
        .counter("visits", visits)
        .axis("pending", bystanders)
        .axis("finished", |n| bystanders(n).chain([Op::Keys]))
        .contract(|_| Cost::log())
        .build();
    for seed in 0..4 {
        let finding = the_finding(&run_seed(&suite, seed));
        assert_eq!((finding.axis(), finding.ops()), (Some("finished"), &["Get(0)".to_owned()][..]));
    }
}

#[test]
fn an_axis_never_goes_past_its_largest_size() {
    let suite = with_fault(|map, op| visit(if matches!(op, Op::Get(_)) { map.len() as u64 } else { 1 }))
        .counter("visits", visits)
        .axis_up_to("files", 64, |n| {
            assert!(n <= 64);
            bystanders(n)
        })
        .contract(|_| Cost::log());
    assert_eq!(finds(suite.build()).ops(), ["Get(0)"]);
}

#[test]
fn a_contract_can_name_a_derived_axis() {
    let suite = |axis| {
        with_fault(|map, op| visit(if matches!(op, Op::Get(_)) { map.len() as u64 } else { 1 }))
            .counter("visits", visits)
            .contract(move |_| Cost::log().along(axis))
            .build()
    };
    assert_eq!(finds(suite("Put")).axis(), Some("Put"));
    passes(suite("Put+Remove"));
    let corpus = tempfile::tempdir().unwrap();
    assert_says(suite("Get").run(&settings(corpus.path())).unwrap_err(), "no axis `Get`; its derived axes: ");
}

#[test]
fn a_contract_for_a_rare_setup_is_judged_all_the_same() {
    let suite =
        |cost: fn(&Map) -> u64| {
            twincheck::suite("toy", ops::arbitrary::<Op>())
                .setup(ops::arbitrary::<u8>())
                .reference(|_| Map::new(), apply)
                .candidate("planted", |_| Map::new(), move |map, op| (visit(cost(map)), apply(map, op)).1)
                .counter("visits", visits)
                .axis("keys", bystanders)
                .contract(|step| {
                    if step.setup() % 16 == 5 && matches!(step.op(), Op::Get(_)) { Cost::log() } else { Cost::any() }
                })
                .ops(8_000)
                .trials(1)
                .build()
        };
    passes(suite(|_| 1));
    for seed in 0..4 {
        assert_eq!(the_finding(&run_seed(&suite(|map| map.len() as u64), seed)).ops(), ["Get(0)"]);
    }
}

#[test]
fn a_default_run_climbs_both_of_two_axes() {
    let removed = |n| (0..n as u32).flat_map(|key| [Op::Put(key, 0), Op::Remove(key)]);
    let suite = on_get(|n| u64::from(n.max(1).ilog2())).axis("removed", removed).contract(|_| Cost::log()).ops(50_000);
    let report = run_seed(&suite.build(), 1);
    assert!(report.passed(), "{report}");
    assert_says(&report, " keys 4,");
    assert_says(&report, ", removed ");
}
