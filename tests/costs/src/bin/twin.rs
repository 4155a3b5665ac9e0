//! Checks the store as it is on the `SIDE` of the `CHANGE` that the variables name. With no `CHANGE`, it lists them.

use costs::{Design, Store};
use std::sync::OnceLock;

static DESIGN: OnceLock<Design> = OnceLock::new();

twincheck::calls! {
    suite store { candidate: Store::open(*DESIGN.get().unwrap(), env.dir()) }

    fn put(key: u32, value: u16);
    fn get(key: u32);
    fn remove(key: u32);
    fn page(from: u32);
    fn total();
}

fn main() {
    let Ok(name) = std::env::var("CHANGE") else {
        return costs::changes().for_each(|(label, change)| println!("{} {label}", change.name));
    };
    let (_, change) = costs::changes().find(|(_, change)| change.name == name).expect("no such change");
    DESIGN.get_or_init(|| if std::env::var("SIDE").unwrap() == "before" { change.before } else { change.after });
    store().check();
}
