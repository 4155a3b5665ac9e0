twincheck::calls! {
    suite subject { candidate: subject::Bookings::default() }
    fn book(start: u32, len: u8);
    fn cancel(start: u32);
    fn conflicts(start: u32, len: u8);
}

#[test]
fn twin() {
    subject().check()
}
