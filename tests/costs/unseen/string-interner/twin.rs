twincheck::calls! {
    suite subject { candidate: subject::Interner::default() }
    fn intern(name: String);
    fn lookup(name: String);
    fn resolve(id: u32);
}

#[test]
fn twin() {
    subject().check()
}
