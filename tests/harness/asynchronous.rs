//! Async subjects.

use crate::toy::*;
use twincheck::{Suite, ops};

/// Needs its runtime to be dropped, as a connection pool does.
struct Pooled(Map);

impl Drop for Pooled {
    fn drop(&mut self) {
        tokio::spawn(async {});
    }
}

async fn slowly(Pooled(map): &mut Pooled, op: &Op) -> Answer {
    tokio::spawn(async {}).await.unwrap();
    match op {
        Op::Clear => tokio::time::sleep(std::time::Duration::from_micros(1)).await,
        Op::Keys => tokio::task::yield_now().await,
        _ => {}
    }
    apply(map, op)
}

fn suite(wrong: bool) -> Suite {
    twincheck::suite("toy", ops::arbitrary::<Op>())
        .reference_async(async |_| Pooled(Map::new()), slowly)
        .situation("a hit", |step| is_hit(&step.reference().0, step.op()))
        .candidate_async("stepped", async |_| Pooled(Map::new()), slowly)
        .candidate_async_loop("looped", async move |_, stream| {
            let mut pooled = Pooled(Map::new());
            while let Some(op) = stream.next_op() {
                stream.answer(if wrong && is_hit(&pooled.0, op) { Vec::new() } else { slowly(&mut pooled, op).await });
            }
        })
        .ops(600)
        .build()
}

fn finds_the_wrong_one_only() {
    passes(suite(false));
    let finding = finds(suite(true));
    assert_eq!((finding.candidate(), finding.ops()), ("looped", &SHORTEST_HIT.map(String::from)[..]));
}

#[test]
fn in_a_plain_test() {
    finds_the_wrong_one_only();
}

#[tokio::test]
async fn in_a_tokio_test() {
    finds_the_wrong_one_only();
}

#[test]
fn work_that_an_op_leaves_running_is_not_charged_to_the_next() {
    use crate::toy;
    let leaves_a_task = async |map: &mut toy::Map, op: &toy::Op| {
        if let toy::Op::Keys = op {
            let (started, has_started) = tokio::sync::oneshot::channel();
            tokio::spawn(async {
                started.send(()).unwrap();
                std::thread::sleep(std::time::Duration::from_micros(300));
                toy::visit(1);
            });
            has_started.await.unwrap();
        }
        if let toy::Op::Clear = op {
            // This one is still in the queue when the op ends.
            tokio::spawn(async { toy::visit(1) });
        }
        toy::apply(map, op)
    };
    let suite = toy::reference()
        .candidate_async("leaves", async |_| toy::Map::new(), leaves_a_task)
        .counter("visits", toy::visits);
    let leaves = |op: &toy::Op| matches!(op, toy::Op::Keys | toy::Op::Clear);
    toy::passes(suite.contract(move |step| twincheck::Cost::at_most(leaves(step.op()).into())).build());
}

#[test]
fn a_blocking_task_that_is_not_awaited_is_charged_to_its_own_op() {
    let leaves_one = async |map: &mut Map, op: &Op| {
        if let Op::Clear = op {
            tokio::task::spawn_blocking(|| (std::thread::sleep(std::time::Duration::from_micros(300)), visit(1)));
        }
        apply(map, op)
    };
    let suite = |most: u64| {
        let suite = reference().candidate_async("leaves", async |_| Map::new(), leaves_one).counter("visits", visits);
        suite
            .contract(move |step| twincheck::Cost::at_most(if let Op::Clear = step.op() { most } else { 0 }))
            .ops(600)
            .build()
    };
    passes(suite(1));
    assert_eq!(finds(suite(0)).ops(), ["Clear"]);
}

/// fuzz/fuzz_targets/tasks.rs asks the same of the fuzzer.
#[test]
fn a_task_s_panic_that_the_subject_handles_is_a_finding_unless_allowed() {
    let divide = async |(): &mut (), &divisor: &u8| tokio::spawn(async move { 100 / (divisor % 4) }).await.ok();
    let suite = || {
        twincheck::suite("tasks", ops::arbitrary::<u8>())
            .reference(|_| (), |(), divisor| 100u8.checked_div(divisor % 4))
            .candidate_async("spawning", async |_| (), divide)
            .ops(200)
    };
    assert_eq!(finds(suite().build()).kind(), twincheck::Kind::Panic);
    passes(suite().allow_thread_panics().build());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_subject_may_block_in_place() {
    let blocks = async |map: &mut Map, op: &Op| tokio::task::block_in_place(|| apply(map, op));
    passes(reference().candidate_async("blocks", async |_| Map::new(), blocks).ops(600).build());
}

#[tokio::test]
async fn a_subject_stays_on_the_thread_of_its_test() {
    thread_local!(static OFFSET: std::cell::Cell<u32> = const { std::cell::Cell::new(1) });
    OFFSET.set(0);
    let reads_it = async |map: &mut Map, op: &Op| apply(map, op).into_iter().map(|it| it + OFFSET.get()).collect();
    passes(reference().candidate_async("local", async |_| Map::new(), reads_it).ops(600).build());
}

#[test]
fn no_op_is_judged_on_work_that_outlasts_the_wait() {
    // The task of `Clear` ends only once a later `Keys` has let it, however fast the machine is.
    type Waiting = Vec<(std::sync::mpsc::Sender<()>, tokio::task::JoinHandle<()>)>;
    let late = async |(map, waiting): &mut (Map, Waiting), op: &Op| {
        if let Op::Clear = op {
            let (release, released) = std::sync::mpsc::channel();
            waiting.push((release, tokio::task::spawn_blocking(move || (released.recv(), visit(1)).1)));
        }
        for (release, task) in waiting.extract_if(.., |_| matches!(op, Op::Keys)) {
            drop(release);
            task.await.unwrap();
        }
        apply(map, op)
    };
    let suite = |cost: fn(&Op) -> twincheck::Cost| {
        let suite = reference().candidate_async("late", async |_| <_>::default(), late).counter("visits", visits);
        suite.contract(move |step| cost(step.op())).ops(300)
    };
    let report = run_seed(&suite(|op| twincheck::Cost::at_most(matches!(op, Op::Clear).into())).build(), 1);
    assert!(report.passed(), "{report}");
    assert_says(report, "some budgets were not judged: work in or before `Clear` ran on");
    refused(
        suite(|_| twincheck::Cost::flat()).axis("keys", bystanders).build(),
        "costs cannot be measured: work in or before `Clear`",
    );
}

#[test]
fn a_blocking_task_that_serves_the_subject_while_it_is_open_leaves_costs_to_be_judged() {
    let open = async |_: &twincheck::Env| {
        let (keeps_it, ends) = std::sync::mpsc::channel::<()>();
        tokio::task::spawn_blocking(move || ends.recv());
        (Map::new(), keeps_it)
    };
    let slow_put = async |(map, _): &mut (Map, _), op: &Op| {
        if let Op::Put(..) = op {
            tokio::task::spawn_blocking(|| (std::thread::sleep(std::time::Duration::from_millis(4)), visit(1)));
        }
        apply(map, op)
    };
    let suite = reference().candidate_async("served", open, slow_put).counter("visits", visits);
    let suite = suite.contract(|step| twincheck::Cost::at_most(matches!(step.op(), Op::Put(..)).into()));
    let report = run_seed(&suite.ops(300).build(), 1);
    assert!(report.passed() && !report.to_string().contains("not judged"), "{report}");
}
