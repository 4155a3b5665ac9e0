//! Reaches the tables inside an answer of any type. They are met on the way through its `==` and its `Debug`, which take
//! no arguments of ours, so the rules go in and the tables come out through the thread.

use super::{Rules, Table};
use std::cell::RefCell;
use std::fmt::{self, Debug, Write};
use std::thread::LocalKey;

/// What a table writes in its place while tables are gathered.
const PLACE: char = '\u{fffc}';

thread_local! {
    static RULES: RefCell<Option<Rules>> = const { RefCell::new(None) };
    static GATHERED: RefCell<Option<Vec<Table>>> = const { RefCell::new(None) };
}

/// Puts back what the thread had, even after a panic.
struct Restore<T: 'static>(&'static LocalKey<RefCell<Option<T>>>, Option<T>);

impl<T> Drop for Restore<T> {
    fn drop(&mut self) {
        self.0.set(self.1.take());
    }
}

pub(crate) fn under<T>(rules: Rules, code: impl FnOnce() -> T) -> T {
    let _restore = Restore(&RULES, RULES.replace(Some(rules)));
    code()
}

pub(crate) fn rules() -> Rules {
    RULES.with_borrow(Option::clone).unwrap_or_default()
}

/// Writes `answer` to `text` with a [`PLACE`] for each of its tables, and gives those.
pub(crate) fn split(answer: &dyn Debug, text: &mut dyn Write) -> Vec<Table> {
    let _restore = Restore(&GATHERED, GATHERED.replace(Some(Vec::new())));
    write!(text, "{answer:?}").expect("its `Debug` returned an error");
    GATHERED.take().unwrap_or_default()
}

/// What the `Debug` of an answer does with a table in it.
pub(crate) fn show(table: Table, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    if GATHERED.with_borrow(Option::is_none) {
        return table.fmt(f);
    }
    GATHERED.with_borrow_mut(|gathered| gathered.get_or_insert_default().push(table));
    f.write_char(PLACE)
}

/// The text of a [`split`], with each table written in its place.
pub(crate) fn joined(text: String, tables: &[Table], write: impl Fn(&Table) -> String) -> String {
    if tables.is_empty() {
        return text;
    }
    let mut tables = tables.iter().map(write);
    text.split(PLACE).flat_map(|piece| [piece.to_owned(), tables.next().unwrap_or_default()]).collect()
}
