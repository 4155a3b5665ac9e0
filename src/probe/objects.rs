//! Counts what is read from an `ObjectStore`.

use super::Probe;
use crate::data::{Counter, Unit};
use async_trait::async_trait;
use bytes::Bytes;
use futures::stream::{BoxStream, StreamExt, TryStreamExt};
use object_store::path::Path;
use object_store::{
    CopyOptions, GetOptions, GetResult, ListResult, MultipartUpload, ObjectMeta, ObjectStore, ObjectStoreExt,
    PutMultipartOptions, PutOptions, PutPayload, PutResult, RenameOptions, Result, UploadPart,
};
use parquet::file::metadata::ParquetMetaDataReader;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Counts `objects.requests`, `objects.bytes`, and the distinct `objects.files` and Parquet
/// `objects.row_groups` that each op reads, in the stores that it has [wrapped](Objects::wrap). It also
/// counts `objects.listed`, `objects.ranges` and `objects.written_bytes`, which a budget is about only if it names them.
///
/// A ranged read that reaches the end of a file is taken to be of its footer, and touches no row group.
#[derive(Clone, Debug, Default)]
pub struct Objects(Arc<Mutex<ObjectWork>>);

#[derive(Debug, Default)]
struct ObjectWork {
    requests: u64,
    bytes: u64,
    files: u64,
    row_groups: u64,
    listed: u64,
    ranges: u64,
    written_bytes: u64,
    /// The row groups of each file that this op has read.
    touched: BTreeMap<Path, BTreeSet<usize>>,
}

impl Objects {
    /// A probe with no store yet. Its clones count together.
    pub fn new() -> Objects {
        Objects::default()
    }

    /// `store`, counted by this probe. Give it to the candidate.
    pub fn wrap(&self, store: Arc<dyn ObjectStore>) -> Arc<dyn ObjectStore> {
        Arc::new(Counted { store, probe: self.clone(), layouts: Mutex::default() })
    }

    fn work(&self) -> MutexGuard<'_, ObjectWork> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Probe for Objects {
    fn name(&self) -> &str {
        "objects"
    }

    fn counters(&self) -> Vec<String> {
        super::names(self)
    }

    fn typed_counters(&self) -> Vec<Counter> {
        let counter =
            |name, unit, is_budgeted| Counter { is_budgeted, ..Counter::own(format!("objects.{name}"), unit) };
        vec![
            counter("files", Unit::Item, true),
            counter("row_groups", Unit::Item, true),
            counter("requests", Unit::Item, true),
            counter("bytes", Unit::Byte, true),
            counter("listed", Unit::Item, false),
            counter("ranges", Unit::Item, false),
            counter("written_bytes", Unit::Byte, false),
        ]
    }

    fn read(&mut self, totals: &mut [u64]) {
        let work = self.work();
        let all =
            [work.files, work.row_groups, work.requests, work.bytes, work.listed, work.ranges, work.written_bytes];
        totals.iter_mut().zip(all).for_each(|(total, count)| *total = count);
    }

    fn before_op(&mut self) {
        self.work().touched.clear();
    }

    fn notes(&mut self) -> Vec<String> {
        let work = self.work();
        let names: Vec<&str> = work.touched.keys().filter_map(Path::filename).take(4).collect();
        let more = if work.touched.len() > names.len() { ", …" } else { "" };
        Vec::from_iter((!names.is_empty()).then(|| format!("files read: {}{more}", names.join(", "))))
    }
}

/// The bytes of each row group of a file; none if it is not Parquet.
type Layout = Arc<[Range<u64>]>;

#[derive(Debug)]
struct Counted {
    store: Arc<dyn ObjectStore>,
    probe: Objects,
    layouts: Mutex<HashMap<Path, (ObjectMeta, Layout)>>,
}

impl Counted {
    /// The store, for one request.
    fn request(&self) -> &dyn ObjectStore {
        self.probe.work().requests += 1;
        &*self.store
    }

    fn count_entries(&self, entries: BoxStream<'static, Result<ObjectMeta>>) -> BoxStream<'static, Result<ObjectMeta>> {
        let probe = self.probe.clone();
        entries.inspect_ok(move |_| probe.work().listed += 1).boxed()
    }

    async fn layout(&self, file: &ObjectMeta) -> Layout {
        let layouts = || self.layouts.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, layout)) = layouts().get(&file.location).filter(|(known, _)| known == file) {
            return layout.clone();
        }
        let layout = self.read_layout(file).await.unwrap_or_default();
        layouts().insert(file.location.clone(), (file.clone(), layout.clone()));
        layout
    }

    async fn read_layout(&self, file: &ObjectMeta) -> Option<Layout> {
        let end = file.size.checked_sub(8)?;
        let tail = self.store.get_range(&file.location, end..file.size).await.ok()?;
        let length = u32::from_le_bytes(tail.strip_suffix(b"PAR1")?.try_into().ok()?);
        let footer = self.store.get_range(&file.location, end.checked_sub(length.into())?..end).await.ok()?;
        let metadata = ParquetMetaDataReader::decode_metadata(&footer).ok()?;
        let groups = metadata.row_groups().iter().map(|group| {
            let columns =
                group.columns().iter().map(|column| column.byte_range()).map(|(start, length)| start..start + length);
            columns.reduce(|all, one| all.start.min(one.start)..all.end.max(one.end)).unwrap_or_default()
        });
        Some(groups.collect())
    }

    async fn count_read(&self, file: &ObjectMeta, ranges: &[Range<u64>], whole: bool) {
        let layout = self.layout(file).await;
        let is_read = |group: &Range<u64>| {
            whole
                || ranges
                    .iter()
                    .any(|range| range.end < file.size && range.start < group.end && group.start < range.end)
        };
        let work = &mut *self.probe.work();
        work.bytes += ranges.iter().map(|range| range.end.min(file.size).saturating_sub(range.start)).sum::<u64>();
        work.ranges += ranges.len() as u64;
        work.files += u64::from(!work.touched.contains_key(&file.location));
        let touched = work.touched.entry(file.location.clone()).or_default();
        work.row_groups +=
            (0..layout.len()).filter(|&group| is_read(&layout[group]) && touched.insert(group)).count() as u64;
    }
}

impl fmt::Display for Counted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Counted({})", self.store)
    }
}

#[async_trait]
impl ObjectStore for Counted {
    async fn get_opts(&self, location: &Path, options: GetOptions) -> Result<GetResult> {
        let head = options.head;
        let whole = options.range.is_none();
        let result = self.request().get_opts(location, options).await?;
        if !head {
            self.count_read(&result.meta, std::slice::from_ref(&result.range), whole).await;
        }
        Ok(result)
    }

    async fn get_ranges(&self, location: &Path, ranges: &[Range<u64>]) -> Result<Vec<Bytes>> {
        let result = self.request().get_ranges(location, ranges).await?;
        self.count_read(&self.store.head(location).await?, ranges, false).await;
        Ok(result)
    }

    async fn put_opts(&self, location: &Path, payload: PutPayload, options: PutOptions) -> Result<PutResult> {
        self.probe.work().written_bytes += payload.content_length() as u64;
        self.request().put_opts(location, payload, options).await
    }

    async fn put_multipart_opts(
        &self,
        location: &Path,
        options: PutMultipartOptions,
    ) -> Result<Box<dyn MultipartUpload>> {
        let upload = self.request().put_multipart_opts(location, options).await?;
        Ok(Box::new(CountedUpload { upload, probe: self.probe.clone() }))
    }

    fn delete_stream(&self, locations: BoxStream<'static, Result<Path>>) -> BoxStream<'static, Result<Path>> {
        let probe = self.probe.clone();
        self.store.delete_stream(locations.inspect_ok(move |_| probe.work().requests += 1).boxed())
    }

    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        self.count_entries(self.request().list(prefix))
    }

    fn list_with_offset(&self, prefix: Option<&Path>, offset: &Path) -> BoxStream<'static, Result<ObjectMeta>> {
        self.count_entries(self.request().list_with_offset(prefix, offset))
    }

    async fn list_with_delimiter(&self, prefix: Option<&Path>) -> Result<ListResult> {
        let list = self.request().list_with_delimiter(prefix).await?;
        self.probe.work().listed += (list.objects.len() + list.common_prefixes.len()) as u64;
        Ok(list)
    }

    async fn copy_opts(&self, from: &Path, to: &Path, options: CopyOptions) -> Result<()> {
        self.request().copy_opts(from, to, options).await
    }

    async fn rename_opts(&self, from: &Path, to: &Path, options: RenameOptions) -> Result<()> {
        self.request().rename_opts(from, to, options).await
    }
}

#[derive(Debug)]
struct CountedUpload {
    upload: Box<dyn MultipartUpload>,
    probe: Objects,
}

impl CountedUpload {
    fn request(&mut self) -> &mut dyn MultipartUpload {
        self.probe.work().requests += 1;
        &mut *self.upload
    }
}

#[async_trait]
impl MultipartUpload for CountedUpload {
    fn put_part(&mut self, part: PutPayload) -> UploadPart {
        self.probe.work().written_bytes += part.content_length() as u64;
        self.request().put_part(part)
    }

    async fn complete(&mut self) -> Result<PutResult> {
        self.request().complete().await
    }

    async fn abort(&mut self) -> Result<()> {
        self.request().abort().await
    }
}
