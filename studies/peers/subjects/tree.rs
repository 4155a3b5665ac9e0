//! A B+-tree whose nodes know the sum of their values, behind a counting filter.

use super::{Answer, Subject, bug, ops};
use std::collections::BTreeMap;

ops!(Op { Insert(key <= 99, value <= 9), Remove(key <= 99), Get(key <= 99), Floor(key <= 99), SumBelow(key <= 99) });

const FANOUT: usize = 4;
/// A counter of the filter has two bits.
const SATURATED: u8 = 3;

/// The children of a leaf, whose height is 0, are its entries. An entry's sum is its value.
#[derive(Default)]
struct Node {
    /// No key under it is smaller.
    key: u32,
    sum: u32,
    children: Vec<Node>,
}

fn total(nodes: &[Node]) -> u32 {
    nodes.iter().fold(0, |sum, node| sum.wrapping_add(node.sum))
}

impl Node {
    fn over(children: Vec<Node>) -> Node {
        Node { key: children[0].key, sum: total(&children), children }
    }

    fn child_for(&self, key: u32) -> usize {
        self.children.partition_point(|child| child.key <= key).saturating_sub(1)
    }

    /// Returns the old value.
    fn write(&mut self, height: usize, key: u32, value: Option<u32>) -> Option<u32> {
        let old = if height == 0 {
            let found = self.children.binary_search_by_key(&key, |entry| entry.key);
            let (Ok(at) | Err(at)) = found;
            let old = found.ok().map(|at| self.children.remove(at).sum);
            if let Some(sum) = value {
                self.children.insert(at, Node { key, sum, children: Vec::new() });
            }
            old
        } else {
            let at = self.child_for(key);
            let old = self.children[at].write(height - 1, key, value);
            self.rebalance(height, at);
            old
        };
        if !(bug("path-holds-two-levels") && height >= 2) {
            self.sum = self.sum.wrapping_add(value.unwrap_or(0)).wrapping_sub(old.unwrap_or(0));
        }
        old
    }

    /// Splits a child that is too big. One that is too small borrows from a sibling, or merges with it.
    fn rebalance(&mut self, height: usize, at: usize) {
        let child = &mut self.children[at];
        if child.children.len() > FANOUT {
            let right = Node::over(child.children.split_off(FANOUT / 2));
            child.sum = total(&child.children);
            self.children.insert(at + 1, right);
        } else if child.children.len() < FANOUT / 2 {
            let first = at.saturating_sub(1);
            let [left, right] = self.children.get_disjoint_mut([first, first + 1]).unwrap();
            if left.children.len() + right.children.len() < FANOUT {
                left.children.append(&mut right.children);
                left.sum = total(&left.children);
                self.children.remove(first + 1);
                return;
            }
            if at == first {
                left.children.push(right.children.remove(0));
            } else {
                right.children.insert(0, left.children.pop().unwrap());
            }
            if !(bug("borrow-keeps-separator") && at != first) {
                right.key = right.children[0].key;
            }
            if !(bug("subtree-moves-without-sum") && height >= 2) {
                (left.sum, right.sum) = (total(&left.children), total(&right.children));
            }
        }
    }

    fn floor(&self, height: usize, key: u32) -> Option<&Node> {
        let mut before = self.children.iter().rev().skip_while(|child| child.key > key);
        match height {
            0 => before.next(),
            _ if bug("floor-stays-in-leaf") => before.next()?.floor(height - 1, key),
            _ => before.find_map(|child| child.floor(height - 1, key)),
        }
    }

    fn sum_below(&self, height: usize, key: u32) -> u32 {
        if height == 0 {
            return total(&self.children[..self.children.partition_point(|entry| entry.key < key)]);
        }
        let at = self.child_for(key);
        total(&self.children[..at]).wrapping_add(self.children[at].sum_below(height - 1, key))
    }
}

#[derive(Default)]
pub struct Tree {
    root: Node,
    height: usize,
    /// How many keys have each remainder. A saturated counter has lost count, and so stays.
    filter: [u8; 8],
}

impl Tree {
    fn write(&mut self, key: u32, value: Option<u32>) {
        let count = &mut self.filter[key as usize % 8];
        match (self.root.write(self.height, key, value), value) {
            (None, Some(_)) => *count = SATURATED.min(*count + 1),
            (Some(_), None) if *count < SATURATED || bug("saturated-counter-falls") => *count = count.saturating_sub(1),
            _ => {}
        }
        if self.root.children.len() > FANOUT {
            self.root = Node::over(vec![std::mem::take(&mut self.root)]);
            self.height += 1;
            self.root.rebalance(self.height, 0);
        } else if self.height > 0 && self.root.children.len() == 1 {
            self.root = self.root.children.remove(0);
            self.height -= 1;
        }
    }
}

impl Subject for Tree {
    type Op = Op;
    type Model = BTreeMap<u32, u32>;

    fn model(map: &mut Self::Model, op: &Op) -> Answer {
        match *op {
            Op::Insert(key, value) => _ = map.insert(key, value),
            Op::Remove(key) => _ = map.remove(&key),
            Op::Get(key) => return Vec::from_iter(map.get(&key).copied()),
            Op::Floor(key) => return Vec::from_iter(map.range(..=key).next_back().map(|entry| *entry.0)),
            Op::SumBelow(key) => return vec![map.range(..key).map(|entry| entry.1).sum()],
        }
        Vec::new()
    }

    fn apply(&mut self, op: &Op) -> Answer {
        match *op {
            Op::Insert(key, value) => self.write(key, Some(value)),
            Op::Remove(key) => self.write(key, None),
            Op::Get(key) if self.filter[key as usize % 8] == 0 => {}
            Op::Get(key) => {
                let found = self.root.floor(self.height, key).filter(|entry| entry.key == key);
                return Vec::from_iter(found.map(|entry| entry.sum));
            }
            Op::Floor(key) => return Vec::from_iter(self.root.floor(self.height, key).map(|entry| entry.key)),
            Op::SumBelow(key) => return vec![self.root.sum_below(self.height, key)],
        }
        Vec::new()
    }
}
