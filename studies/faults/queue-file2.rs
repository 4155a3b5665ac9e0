//! queue-file 2 against a `VecDeque`. By default it syncs each write.

twincheck::calls! {
    suite queue {
        reference: std::collections::VecDeque::<Vec<u8>>::new(),
        candidate "default": queue_file2::QueueFile::open(env.dir().join("queue"))?,
        // The file of this one does not shrink when the queue is emptied.
        candidate "roomy": queue_file2::QueueFile::with_capacity(env.dir().join("queue"), 65_536)?,
    }

    fn add(item: &[u8])? { reference => it.push_back(item.into()) }
    fn add_n(items: Vec<Vec<u8>>)? { reference => it.extend(items) }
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
