use inbox::Inbox;
use std::collections::HashMap;

#[derive(Clone, arbitrary::Arbitrary, serde::Serialize, serde::Deserialize)]
enum Op {
    Deliver(u64),
    Archive(u64),
    IsUnread(u64),
}

/// For each message ever delivered, whether it is unread.
fn naive(unread: &mut HashMap<u64, bool>, op: &Op) -> bool {
    match *op {
        Op::Deliver(id) => !unread.contains_key(&id) && unread.insert(id, true).is_none(),
        Op::Archive(id) => unread.get_mut(&id).is_some_and(std::mem::take),
        Op::IsUnread(id) => unread.get(&id) == Some(&true),
    }
}

fn real(inbox: &mut Inbox, op: &Op) -> bool {
    match *op {
        Op::Deliver(id) => inbox.deliver(id, "hello"),
        Op::Archive(id) => inbox.archive(id),
        Op::IsUnread(id) => inbox.is_unread(id),
    }
}

#[test]
fn inbox() {
    twincheck::suite("inbox", twincheck::ops::arbitrary::<Op>())
        .reference(|_| HashMap::new(), naive)
        .candidate("inbox", |_| Inbox::default(), real)
        .check();
}
