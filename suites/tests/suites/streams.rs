//! DataFusion's own streams, in a list of calls.

use crate::common::search;
use datafusion::error::Result;
use datafusion::physical_plan::SendableRecordBatchStream;
use datafusion::prelude::{SessionConfig, SessionContext};

struct Engine {
    session: SessionContext,
    name: &'static str,
}

impl Engine {
    fn new(batch: usize, name: &'static str) -> Engine {
        let config = SessionConfig::new().with_batch_size(batch).with_target_partitions(1);
        Engine { session: SessionContext::new_with_config(config), name }
    }

    async fn below(&mut self, end: u8) -> Result<SendableRecordBatchStream> {
        let sql = format!("SELECT value AS {} FROM range(9) WHERE value < {end}", self.name);
        self.session.sql(&sql).await?.execute_stream().await
    }
}

twincheck::calls! {
    suite streams {
        async reference: Engine::new(8192, "n"),
        async candidate "small": Engine::new(2, "n"),
        async candidate "renamed": Engine::new(8192, "m"),
    }

    async fn below(end: u8 in 0..12)?;
}

#[test]
fn a_stream_is_compared_by_its_rows_and_by_its_schema_even_if_it_is_empty() {
    let report = streams().ops(40).build().run(&search(1)).unwrap();
    let [finding] = report.findings() else { panic!("{report}") };
    assert_eq!((finding.candidate(), finding.ops()), ("renamed", &["Below(end: 0)".to_owned()][..]));
    assert!(finding.to_string().contains("The name of field 1 is `n` in the reference, and `m` in"), "{finding}");
}
