//! Two of circular-buffer's `CircularBuffer` against two `VecDeque`s that drop what does not fit.

use circular_buffer::CircularBuffer;
use std::collections::VecDeque;

const CAPACITY: usize = 8;

twincheck::calls! {
    suite buffers { reference: <[VecDeque<u8>; 2]>::default(), candidate: <[CircularBuffer<CAPACITY, u8>; 2]>::default() }

    fn push_back(which: usize in 0..2, item: u8) -> () {
        reference => { it[which].push_back(item); if it[which].len() > CAPACITY { it[which].pop_front(); } },
        candidate => it[which].push_back(item),
    }
    fn push_front(which: usize in 0..2, item: u8) -> () {
        reference => { it[which].push_front(item); it[which].truncate(CAPACITY) },
        candidate => it[which].push_front(item),
    }
    fn pop_back(which: usize in 0..2) { it[which].pop_back() }
    fn pop_front(which: usize in 0..2) { it[which].pop_front() }
    fn remove(which: usize in 0..2, index: usize in 0..10) { it[which].remove(index) }
    fn get(which: usize in 0..2, index: usize in 0..10) { it[which].get(index) }
    fn iter(which: usize in 0..2) { it[which].iter() }
    fn clear(which: usize in 0..2) { it[which].clear() }
    fn copy(which: usize in 0..2) { it[which] = it[1 - which].clone() }
    fn equal() { it[0] == it[1] }
}

#[test]
fn twin() {
    buffers().check();
}
