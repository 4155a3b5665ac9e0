//! Where the rows of two tables first differ.

use super::difference::{Around, Contrast, Difference, Spot};
use super::{GAP, Order, Table};
use crate::data::manner::Manner;
use crate::data::text::{clip, grouped};
use std::cmp::Ordering;

const MOST_COLUMNS: usize = 6;
const NAME_WIDTH: usize = 60;

#[derive(Clone, Copy)]
pub(crate) enum Stray {
    /// The other side has this row less often. Side 0 is the reference.
    Row { side: usize, index: usize },
    /// The reference's row comes later in the candidate.
    Moved(usize),
    /// The candidate has only right rows, but not this many.
    Count(usize),
}

/// For each row, how many more of it the reference has than the candidate.
type Surplus<'a> = fnv::FnvHashMap<&'a [u8], isize>;

fn surplus<'a>([expected, actual]: [&[&'a [u8]]; 2]) -> Surplus<'a> {
    let mut surplus = Surplus::default();
    expected.iter().for_each(|row| *surplus.entry(row).or_default() += 1);
    actual.iter().for_each(|row| *surplus.entry(row).or_default() -= 1);
    surplus
}

fn is_stray(surplus: &Surplus<'_>, side: usize, row: &[u8]) -> bool {
    surplus.get(row).is_some_and(|more| more.signum() == [1, -1][side])
}

fn sorted<T: Ord>(rows: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut rows = Vec::from_iter(rows);
    rows.sort();
    rows
}

/// `None` if the rows agree. Equal rows have equal bytes.
pub(crate) fn first_stray(rows @ [expected, actual]: [&[&[u8]]; 2], order: Order) -> Option<Stray> {
    let shared = expected.iter().zip(actual).take_while(|(ours, theirs)| ours == theirs).count();
    let end = expected.len().max(actual.len());
    let rest = rows.map(|rows| &rows[shared..]);
    // Far quicker than a map of millions of rows, since a scan gives long sorted runs.
    if order == Order::Any && sorted(rest[0]) == sorted(rest[1]) {
        return None;
    }
    let surplus = surplus(rest);
    let stray = |side: usize, index: usize| {
        is_stray(&surplus, side, rows[side].get(index)?).then_some(Stray::Row { side, index })
    };
    let either = |index: usize| stray(0, index).or_else(|| stray(1, index));
    match order {
        Order::Same => (shared < end).then(|| either(shared).unwrap_or(Stray::Moved(shared))),
        Order::Any => (shared..end).find_map(either),
        Order::AnyOf(limit) => {
            let wanted = limit.min(expected.len());
            (shared..end).find_map(|index| stray(1, index)).or((actual.len() != wanted).then_some(Stray::Count(wanted)))
        }
    }
}

pub(super) fn difference(tables @ [expected, actual]: [&Table; 2], is_of_base: bool) -> Option<Difference> {
    let rows = tables.map(|table| Vec::from_iter(table.rows.iter().map(String::as_bytes)));
    let rows = [&rows[0][..], &rows[1][..]];
    let wanted = match expected.order {
        Order::AnyOf(limit) if !is_of_base => limit.min(expected.rows.len()),
        _ => expected.rows.len(),
    };
    let stray = match expected.order {
        Order::AnyOf(_) if is_of_base => (actual.rows.len() != wanted).then_some(Stray::Count(wanted)),
        order => first_stray(rows, order),
    }?;
    let pair = BothTables { tables, surplus: surplus(rows) };
    // Rows with no column have nothing but their number.
    let (claim, spots) = pair.explain(if pair.width() == 0 { Stray::Count(wanted) } else { stray });
    let manner = match actual.rows.len().cmp(&wanted) {
        Ordering::Less => Manner::TooLittle,
        Ordering::Greater => Manner::TooMuch,
        Ordering::Equal => Manner::Unclear,
    };
    let columns = pair.columns_to_show(spots);
    let around = |side: usize| {
        let cells = |index: usize| columns.iter().map(|&column| pair.cell(side, index, column).to_owned()).collect();
        Around::new(tables[side].rows.len(), spots[side], cells)
    };
    let head = columns.iter().map(|&column| pair.column(column).to_owned()).collect();
    Some(Difference::new(claim, manner, "row", head, [0, 1].map(around)))
}

/// Two tables of one schema.
struct BothTables<'a> {
    tables: [&'a Table; 2],
    surplus: Surplus<'a>,
}

impl<'a> BothTables<'a> {
    fn explain(&self, stray: Stray) -> (Contrast, [Spot; 2]) {
        let (side, index) = match stray {
            Stray::Row { side, index } => (side, index),
            Stray::Count(wanted) => {
                let counts = [wanted, self.tables[1].rows.len()].map(|count| grouped(count as u64));
                return (Contrast("The number of rows to return".to_owned(), counts), [Spot::Near(0); 2]);
            }
            Stray::Moved(index) => {
                let later = self.tables[1].rows[index..].iter().position(|row| *row == self.tables[0].rows[index]);
                let indexes = [index, index + later.unwrap_or(0)];
                let positions = indexes.map(|index| format!("at position {}", grouped(index as u64 + 1)));
                return (Contrast(format!("The {}", self.name(0, index)), positions), indexes.map(Spot::At));
            }
        };
        if let Some(partner) = self.partner(side, index) {
            let indexes = if side == 0 { [index, partner] } else { [partner, index] };
            return (self.other_cell(indexes), indexes.map(Spot::At));
        }
        let row = &self.tables[side].rows[index];
        let counts = self.tables.map(|table| table.rows.iter().filter(|other| *other == row).count());
        let times = |count: usize| match count {
            0 => "missing".to_owned(),
            1 if counts.contains(&0) => "present".to_owned(),
            1 => "there once".to_owned(),
            count => format!("there {} times", grouped(count as u64)),
        };
        let spots = [0, 1].map(|each| if each == side { Spot::At(index) } else { Spot::Near(index) });
        (Contrast(format!("The {}", self.name(side, index)), counts.map(times)), spots)
    }

    /// The row of the other side that stands for this stray one.
    fn partner(&self, side: usize, index: usize) -> Option<usize> {
        let other = 1 - side;
        let rows = &self.tables[1 - side].rows;
        let mut strays = (0..rows.len()).filter(|&index| is_stray(&self.surplus, other, rows[index].as_bytes()));
        let Some(id) = self.row_id() else {
            let is_as_long = rows.len() == self.tables[side].rows.len();
            return strays.find(|&stray| stray == index && is_as_long);
        };
        let with_its_id = strays.clone().find(|&stray| self.cell(other, stray, id) == self.cell(side, index, id));
        let with_its_values = strays.find(|&stray| self.values(other, stray) == self.values(side, index));
        // Where IDs have shifted, another row has this one's.
        if self.differ_only_in_ids() { with_its_values } else { with_its_id.or(with_its_values) }
    }

    fn differ_only_in_ids(&self) -> bool {
        let values = |side: usize| sorted((0..self.tables[side].rows.len()).map(|index| self.values(side, index)));
        self.tables[0].rows.len() == self.tables[1].rows.len() && values(0) == values(1)
    }

    fn other_cell(&self, indexes: [usize; 2]) -> Contrast {
        let column = self.differing(indexes).next().unwrap_or(0);
        let row = match self.row_id() {
            Some(id) if id != column => format!("the {}", self.name(0, indexes[0])),
            Some(_) if self.width() == 1 => "a row".to_owned(),
            Some(_) => format!("the row ({})", clip(&self.values(0, indexes[0]).join(", "), NAME_WIDTH)),
            None if self.tables[0].order == Order::Same => {
                format!("the row at position {}", grouped(indexes[0] as u64 + 1))
            }
            None => format!("the {}", self.name(0, indexes[0])),
        };
        let cells = [0, 1].map(|side| self.cell(side, indexes[side], column).to_owned());
        Contrast(format!("The `{}` of {row}", self.column(column)), cells)
    }

    fn name(&self, side: usize, index: usize) -> String {
        match self.row_id() {
            Some(id) => format!("row with `{}` {}", self.column(id), clip(self.cell(side, index, id), NAME_WIDTH)),
            None => format!("row ({})", clip(&self.values(side, index).join(", "), NAME_WIDTH)),
        }
    }

    /// The row IDs, then the columns that differ, then the first ones.
    fn columns_to_show(&self, spots: [Spot; 2]) -> Vec<usize> {
        let mut wanted = Vec::from_iter(self.row_id());
        if let [Spot::At(ours), Spot::At(theirs)] = spots {
            wanted.extend(self.differing([ours, theirs]));
        }
        let mut columns = Vec::from_iter(0..self.width());
        columns.sort_by_key(|column| wanted.iter().position(|wanted| wanted == column).unwrap_or(usize::MAX));
        columns.truncate(MOST_COLUMNS);
        columns.sort();
        columns
    }

    fn differing(&self, [ours, theirs]: [usize; 2]) -> impl Iterator<Item = usize> {
        (0..self.width()).filter(move |&column| self.cell(0, ours, column) != self.cell(1, theirs, column))
    }

    /// A side with no batch may have no schema.
    fn with_schema(&self) -> &'a Table {
        self.tables[usize::from(self.tables[0].schemas.promised.children.is_empty())]
    }

    fn width(&self) -> usize {
        self.with_schema().schemas.promised.children.len()
    }

    fn row_id(&self) -> Option<usize> {
        self.with_schema().row_id
    }

    fn column(&self, column: usize) -> &'a str {
        &self.with_schema().schemas.promised.children[column].name
    }

    fn cell(&self, side: usize, index: usize, column: usize) -> &'a str {
        self.tables[side].rows[index].split(GAP).nth(column).unwrap_or_default()
    }

    /// The cells of a row but for its ID.
    fn values(&self, side: usize, index: usize) -> Vec<&'a str> {
        let cells = self.tables[side].rows[index].split(GAP).enumerate();
        cells.filter(|(column, _)| Some(*column) != self.row_id()).map(|(_, cell)| cell).collect()
    }
}
