//! A document with a map at its root and one list. Version 0.7 makes every write far dearer than 0.6 did.

use automerge::transaction::Transactable;
use automerge::{ActorId, AutoCommit, ObjId, ObjType, ROOT, ReadDoc};

struct Document {
    all: AutoCommit,
    list: ObjId,
}

fn document() -> Document {
    let mut all = AutoCommit::new().with_actor(ActorId::from([1]));
    let list = all.put_object(ROOT, "the list", ObjType::List).unwrap();
    Document { all, list }
}

twincheck::calls! {
    suite doc { candidate: document(), cost: log }

    #[weight(3)] fn put(key: String, value: i64) if !key.is_empty() { it.all.put(ROOT, key, value)? }
    fn get(key: String) { it.all.get(ROOT, key)?.map(|(value, _)| value.to_string()) }
    fn delete(key: String) if !key.is_empty() { it.all.delete(ROOT, key)? }
    fn push(value: i64) { let length = it.all.length(&it.list); it.all.insert(&it.list, length, value)? }
    fn item(index: u16) { it.all.get(&it.list, usize::from(index))?.map(|(value, _)| value.to_string()) }
    #[cost(linear)] fn commit() { it.all.commit().is_some() }
}

#[test]
fn study() {
    doc().check();
}
