//! The table without DataFusion. Every call looks at every row of every file, and checks it against the deletes.

use super::{Column, Filter, Query, ROW_ID, Snapshot, Table, Value};
use crate::{Error, Result};
use arrow::array::{
    ArrayRef, AsArray, BooleanArray, Float64Array, Int64Array, RecordBatch, RecordBatchOptions, StringArray,
};
use arrow::datatypes::{DataType, Field, Float64Type, Int64Type, Schema, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

type Outcome<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// One data file as of some snapshot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileLayout {
    /// The rows in it, deleted ones included.
    pub rows: usize,
    /// The positions that each delete or update removed, oldest first.
    pub deletes: Vec<Vec<usize>>,
    /// Every row's cells and then its id, as they were read back from the file.
    cells: Arc<[Vec<Value>]>,
}

/// A live row: its cells and then its id, its file's index and its position there.
type Row<'a> = (&'a [Value], usize, usize);

/// The reference table. Its files are Parquet, and its catalog is in memory.
pub struct NaiveTable {
    dir: PathBuf,
    /// With the column of row ids.
    schema: Schema,
    snapshots: Vec<Vec<FileLayout>>,
    next_row_id: i64,
}

impl NaiveTable {
    /// An empty table that keeps its files in `dir`.
    pub fn new(dir: &Path, schema: &Schema) -> NaiveTable {
        let row_id = Arc::new(Field::new(ROW_ID, DataType::Int64, true));
        let schema = Schema::new(schema.fields().iter().cloned().chain([row_id]).collect::<Vec<_>>());
        NaiveTable { dir: dir.to_owned(), schema, snapshots: vec![Vec::new()], next_row_id: 0 }
    }

    /// The id that the next row appended will get.
    pub fn next_row_id(&self) -> i64 {
        self.next_row_id
    }

    /// The data files, oldest first, now or at a past snapshot.
    pub fn files(&self, at: Option<Snapshot>) -> &[FileLayout] {
        &self.snapshots[at.map_or(self.snapshots.len() - 1, |at| at as usize)]
    }

    /// How many runs of rows hold one that passes `filter`, be it deleted or not, if each file is cut into runs of `length`.
    pub fn runs_with(&self, filter: &Filter, length: usize, at: Option<Snapshot>) -> usize {
        let runs = self.files(at).iter().flat_map(|file| file.cells.chunks(length));
        runs.filter(|run| run.iter().any(|cells| filter.passes(cells) == Some(true))).count()
    }

    /// The integers that only deleted rows hold in `column`, now or at a past snapshot.
    pub fn only_deleted(&self, column: Column, at: Option<Snapshot>) -> Vec<i64> {
        let number = |cells: &[Value]| if let Value::Int(number) = column.of(cells) { Some(*number) } else { None };
        let live: BTreeSet<i64> = self.live(at).filter_map(|(cells, ..)| number(cells)).collect();
        let all = self.files(at).iter().flat_map(|file| file.cells.iter()).filter_map(|cells| number(cells));
        all.filter(|number| !live.contains(number)).collect()
    }

    fn index(&self, column: Column) -> usize {
        if let Column::Data(index) = column { index } else { self.schema.fields().len() - 1 }
    }

    fn live(&self, at: Option<Snapshot>) -> impl Iterator<Item = Row<'_>> {
        self.files(at).iter().enumerate().flat_map(|(index, file)| {
            let mut is_live = vec![true; file.rows];
            file.deletes.iter().flatten().for_each(|&position| is_live[position] = false);
            let rows = file.cells.iter().enumerate().map(move |(position, cells)| (&cells[..], index, position));
            rows.filter(move |(.., position)| is_live[*position])
        })
    }

    /// The live rows that pass `filter`, in order of row id.
    fn rows(&self, filter: Option<&Filter>, at: Option<Snapshot>) -> Result<Vec<Row<'_>>> {
        if at.is_some_and(|at| at >= self.snapshots.len() as Snapshot) {
            return Err(Error::new(&self.dir, "there is no such snapshot"));
        }
        let mut rows: Vec<Row<'_>> = self.live(at).collect();
        if let Some(filter) = filter {
            if rows.iter().any(|(cells, ..)| filter.fails_on(cells)) {
                return Err(Error::new(&self.dir, "division by zero"));
            }
            rows.retain(|(cells, ..)| filter.passes(cells) == Some(true));
        }
        rows.sort_by_key(|(cells, ..)| if let Some(Value::Int(id)) = cells.last() { *id } else { 0 });
        Ok(rows)
    }

    /// These columns of `rows`, with perhaps one of them `set` to a value.
    fn batch(&self, rows: &[Row<'_>], columns: &[usize], set: Option<(usize, &Value)>) -> Result<RecordBatch> {
        let arrays = columns.iter().map(|&column| {
            let value = set.filter(|(other, _)| *other == column).map(|(_, value)| value);
            array(self.schema.field(column), rows.iter().map(|row| value.unwrap_or(&row.0[column])))
        });
        let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
        let schema = self.schema.project(columns);
        let batch =
            schema.and_then(|schema| RecordBatch::try_new_with_options(schema.into(), arrays.collect(), &options));
        batch.map_err(|cause| Error::new(&self.dir, cause))
    }

    fn all_columns(&self) -> Vec<usize> {
        (0..self.schema.fields().len()).collect()
    }

    /// The latest files, less `rows`.
    fn without(&self, rows: &[Row<'_>]) -> Vec<FileLayout> {
        let mut files = self.files(None).to_vec();
        for (index, file) in files.iter_mut().enumerate() {
            let positions: Vec<usize> = rows.iter().filter(|row| row.1 == index).map(|row| row.2).collect();
            file.deletes.extend((!positions.is_empty()).then_some(positions));
        }
        files
    }

    /// Makes a snapshot of `files` and a new one that holds `rows`, if there are any. With no first id, the ids are
    /// their last column.
    fn commit(&mut self, mut files: Vec<FileLayout>, rows: &RecordBatch, first_row_id: Option<i64>) -> Result<()> {
        if rows.num_rows() > 0 {
            let path = self.dir.join(format!("{}.parquet", self.snapshots.len()));
            let mut cells = write(&path, rows).and_then(|()| read(&path)).map_err(|cause| Error::new(&path, cause))?;
            if let Some(first) = first_row_id {
                cells.iter_mut().zip(first..).for_each(|(cells, id)| cells.push(Value::Int(id)));
            }
            files.push(FileLayout { rows: rows.num_rows(), deletes: Vec::new(), cells: cells.into() });
        }
        self.snapshots.push(files);
        Ok(())
    }
}

impl Table for NaiveTable {
    async fn snapshot(&mut self) -> Result<Snapshot> {
        Ok(self.snapshots.len() as Snapshot - 1)
    }

    async fn append(&mut self, rows: RecordBatch) -> Result<()> {
        let (given, own) = (rows.schema_ref().fields(), &self.schema.fields()[..self.index(Column::RowId)]);
        let fits = |index: usize| {
            (given[index].name(), given[index].data_type()) == (own[index].name(), own[index].data_type())
                && (own[index].is_nullable() || rows.column(index).null_count() == 0)
        };
        if given.len() != own.len() || !(0..own.len()).all(fits) {
            return Err(Error::new(&self.dir, "the rows do not fit the schema"));
        }
        self.commit(self.files(None).to_vec(), &rows, Some(self.next_row_id))?;
        self.next_row_id += rows.num_rows() as i64;
        Ok(())
    }

    async fn delete(&mut self, filter: Option<&Filter>) -> Result<u64> {
        let rows = self.rows(filter, None)?;
        let (files, count) = (self.without(&rows), rows.len());
        self.snapshots.push(files);
        Ok(count as u64)
    }

    async fn update(&mut self, filter: Option<&Filter>, column: usize, value: &Value) -> Result<u64> {
        let rows = self.rows(filter, None)?;
        let (files, changed) = (self.without(&rows), self.batch(&rows, &self.all_columns(), Some((column, value)))?);
        self.commit(files, &changed, None)?;
        self.next_row_id += changed.num_rows() as i64;
        Ok(changed.num_rows() as u64)
    }

    async fn compact(&mut self) -> Result<()> {
        self.commit(Vec::new(), &self.batch(&self.rows(None, None)?, &self.all_columns(), None)?, None)
    }

    async fn count(&mut self, filter: Option<&Filter>, at: Option<Snapshot>) -> Result<u64> {
        Ok(self.rows(filter, at)?.len() as u64)
    }

    /// A limit with no order is ignored, since any of the rows may be the ones returned.
    async fn scan(&mut self, query: &Query, at: Option<Snapshot>) -> Result<(SchemaRef, Vec<RecordBatch>)> {
        let mut rows = self.rows(query.filter.as_ref(), at)?;
        rows.truncate(query.limit.filter(|_| query.ordered).unwrap_or(usize::MAX));
        let named = query.columns.as_ref().map(|columns| columns.iter().map(|&column| self.index(column)).collect());
        let batch = self.batch(&rows, &named.unwrap_or_else(|| self.all_columns()), None)?;
        Ok((batch.schema(), vec![batch]))
    }
}

fn write(path: &Path, rows: &RecordBatch) -> Outcome<()> {
    let mut writer = ArrowWriter::try_new(std::fs::File::create_new(path)?, rows.schema(), None)?;
    writer.write(rows)?;
    writer.close()?;
    Ok(())
}

fn read(path: &Path) -> Outcome<Vec<Vec<Value>>> {
    let mut rows = Vec::new();
    for batch in ParquetRecordBatchReader::try_new(std::fs::File::open(path)?, 1024)? {
        let batch = batch?;
        rows.extend((0..batch.num_rows()).map(|row| batch.columns().iter().map(|array| cell(array, row)).collect()));
    }
    Ok(rows)
}

fn cell(array: &ArrayRef, row: usize) -> Value {
    match array.data_type() {
        _ if array.is_null(row) => Value::Null,
        DataType::Int64 => Value::Int(array.as_primitive::<Int64Type>().value(row)),
        DataType::Float64 => Value::Float(array.as_primitive::<Float64Type>().value(row)),
        DataType::Boolean => Value::Flag(array.as_boolean().value(row)),
        _ => Value::Text(array.as_string::<i32>().value(row).to_owned()),
    }
}

fn array<'a>(field: &Field, cells: impl Iterator<Item = &'a Value>) -> ArrayRef {
    macro_rules! of {
        ($array:ty, $variant:path) => {
            Arc::new(<$array>::from_iter(
                cells.map(|cell| if let $variant(value) = cell { Some(value.clone()) } else { None }),
            ))
        };
    }
    match field.data_type() {
        DataType::Int64 => of!(Int64Array, Value::Int),
        DataType::Float64 => of!(Float64Array, Value::Float),
        DataType::Boolean => of!(BooleanArray, Value::Flag),
        _ => of!(StringArray, Value::Text),
    }
}
