//! queue-file, a FIFO queue in a ring-shaped file, against a `VecDeque`.

use queue_file::QueueFile;
use std::collections::VecDeque;
use twincheck::{Env, Stream, ops};

#[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
enum Op {
    Add(Vec<u8>),
    Peek,
    Remove,
    RemoveN(u8),
    Iter,
    Clear,
    Reopen,
}

/// The items read, and the size afterwards.
type Answer = (Vec<Vec<u8>>, usize);

fn model(queue: &mut VecDeque<Vec<u8>>, op: &Op) -> Answer {
    let mut read = Vec::new();
    match op {
        Op::Add(item) => queue.push_back(item.clone()),
        Op::Peek => read.extend(queue.front().cloned()),
        Op::Remove => drop(queue.pop_front()),
        Op::RemoveN(count) => drop(queue.drain(..queue.len().min((*count).into()))),
        Op::Iter => read.extend(queue.iter().cloned()),
        Op::Clear => queue.clear(),
        Op::Reopen => {}
    }
    (read, queue.len())
}

fn file(env: &Env, stream: &mut Stream<Op, Answer>) -> Result<(), queue_file::Error> {
    let path = env.dir().join("queue");
    let mut queue = QueueFile::open(&path)?;
    while let Some(op) = stream.next_op() {
        let mut read = Vec::new();
        match op {
            Op::Add(item) => queue.add(item)?,
            Op::Peek => read.extend(queue.peek()?.map(Vec::from)),
            Op::Remove => queue.remove()?,
            Op::RemoveN(count) => queue.remove_n((*count).into())?,
            Op::Iter => read.extend(queue.iter().map(Vec::from)),
            Op::Clear => queue.clear()?,
            Op::Reopen => {
                drop(queue);
                queue = QueueFile::open(&path)?;
            }
        }
        stream.answer((read, queue.size()));
    }
    Ok(())
}

#[test]
fn study() {
    twincheck::suite("queue-file", ops::arbitrary::<Op>())
        .reference(|_| VecDeque::new(), model)
        .candidate_loop("queue-file", file)
        .check();
}
