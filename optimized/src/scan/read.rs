//! Reads one piece of one file: prunes its row groups, decodes, adds row ids and drops deleted rows.

use super::Options;
use super::bounds::Bounds;
use super::catalog::DataFile;
use super::files::Folder;
use super::mask::Deleted;
use super::prune::Demand;
use crate::unnamed::Result;
use datafusion::arrow::array::{ArrayRef, AsArray, Int64Array, RecordBatch, RecordBatchOptions};
use datafusion::arrow::compute::filter_record_batch;
use datafusion::arrow::compute::kernels::numeric::add_wrapping;
use datafusion::arrow::datatypes::{DataType, Field, Int64Type, SchemaRef};
use datafusion::common::cast::as_boolean_array;
use datafusion::parquet::arrow::arrow_reader::{
    ArrowPredicateFn, ArrowReaderMetadata, ArrowReaderOptions, RowFilter, RowSelection,
};
use datafusion::parquet::arrow::{ParquetRecordBatchStreamBuilder, ProjectionMask, RowNumber};
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_plan::metrics::Count;
use futures::future::{BoxFuture, Shared};
use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt, TryStreamExt};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;
use twincheck_reference::Error;

/// A column of a scan's output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Output {
    Data(usize),
    RowId,
    /// These two are for writes, and no query can name them.
    FileId,
    Position,
}

/// What all pieces of one scan share.
#[derive(Debug)]
pub(super) struct Recipe {
    pub folder: Folder,
    pub options: Options,
    /// The table's own columns.
    pub columns: SchemaRef,
    pub outputs: Vec<Output>,
    pub schema: SchemaRef,
    pub batch_size: usize,
    pub demand: Demand,
    /// Filters for the reader to apply, each with the columns that it is bound to, in rising order.
    pub pushed: Vec<(Vec<usize>, Arc<dyn PhysicalExpr>)>,
    pub files_with_deletes_opened: Count,
    pub delete_files_read: Count,
    pub masked_rows: Count,
}

/// Starts when it is first awaited. If a limit cancels the piece that began it, the next goes on from there.
type Load<T> = Shared<BoxFuture<'static, Result<T, Error>>>;

/// A file in a scan, with what its pieces load once between them.
#[derive(Clone, Debug)]
pub(super) struct Source {
    file: Arc<DataFile>,
    footer: Load<ArrowReaderMetadata>,
    pub deleted: Load<Arc<Deleted>>,
}

impl Source {
    pub fn new(recipe: &Arc<Recipe>, file: &Arc<DataFile>) -> Source {
        let footer = {
            let (recipe, file) = (recipe.clone(), file.clone());
            async move { open(&recipe, &file).await.map_err(|cause| recipe.folder.error(&file.name, cause)) }
        };
        let deleted = load_deleted(recipe.clone(), file.clone());
        Source { file: file.clone(), footer: footer.boxed().shared(), deleted: deleted.boxed().shared() }
    }
}

async fn load_deleted(recipe: Arc<Recipe>, file: Arc<DataFile>) -> Result<Arc<Deleted>, Error> {
    recipe.delete_files_read.add(file.delete_file.iter().count());
    Ok(Arc::new(Deleted::new(recipe.folder.read_deletes(&file).await?, recipe.options.masks_by_run)))
}

async fn open(recipe: &Recipe, file: &DataFile) -> Result<ArrowReaderMetadata> {
    recipe.files_with_deletes_opened.add(file.delete_file.iter().count());
    let mut options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    if !recipe.pushed.is_empty() {
        // Rows that the reader filters out cannot be counted, so it has to number the rest.
        let position = Field::new(super::hidden_name(&recipe.columns, "_position"), DataType::Int64, false);
        options = options.with_virtual_columns(vec![position.with_extension_type(RowNumber).into()])?;
    }
    let footer = ArrowReaderMetadata::load_async(&mut recipe.folder.reader(file), options).await?;
    let (ours, found) = (recipe.columns.fields(), footer.schema().fields());
    let alike = footer.parquet_schema().num_columns() == ours.len() + usize::from(file.first_row_id.is_none())
        && ours
            .iter()
            .zip(found)
            .all(|(ours, found)| (ours.name(), ours.data_type()) == (found.name(), found.data_type()));
    if !alike || footer.metadata().file_metadata().num_rows() != i64::from(file.rows) {
        return Err("its columns or its number of rows are not those in the catalog".into());
    }
    Ok(footer)
}

/// The live rows of the row groups that start within `piece`.
pub(super) async fn read(
    recipe: Arc<Recipe>,
    Source { file, footer, deleted }: Source,
    piece: Range<u32>,
) -> Result<BoxStream<'static, Result<RecordBatch, Error>>, Error> {
    let footer = footer.await?;
    let mut groups = wanted_groups(&recipe, &file, &footer, &piece);
    if groups.is_empty() {
        return Ok(futures::stream::empty().boxed());
    }
    let deleted = deleted.await?;
    groups.retain(|(_, positions)| !deleted.covers(positions));

    let stored = |output: &Output| match output {
        Output::Data(column) => Some(*column),
        Output::RowId if file.first_row_id.is_none() => Some(recipe.columns.fields().len()),
        _ => None,
    };
    let mut decoded: Vec<usize> = recipe.outputs.iter().filter_map(stored).collect();
    decoded.sort_unstable();
    decoded.dedup();
    let file = Arc::new(OpenFile { recipe, file, footer, deleted, decoded });
    let named = file.clone();
    let batches = futures::stream::iter(groups).map(move |(index, positions)| file.clone().row_group(index, positions));
    Ok(batches.try_flatten().map_err(move |cause| named.recipe.folder.error(&named.file.name, cause)).boxed())
}

fn wanted_groups(
    recipe: &Recipe,
    file: &DataFile,
    footer: &ArrowReaderMetadata,
    piece: &Range<u32>,
) -> Vec<(usize, Range<u32>)> {
    let (mut wanted, mut end) = (Vec::new(), 0);
    for (index, group) in footer.metadata().row_groups().iter().enumerate() {
        let positions = end..end + group.num_rows() as u32;
        end = positions.end;
        let bounds = |column: usize| match group.columns().get(column) {
            Some(_) if file.bounds.get(column)?.has_nan() => None,
            Some(chunk) => Bounds::of_chunk(chunk).map(Cow::Owned),
            None => Some(Cow::Owned(Bounds::of_row_ids(file.first_row_id?, &positions))),
        };
        if piece.contains(&positions.start) && recipe.demand.may_be_met(&bounds) {
            wanted.push((index, positions));
        }
    }
    wanted
}

/// Where in their file the rows of a batch are.
enum Positions {
    Run(Range<u32>),
    /// As the reader gave them, which has dropped the deleted rows and those that fail a pushed filter.
    Listed(Int64Array),
}

impl Positions {
    /// Each position with `offset` added.
    fn plus(&self, offset: i64) -> Result<ArrayRef> {
        Ok(match self {
            Positions::Run(run) => {
                Arc::new(Int64Array::from(Vec::from_iter(offset + i64::from(run.start)..offset + i64::from(run.end))))
            }
            Positions::Listed(list) => add_wrapping(list, &Int64Array::new_scalar(offset))?,
        })
    }
}

struct OpenFile {
    recipe: Arc<Recipe>,
    file: Arc<DataFile>,
    footer: ArrowReaderMetadata,
    deleted: Arc<Deleted>,
    /// The file's columns that are read, in rising order.
    decoded: Vec<usize>,
}

impl OpenFile {
    fn row_group(self: Arc<Self>, index: usize, group: Range<u32>) -> Result<BoxStream<'static, Result<RecordBatch>>> {
        let only = |columns: &[usize]| ProjectionMask::roots(self.footer.parquet_schema(), columns.iter().copied());
        // Long text or a larger batch size could make a batch that Arrow cannot hold.
        let mut chunks = self.footer.metadata().row_group(index).columns().iter();
        let is_overfull = chunks.any(|chunk| chunk.unencoded_byte_array_data_bytes() > Some(i32::MAX.into()));
        let mut builder = ParquetRecordBatchStreamBuilder::new_with_metadata(
            self.recipe.folder.reader(&self.file),
            self.footer.clone(),
        )
        .with_row_groups(vec![index])
        .with_projection(only(&self.decoded))
        .with_batch_size(if is_overfull { 1 } else { self.recipe.batch_size });
        let (filtered, mut next) = (!self.recipe.pushed.is_empty(), group.start);
        if filtered {
            // A filter may fail on a deleted row, as a division does on a zero.
            if let Some(live) = self.deleted.mask(&group) {
                builder = builder.with_row_selection(RowSelection::from_filters(&[live]));
            }
            let predicates = self.recipe.pushed.iter().cloned().map(|(columns, filter)| {
                let evaluate = move |batch: RecordBatch| {
                    Ok(as_boolean_array(&filter.evaluate(&batch)?.into_array(batch.num_rows())?)?.clone())
                };
                Box::new(ArrowPredicateFn::new(only(&columns), evaluate)) as _
            });
            builder = builder.with_row_filter(RowFilter::new(predicates.collect()));
        }
        let batches = builder.build()?.try_filter(|batch| std::future::ready(batch.num_rows() > 0)).map(move |batch| {
            let batch = batch?;
            let positions = match batch.columns().last().filter(|_| filtered) {
                Some(listed) => Positions::Listed(listed.as_primitive::<Int64Type>().clone()),
                None => Positions::Run(next..next + batch.num_rows() as u32),
            };
            next += batch.num_rows() as u32;
            self.output(&batch, &positions)
        });
        Ok(batches.boxed())
    }

    /// One path builds the batch, whether or not there are deletes, so the two cannot differ.
    fn output(&self, batch: &RecordBatch, positions: &Positions) -> Result<RecordBatch> {
        let (recipe, file) = (&self.recipe, &self.file);
        let decoded = |column: usize| batch.column(self.decoded.partition_point(|&other| other < column)).clone();
        let column = |output: &Output| match (output, file.first_row_id) {
            (Output::Data(column), _) => Ok(decoded(*column)),
            (Output::RowId, Some(first)) => positions.plus(first),
            (Output::RowId, None) => Ok(decoded(recipe.columns.fields().len())),
            (Output::FileId, _) => Ok(Arc::new(Int64Array::from_value(file.id, batch.num_rows())) as _),
            (Output::Position, _) => positions.plus(0),
        };
        let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
        let batch = RecordBatch::try_new_with_options(
            recipe.schema.clone(),
            recipe.outputs.iter().map(column).collect::<Result<_>>()?,
            &options,
        )?;
        let Positions::Run(run) = positions else { return Ok(batch) };
        let Some(keep) = self.deleted.mask(run) else { return Ok(batch) };
        recipe.masked_rows.add(keep.len());
        Ok(filter_record_batch(&batch, &keep)?)
    }
}
