twincheck::calls! {
    suite subject { candidate: subject::Cache::new(1_000_000) }
    fn put(key: u64, value: u32);
    fn get(key: u64);
    fn contains(key: u64);
    fn evict();
}

#[test]
fn twin() {
    subject().check()
}
