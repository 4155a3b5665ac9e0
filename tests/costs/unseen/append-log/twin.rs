twincheck::calls! {
    suite subject { candidate: subject::Log::open(env.dir()) }
    fn append(key: u64, kind: u8, body: Vec<u8>);
    fn latest(key: u64);
}

#[test]
fn twin() {
    subject().check()
}
