// The item breaks ties, whose order the crate leaves open.
twincheck::calls! {
    suite double { candidate: priority_queue::DoublePriorityQueue::<u32, (u32, u32)>::new() }

    fn push(item: u32, priority: u32) { it.push(item, (priority, item)) }
    fn change_priority(item: u32, priority: u32) { it.change_priority(&item, (priority, item)) }
    fn remove(item: &u32);
    fn peek_min();
    fn peek_max();
    fn pop_min();
    fn pop_max();
}

#[test]
fn study() {
    double().check();
}
