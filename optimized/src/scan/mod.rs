//! The row-ID table on DataFusion: Parquet files, positional deletes and a SQLite catalog.
//!
//! A scan reports the metrics `masked_rows`, `delete_files_read` and `files_with_deletes_opened`.

mod bounds;
mod catalog;
mod exec;
mod files;
mod mask;
mod options;
mod provider;
mod prune;
mod read;
mod text;
mod tree;
mod write;

pub use options::Options;

use crate::unnamed;
use catalog::{Catalog, Change, Positions};
use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::catalog::{Session, TableProvider};
use datafusion::logical_expr::Expr;
use datafusion::scalar::ScalarValue;
use files::Folder;
use object_store::ObjectStore;
use provider::Provider;
use std::path::Path;
use std::sync::Arc;
use twincheck_reference::scan::{ROW_ID, Snapshot};
use twincheck_reference::{Error, Fsync, Result};

const CATALOG: &str = "catalog.db";

/// A table in a folder. Query it through its [`provider`](RowIdTable::provider).
pub struct RowIdTable {
    catalog: Catalog,
    folder: Folder,
    /// The table's own columns, and the same with the row id.
    columns: SchemaRef,
    schema: SchemaRef,
    options: Options,
}

impl RowIdTable {
    /// Makes an empty table with its catalog in `dir`. Its files go at the root of `store`, which is
    /// usually a `LocalFileSystem` on that folder.
    ///
    /// # Errors
    /// There is a table already, or a column is named `rowid` or has a type that tables lack.
    pub fn create(dir: &Path, store: Arc<dyn ObjectStore>, columns: &Schema, options: Options) -> Result<RowIdTable> {
        RowIdTable::with(dir, store, options, |path| Catalog::create(path, columns, options.fsync))
    }

    /// Opens the table that [`create`](RowIdTable::create) made.
    ///
    /// # Errors
    /// The catalog is missing, foreign or cut short.
    pub fn open(dir: &Path, store: Arc<dyn ObjectStore>, options: Options) -> Result<RowIdTable> {
        RowIdTable::with(dir, store, options, |path| Catalog::open(path, options.fsync))
    }

    fn with(
        dir: &Path,
        store: Arc<dyn ObjectStore>,
        options: Options,
        open: impl FnOnce(&Path) -> unnamed::Result<Catalog>,
    ) -> Result<RowIdTable> {
        let folder = Folder { store, path: dir.to_owned() };
        let open = || {
            // SQLite would take a relative path that starts with `file:` for a URI.
            let catalog = open(&std::path::absolute(dir.join(CATALOG))?)?;
            unnamed::Result::<_>::Ok((catalog.schema()?.into(), catalog))
        };
        let (columns, catalog): (SchemaRef, _) = open().map_err(|cause| folder.error(CATALOG, cause))?;
        let schema = extended(&columns, [Field::new(ROW_ID, DataType::Int64, true)]);
        let table = RowIdTable { catalog, folder, columns, schema, options };
        table.at(table.snapshot()?)?;
        Ok(table)
    }

    /// The latest snapshot. The empty table is 0.
    pub fn snapshot(&self) -> Result<Snapshot> {
        self.catalog.snapshot().map_err(|cause| self.folder.error(CATALOG, cause))
    }

    /// The table at a snapshot, for any `SessionContext`. Its last column is `rowid`.
    pub fn provider(&self, at: Snapshot) -> Result<Arc<dyn TableProvider>> {
        Ok(Arc::new(self.at(at)?))
    }

    /// Adds rows, as one file.
    ///
    /// # Errors
    /// They do not fit the schema, or the table would have 1 GiB of text past the first 128 KiB of its values.
    pub async fn append(&mut self, rows: &[RecordBatch]) -> Result<()> {
        let change = self.at(self.snapshot()?)?.append(rows).await;
        self.commit(None, change).map(drop)
    }

    /// Deletes the rows that pass `filter`, and says how many there were.
    pub async fn delete(&mut self, state: &dyn Session, filter: Option<Expr>) -> Result<u64> {
        let at = self.snapshot()?;
        let change = self.at(at)?.delete(state, filter).await;
        self.commit(Some(at), change)
    }

    /// Sets `column` in the rows that pass `filter`, and says how many there were. They keep their ids.
    pub async fn update(
        &mut self,
        state: &dyn Session,
        filter: Option<Expr>,
        column: &str,
        value: &ScalarValue,
    ) -> Result<u64> {
        let at = self.snapshot()?;
        let change = self.at(at)?.update(state, filter, column, value).await;
        self.commit(Some(at), change)
    }

    /// Rewrites the live rows into one file. The old files stay, for past snapshots.
    pub async fn compact(&mut self, state: &dyn Session) -> Result<()> {
        let at = self.snapshot()?;
        let change = self.at(at)?.compact(state).await;
        self.commit(Some(at), change).map(drop)
    }

    fn at(&self, at: Snapshot) -> Result<Provider> {
        let files = self.catalog.files(at, &self.schema).map_err(|cause| self.folder.error(CATALOG, cause))?;
        Ok(Provider {
            folder: self.folder.clone(),
            options: self.options,
            columns: self.columns.clone(),
            schema: self.schema.clone(),
            files,
        })
    }

    /// The catalog must not name a file that a loss of power could take. An object store keeps its own promises, but
    /// one that is this folder does not sync.
    fn sync_files(&self, change: &Change) -> Result<()> {
        let deletes = change.deletes.iter().filter_map(|(.., positions)| match positions {
            Positions::File(name) => Some(name),
            Positions::Inline(_) => None,
        });
        let folder = &self.folder.path;
        for name in change.added.iter().map(|file| &file.name).chain(deletes) {
            match std::fs::File::options().write(true).open(folder.join(name)) {
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(()),
                file => file.and_then(|file| file.sync_all()).map_err(|cause| self.folder.error(name, cause))?,
            }
        }
        crate::fsync::folder_of_new_files(folder, Fsync::On).map_err(|cause| Error::new(folder, cause))
    }

    /// Returns the rows that the change deletes.
    fn commit(&mut self, read_at: Option<Snapshot>, change: unnamed::Result<Change>) -> Result<u64> {
        let change = change.map_err(|cause| Error::new(&self.folder.path, cause))?;
        if self.options.fsync == Fsync::On {
            self.sync_files(&change)?;
        }
        self.catalog.commit(read_at, &change).map_err(|cause| self.folder.error(CATALOG, cause))?;
        // The write is made, so an error here is left for the next call to meet.
        _ = self.snapshot().and_then(|latest| self.at(latest));
        Ok(change.deletes.iter().map(|(_, rows, _)| rows).sum())
    }
}

fn extended(schema: &Schema, more: impl IntoIterator<Item = Field>) -> SchemaRef {
    Schema::new(Vec::from_iter(schema.fields().iter().cloned().chain(more.into_iter().map(Arc::new)))).into()
}

/// `name`, lengthened until no column has it: users may name theirs anything.
fn hidden_name(columns: &Schema, name: &str) -> String {
    let mut name = name.to_owned();
    while columns.index_of(&name).is_ok() {
        name.push('_');
    }
    name
}
