//! What a subject holds, and what it reads and writes, with no counter of the suite's own.

use crate::toy::*;
use std::io::Write;
use std::path::PathBuf;
use twincheck::{Cost, Kind, probe};

type State = (Map, Vec<u64>, PathBuf);

/// The candidate runs `also` before each op.
fn suite(also: fn(&mut State, &Op)) -> Toy {
    let apply = move |state: &mut State, op: &Op| (also(state, op), apply(&mut state.0, op)).1;
    reference()
        .candidate("planted", |env| (Map::new(), Vec::new(), env.dir().join("log")), apply)
        .axis("keys", bystanders)
        .contract(|step| if let Op::Keys | Op::Clear = step.op() { Cost::linear() } else { Cost::log() })
}

/// As a cache does that keeps a placeholder for each load that failed.
fn remembers_misses((map, misses, _): &mut State, op: &Op) {
    misses.extend(matches!(op, Op::Get(key) if !map.contains_key(key)).then_some(0));
}

fn logs_puts((.., log): &mut State, op: &Op) {
    if let Op::Put(..) = op {
        std::fs::File::options().append(true).create(true).open(log).unwrap().write_all(b"a put").unwrap();
    }
}

#[test]
fn memory_or_a_file_that_grows_while_the_data_does_not_is_a_finding() {
    passes(suite(|_, _| {}).build());
    let leak = finds(suite(remembers_misses).build());
    assert_eq!(
        (leak.kind(), leak.counter(), leak.axis()),
        (Kind::Growth, Some("held.memory_bytes"), Some("Get, repeated"))
    );
    assert_eq!(finds_first(suite(logs_puts).build()).counter(), Some("held.disk_bytes"));
    passes(suite(logs_puts).keeps_history().build());
}

#[test]
fn a_suite_with_counters_of_its_own_may_not_leak_either() {
    let own = || suite(remembers_misses).probe(probe::allocations());
    assert_eq!(finds(own().build()).counter(), Some("held.memory_bytes"));
    assert_eq!(finds(own().probe(probe::held()).build()).counter(), Some("held.memory_bytes"));
}

#[test]
fn a_file_that_is_read_whole_is_a_scan_and_the_harness_s_own_traffic_is_none() {
    let reads_log = |state: &mut State, op: &Op| match op {
        Op::Get(_) => {
            drop(std::fs::File::open(&state.2).and_then(|mut log| std::io::copy(&mut log, &mut std::io::sink())))
        }
        _ => logs_puts(state, op),
    };
    let finding = finds(suite(reads_log).keeps_history().build());
    assert!(finding.op_kind() == Some("Get") && finding.counter().unwrap().starts_with("io.read_"), "{finding}");
    let calls = |step: &twincheck::Step<Op, (), Map, Answer>| Cost::at_most(matches!(step.op(), Op::Put(..)).into());
    let bound = move |step: &twincheck::Step<Op, (), Map, Answer>| {
        calls(step).on("io.write_calls").and(Cost::at_most(0).on("io.read_calls").on("io.read_bytes"))
    };
    passes(suite(logs_puts).probe(probe::io()).contract(bound).build());
}

#[test]
fn waking_a_runtime_is_no_write() {
    let waking = |also_logs: bool| {
        let open = |env: &twincheck::Env<'_>| {
            // SAFETY: the descriptor is new, so the file is its only owner.
            let waker = unsafe { <std::fs::File as std::os::fd::FromRawFd>::from_raw_fd(libc::eventfd(0, 0)) };
            ((Map::new(), Vec::new(), env.dir().join("log")), waker)
        };
        let wake = move |(state, waker): &mut (State, std::fs::File), op: &Op| {
            (0..3).for_each(|_| waker.write_all(&1_u64.to_ne_bytes()).unwrap());
            also_logs.then(|| logs_puts(state, op));
            apply(&mut state.0, op)
        };
        let suite = reference().candidate("waking", open, wake).probe(probe::io()).may_stay_zero("io");
        suite.contract(|_| Cost::at_most(0).on("io.write_calls").on("io.written_bytes")).ops(400).build()
    };
    passes(waking(false));
    assert_eq!(finds_first(waking(true)).op_kind(), Some("Put"));
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize, arbitrary::Arbitrary)]
enum Edit {
    Put(u32),
    Remove(u32),
    Has(u32),
    Count,
    Undo,
}

/// It has no reference. `keeps` says which ops leave something behind, and `Undo` does nothing unless it `undoes`.
fn editor(keeps: fn(&Edit) -> bool, undoes: Option<bool>) -> twincheck::Suite {
    type State = (std::collections::BTreeSet<u32>, Vec<[u32; 8]>);
    let apply = move |(keys, past): &mut State, edit: &Edit| {
        visit(1);
        let (key, answer) = match *edit {
            Edit::Put(key) => (key, keys.insert(key).into()),
            Edit::Remove(key) => (key, keys.remove(&key).into()),
            Edit::Has(key) => (key, keys.contains(&key).into()),
            Edit::Count => (0, keys.len()),
            Edit::Undo => {
                past.pop_if(|_| undoes == Some(true)).map(|[key, ..]| keys.remove(&key) || keys.insert(key));
                (0, 0)
            }
        };
        past.extend(keeps(edit).then_some([key; 8]));
        answer
    };
    let edits = twincheck::ops::arbitrary().valid(move |edit| undoes.is_some() || !matches!(edit, Edit::Undo));
    let suite = twincheck::suite("editor", edits).candidate("set", |_| State::default(), apply);
    suite.counter("visits", visits).contract(|_| Cost::log()).ops(4_000).build()
}

#[test]
fn with_no_reference_a_leak_is_found_where_no_op_could_bring_the_data_back() {
    let is_a_write = |edit: &Edit| matches!(edit, Edit::Put(_) | Edit::Remove(_));
    passes(editor(|_| false, None));
    assert_eq!(finds(editor(|edit| matches!(edit, Edit::Has(_)), Some(false))).axis(), Some("Has, repeated"));
    assert_eq!(finds_first(editor(is_a_write, None)).counter(), Some("held.memory_bytes"));
    passes(editor(is_a_write, Some(true)));
    // An op that was never seen to do anything may be one that reads the past.
    passes(editor(is_a_write, Some(false)));
}

#[test]
fn a_leak_has_its_turn_early_in_a_round() {
    let report = suite(remembers_misses).ops(48_000).build().run(&settings("none".as_ref()).save(false).first(true));
    let report = report.unwrap();
    assert!(!report.passed() && report.ops() < 4_000, "{report}");
}
