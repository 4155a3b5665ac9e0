twincheck::calls! {
    suite queue { candidate: queue_file::QueueFile::open(env.dir().join("queue"))? }

    fn add(item: &[u8])?;
    fn peek()?;
    fn remove()?;
    fn remove_n(count: usize in 0..256)?;
    fn iter();
    fn size();
    fn clear()?;
}

#[test]
fn study() {
    queue().check();
}
