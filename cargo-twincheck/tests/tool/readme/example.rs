#[derive(Default)]
struct Index(std::collections::BTreeMap<u32, u8>);

impl Index {
    fn put(&mut self, key: u32, value: u8) -> Option<u8> { self.0.insert(key, value) }
    fn next(&self, after: u32) -> Option<&u32> { self.0.keys().find(|&&key| key > after) }
}

twincheck::calls! {
    suite index { candidate: Index::default(), cost: log }

    fn put(key: u32, value: u8);
    fn next(after: u32);
}

#[test]
fn twin() {
    index().check();
}
