//! imbl's `Vector` against std's `VecDeque`. Positions wrap round the length.

use std::collections::VecDeque;

twincheck::calls! {
    suite vector { reference: VecDeque::<u32>::new(), candidate: imbl::Vector::<u32>::new() }

    fn push_back(item: u32);
    fn push_front(item: u32);
    fn pop_back();
    fn pop_front();
    fn insert(at: usize, item: u32) { it.insert(at % (it.len() + 1), item) }
    fn remove(at: usize) {
        reference => at.checked_rem(it.len()).and_then(|at| it.remove(at)),
        candidate => at.checked_rem(it.len()).map(|at| it.remove(at)),
    }
    fn append(items: Vec<u32>) { reference => it.extend(items), candidate => it.append(items.into()) }
    fn split_off(at: usize) { it.split_off(at % (it.len() + 1)).into_iter() }
    fn get(at: usize) { it.get(at % (it.len() + 1)) }
    fn len();
    fn iter();
}

#[test]
fn twin() {
    vector().check();
}
