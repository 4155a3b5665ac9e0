twincheck::calls! {
    suite subject { candidate: subject::Lsm::default() }
    fn put(key: u64, value: u32);
    fn delete(key: u64);
    fn get(key: u64);
}

#[test]
fn twin() {
    subject().check()
}
