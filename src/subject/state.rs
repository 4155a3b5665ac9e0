//! A subject's own state, for the suite's code to look at.

use std::any::TypeId;
use std::marker::PhantomData;

/// The type of a subject's state. It need not be `'static`, so `Any` will not do.
#[derive(Clone, Copy)]
pub(crate) struct StateType {
    pub id: TypeId,
    pub name: &'static str,
}

impl StateType {
    pub fn of<S>() -> StateType {
        StateType { id: typeid::of::<S>(), name: std::any::type_name::<S>() }
    }
}

/// A borrowed state, with its type erased.
#[derive(Clone, Copy)]
pub(crate) struct State<'s>(TypeId, *const (), PhantomData<&'s ()>);

impl<'s> State<'s> {
    pub fn of<S>(state: &'s S) -> Self {
        State(typeid::of::<S>(), std::ptr::from_ref(state).cast(), PhantomData)
    }
}

type Read<T> = Box<dyn Fn(State<'_>) -> Option<T>>;

/// A function of the states of one type.
pub(crate) struct Reader<T> {
    pub of: StateType,
    read: Read<T>,
}

impl<T> Reader<T> {
    pub fn new<S: 'static>(read: impl Fn(&S) -> T + 'static) -> Reader<T> {
        let read = move |State(id, state, _): State<'_>| {
            // SAFETY: the types differ in lifetimes at most. A state is made and changed by `'static` closures
            // alone, which have nothing shorter to put in it.
            (id == TypeId::of::<S>()).then(|| read(unsafe { &*state.cast::<S>() }))
        };
        Reader { of: StateType::of::<S>(), read: Box::new(read) }
    }

    /// `None` if `state` is of another type.
    pub fn read(&self, state: State<'_>) -> Option<T> {
        (self.read)(state)
    }
}
