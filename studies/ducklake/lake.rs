// A DuckLake table on a SQLite catalog. Included once for each version, which is in scope as `ducklake`.

use datafusion::arrow::array::{AsArray, RecordBatch};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::{DataType, Schema, SchemaRef};
use datafusion::physical_plan::collect;
use datafusion::prelude::{SessionConfig, SessionContext};
use ducklake::*;
use object_store::{ObjectStore, local::LocalFileSystem};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use twincheck_reference::Result;
use twincheck_reference::scan::{Column, Filter, Query, Snapshot, Table, Value};
use twincheck_suites::scan::{Reopen, counted};

pub struct Lake {
    dir: PathBuf,
    schema: SchemaRef,
    row_group: usize,
    store: Arc<dyn ObjectStore>,
    provider: Arc<SqliteMetadataProvider>,
    writer: Arc<SqliteMetadataWriter>,
    session: SessionContext,
}

impl Lake {
    pub async fn create(dir: &Path, schema: SchemaRef, config: SessionConfig, row_group: usize) -> Lake {
        let mut lake = Lake::open(dir, schema.clone(), config, row_group).await;
        lake.writer.set_data_path(dir.to_str().unwrap()).unwrap();
        lake.append(RecordBatch::new_empty(schema)).await.unwrap();
        lake
    }

    async fn open(dir: &Path, schema: SchemaRef, config: SessionConfig, row_group: usize) -> Lake {
        let catalog = format!("sqlite:{}?mode=rwc", dir.join("catalog.db").display());
        let writer = SqliteMetadataWriter::new_with_init(&catalog).await.unwrap().into();
        let provider = SqliteMetadataProvider::new(&catalog).await.unwrap().into();
        let session = SessionContext::new_with_config(config.with_default_catalog_and_schema("lake", "main"));
        let store = counted(Arc::new(LocalFileSystem::new()));
        session.register_object_store(&"file:///".parse().unwrap(), store.clone());
        Lake { dir: dir.to_owned(), schema, row_group, store, provider, writer, session }
    }

    /// Makes `t` the table at a snapshot, or the writable one.
    fn point_at(&self, at: Option<Snapshot>) {
        let mut options = DuckLakeWriteOptions::default();
        options.max_row_group_rows = Some(self.row_group);
        let catalog = match at {
            Some(at) => DuckLakeCatalog::with_snapshot(self.provider.clone(), at as i64),
            None => DuckLakeCatalog::with_writer(self.provider.clone(), self.writer.clone()),
        };
        self.session
            .register_catalog("lake", Arc::new(catalog.unwrap().with_write_options(options).with_row_lineage(true)));
    }

    async fn run(&self, sql: &str, at: Option<Snapshot>) -> (SchemaRef, Vec<RecordBatch>) {
        self.point_at(at);
        let run = async {
            let plan = self.session.sql(sql).await?.create_physical_plan().await?;
            datafusion::error::Result::<_>::Ok((plan.schema(), collect(plan, self.session.task_ctx()).await?))
        };
        run.await.unwrap_or_else(|error| {
            // With a line and a message of its own, so that marking it as known hides no other error.
            assert!(!error.to_string().contains("Divide"), "a filter divided by zero");
            panic!("{sql}: {error}")
        })
    }

    /// The one number that a count, a delete or an update returns.
    async fn number(&self, sql: &str, filter: Option<&Filter>, at: Option<Snapshot>) -> Result<u64> {
        let condition = filter.map(|filter| format!(" WHERE {}", filter.sql(&self.schema))).unwrap_or_default();
        let (_, batches) = self.run(&format!("{sql}{condition}"), at).await;
        let column =
            cast(batches.iter().find(|batch| batch.num_rows() > 0).unwrap().column(0), &DataType::UInt64).unwrap();
        Ok(column.as_primitive::<datafusion::arrow::datatypes::UInt64Type>().value(0))
    }
}

impl Table for Lake {
    async fn snapshot(&mut self) -> Result<Snapshot> {
        Ok(self.provider.get_current_snapshot().unwrap() as Snapshot)
    }

    async fn append(&mut self, rows: RecordBatch) -> Result<()> {
        let writer = DuckLakeTableWriter::new(self.writer.clone(), self.store.clone()).unwrap();
        writer.with_max_row_group_rows(self.row_group).append_table("main", "t", &[rows]).await.unwrap();
        Ok(())
    }

    async fn delete(&mut self, filter: Option<&Filter>) -> Result<u64> {
        self.number("DELETE FROM t", filter, None).await
    }

    async fn update(&mut self, filter: Option<&Filter>, column: usize, value: &Value) -> Result<u64> {
        let sql = format!("UPDATE t SET {} = {}", Column::Data(column).sql(&self.schema), value.sql());
        self.number(&sql, filter, None).await
    }

    async fn compact(&mut self) -> Result<()> {
        self.point_at(None);
        let table = self.session.table_provider("t").await.unwrap();
        let table: &DuckLakeTable = (&*table as &dyn std::any::Any).downcast_ref().unwrap();
        table.merge_adjacent_files(&self.session.state(), MergeOptions::default()).await.unwrap();
        Ok(())
    }

    async fn count(&mut self, filter: Option<&Filter>, at: Option<Snapshot>) -> Result<u64> {
        self.number("SELECT count(*) FROM t", filter, at).await
    }

    async fn scan(&mut self, query: &Query, at: Option<Snapshot>) -> Result<(SchemaRef, Vec<RecordBatch>)> {
        let (schema, batches) = self.run(&query.sql(&self.schema), at).await;
        Ok(without_views(schema, batches))
    }
}

impl Reopen for Lake {
    async fn reopen(&mut self) -> Result<()> {
        *self = Lake::open(&self.dir, self.schema.clone(), self.session.copied_config(), self.row_group).await;
        Ok(())
    }
}

/// A rightful difference: DuckLake reads text as `Utf8View`, and the reference as `Utf8`.
fn without_views(schema: SchemaRef, batches: Vec<RecordBatch>) -> (SchemaRef, Vec<RecordBatch>) {
    if schema.fields().iter().all(|field| *field.data_type() != DataType::Utf8View) {
        return (schema, batches);
    }
    let plain = |of: &DataType| if *of == DataType::Utf8View { DataType::Utf8 } else { of.clone() };
    let fields = schema.fields().iter().map(|field| (**field).clone().with_data_type(plain(field.data_type())));
    let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
    let convert = |batch: &RecordBatch| {
        let columns = batch.columns().iter().map(|column| cast(column, &plain(column.data_type())).unwrap());
        RecordBatch::try_new(schema.clone(), columns.collect()).unwrap()
    };
    (schema.clone(), batches.iter().map(convert).collect())
}
