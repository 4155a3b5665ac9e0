//! The optimized table, driven through SQL.

use super::{Reopen, Setup, Write, counted};
use datafusion::arrow::array::{AsArray, RecordBatch};
use datafusion::arrow::datatypes::{Int64Type, SchemaRef};
use datafusion::catalog::Session;
use datafusion::common::DFSchema;
use datafusion::execution::SessionStateBuilder;
use datafusion::execution::context::QueryPlanner;
use datafusion::logical_expr::{Expr, LogicalPlan};
use datafusion::physical_plan::{ExecutionPlan, collect};
use datafusion::physical_planner::{DefaultPhysicalPlanner, PhysicalPlanner};
use datafusion::prelude::SessionContext;
use datafusion::scalar::ScalarValue;
use object_store::ObjectStore;
use object_store::local::LocalFileSystem;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use twincheck::probe::datafusion_55::PlanMetrics;
use twincheck_optimized::scan::{Options, RowIdTable};
use twincheck_reference::scan::{Column, Filter, Query, Snapshot, Table, Value};
use twincheck_reference::{Error, Fsync, Result};

/// A `RowIdTable` in a session of its own, counted by the suite's probes.
pub struct SqlTable {
    table: RowIdTable,
    /// Another handle, which is opened when it first gets a turn.
    waiting: Option<RowIdTable>,
    session: SessionContext,
    schema: SchemaRef,
    dir: PathBuf,
    store: Arc<dyn ObjectStore>,
    options: Options,
    pub(super) plans: PlanMetrics,
}

impl SqlTable {
    /// The table in `dir`, or a new one if there is none. `options` give its optimizations, and `setup` the rest.
    pub fn open(dir: &Path, setup: &Setup, options: Options) -> Result<SqlTable> {
        SqlTable::with(dir, setup, options.fsync(Fsync::Off))
    }

    /// The same, with fsync as `options` have it.
    pub(super) fn with(dir: &Path, setup: &Setup, options: Options) -> Result<SqlTable> {
        let options = laid_out(options, setup);
        let store = counted(Arc::new(LocalFileSystem::new_with_prefix(dir).map_err(|cause| Error::new(dir, cause))?));
        let table = if dir.join("catalog.db").exists() {
            RowIdTable::open(dir, store.clone(), options)?
        } else {
            RowIdTable::create(dir, store.clone(), &setup.schema(), options)?
        };
        let (schema, session) = (table.provider(0)?.schema(), SessionContext::new_with_config(setup.session()));
        Ok(SqlTable {
            table,
            waiting: None,
            session,
            schema,
            dir: dir.to_owned(),
            store,
            options,
            plans: PlanMetrics::default(),
        })
    }

    async fn run(&self, sql: &str, at: Option<Snapshot>) -> Result<(SchemaRef, Vec<RecordBatch>)> {
        let provider = self.table.provider(at.map_or_else(|| self.table.snapshot(), Ok)?)?;
        let run = async {
            self.session.register_table("t", provider)?;
            self.collect(self.session.sql(sql).await?.create_physical_plan().await?).await
        };
        let rows = run.await;
        // Now, or a later op would pay for freeing this snapshot.
        self.session.deregister_table("t").and(rows).map_err(|cause| Error::new(&self.dir, format!("{sql}: {cause}")))
    }

    /// Straight from the provider, with no plan around it.
    async fn project(&self, columns: &[Column]) -> Result<(SchemaRef, Vec<RecordBatch>)> {
        let index =
            |column: &Column| if let Column::Data(index) = column { *index } else { self.schema.fields().len() - 1 };
        let (provider, projection) =
            (self.table.provider(self.table.snapshot()?)?, columns.iter().map(index).collect());
        let run =
            async { self.collect(provider.scan(&self.session.state(), Some(&projection), &[], None).await?).await };
        run.await.map_err(|cause| Error::new(&self.dir, cause))
    }

    async fn collect(&self, plan: Arc<dyn ExecutionPlan>) -> datafusion::error::Result<(SchemaRef, Vec<RecordBatch>)> {
        let batches = collect(plan.clone(), self.session.task_ctx()).await?;
        self.plans.record(&*plan);
        Ok((plan.schema(), batches))
    }

    fn handle(&self) -> Result<RowIdTable> {
        RowIdTable::open(&self.dir, self.store.clone(), self.options)
    }

    fn parse(&self, filter: Option<&Filter>) -> Result<Option<Expr>> {
        let schema = DFSchema::try_from(self.schema.clone());
        let parse = |filter: &Filter| self.session.parse_sql_expr(&filter.sql(&self.schema), &schema?);
        filter.map(parse).transpose().map_err(|cause| Error::new(&self.dir, cause))
    }
}

impl Table for SqlTable {
    async fn snapshot(&mut self) -> Result<Snapshot> {
        self.table.snapshot()
    }

    async fn append(&mut self, rows: RecordBatch) -> Result<()> {
        // As a host program may. File names must not depend on it.
        fastrand::seed(7);
        let third = rows.num_rows() / 3;
        let parts = [(0, third), (third, 0), (third, third), (2 * third, rows.num_rows() - 2 * third)];
        self.table.append(&parts.map(|(start, length)| rows.slice(start, length))).await
    }

    async fn delete(&mut self, filter: Option<&Filter>) -> Result<u64> {
        let filter = self.parse(filter)?;
        self.table.delete(&self.session.state(), filter).await
    }

    async fn update(&mut self, filter: Option<&Filter>, column: usize, value: &Value) -> Result<u64> {
        let value = match value.clone() {
            Value::Null => ScalarValue::Null,
            Value::Int(number) => number.into(),
            Value::Float(number) => number.into(),
            Value::Text(text) => text.into(),
            Value::Flag(flag) => flag.into(),
        };
        let filter = self.parse(filter)?;
        self.table.update(&self.session.state(), filter, self.schema.field(column).name(), &value).await
    }

    async fn compact(&mut self) -> Result<()> {
        self.table.compact(&self.session.state()).await
    }

    async fn count(&mut self, filter: Option<&Filter>, at: Option<Snapshot>) -> Result<u64> {
        let condition = filter.map(|filter| format!(" WHERE {}", filter.sql(&self.schema))).unwrap_or_default();
        let (_, batches) = self.run(&format!("SELECT count(*) FROM t{condition}"), at).await?;
        Ok(batches.iter().flat_map(|batch| batch.column(0).as_primitive::<Int64Type>().values()).sum::<i64>() as u64)
    }

    async fn scan(&mut self, query: &Query, at: Option<Snapshot>) -> Result<(SchemaRef, Vec<RecordBatch>)> {
        match &query.columns {
            Some(columns) if (1..columns.len()).any(|later| columns[..later].contains(&columns[later])) => {
                self.project(columns).await
            }
            _ => self.run(&query.sql(&self.schema), at).await,
        }
    }
}

impl Reopen for SqlTable {
    async fn reopen(&mut self) -> Result<()> {
        self.table = self.handle()?;
        Ok(())
    }

    async fn reopen_with(&mut self, setup: &Setup) -> Result<()> {
        self.options = laid_out(self.options, setup);
        self.reopen().await
    }

    async fn append_during(&mut self, write: Write, rows: RecordBatch) -> Result<bool> {
        let state =
            SessionStateBuilder::new_from_existing(self.session.state()).with_query_planner(Arc::new(Pausing)).build();
        let (mut rival, table) = (self.handle()?, &mut self.table);
        let mut write = std::pin::pin!(async {
            match write {
                Write::Delete => table.delete(&state, None).await.is_ok(),
                Write::Update => table.update(&state, None, "id", &0.into()).await.is_ok(),
                Write::Compact => table.compact(&state).await.is_ok(),
            }
        });
        let early = futures::poll!(&mut write);
        rival.append(&[rows]).await?;
        Ok(if let std::task::Poll::Ready(is_made) = early { is_made } else { write.await })
    }

    async fn take_turns(&mut self) -> Result<()> {
        let next = self.waiting.take().map_or_else(|| self.handle(), Ok)?;
        self.waiting = Some(std::mem::replace(&mut self.table, next));
        Ok(())
    }
}

/// Stops a write once, after it has chosen its snapshot.
#[derive(Debug)]
struct Pausing;

#[async_trait::async_trait]
impl QueryPlanner for Pausing {
    async fn create_physical_plan(
        &self,
        plan: &LogicalPlan,
        session: &dyn Session,
    ) -> datafusion::error::Result<Arc<dyn ExecutionPlan>> {
        tokio::task::yield_now().await;
        DefaultPhysicalPlanner::default().create_physical_plan(plan, session).await
    }
}

fn laid_out(options: Options, setup: &Setup) -> Options {
    options.row_group_rows(setup.row_group.get() as usize).inline_deletes(setup.inline_deletes.into())
}
