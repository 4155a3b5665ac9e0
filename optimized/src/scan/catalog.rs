//! The SQLite catalog: the schema, and which files and deletes each snapshot has.

use super::bounds::Bounds;
use super::tree::Files;
use crate::format::Format;
use crate::unnamed::Result;
use datafusion::arrow::datatypes::{DataType, Field, Schema};
use datafusion::scalar::ScalarValue;
use roaring::RoaringBitmap;
use rusqlite::types::Value;
use rusqlite::{Connection, OpenFlags, TransactionBehavior, params};
use std::cell::RefCell;
use std::collections::btree_map::{BTreeMap, Entry};
use std::path::Path;
use std::sync::Arc;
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

/// Made when a file first has any, so other catalogs stay as the first release wrote them.
const LONG_TEXT: &str = "CREATE TABLE IF NOT EXISTS long_text (file INTEGER PRIMARY KEY, bytes INTEGER NOT NULL)";

/// A data file as of some snapshot.
#[derive(Clone, Debug, Default)]
pub(super) struct DataFile {
    pub id: i64,
    pub name: String,
    pub bytes: u64,
    pub rows: u32,
    /// `None` if the ids are embedded, as the last column.
    pub first_row_id: Option<i64>,
    /// For each column in the file; and once it is in the catalog, for the row id in any case.
    pub bounds: Vec<Bounds>,
    /// Its bytes of [long text](super::text).
    pub long_text: u64,
    pub deleted_rows: u32,
    /// It holds all that was deleted when it was written.
    pub delete_file: Option<String>,
    /// All that was deleted since.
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

/// A snapshot's files, and the last rows of `files` and `deletes` that were read for them. Those tables only grow.
#[derive(Clone, Default)]
struct Reading {
    at: Snapshot,
    files: Files,
    last_file: i64,
    last_delete: i64,
}

pub(super) struct Catalog {
    db: Connection,
    latest: RefCell<Reading>,
    /// The earlier snapshot that was last asked for.
    past: RefCell<Reading>,
}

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
        FORMAT.check(&catalog.db, path)?;
        Ok(catalog)
    }

    fn connect(path: &Path, fsync: Fsync) -> Result<Catalog> {
        let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        crate::fsync::set(&db, fsync)?;
        Ok(Catalog { db, latest: RefCell::default(), past: RefCell::default() })
    }

    pub fn schema(&self) -> Result<Schema> {
        let mut statement = self.db.prepare("SELECT name, type, nullable FROM columns ORDER BY number")?;
        let field = |row: &rusqlite::Row<'_>| -> Result<Field> {
            Ok(Field::new(row.get::<_, String>(0)?, row.get_ref(1)?.as_str()?.parse()?, row.get(2)?))
        };
        Ok(Schema::new(statement.query_and_then([], field)?.collect::<Result<Vec<_>>>()?))
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        Ok(self
            .db
            .prepare_cached("SELECT snapshot FROM state")?
            .query_row([], |row| row.get::<_, i64>(0))?
            .try_into()?)
    }

    /// The files of a snapshot. Only what is new since an earlier call is read. `schema` includes the row id.
    pub fn files(&self, at: Snapshot, schema: &Schema) -> Result<Files> {
        let is_past = at < self.latest.borrow().at;
        let mut reading = if is_past { &self.past } else { &self.latest }.borrow_mut();
        if at != reading.at {
            *reading = self.advance(if at > reading.at { reading.clone() } else { Reading::default() }, at, schema)?;
        }
        Ok(reading.files.clone())
    }

    fn advance(&self, mut reading: Reading, at: Snapshot, schema: &Schema) -> Result<Reading> {
        // Or each statement would lock the file anew.
        let _locked = self.db.unchecked_transaction()?;
        if at > self.snapshot()? {
            return Err(format!("there is no snapshot {at}").into());
        }
        // A compaction removes all files, so one of them speaks for the rest.
        let mut is_removed = self.db.prepare_cached("SELECT 1 FROM files WHERE id = ?1 AND removed <= ?2")?;
        if is_removed.exists(params![reading.files.last_id(), at as i64])? {
            reading.files = Files::default();
        }
        let mut changed = self.added(reading.last_file, at, schema)?;
        // It may be a removed one, if a compaction found no rows.
        let last_file = "SELECT coalesce(max(id), 0) FROM files WHERE added <= ?1";
        reading.last_file = self.db.prepare_cached(last_file)?.query_row([at as i64], |row| row.get(0))?;
        let deletes =
            "SELECT rowid, file, rows, name, inline FROM deletes WHERE rowid > ?1 AND snapshot <= ?2 ORDER BY rowid";
        self.each(deletes, [reading.last_delete, at as i64], |row| {
            reading.last_delete = row.get(0)?;
            let id = row.get(1)?;
            let file = match (changed.entry(id), reading.files.get(id)) {
                (Entry::Occupied(changed), _) => changed.into_mut(),
                (Entry::Vacant(place), Some(file)) => place.insert(DataFile::clone(file)),
                (Entry::Vacant(_), None) => return Ok(()),
            };
            file.deleted_rows += row.get::<_, u32>(2)?;
            match row.get(3)? {
                Some(name) => (file.delete_file, file.inline_deletes) = (Some(name), RoaringBitmap::new()),
                None => file.inline_deletes.extend(RoaringBitmap::deserialize_from(row.get_ref(4)?.as_blob()?)?),
            }
            Ok(())
        })?;
        let files = reading.files.with(&Vec::from_iter(changed.into_values().map(Arc::new)));
        Ok(Reading { at, files, ..reading })
    }

    /// The files of a snapshot whose ids are past `after`, with none of their deletes.
    fn added(&self, after: i64, at: Snapshot, schema: &Schema) -> Result<BTreeMap<i64, DataFile>> {
        const WANTED: &str = "id > ?1 AND added <= ?2 AND (removed IS NULL OR removed > ?2)";
        let (mut files, parameters) = (BTreeMap::<i64, DataFile>::new(), [after, at as i64]);
        self.each(
            &format!("SELECT id, name, bytes, rows, first_row_id FROM files WHERE {WANTED}"),
            parameters,
            |row| {
                let (id, name, bytes, rows, first_row_id) = <(_, _, i64, _, _)>::try_from(row)?;
                files.insert(
                    id,
                    DataFile { id, name, bytes: bytes.try_into()?, rows, first_row_id, ..DataFile::default() },
                );
                Ok(())
            },
        )?;
        let bounds = format!(
            "SELECT id, min, max, nulls FROM files JOIN bounds ON file = id WHERE {WANTED} ORDER BY id, number"
        );
        self.each(&bounds, parameters, |row| {
            let file = files.entry(row.get(0)?).or_default();
            let of = schema.fields().get(file.bounds.len()).ok_or("a file has too many columns")?.data_type();
            let (min, max) = (scalar(row.get(1)?, of)?, scalar(row.get(2)?, of)?);
            file.bounds.push(Bounds::new(min, max, row.get::<_, u32>(3)?.into(), file.rows.into()));
            Ok(())
        })?;
        if !files.is_empty() && self.db.table_exists(None, "long_text")? {
            let long_text = format!("SELECT id, long_text.bytes FROM files JOIN long_text ON file = id WHERE {WANTED}");
            self.each(&long_text, parameters, |row| {
                files.entry(row.get(0)?).or_default().long_text = row.get::<_, i64>(1)?.try_into()?;
                Ok(())
            })?;
        }
        for file in files.values_mut() {
            file.bounds.extend(file.first_row_id.map(|first| Bounds::of_row_ids(first, &(0..file.rows))));
        }
        Ok(files)
    }

    fn each(
        &self,
        sql: &str,
        parameters: [i64; 2],
        on_row: impl FnMut(&rusqlite::Row<'_>) -> Result<()>,
    ) -> Result<()> {
        self.db.prepare_cached(sql)?.query_and_then(parameters, on_row)?.collect()
    }

    /// Makes the next snapshot, unless the table has changed since `read_at`.
    pub fn commit(&mut self, read_at: Option<Snapshot>, change: &Change) -> Result<()> {
        let db = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let skipped = change.added.as_ref().filter(|_| change.kind != Write::Compaction).map_or(0, |file| file.rows);
        let advance = "UPDATE state SET snapshot = snapshot + 1, next_row_id = next_row_id + ?1 RETURNING snapshot, next_row_id - ?1";
        let (snapshot, first_row_id): (i64, i64) = db.query_row(advance, [skipped], |row| row.try_into())?;
        if read_at.is_some_and(|read_at| read_at + 1 != snapshot as u64) {
            return Err("another writer changed the table meanwhile; nothing was written".into());
        }
        if change.kind == Write::Compaction {
            let last_removed = "SELECT id FROM files WHERE removed IS NOT NULL ORDER BY id DESC LIMIT 1";
            db.execute(&format!("UPDATE files SET removed = ?1 WHERE id > coalesce(({last_removed}), 0)"), [snapshot])?;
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
            for (number, Bounds { min, max, nulls, .. }) in (0..).zip(&file.bounds) {
                db.execute(
                    "INSERT INTO bounds VALUES (?1, ?2, ?3, ?4, ?5)",
                    params![id, number, stored(min), stored(max), *nulls as i64],
                )?;
            }
            if file.long_text > 0 {
                db.execute(LONG_TEXT, [])?;
                db.execute("INSERT INTO long_text VALUES (?1, ?2)", [id, file.long_text as i64])?;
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
