//! Tables of numbers, and what the diff makes of them.

use super::Verdict::{Dearer, Less, More};
use super::*;
use crate::cost::{Role, net};
use crate::data::Case;
use Class::{Flat, Linear, Log, Worse};

/// A counter, its class, and its costs at 256, 1,024 and 4,096 units.
type Costs = (&'static str, Class, [f64; 3]);

fn counters() -> Vec<Counter> {
    vec![
        Counter::of(Resource::Cpu, "blocks", Unit::Block),
        Counter::of(Resource::Cpu, "library", Unit::Block),
        Counter::of(Resource::Cpu, "moved", Unit::Byte),
        Counter::of(Resource::Writes, "written", Unit::Byte),
        Counter::of(Resource::Writes, "writes", Unit::Call),
        Counter::of(Resource::Syncs, "syncs", Unit::Call),
        Counter::own("sst_blocks", Unit::Item),
        Counter::own("blocks.bytes", Unit::Block),
    ]
}

fn flat(counter: &'static str, cost: f64) -> Costs {
    (counter, Flat, [cost; 3])
}

fn linear(counter: &'static str, fixed: f64, slope: f64) -> Costs {
    (counter, Linear, [256.0, 1_024.0, 4_096.0].map(|size| fixed + slope * size))
}

fn row(costs: &[Costs]) -> Row {
    let zeros = counters().into_iter().map(|counter| (counter.name, Cell::new(Flat, vec![0.0; 3])));
    let given = costs.iter().map(|(counter, class, costs)| (counter.to_string(), Cell::new(*class, costs.to_vec())));
    Row { op: crate::data::Label::of_text("Get"), cells: zeros.chain(given).collect(), ..Row::default() }
}

fn trial(rows: &[&[Costs]]) -> Trial {
    let case = Case { setup: String::new(), bystanders: None, ops: Vec::new() };
    Trial {
        case,
        role: Role::Lead,
        sizes: vec![256, 1_024, 4_096],
        rows: rows.iter().map(|costs| row(costs)).collect(),
    }
}

fn changes(old: &Trial, new: &Trial, tolerance: Option<f64>, accepted: &[Accepted]) -> Vec<Change> {
    diff(old, new, Leeway { counters: &counters(), tolerance, accepted })
}

fn verdicts(old: &[Costs], new: &[Costs], tolerance: Option<f64>) -> Vec<Verdict> {
    changes(&trial(&[old]), &trial(&[new]), tolerance, &[]).iter().map(|change| change.verdict).collect()
}

#[test]
fn each_pair_of_curves_gets_its_verdict() {
    type Line<'a> = (&'a str, &'a [Costs], &'a [Costs], &'a [Verdict]);
    let table: &[Line<'_>] = &[
        ("the same", &[flat("blocks", 100.0)], &[flat("blocks", 100.0)], &[]),
        ("a branch more", &[flat("blocks", 5.0)], &[flat("blocks", 40.0)], &[]),
        ("half as much again", &[flat("blocks", 1_000.0)], &[flat("blocks", 1_500.0)], &[More]),
        ("three times", &[flat("blocks", 100.0)], &[flat("blocks", 300.0)], &[Dearer]),
        ("a third", &[flat("blocks", 300.0)], &[flat("blocks", 100.0)], &[Less]),
        ("into a library", &[flat("blocks", 2_000.0)], &[flat("blocks", 46.0), flat("library", 59.0)], &[Less]),
        ("a cheaper logarithm", &[flat("blocks", 450.0)], &[("blocks", Log, [161.0, 196.0, 246.0])], &[Less]),
        ("a scan behind a constant", &[flat("blocks", 9e3)], &[linear("blocks", 9e3, 1.0)], &[Dearer]),
        ("a steeper one", &[linear("blocks", 9e3, 0.1)], &[linear("blocks", 9e3, 6.4)], &[Dearer]),
        ("a constant beside a scan", &[linear("blocks", 0.0, 1.0)], &[linear("blocks", 9e3, 1.0)], &[]),
        ("a constant for a scan", &[linear("blocks", 0.0, 1.0)], &[flat("blocks", 9e3)], &[Less]),
        ("a copy for a loop", &[linear("blocks", 0.0, 8.0)], &[linear("moved", 0.0, 8.0)], &[Less]),
        ("a file for a loop", &[linear("blocks", 0.0, 80.0)], &[linear("written", 0.0, 7.0)], &[Less, Dearer]),
        ("a square", &[linear("blocks", 0.0, 99.0)], &[("blocks", Worse, [655.0, 10_485.0, 167_772.0])], &[Dearer]),
        ("one sync", &[], &[flat("syncs", 1.0)], &[Dearer]),
        ("a sync now and then", &[], &[flat("syncs", 0.05)], &[Dearer]),
        ("a second sync", &[flat("syncs", 1.0)], &[flat("syncs", 2.0)], &[More]),
        ("no buffer", &[flat("writes", 1.0)], &[flat("writes", 7.0)], &[Dearer]),
        ("a longer entry", &[flat("written", 8.0)], &[flat("written", 24.0)], &[]),
        ("a name with blocks", &[flat("sst_blocks", 1.0)], &[flat("sst_blocks", 52.0)], &[Dearer]),
        ("a name with bytes", &[flat("blocks.bytes", 100.0)], &[flat("blocks.bytes", 4_000.0)], &[Dearer]),
        (
            "the edge of a class",
            &[("blocks", Log, [100.0, 104.0, 120.0])],
            &[("blocks", Linear, [100.0, 104.0, 121.0])],
            &[],
        ),
    ];
    for (name, old, new, expected) in table {
        assert_eq!(verdicts(old, new, None), *expected, "{name}");
    }
}

#[test]
fn a_tolerance_allows_a_factor_and_no_worse_class() {
    let old = [flat("blocks", 100.0)];
    assert_eq!(verdicts(&old, &[flat("blocks", 900.0)], Some(10.0)), [More]);
    assert_eq!(verdicts(&old, &[flat("blocks", 1_100.0)], Some(10.0)), [Dearer]);
    assert_eq!(verdicts(&[], &[flat("syncs", 9.0)], Some(f64::INFINITY)), [More]);
    assert_eq!(verdicts(&old, &[linear("blocks", 100.0, 1.0)], Some(f64::INFINITY)), [Dearer]);
}

#[test]
fn a_curve_in_doubt_hides_nothing() {
    let [mut old, mut new] = [200.0, 1_000.0].map(|fixed| trial(&[&[linear("blocks", fixed, 0.02)]]));
    assert!(changes(&old, &new, None, &[]).iter().all(|change| change.verdict < Dearer));
    for trial in [&mut old, &mut new] {
        trial.rows[0].cells.get_mut("blocks").unwrap().is_sure = false;
    }
    assert_eq!(changes(&old, &new, None, &[])[0].verdict, Dearer);
}

#[test]
fn without_costs_the_worst_class_of_a_resource_counts() {
    let mut old = trial(&[&[linear("moved", 0.0, 8.0)], &[flat("blocks", 5.0)]]);
    old.rows.iter_mut().flat_map(|row| row.cells.values_mut()).for_each(|cell| cell.costs.clear());
    let scans = [linear("blocks", 0.0, 8.0)];
    let found = changes(&old, &trial(&[&scans, &scans]), None, &[]);
    assert_eq!(Vec::from_iter(found.iter().map(|change| (change.row, change.verdict))), [(1, Dearer)]);
    assert!(changes(&old, &trial(&[&scans, &[linear("blocks", 9e5, 0.1)]]), None, &[]).is_empty(), "it leads nowhere");
}

#[test]
fn an_acceptance_allows_only_what_it_names() {
    let old = trial(&[&[flat("blocks", 100.0)]]);
    let accepted = [changes(&old, &trial(&[&[flat("blocks", 1_100.0)]]), None, &[])[0].accepted()];
    let verdict = |new: &[Costs], op: &str| {
        let mut new = trial(&[new]);
        new.rows[0].op = crate::data::Label::of_text(op);
        changes(&old, &new, None, &accepted).iter().map(|change| change.verdict).max()
    };
    assert_eq!(verdict(&[flat("blocks", 1_200.0)], "Get"), Some(Verdict::Accepted));
    assert_eq!(verdict(&[flat("blocks", 1_500.0)], "Get"), Some(Dearer));
    assert_eq!(verdict(&[flat("blocks", 1_100.0)], "Put"), Some(Dearer));
    assert_eq!(verdict(&[linear("blocks", 100.0, 0.1)], "Get"), Some(Dearer));
    assert_eq!(verdict(&[flat("blocks", 1_100.0), flat("syncs", 1.0)], "Get"), Some(Dearer));
}

#[test]
fn a_fixed_rise_is_nothing_beside_a_scan_of_the_whole_op() {
    let left = |old: [Trial; 2], new: [Trial; 2]| {
        let all = old.iter().zip(&new).flat_map(|(old, new)| changes(old, new, None, &[]));
        let left = net(all.map(|change| ((), change)).collect(), &old.each_ref(), &counters());
        Vec::from_iter(left.into_iter().map(|(_, change)| change.verdict))
    };
    let [small, large] = [30.0, 300.0].map(|cost| [flat("blocks", cost)]);
    let [scan, steep] = [3.0, 30.0].map(|slope| [linear("blocks", 0.0, slope)]);
    let pair = |first: &[Costs], second: &[Costs]| [trial(&[first]), trial(&[second])];
    assert_eq!(left(pair(&small, &scan), pair(&large, &large)), [Less]);
    assert_eq!(left(pair(&small, &scan), pair(&large, &scan)), []);
    assert_eq!(left(pair(&small, &steep), pair(&scan, &steep)), [Dearer], "a new scan is no fixed rise");
    let hit_and_miss = |hit: &[Costs]| [trial(&[hit, &scan]), trial(&[])];
    assert_eq!(left(hit_and_miss(&small), hit_and_miss(&large)), [Dearer], "a hit never scanned");
}
