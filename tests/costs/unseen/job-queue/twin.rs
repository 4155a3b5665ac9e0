twincheck::calls! {
    suite subject { candidate: subject::Queue::default() }
    fn schedule(id: u32, priority: u16);
    fn cancel(id: u32);
    fn peek();
    fn pop();
}

#[test]
fn twin() {
    subject().check()
}
