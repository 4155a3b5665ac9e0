//! Shows cost to libFuzzer as coverage.
//!
//! Edge coverage cannot tell 200 visits from 200,000. So each kind of op and counter gets a row of
//! marks, filled from the left as far as its dearest op: only a dearer one reaches a new mark.

use crate::data::Label;
use crate::worker::StepCost;
use std::collections::HashMap;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

const ROWS: usize = 256;
const MARKS: usize = 384;
const MARKS_PER_DOUBLING: f64 = 16.0;

/// The extra counters that libFuzzer reads, and clears, around each input.
#[repr(C, align(64))]
pub struct Marks([AtomicU8; ROWS * MARKS]);

impl Marks {
    /// None set.
    #[expect(clippy::new_without_default, reason = "it is for a static")]
    pub const fn new() -> Marks {
        Marks([const { AtomicU8::new(0) }; ROWS * MARKS])
    }
}

/// On each counter, relative to the answer: or the way to any cost would be to ask for more rows.
pub(super) fn costs(step: &StepCost) -> impl Iterator<Item = f64> {
    step.counts.iter().map(|&count| count as f64 / (1.0 + step.answer_size as f64 / 8.0))
}

/// For each label and counter, its row and the most marks that it has ever filled.
#[derive(Default)]
pub(super) struct Feedback(HashMap<Label, Vec<(usize, usize)>>, usize);

impl Feedback {
    /// Marks the costs of one input, and returns the steps that were dearer than any before.
    pub fn show(&mut self, steps: &[StepCost], marks: Option<&Marks>) -> Vec<usize> {
        let mut records = Vec::new();
        let mut filled = [0; ROWS];
        for (index, step) in steps.iter().enumerate() {
            let rows = self.0.entry(step.label).or_insert_with(|| {
                self.1 += step.counts.len();
                (self.1 - step.counts.len()..self.1).map(|row| (row % ROWS, 0)).collect()
            });
            for ((row, most), cost) in rows.iter_mut().zip(costs(step)) {
                let reach = (((1.0 + cost).log2() * MARKS_PER_DOUBLING) as usize).min(MARKS);
                filled[*row] = reach.max(filled[*row]);
                if reach > *most {
                    *most = reach;
                    records.push(index);
                }
            }
        }
        for (row, reach) in marks.iter().flat_map(|marks| marks.0.chunks(MARKS)).zip(filled) {
            row[..reach].iter().for_each(|mark| mark.store(1, Relaxed));
        }
        records.dedup();
        records
    }
}
