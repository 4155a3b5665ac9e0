//! The hunt's findings on datafusion-ducklake 0.9.0, with no use of twincheck. It fails if one is gone.

use datafusion::arrow::array::{ArrayRef, AsArray, Float64Array, RecordBatch};
use datafusion::arrow::datatypes::Float64Type;
use datafusion::error::Result;
use datafusion::prelude::SessionContext;
use ducklake_9::*;
use std::sync::Arc;

/// Runs each statement on a new table `t` with one column `x`, and gives the numbers of the last.
async fn after(numbers: Vec<f64>, statements: &[&str]) -> Result<Vec<f64>> {
    let dir = tempfile::tempdir().unwrap();
    let catalog = format!("sqlite:{}?mode=rwc", dir.path().join("catalog.db").display());
    let writer = Arc::new(SqliteMetadataWriter::new_with_init(&catalog).await.unwrap());
    writer.set_data_path(dir.path().to_str().unwrap()).unwrap();
    let rows = RecordBatch::try_from_iter([("x", Arc::new(Float64Array::from(numbers)) as ArrayRef)]).unwrap();
    let files = DuckLakeTableWriter::new(writer.clone(), Arc::new(object_store::local::LocalFileSystem::new()));
    files.unwrap().append_table("main", "t", &[rows]).await.unwrap();

    let (session, mut batches) = (SessionContext::new(), Vec::new());
    for sql in statements {
        let provider = Arc::new(SqliteMetadataProvider::new(&catalog).await.unwrap());
        session.register_catalog("lake", Arc::new(DuckLakeCatalog::with_writer(provider, writer.clone()).unwrap()));
        batches = session.sql(sql).await.unwrap().collect().await?;
    }
    Ok(batches.iter().flat_map(|batch| batch.column(0).as_primitive::<Float64Type>().values().to_vec()).collect())
}

#[tokio::main]
async fn main() -> Result<()> {
    let select = "SELECT x FROM lake.main.t";

    let left = after(vec![1.0, 2.0], &["DELETE FROM lake.main.t WHERE 1 = 2", select]).await?;
    println!("[1.0, 2.0] after DELETE WHERE 1 = 2: {left:?}");
    assert!(left.is_empty());

    let read = after(vec![-0.0], &[select]).await?;
    println!("[-0.0] reads as {read:?}, and [-0.0, 1.0] as {:?}", after(vec![-0.0, 1.0], &[select]).await?);
    assert!(read[0].is_sign_positive());

    let writes = ["DELETE FROM lake.main.t WHERE x = 0", "DELETE FROM lake.main.t WHERE 10 / CAST(x AS BIGINT) > 99"];
    let error = after(vec![0.0, 1.0], &[writes[0], writes[1], select]).await.unwrap_err();
    println!("dividing by x, once its zero is deleted: {error}");
    assert!(error.to_string().contains("Divide by zero"));
    Ok(())
}
