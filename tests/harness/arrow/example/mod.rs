//! The manual's table and suite are these two files. The suite also runs, as it is, on the table with a fault planted.

use crate::toy::*;
use std::cell::Cell;
use twincheck::Kind;

#[path = "."]
mod prices {
    use ::arrow_59 as arrow;
    include!("table.rs");

    pub mod planted;
}

/// How the manual goes on. Here the seed is fixed.
const TEST: &str = r#"
#[test]
fn the_table_is_right_and_prunes() {
    prices().axis_up_to("rows", 1_024, |n| [Op::Append { prices: vec![None; n] }]).ops(2_000).check();
}
"#;

macro_rules! suite {
    ($module:ident on $table:path) => {
        mod $module {
            use ::arrow_59 as arrow;
            use $table as prices;
            include!("suite.rs");

            pub fn suite() -> twincheck::Suite {
                prices().axis_up_to("rows", 1_024, |n| [Op::Append { prices: vec![None; n] }]).ops(2_000).build()
            }
        }
    };
}

suite!(right on super::prices);
suite!(faulty on super::prices::planted);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    None,
    DeletedRowComesBack,
    LastRowOfAGroupIsLost,
    GroupIsReadTwice,
    GroupsComeBackwards,
    NullBecomesZero,
    CompactionRenumbers,
    IdsAreUsedAgain,
    FieldIdIsLost,
    SchemaMetadataIsLost,
    EmptyAnswerIsNullable,
    ProjectionIsSorted,
    OneBatchIsNarrower,
    NoPruning,
}

thread_local! {
    static FAULT: Cell<Fault> = const { Cell::new(Fault::None) };
}

fn found(fault: Fault) -> twincheck::Finding {
    FAULT.set(fault);
    finds_first(faulty::suite())
}

#[test]
fn the_manual_has_both_files_and_the_suite_is_short() {
    let page = include_str!("../../../../docs/arrow.md");
    let suite = &(include_str!("suite.rs").to_owned() + TEST)[..];
    [include_str!("table.rs"), suite].into_iter().for_each(|file| assert_says(page, file));
    assert!(suite.lines().count() <= 35 && !suite.contains("static") && !suite.contains("compare_by"));
}

#[test]
fn the_table_passes_with_no_warning() {
    let corpus = tempfile::tempdir().unwrap();
    let report = right::suite().run(&settings(corpus.path()).deny_warnings(true)).unwrap();
    assert!(report.passed(), "{report}");
}

macro_rules! faults {
    ($($name:ident: $fault:ident => $says:expr;)*) => {$(
        #[test]
        fn $name() {
            let text = found(Fault::$fault).to_string();
            let first_line = text.lines().next().unwrap();
            assert!(first_line.starts_with("prices / candidate: mismatch. The answers to `Scan` differ. The "), "{text}");
            $says.into_iter().for_each(|part| assert_says(first_line, part));
        }
    )*};
}

faults! {
    a_deleted_row_comes_back: DeletedRowComesBack =>
        ["The row with `rowid` 0 is missing in the reference, and present in the candidate."];
    a_row_is_lost: LastRowOfAGroupIsLost => ["The row with `rowid` 1 is present in the reference, and missing in the candidate."];
    a_row_comes_twice: GroupIsReadTwice => ["The row with `rowid` 1 is there once in the reference, and there 2 times in the candidate."];
    rows_are_out_of_order: GroupsComeBackwards =>
        ["The row with `rowid` 0 is at position 1 in the reference, and at position 2 in the candidate."];
    a_value_changes: NullBecomesZero =>
        ["The `price` of the row with `rowid` 0 is null in the reference, and 0 in the candidate."];
    compaction_renumbers_rows: CompactionRenumbers => ["The `rowid` of a row is 1 in the reference, and 0 in the candidate."];
    row_ids_are_used_again: IdsAreUsedAgain => ["The `rowid` of ", " in the reference, and "];
    a_field_id_is_lost: FieldIdIsLost =>
        [r#"The metadata `PARQUET:field_id` of the field `price` is "1" in the reference, and missing in the candidate."#];
    the_schema_s_metadata_is_lost: SchemaMetadataIsLost =>
        [r#"The metadata `table` of the schema is "prices" in the reference, and missing in the candidate."#];
    a_column_of_an_empty_answer_is_nullable: EmptyAnswerIsNullable =>
        ["The field `rowid` is not nullable in the reference, and nullable in the candidate."];
    columns_are_out_of_order: ProjectionIsSorted =>
        ["The field `price` is at position 1 in the reference, and at position 2 in the candidate."];
    a_batch_has_another_type: OneBatchIsNarrower =>
        ["The type of the field `rowid` in one batch is UInt64 in the reference, and UInt32 in the candidate."];
}

#[test]
fn a_scan_that_prunes_nothing_is_found_on_the_table_s_own_counters() {
    let finding = found(Fault::NoPruning);
    assert_eq!((finding.kind(), finding.op_kind()), (Kind::Growth, Some("Scan")), "{finding}");
    assert!(matches!(finding.counter(), Some("groups" | "rows")), "{finding}");
}

#[test]
fn the_manual_shows_a_finding_as_it_is() {
    let text = found(Fault::CompactionRenumbers).to_string();
    assert_says(include_str!("../../../../docs/arrow.md"), text.split("\nfound after").next().unwrap());
}
