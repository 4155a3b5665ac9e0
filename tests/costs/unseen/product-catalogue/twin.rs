twincheck::calls! {
    suite subject { candidate: subject::Catalogue::default() }
    fn set(name: String, price: u32);
    fn find(name: String);
    fn remove(name: String);
    fn count();
}

#[test]
fn twin() {
    subject().check()
}
