twincheck::calls! {
    suite subject { candidate: subject::Counters::open(env.dir()) }
    fn add(key: u64, amount: u16);
    fn total(key: u64);
}

#[test]
fn twin() {
    subject().check()
}
