//! The two reads that were slow.

use super::ops::AMPLE;
use super::subject::name;
use super::{Cursor, Op, Setup, Which};
use std::num::NonZeroU16;
use twincheck::Workload;
use twincheck_reference::store::{Address, Shelf};

fn setup(cache: u32) -> Setup {
    Setup { groups: NonZeroU16::new(1024).expect("not zero"), cache }
}

fn board() -> Shelf {
    Shelf { molecule: "board".into(), partition: None }
}

fn card(number: u32) -> Which {
    Which::At(Address(board(), name(number)))
}

/// Forty pages of 50, out of 100,000 hash-only records, with a cache of a tenth of them.
pub(super) fn board_list() -> Workload<Op, Setup> {
    // About what a record of 8 fields takes.
    const RECORD_BYTES: u32 = 227;
    let pages = (0..40).map(|page| Op::List { from: Cursor::After(card(50 * page)), limit: 50 });
    let load = [Op::PutMany { shelf: board(), count: 100_000, fields: 8, last_padding: 0 }, Op::Reopen];
    Workload::new(setup(10_000 * RECORD_BYTES), load, pages).rows(40 * 50)
}

/// One record of 20 fields among 10,000, shown 1,000 times with every group cached.
pub(super) fn show_card() -> Workload<Op, Setup> {
    let load = [Op::PutMany { shelf: board(), count: 10_000, fields: 20, last_padding: 0 }, Op::Show(card(77))];
    Workload::new(setup(AMPLE), load, vec![Op::Show(card(77)); 1_000])
}
