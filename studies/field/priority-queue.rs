//! priority-queue's `DoublePriorityQueue` against a map that is searched for its extremes.

// The item breaks ties, whose order the crate leaves open.
twincheck::calls! {
    suite double {
        reference: std::collections::BTreeMap::<u32, (u32, u32)>::new(),
        candidate: priority_queue::DoublePriorityQueue::<u32, (u32, u32)>::new(),
    }

    fn push(item: u32, priority: u32) { reference => it.insert(item, (priority, item)), candidate => it.push(item, (priority, item)) }
    fn change_priority(item: u32, priority: u32) {
        reference => it.get_mut(&item).map(|old| std::mem::replace(old, (priority, item))),
        candidate => it.change_priority(&item, (priority, item)),
    }
    fn remove(item: &u32) { reference => it.remove_entry(item) }
    fn peek_min() { reference => it.iter().min_by_key(|row| row.1) }
    fn peek_max() { reference => it.iter().max_by_key(|row| row.1) }
    fn pop_min() { reference => it.values().min().copied().and_then(|(_, item)| it.remove_entry(&item)) }
    fn pop_max() { reference => it.values().max().copied().and_then(|(_, item)| it.remove_entry(&item)) }
}

#[test]
fn study() {
    double().check();
}
