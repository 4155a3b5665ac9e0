//! A write-back cache over a disk of blocks, with read-ahead, and a journal that a restart replays.

use super::{Answer, Subject, bug, ops};

ops!(Op { Write(block <= 31, value <= 9), Read(block <= 31), Copy(from <= 31, to <= 31), Flush, Restart });

const BLOCKS: usize = 32;
const FRAMES: usize = 4;
const AHEAD: usize = 4;
const JOURNAL: usize = 40;

#[derive(Clone, Copy, Default)]
struct Page {
    value: u32,
    /// The number of the journal record that wrote it.
    stamp: u32,
}

struct Frame {
    block: usize,
    page: Page,
    is_dirty: bool,
}

#[derive(Default)]
pub struct Cache {
    disk: [Page; BLOCKS],
    journal: Vec<(usize, Page)>,
    stamp: u32,
    /// Least recently used first.
    frames: Vec<Frame>,
    /// Copies of the disk's blocks after two misses in sequence.
    ahead: Vec<(usize, Page)>,
    last_miss: Option<usize>,
}

impl Cache {
    fn store(&mut self, block: usize, page: Page) {
        self.disk[block] = page;
        if !bug("read-ahead-outlives-write-back") {
            self.ahead.retain(|copy| copy.0 != block);
        }
    }

    fn load(&mut self, block: usize) -> Page {
        if let Some(at) = self.ahead.iter().position(|copy| copy.0 == block) {
            return self.ahead.swap_remove(at).1;
        }
        if self.last_miss.replace(block).is_some_and(|last| last + 1 == block) {
            self.ahead = (block + 1..BLOCKS).take(AHEAD).map(|next| (next, self.disk[next])).collect();
        }
        self.disk[block]
    }

    fn frame(&mut self, block: usize) -> &mut Frame {
        let frame = match self.frames.iter().position(|frame| frame.block == block) {
            Some(at) => self.frames.remove(at),
            None => Frame { block, page: self.load(block), is_dirty: false },
        };
        if self.frames.len() == FRAMES {
            let victim = self.frames.remove(0);
            if victim.is_dirty {
                self.store(victim.block, victim.page);
            }
        }
        self.frames.push(frame);
        self.frames.last_mut().unwrap()
    }

    fn write(&mut self, block: usize, value: u32) {
        if self.journal.len() == JOURNAL {
            self.flush();
            self.journal.clear();
            if bug("checkpoint-resets-stamps") {
                self.stamp = 0;
            }
        }
        let page = Page { value, stamp: self.stamp + 1 };
        let frame = self.frame(block);
        if frame.page.value == value {
            frame.is_dirty &= !bug("same-value-cleans-frame");
            return;
        }
        (frame.page, frame.is_dirty) = (page, true);
        self.stamp = page.stamp;
        self.journal.push((block, page));
    }

    /// Writes in the disk's order. Two runs with one block between them become one.
    fn flush(&mut self) {
        let dirty = self.frames.iter_mut().filter_map(|frame| std::mem::take(&mut frame.is_dirty).then_some(&*frame));
        let mut dirty: Vec<_> = dirty.map(|frame| (frame.block, frame.page)).collect();
        dirty.sort_by_key(|write| write.0);
        let mut end = None;
        for (block, page) in dirty {
            if let Some(gap) = end.filter(|end| end + 1 == block) {
                self.store(gap, if bug("bridged-gap-is-blank") { Page::default() } else { self.disk[gap] });
            }
            self.store(block, page);
            end = Some(block + 1);
        }
    }
}

impl Subject for Cache {
    type Op = Op;
    type Model = [u32; BLOCKS];

    fn model(blocks: &mut Self::Model, op: &Op) -> Answer {
        match *op {
            Op::Write(block, value) => blocks[block as usize] = value,
            Op::Read(block) => return vec![blocks[block as usize]],
            Op::Copy(from, to) => blocks[to as usize] = blocks[from as usize],
            Op::Flush | Op::Restart => {}
        }
        Vec::new()
    }

    fn apply(&mut self, op: &Op) -> Answer {
        match *op {
            Op::Write(block, value) => self.write(block as usize, value),
            Op::Read(block) => return vec![self.frame(block as usize).page.value],
            Op::Copy(from, to) => {
                // The source is not worth a frame.
                let cached = self.frames.iter().find(|frame| frame.block == from as usize && !bug("copy-reads-disk"));
                self.write(to as usize, cached.map_or(self.disk[from as usize], |frame| frame.page).value);
            }
            Op::Flush => self.flush(),
            Op::Restart => {
                (self.frames, self.ahead, self.last_miss) = Default::default();
                for &(block, page) in &self.journal {
                    if page.stamp > self.disk[block].stamp {
                        self.disk[block] = page;
                    }
                }
            }
        }
        Vec::new()
    }
}
