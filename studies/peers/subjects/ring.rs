//! A queue in a ring buffer that doubles.

use super::{Answer, Subject, bug, ops, visit};
use std::collections::VecDeque;

ops!(Op { Push(value <= 255), Pop, Drain(count <= 7), Peek(index <= 15), Length, Clear });

#[derive(Default)]
pub struct Ring {
    slots: Vec<u32>,
    head: usize,
    length: usize,
    peeks: usize,
}

impl Ring {
    fn at(&self, index: usize) -> Option<u32> {
        (index < self.length).then(|| self.slots[(self.head + index) % self.slots.len()])
    }

    fn pop(&mut self) -> Option<u32> {
        let first = self.at(0)?;
        (self.head, self.length) = ((self.head + 1) % self.slots.len(), self.length - 1);
        Some(first)
    }
}

impl Subject for Ring {
    type Op = Op;
    type Model = VecDeque<u32>;

    fn model(queue: &mut Self::Model, op: &Op) -> Answer {
        match *op {
            Op::Push(value) => queue.push_back(value),
            Op::Pop => return Vec::from_iter(queue.pop_front()),
            Op::Drain(count) => return queue.drain(..queue.len().min(count as usize)).collect(),
            Op::Peek(index) => return Vec::from_iter(queue.get(index as usize).copied()),
            Op::Length => return vec![queue.len() as u32],
            Op::Clear => queue.clear(),
        }
        Vec::new()
    }

    fn apply(&mut self, op: &Op) -> Answer {
        visit(1);
        match *op {
            Op::Push(value) => {
                if bug("triple-is-merged")
                    && self.length >= 2
                    && [1, 2].map(|back| self.at(self.length - back)) == [Some(value); 2]
                {
                    return Vec::new();
                }
                if self.length == self.slots.len() {
                    if !bug("grows-while-wrapped") {
                        self.slots.rotate_left(self.head);
                    }
                    self.slots.resize((2 * self.length).max(8), 0);
                    self.head = 0;
                }
                let end = (self.head + self.length) % self.slots.len();
                (self.slots[end], self.length) = (value, self.length + 1);
            }
            Op::Pop => {
                visit(if bug("pop-shifts") { self.length } else { 0 });
                return Vec::from_iter(self.pop());
            }
            Op::Drain(count) => {
                let exact = bug("exact-drain-leaves-one") && count >= 3 && count as usize == self.length;
                let drained: Answer = (0..count).map_while(|_| self.pop()).collect();
                self.length += usize::from(exact);
                return drained;
            }
            Op::Peek(index) => {
                self.peeks += 1;
                visit(if bug("every-8th-peek-copies") && self.peeks.is_multiple_of(8) { self.length } else { 0 });
                return Vec::from_iter(self.at(index as usize));
            }
            Op::Length => {
                visit(if bug("length-counts-chunks") { self.length / 64 } else { 0 });
                return vec![if bug("length-wraps") { self.length % 64 } else { self.length } as u32];
            }
            Op::Clear => *self = Ring::default(),
        }
        Vec::new()
    }

    fn size(&self) -> usize {
        self.length
    }

    fn bystander(index: u32) -> Option<Op> {
        Some(Op::Push(index % 256))
    }
}
