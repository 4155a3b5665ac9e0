//! ropey's `Rope` against a list of characters. Positions wrap round the length.

use std::ops::Range;

fn span(from: usize, to: usize, len: usize) -> Range<usize> {
    let (from, to) = (from % (len + 1), to % (len + 1));
    from.min(to)..from.max(to)
}

fn lines(text: &[char]) -> usize {
    let breaks = ['\n', '\x0b', '\x0c', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
    1 + String::from_iter(text).replace("\r\n", "\n").matches(breaks).count()
}

fn measured(text: &[char]) -> (String, usize, usize) {
    (String::from_iter(text), text.len(), lines(text))
}

fn measured_slice(slice: ropey::RopeSlice) -> (String, usize, usize) {
    (slice.to_string(), slice.len_chars(), slice.len_lines())
}

twincheck::calls! {
    suite rope { reference: Vec::<char>::new(), candidate: ropey::Rope::new() }

    fn insert(at: usize, text: &str) {
        reference => drop(it.splice(span(at, at, it.len()), text.chars())),
        candidate => it.insert(at % (it.len_chars() + 1), text),
    }
    fn remove(from: usize, to: usize) {
        reference => drop(it.drain(span(from, to, it.len()))),
        candidate => it.remove(span(from, to, it.len_chars())),
    }
    fn append(text: &str) { reference => it.extend(text.chars()), candidate => it.append(text.into()) }
    fn split_off(at: usize) {
        reference => String::from_iter(it.split_off(at % (it.len() + 1))),
        candidate => it.split_off(at % (it.len_chars() + 1)).to_string(),
    }
    fn slice(from: usize, to: usize) {
        reference => measured(&it[span(from, to, it.len())]),
        candidate => measured_slice(it.slice(span(from, to, it.len_chars()))),
    }
    fn len_chars() { reference => it.len() }
    fn len_lines() { reference => lines(it) }
    fn to_string() { reference => String::from_iter(&*it) }
}

#[test]
fn twin() {
    rope().check();
}
