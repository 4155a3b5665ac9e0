//! A user's program, with a candidate of each form. All are wrong past 30 rows unless `FIXED` is set.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::{Bound, Range};
use twincheck::{Env, Stream, Suite, ops};

#[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
enum Op {
    Put { key: u32, name: String, tags: Vec<u8> },
    Span(Range<u32>, Bound<Box<u8>>),
    Digest,
}

type Rows = Vec<(u32, String, Vec<u8>)>;

fn model(rows: &mut Rows, op: &Op) -> Option<u64> {
    match op {
        Op::Put { key, name, tags } => (rows.push((*key, name.clone(), tags.clone())), None).1,
        Op::Span(keys, _) => Some(rows.iter().filter(|row| keys.contains(&row.0)).count() as u64),
        Op::Digest => {
            let mut hasher = DefaultHasher::new();
            rows.hash(&mut hasher);
            Some(hasher.finish())
        }
    }
}

fn apply(rows: &mut Rows, op: &Op) -> Option<u64> {
    let is_wrong = matches!(op, Op::Digest) && rows.len() > 30 && std::env::var_os("FIXED").is_none();
    model(rows, op).filter(|_| !is_wrong)
}

fn looped(env: &Env<u8>, stream: &mut Stream<Op, Option<u64>>) -> std::io::Result<()> {
    std::fs::write(env.dir().join("lock"), [*env.setup()])?;
    let mut rows = Rows::new();
    while let Some(op) = stream.next_op() {
        stream.answer(apply(&mut rows, op));
    }
    Ok(())
}

fn suite() -> Suite {
    twincheck::suite("rows", ops::arbitrary::<Op>())
        .setup(ops::arbitrary::<u8>())
        .reference(|_| Rows::new(), model)
        .candidate("plain", |_| Vec::<(u32, String, Vec<u8>)>::new(), apply)
        .candidate(
            "closures",
            move |it| -> Result<Rows, ()> { Ok(Rows::with_capacity((*it.setup()).into())) },
            |rows, op| apply(rows.as_mut().unwrap(), op),
        )
        .by_name_only()
        .candidate_loop("looped", looped)
        .by_name_only()
        .candidate_async("async", async |_| Rows::new(), async |rows, op| apply(rows, op))
        .by_name_only()
        .axis_up_to("rows", 64, |count| (0..count as u32).map(|key| Op::Put { key, name: "x".into(), tags: vec![] }))
        .ops(2_000)
        .build()
}

fn main() -> std::process::ExitCode {
    twincheck::cli([suite()])
}
