//! A suite for an ordered key-value store, from five closures. It uses only the public API.
#![doc = include_str!("../../../docs/kv.md")]

mod data;
mod generator;
mod model;
mod reader;

use data::Apply;
pub use data::{Answer, Bytes, Model, NoOps, Op, Result, Take, Value};
pub use reader::{Bounds, ForwardReader, Reader, Rows};

use crate::{Builder, Cost, Data, Step, ops};
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::path::Path;
use std::rc::Rc;

/// What [`Store::suite`] gives.
pub type Suite<Own = NoOps> = Builder<Op<Own>, (), Model, Answer>;

type Open<S> = Box<dyn Fn(&Path) -> Result<S>>;
type Put<S> = Box<dyn Fn(&mut S, &[u8], &[u8]) -> Result<()>>;
type PutAll<S> = Box<dyn Fn(&mut S, &[(Vec<u8>, Vec<u8>)]) -> Result<()>>;
type OnKey<S, T> = Box<dyn Fn(&mut S, &[u8]) -> Result<T>>;
type Range<S> = Box<dyn Fn(&mut S, Bounds<'_>, Take) -> Result<Rows>>;
type Maintain<S> = Box<dyn Fn(&mut S) -> Result<()>>;

/// An axis loads this many rows in one op.
const ROWS_IN_A_FILL: u32 = 1_000;

/// The calls of one store, of which only `put` is needed. Ops are made for those that it has.
#[must_use]
pub struct Store<S, Own = NoOps> {
    name: String,
    calls: Calls<S>,
    mix: generator::Mix,
    own: Option<OwnOps<S, Own>>,
}

struct Calls<S> {
    open: Open<S>,
    put: Option<Put<S>>,
    put_all: Option<PutAll<S>>,
    get: Option<OnKey<S, Option<Vec<u8>>>>,
    remove: Option<OnKey<S, ()>>,
    range: Option<Range<S>>,
    maintenance: BTreeMap<&'static str, Maintain<S>>,
}

struct OwnOps<S, Own> {
    draw: generator::Draw<Own>,
    on_model: Apply<Model, Own>,
    on_store: Apply<S, Own>,
}

/// Starts a suite of this name. `open` is given an empty folder, and again the same one to reopen it.
pub fn store<S>(name: &str, open: impl Fn(&Path) -> Result<S> + 'static) -> Store<S> {
    let calls = Calls {
        open: Box::new(open),
        put: Default::default(),
        put_all: Default::default(),
        get: Default::default(),
        remove: Default::default(),
        range: Default::default(),
        maintenance: Default::default(),
    };
    Store { name: name.to_owned(), calls, mix: generator::Mix::default(), own: None }
}

impl<S: 'static, Own: Data> Store<S, Own> {
    /// Sets a key's value. What it returns is not compared.
    pub fn put<T>(mut self, put: impl Fn(&mut S, &[u8], &[u8]) -> Result<T> + 'static) -> Self {
        self.calls.put = Some(Box::new(move |store, key, value| put(store, key, value).map(drop)));
        self
    }

    /// Sets many at once. Without it, bystanders load through `put`, which is slow if each is a commit.
    pub fn put_all<T>(mut self, put_all: impl Fn(&mut S, &[(Vec<u8>, Vec<u8>)]) -> Result<T> + 'static) -> Self {
        self.calls.put_all = Some(Box::new(move |store, rows| put_all(store, rows).map(drop)));
        self
    }

    /// Reads a key's value.
    pub fn get<V: AsRef<[u8]>>(mut self, get: impl Fn(&mut S, &[u8]) -> Result<Option<V>> + 'static) -> Self {
        self.calls.get = Some(Box::new(move |store, key| Ok(get(store, key)?.map(|value| value.as_ref().to_vec()))));
        self.mix.gets = true;
        self
    }

    /// Removes a key, which may not be there. What it returns is not compared.
    pub fn remove<T>(mut self, remove: impl Fn(&mut S, &[u8]) -> Result<T> + 'static) -> Self {
        self.calls.remove = Some(Box::new(move |store, key| remove(store, key).map(drop)));
        self.mix.removes = true;
        self
    }

    /// Hands the rows within the bounds to the [`Reader`], which takes some from either end.
    pub fn range(mut self, range: impl Fn(&mut S, Bounds<'_>, Reader) -> Result<Rows> + 'static) -> Self {
        self.calls.range = Some(Box::new(move |store, bounds, take| range(store, bounds, Reader(take))));
        self.mix.ranges = true;
        self.mix.backwards = true;
        self
    }

    /// [`range`](Store::range), for a store that cannot read backwards.
    pub fn range_forwards(
        mut self,
        range: impl Fn(&mut S, Bounds<'_>, ForwardReader) -> Result<Rows> + 'static,
    ) -> Self {
        self.calls.range = Some(Box::new(move |store, bounds, take| range(store, bounds, ForwardReader(take))));
        self.mix.ranges = true;
        self.mix.backwards = false;
        self
    }

    /// A call that changes no answer, such as a flush or a compaction.
    pub fn maintenance<T>(mut self, name: &'static str, call: impl Fn(&mut S) -> Result<T> + 'static) -> Self {
        self.calls.maintenance.insert(name, Box::new(move |store| call(store).map(drop)));
        self.mix.maintenance.push(name);
        self
    }

    /// How long keys may be, in bytes: from 1 to 511 unless set. It must include 4, the length of the bystanders' keys.
    pub fn key_lengths(mut self, lengths: RangeInclusive<usize>) -> Self {
        self.mix.key_lengths = lengths;
        self
    }

    /// Leaves out ranges that end before they start, for a store that refuses them as `BTreeMap` does.
    pub fn no_inverted_ranges(mut self) -> Self {
        self.mix.inverted = false;
        self
    }

    /// Adds ops of your own, with what each does to the model and to the store. Their answers are compared by their
    /// `Debug` text. The search may change their values at will.
    pub fn ops<New: Data + for<'a> arbitrary::Arbitrary<'a>, A: Debug, B: Debug>(
        self,
        on_model: impl Fn(&mut Model, &New) -> A + 'static,
        on_store: impl Fn(&mut S, &New) -> Result<B> + 'static,
    ) -> Store<S, New> {
        let own = OwnOps {
            draw: |noise| New::arbitrary(noise),
            on_model: Box::new(move |model, op| Ok(format!("{:?}", on_model(model, op)))),
            on_store: Box::new(move |store, op| Ok(format!("{:?}", on_store(store, op)?))),
        };
        Store { name: self.name, calls: self.calls, mix: self.mix, own: Some(own) }
    }

    /// The builder, with the model, the candidate `store`, and the axes `keys` and `maintained`. Add
    /// [`.reopen()`](Builder::reopen) if the store is on disk, and [`.contract(kv::contract)`](contract) to judge costs.
    ///
    /// # Panics
    /// If there is no `put`, or the lengths of keys do not include 4.
    #[track_caller]
    pub fn suite(self) -> Suite<Own> {
        assert!(self.calls.put.is_some(), "a store needs `.put(…)`");
        assert!(self.mix.key_lengths.contains(&4), "`.key_lengths(…)` must include 4");
        let (draw, on_model, on_store) = match self.own {
            Some(OwnOps { draw, on_model, on_store }) => (Some(draw), Some(on_model), Some(on_store)),
            None => (None, None, None),
        };
        let mix = self.mix.clone();
        let calls = Rc::new(self.calls);
        let names = self.mix.maintenance.clone();
        let mut source = ops::from_fn(move |noise| mix.draw(noise, draw)).valid(move |op| self.mix.allows(op));
        source.generator.lengthen = Some(|op| match op.get::<Op<Own>>() {
            Op::Put(key, _) => Some(crate::data::Datum::new(Op::<Own>::Put(key.clone(), LONG_VALUE))),
            _ => None,
        });
        let opener = calls.clone();
        let shapes = names.clone();
        let suite = crate::suite(&self.name, source)
            .reference(|_| Model::new(), move |model, op| or_panic(model::apply(model, op, on_model.as_ref())))
            .candidate(
                "store",
                move |env| or_panic((opener.open)(env.dir())),
                move |store, op| or_panic(calls.apply(store, op, on_store.as_ref())),
            )
            .shape(move |op| {
                shapes.iter().find(|name| matches!(op, Op::Maintain(ours) if ours == *name)).unwrap_or(&"")
            })
            .axis("keys", bystanders)
            // A store may rightly keep old versions until it is compacted, or for longer.
            .keeps_history()
            .written_using("twincheck::kv::{Op, Take, Value}")
            .written_as(&format!("{}()", self.name.replace(['-', '.'], "_")));
        if names.is_empty() {
            return suite;
        }
        suite.axis("maintained", move |n| {
            bystanders(n).chain(Vec::from_iter(names.iter().map(|name| Op::Maintain((*name).to_owned()))))
        })
    }
}

const LONG_VALUE: Value = Value { length: 4_504, seed: 7 };

fn or_panic<T>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| panic!("the store returned an error: {error}"))
}

/// The last few are put one by one, so that the search learns keys that are there.
fn bystanders<Own>(n: usize) -> impl Iterator<Item = Op<Own>> {
    let filled = (n as u32).saturating_sub(4);
    let n = n as u32;
    let fills = (0..filled).step_by(ROWS_IN_A_FILL as usize);
    let fills = fills.map(move |first| Op::Fill { first, rows: (filled - first).min(ROWS_IN_A_FILL) as u16 });
    fills.chain((filled..n).map(|row| Op::Put(data::filled_key(row), Value { length: 4, seed: 0 })))
}

/// Every op but maintenance and your own may be logarithmic in the bystanders.
pub fn contract<Own: Data>(step: &Step<'_, Op<Own>, (), Model, Answer>) -> Cost {
    if matches!(step.op(), Op::Maintain(_) | Op::Do(_)) { Cost::any() } else { Cost::log() }
}

impl<S> Calls<S> {
    fn apply<Own>(&self, store: &mut S, op: &Op<Own>, own: Option<&Apply<S, Own>>) -> Result<Answer> {
        const ALLOWED: &str = "only ops with a call are allowed";
        let put = self.put.as_ref().expect(ALLOWED);
        match op {
            Op::Get(key) => return Ok(Answer::Value(self.get.as_ref().expect(ALLOWED)(store, key)?.map(Bytes))),
            Op::Range { from, to, take } => {
                return Ok(Answer::Rows(
                    self.range.as_ref().expect(ALLOWED)(store, reader::bounds(from, to), *take)?.0,
                ));
            }
            Op::Do(op) => return own.expect(ALLOWED)(store, op).map(Answer::Own),
            Op::Put(key, value) => put(store, key, &value.bytes())?,
            Op::Remove(key) => self.remove.as_ref().expect(ALLOWED)(store, key)?,
            Op::Maintain(name) => self.maintenance[name.as_str()](store)?,
            Op::Fill { first, rows } => match (&self.put_all, Vec::from_iter(data::filled(*first, *rows))) {
                (Some(put_all), rows) => put_all(store, &rows)?,
                (None, rows) => rows.iter().try_for_each(|(key, value)| put(store, key, value))?,
            },
        }
        Ok(Answer::Done)
    }
}
