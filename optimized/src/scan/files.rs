//! Parquet files in the object store: writing data files, opening them, and delete files.

use super::bounds::Observed;
use super::catalog::DataFile;
use super::text;
use crate::unnamed::Result;
use bytes::Bytes;
use datafusion::arrow::array::{ArrayRef, AsArray, Int64Array, RecordBatch};
use datafusion::arrow::datatypes::{Int64Type, Schema, SchemaRef};
use datafusion::parquet::arrow::ArrowWriter;
use datafusion::parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReader};
use datafusion::parquet::arrow::async_reader::AsyncFileReader;
use datafusion::parquet::basic::Encoding;
use datafusion::parquet::errors::{ParquetError, Result as ParquetResult};
use datafusion::parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use datafusion::parquet::file::properties::WriterProperties;
use datafusion::parquet::schema::types::ColumnPath;
use futures::future::BoxFuture;
use futures::{FutureExt, Stream, TryFutureExt, TryStreamExt};
use object_store::buffered::BufWriter;
use object_store::{ObjectStore, ObjectStoreExt};
use roaring::RoaringBitmap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use tokio::io::AsyncWriteExt;
use twincheck_reference::Error;

/// A row group is built in memory, and read whole.
const ROW_GROUP_BYTES: usize = 128 << 20;
const ROWS_AT_A_TIME: usize = 8192;

/// The folder of a table's files.
#[derive(Clone, Debug)]
pub(super) struct Folder {
    pub store: Arc<dyn ObjectStore>,
    /// For errors.
    pub path: PathBuf,
}

/// From the system's randomness. A generator that the program can seed, or that a fork copies, would
/// repeat a name, and a store lets an upload in parts overwrite a file.
fn fresh_name(kind: &str) -> String {
    format!("{kind}-{}.parquet", uuid::Uuid::new_v4().simple())
}

/// Numbers here are mostly distinct and often rising, so a dictionary would only add work.
fn properties(schema: &Schema, row_group_rows: usize) -> WriterProperties {
    let start = WriterProperties::builder().set_max_row_group_row_count(Some(row_group_rows));
    let start = start.set_max_row_group_bytes(Some(ROW_GROUP_BYTES));
    let numbers = schema.fields().iter().filter(|field| field.data_type().is_numeric());
    let builder = numbers.fold(start, |builder, field| {
        let column = ColumnPath::new(vec![field.name().clone()]);
        let encoding = if field.data_type().is_integer() { Encoding::DELTA_BINARY_PACKED } else { Encoding::PLAIN };
        builder.set_column_dictionary_enabled(column.clone(), false).set_column_encoding(column, encoding)
    });
    builder.build()
}

impl Folder {
    pub fn error(&self, name: &str, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
        Error::new(self.path.join(name), cause)
    }

    /// Writes a data file, a row group at a time. `None` if there are no rows.
    pub async fn write_data(
        &self,
        schema: SchemaRef,
        mut batches: impl Stream<Item = Result<RecordBatch>> + Unpin,
        row_group_rows: usize,
    ) -> Result<Option<DataFile>> {
        let mut file = DataFile { name: fresh_name("data"), ..DataFile::default() };
        let mut encoder = ArrowWriter::try_new(Vec::new(), schema.clone(), Some(properties(&schema, row_group_rows)))?;
        let mut upload = BufWriter::new(self.store.clone(), file.name.as_str().into());
        let mut columns =
            schema.fields().iter().map(|field| Observed::new(field.data_type())).collect::<Result<Vec<_>>>()?;
        while let Some(batch) = batches.try_next().await? {
            let batch = RecordBatch::try_new(schema.clone(), batch.columns().to_vec())?;
            file.rows =
                (file.rows as usize + batch.num_rows()).try_into().map_err(|_| "a file holds fewer than 2^32 rows")?;
            columns.iter_mut().zip(batch.columns()).try_for_each(|(column, array)| column.add(array))?;
            file.long_text += text::long_text(&batch);
            // The encoder calls itself for each row group that a batch fills.
            let step = row_group_rows.min(ROWS_AT_A_TIME);
            for start in (0..batch.num_rows()).step_by(step) {
                encoder.write(&batch.slice(start, step.min(batch.num_rows() - start)))?;
                file.bytes += encoder.inner().len() as u64;
                upload.put(std::mem::take(encoder.inner_mut()).into()).await?;
            }
        }
        if file.rows == 0 {
            return Ok(None);
        }
        let rest = encoder.into_inner()?;
        file.bytes += rest.len() as u64;
        upload.put(rest.into()).await?;
        upload.shutdown().await?;
        file.bounds = columns.into_iter().map(|column| column.bounds(file.rows.into())).collect::<Result<_>>()?;
        Ok(Some(file))
    }

    pub async fn write_deletes(&self, positions: &RoaringBitmap) -> Result<String> {
        let column: ArrayRef = Arc::new(Int64Array::from_iter_values(positions.iter().map(i64::from)));
        let (batch, name) = (RecordBatch::try_from_iter([("pos", column)])?, fresh_name("deletes"));
        let mut encoder =
            ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties(batch.schema_ref(), 1 << 20)))?;
        encoder.write(&batch)?;
        self.store.put(&name.as_str().into(), encoder.into_inner()?.into()).await?;
        Ok(name)
    }

    /// All of a file's deleted positions.
    pub async fn read_deletes(&self, file: &DataFile) -> Result<RoaringBitmap, Error> {
        let Some(name) = &file.delete_file else { return Ok(file.inline_deletes.clone()) };
        let read = async {
            let mut deleted = RoaringBitmap::new();
            let bytes = self.store.get(&name.as_str().into()).await?.bytes().await?;
            for batch in ParquetRecordBatchReader::try_new(bytes, ROWS_AT_A_TIME)? {
                let batch = batch?;
                let positions = batch.columns().first().and_then(|column| column.as_primitive_opt::<Int64Type>());
                deleted.extend(positions.ok_or("not a delete file")?.values().iter().map(|&position| position as u32));
            }
            deleted |= &file.inline_deletes;
            if deleted.len() != u64::from(file.deleted_rows) {
                return Err("it does not hold the deletes that the catalog counts".into());
            }
            Result::<_>::Ok(deleted)
        };
        read.await.map_err(|cause| self.error(name, cause))
    }

    pub fn reader(&self, file: &DataFile) -> Reader {
        Reader { store: self.store.clone(), name: file.name.as_str().into(), bytes: file.bytes }
    }
}

/// Reads exactly the bytes asked for, and finds the footer by the size in the catalog.
pub(super) struct Reader {
    store: Arc<dyn ObjectStore>,
    name: object_store::path::Path,
    bytes: u64,
}

fn external(error: object_store::Error) -> ParquetError {
    ParquetError::External(error.into())
}

impl AsyncFileReader for Reader {
    fn get_bytes(&mut self, range: Range<u64>) -> BoxFuture<'_, ParquetResult<Bytes>> {
        async move {
            let bytes = self.store.get_range(&self.name, range.clone()).await.map_err(external)?;
            if bytes.len() as u64 == range.end - range.start {
                Ok(bytes)
            } else {
                Err(ParquetError::EOF("the file is cut short".into()))
            }
        }
        .boxed()
    }

    fn get_byte_ranges(&mut self, ranges: Vec<Range<u64>>) -> BoxFuture<'_, ParquetResult<Vec<Bytes>>> {
        async move { self.store.get_ranges(&self.name, &ranges).map_err(external).await }.boxed()
    }

    fn get_metadata<'a>(
        &'a mut self,
        _: Option<&'a ArrowReaderOptions>,
    ) -> BoxFuture<'a, ParquetResult<Arc<ParquetMetaData>>> {
        let bytes = self.bytes;
        ParquetMetaDataReader::new().load_and_finish(self, bytes).map_ok(Arc::new).boxed()
    }
}
