use std::collections::BTreeMap;

/// Messages by id. One that was archived cannot be delivered again.
#[derive(Default)]
pub struct Inbox {
    unread: BTreeMap<u64, String>,
    archived: Vec<u64>,
}

impl Inbox {
    pub fn deliver(&mut self, id: u64, text: &str) -> bool {
        if self.archived.contains(&id) {
            return false;
        }
        self.unread.insert(id, text.to_owned()).is_none()
    }

    pub fn archive(&mut self, id: u64) -> bool {
        let found = self.unread.remove(&id).is_some();
        if found {
            self.archived.push(id);
        }
        found
    }

    pub fn is_unread(&self, id: u64) -> bool {
        self.unread.contains_key(&id)
    }
}
