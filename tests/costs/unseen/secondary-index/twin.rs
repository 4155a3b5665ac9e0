twincheck::calls! {
    suite subject { candidate: subject::Orders::default() }
    fn put(id: u32, customer: u32);
    fn remove(id: u32);
    fn customer_of(id: u32);
    fn first_orders(customer: u32);
}

#[test]
fn twin() {
    subject().check()
}
