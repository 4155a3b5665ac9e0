//! The opaque values that one subject has answered with, in the order in which they first came.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::hash::Hash;
use std::rc::Rc;

thread_local! {
    /// Of the subject that is running.
    static CURRENT: RefCell<Option<Opaques>> = const { RefCell::new(None) };
}

#[derive(Clone, Default)]
pub(crate) struct Opaques {
    tables: Rc<RefCell<fnv::FnvHashMap<TypeId, Box<dyn OfOneType>>>>,
    /// The index of the op that is running, where a crash may undo it.
    pub op: Rc<Cell<usize>>,
}

trait OfOneType: Any {
    fn before(&self, op: usize) -> Box<dyn OfOneType>;
}

/// Those of one type.
pub(crate) struct Numbered<T> {
    pub in_order: Vec<T>,
    numbers: HashMap<T, usize, fnv::FnvBuildHasher>,
    /// The op that each came from, and the one that is running.
    ops: Vec<usize>,
    op: usize,
}

impl<T: Clone + 'static> OfOneType for Numbered<T> {
    fn before(&self, op: usize) -> Box<dyn OfOneType> {
        let kept = self.ops.partition_point(|from| *from < op);
        let in_order = self.in_order[..kept].to_vec();
        let ops = self.ops[..kept].to_vec();
        let mut numbers = self.numbers.clone();
        numbers.retain(|_, number| *number <= kept);
        Box::new(Numbered { numbers, in_order, ops, op })
    }
}

impl<T: Clone + Eq + Hash> Numbered<T> {
    pub fn number(&mut self, value: T) -> usize {
        *self.numbers.entry(value).or_insert_with_key(|value| {
            self.in_order.push(value.clone());
            self.ops.push(self.op);
            self.in_order.len()
        })
    }
}

/// Gives the thread back to the subject that had it before.
pub(crate) struct Entered(Option<Opaques>);

impl Drop for Entered {
    fn drop(&mut self) {
        CURRENT.set(self.0.take());
    }
}

impl Opaques {
    #[must_use]
    pub fn enter(&self) -> Entered {
        Entered(CURRENT.replace(Some(self.clone())))
    }

    pub fn is_empty(&self) -> bool {
        self.tables.borrow().is_empty()
    }

    /// A copy that knows nothing of the ops from `op` on.
    pub fn before(&self, op: usize) -> Opaques {
        let tables = self.tables.borrow().iter().map(|(of, table)| (*of, table.before(op))).collect();
        Opaques { tables: RefCell::new(tables).into(), op: Rc::default() }
    }

    /// `None` if no subject is running on this thread.
    pub fn with_seen<T: Clone + 'static, R>(read: impl FnOnce(&mut Numbered<T>) -> R) -> Option<R> {
        let opaques = CURRENT.with_borrow(Option::clone)?;
        let mut all = opaques.tables.borrow_mut();
        let empty = || Numbered::<T> { in_order: Vec::new(), numbers: HashMap::default(), ops: Vec::new(), op: 0 };
        let table: &mut dyn Any = &mut **all.entry(TypeId::of::<T>()).or_insert_with(|| Box::new(empty()));
        let seen: &mut Numbered<T> = table.downcast_mut()?;
        seen.op = opaques.op.get();
        Some(read(seen))
    }
}
