use std::collections::HashMap;

/// Gives each distinct string a small id, in order of arrival.
#[derive(Default)]
pub struct Interner {
    ids: HashMap<String, usize>,
    names: Vec<String>,
}

impl Interner {
    pub fn intern(&mut self, name: String) -> usize {
        if let Some(&id) = self.ids.get(name.as_str()) {
            return id;
        }
        let id = self.names.len();
        self.names.push(name.clone());
        self.ids.insert(name, id);
        id
    }

    pub fn lookup(&self, name: String) -> Option<usize> {
        self.ids.get(name.as_str()).copied()
    }

    pub fn resolve(&self, id: u32) -> Option<String> {
        self.names.get(id as usize).cloned()
    }
}
