//! queue-file, a FIFO queue in a ring-shaped file, against a `VecDeque`.

twincheck::calls! {
    suite queue {
        reference: std::collections::VecDeque::<Vec<u8>>::new(),
        candidate: queue_file::QueueFile::open(env.dir().join("queue"))?,
    }

    fn add(item: &[u8])? { reference => it.push_back(item.into()) }
    fn peek()? { reference => it.front() }
    fn remove()? -> () { reference => it.pop_front() }
    fn remove_n(count: usize in 0..256)? -> () { reference => it.drain(..count.min(it.len())) }
    fn iter();
    fn size() { reference => it.len() }
    fn clear()?;
}

#[test]
fn study() {
    queue().reopen().check();
}
