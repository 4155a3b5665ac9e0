//! queue-file against a `VecDeque`. By default it syncs each write.

twincheck::calls! {
    suite queue {
        reference: std::collections::VecDeque::<Vec<u8>>::new(),
        candidate: queue_file::QueueFile::open(env.dir().join("queue"))?,
    }

    fn add(item: &[u8])? { reference => it.push_back(item.into()) }
    fn peek()? { reference => it.front() }
    fn remove()? -> () { reference => it.pop_front() }
    fn iter();
    fn size() { reference => it.len() }
    fn clear()?;
}

#[test]
fn study() {
    queue().check();
}
