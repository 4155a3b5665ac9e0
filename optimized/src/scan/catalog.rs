//! The SQLite catalog: the schema, and which files and deletes each snapshot has.

use crate::format::Format;
use crate::unnamed::Result;
use datafusion::arrow::datatypes::{DataType, Field, Schema};
use datafusion::scalar::ScalarValue;
use roaring::RoaringBitmap;
use rusqlite::types::Value;
use rusqlite::{Connection, OpenFlags, TransactionBehavior, params};
use std::collections::BTreeMap;
use std::path::Path;
use twincheck_reference::Fsync;
use twincheck_reference::scan::{ROW_ID, Snapshot};

const FORMAT: Format = Format { name: "a table's catalog", application_id: *b"twSc", version: 1 };
const TYPES: [DataType; 4] = [DataType::Int64, DataType::Float64, DataType::Utf8, DataType::Boolean];

const TABLES: &str = "
    CREATE TABLE state (snapshot INTEGER NOT NULL, next_row_id INTEGER NOT NULL);
    INSERT INTO state VALUES (0, 0);
    CREATE TABLE columns (number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, type TEXT NOT NULL, nullable INTEGER NOT NULL);
    CREATE TABLE files (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, bytes INTEGER NOT NULL, rows INTEGER NOT NULL,
        first_row_id INTEGER, added INTEGER NOT NULL, removed INTEGER);
    CREATE TABLE bounds (file INTEGER, number INTEGER, min, max, nulls INTEGER NOT NULL, PRIMARY KEY (file, number));
    CREATE TABLE deletes (
        file INTEGER, snapshot INTEGER, rows INTEGER NOT NULL, name TEXT, inline BLOB, PRIMARY KEY (file, snapshot));";

/// What is known of one column of a file. The ends are null if unknown, as with a NaN among the values.
#[derive(Clone, Debug)]
pub(super) struct Bounds {
    pub min: ScalarValue,
    pub max: ScalarValue,
    pub nulls: u64,
}

/// A data file as of some snapshot.
#[derive(Clone, Debug, Default)]
pub(super) struct DataFile {
    pub id: i64,
    pub name: String,
    pub bytes: u64,
    pub rows: u32,
    /// `None` if the ids are embedded, as the last column.
    pub first_row_id: Option<i64>,
    /// For each column in the file.
    pub bounds: Vec<Bounds>,
    pub deleted_rows: u32,
    /// It holds all that was deleted when it was written, so it may repeat inline positions.
    pub delete_file: Option<String>,
    pub inline_deletes: RoaringBitmap,
}

pub(super) enum Positions {
    Inline(RoaringBitmap),
    File(String),
}

/// What one snapshot changes.
#[derive(Default)]
pub(super) struct Change {
    pub added: Option<DataFile>,
    /// The file's id, the rows newly deleted, and where they are written.
    pub deletes: Vec<(i64, u64, Positions)>,
    pub kind: Write,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Write {
    /// The new rows take the next ids.
    #[default]
    Append,
    /// The new rows have their ids, and the next ones are skipped.
    Update,
    /// The new file replaces all others.
    Compaction,
}

pub(super) struct Catalog(Connection);

impl Catalog {
    pub fn create(path: &Path, schema: &Schema, fsync: Fsync) -> Result<Catalog> {
        if schema.fields().is_empty() || schema.index_of(ROW_ID).is_ok() {
            return Err(format!("a table needs a column, and none may be named `{ROW_ID}`").into());
        }
        if let Some(field) = schema.fields().iter().find(|field| !TYPES.contains(field.data_type())) {
            return Err(format!("column `{}` is {}; the types are {TYPES:?}", field.name(), field.data_type()).into());
        }
        if schema.fields().iter().enumerate().any(|(index, field)| schema.index_of(field.name()).ok() != Some(index)) {
            return Err("two columns have one name".into());
        }
        crate::fsync::create(path, fsync, |db| {
            db.execute_batch(TABLES)?;
            for (number, field) in (0..).zip(schema.fields()) {
                let row = params![number, field.name(), field.data_type().to_string(), field.is_nullable()];
                db.execute("INSERT INTO columns VALUES (?1, ?2, ?3, ?4)", row)?;
            }
            FORMAT.mark(db)
        })?;
        Catalog::connect(path, fsync)
    }

    pub fn open(path: &Path, fsync: Fsync) -> Result<Catalog> {
        let catalog = Catalog::connect(path, fsync)?;
        FORMAT.check(&catalog.0, path)?;
        Ok(catalog)
    }

    fn connect(path: &Path, fsync: Fsync) -> Result<Catalog> {
        let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        crate::fsync::set(&db, fsync)?;
        Ok(Catalog(db))
    }

    pub fn schema(&self) -> Result<Schema> {
        let mut statement = self.0.prepare("SELECT name, type, nullable FROM columns ORDER BY number")?;
        let field = |row: &rusqlite::Row<'_>| -> Result<Field> {
            Ok(Field::new(row.get::<_, String>(0)?, row.get_ref(1)?.as_str()?.parse()?, row.get(2)?))
        };
        Ok(Schema::new(statement.query_and_then([], field)?.collect::<Result<Vec<_>>>()?))
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        Ok(self.0.query_row("SELECT snapshot FROM state", [], |row| row.get::<_, i64>(0))?.try_into()?)
    }

    /// The files that have a live row, oldest first. `schema` includes the row id.
    pub fn files(&self, at: Snapshot, schema: &Schema) -> Result<Vec<DataFile>> {
        if at > self.snapshot()? {
            return Err(format!("there is no snapshot {at}").into());
        }
        const VISIBLE: &str = "added <= ?1 AND (removed IS NULL OR removed > ?1)";
        let mut files = BTreeMap::<i64, DataFile>::new();
        let each = |sql: String, on_row: &mut dyn FnMut(i64, &rusqlite::Row<'_>) -> Result<()>| -> Result<()> {
            self.0.prepare_cached(&sql)?.query_and_then([at as i64], |row| on_row(row.get(0)?, row))?.collect()
        };
        each(format!("SELECT id, name, bytes, rows, first_row_id FROM files WHERE {VISIBLE}"), &mut |id, row| {
            let (name, bytes, rows, first_row_id) =
                (row.get(1)?, row.get::<_, i64>(2)?.try_into()?, row.get(3)?, row.get(4)?);
            files.insert(id, DataFile { id, name, bytes, rows, first_row_id, ..DataFile::default() });
            Ok(())
        })?;
        each(
            format!(
                "SELECT id, min, max, nulls FROM files JOIN bounds ON file = id WHERE {VISIBLE} ORDER BY id, number"
            ),
            &mut |id, row| {
                let bounds = &mut files.entry(id).or_default().bounds;
                let of = schema.fields().get(bounds.len()).ok_or("a file has too many columns")?.data_type();
                bounds.push(Bounds {
                    min: scalar(row.get(1)?, of)?,
                    max: scalar(row.get(2)?, of)?,
                    nulls: row.get::<_, u32>(3)?.into(),
                });
                Ok(())
            },
        )?;
        let deletes = "SELECT id, deletes.rows, deletes.name, inline FROM files JOIN deletes ON file = id";
        each(format!("{deletes} WHERE {VISIBLE} AND snapshot <= ?1 ORDER BY id, snapshot"), &mut |id, row| {
            let file = files.entry(id).or_default();
            file.deleted_rows += row.get::<_, u32>(1)?;
            match row.get(2)? {
                Some(name) => file.delete_file = Some(name),
                None => file.inline_deletes |= RoaringBitmap::deserialize_from(row.get_ref(3)?.as_blob()?)?,
            }
            Ok(())
        })?;
        Ok(files.into_values().filter(|file| file.deleted_rows < file.rows).collect())
    }

    /// Makes the next snapshot, unless the table has changed since `read_at`.
    pub fn commit(&mut self, read_at: Option<Snapshot>, change: &Change) -> Result<()> {
        let db = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let skipped = change.added.as_ref().filter(|_| change.kind != Write::Compaction).map_or(0, |file| file.rows);
        let advance = "UPDATE state SET snapshot = snapshot + 1, next_row_id = next_row_id + ?1 RETURNING snapshot, next_row_id - ?1";
        let (snapshot, first_row_id): (i64, i64) = db.query_row(advance, [skipped], |row| row.try_into())?;
        if read_at.is_some_and(|read_at| read_at + 1 != snapshot as u64) {
            return Err("another writer changed the table meanwhile; nothing was written".into());
        }
        if change.kind == Write::Compaction {
            db.execute("UPDATE files SET removed = ?1 WHERE removed IS NULL", [snapshot])?;
        }
        if let Some(file) = &change.added {
            let row = params![
                file.name,
                file.bytes as i64,
                file.rows,
                (change.kind == Write::Append).then_some(first_row_id),
                snapshot
            ];
            db.execute("INSERT INTO files (name, bytes, rows, first_row_id, added) VALUES (?1, ?2, ?3, ?4, ?5)", row)?;
            let id = db.last_insert_rowid();
            for (number, Bounds { min, max, nulls }) in (0..).zip(&file.bounds) {
                db.execute(
                    "INSERT INTO bounds VALUES (?1, ?2, ?3, ?4, ?5)",
                    params![id, number, stored(min), stored(max), *nulls as i64],
                )?;
            }
        }
        for (file, rows, positions) in &change.deletes {
            let (mut name, mut inline) = (None, None);
            match positions {
                Positions::File(delete_file) => name = Some(delete_file),
                Positions::Inline(bitmap) => bitmap.serialize_into(inline.insert(Vec::new()))?,
            }
            db.execute(
                "INSERT INTO deletes VALUES (?1, ?2, ?3, ?4, ?5)",
                params![file, snapshot, *rows as i64, name, inline],
            )?;
        }
        Ok(db.commit()?)
    }
}

fn stored(scalar: &ScalarValue) -> Value {
    match scalar {
        ScalarValue::Int64(number) => (*number).into(),
        ScalarValue::Float64(number) => (*number).into(),
        ScalarValue::Boolean(flag) => (*flag).into(),
        ScalarValue::Utf8(text) => text.clone().into(),
        _ => Value::Null,
    }
}

fn scalar(stored: Value, of: &DataType) -> Result<ScalarValue> {
    Ok(match stored {
        Value::Integer(flag) if *of == DataType::Boolean => (flag != 0).into(),
        Value::Integer(number) => number.into(),
        Value::Real(number) => number.into(),
        Value::Text(text) => text.into(),
        _ => ScalarValue::try_new_null(of)?,
    })
}
