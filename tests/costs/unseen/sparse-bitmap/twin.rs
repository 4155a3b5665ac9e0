twincheck::calls! {
    suite subject { candidate: subject::Bitmap::default() }
    fn set(bit: u32);
    fn clear(bit: u32);
    fn contains(bit: u32);
    fn count();
}

#[test]
fn twin() {
    subject().check()
}
