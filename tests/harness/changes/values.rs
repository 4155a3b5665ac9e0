//! No part of a saved op is passed over, however serde writes that op.

use crate::toy::{assert_says, settings};
use serde::{Deserialize, Serialize};
use twincheck::{Data, Error, ops};

fn read<Op: Data>(example: Op, fields: &str) -> Result<(), Error> {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("case.ron");
    std::fs::write(&file, format!("(version: 1, suite: \"values\",\n{fields})")).unwrap();
    let suite = twincheck::suite("values", ops::just(example.clone())).setup(ops::just(example));
    let suite = suite.reference(|_| (), |(), _| ()).candidate("c", |_| (), |(), _| ());
    suite.build().replay(file, &settings(dir.path()).in_process(true)).map(drop)
}

/// `text` has `NAME` where the field `lowest` was called `min`, or `least`, of which it has an alias.
#[track_caller]
fn loses_only_an_unknown_name<Op: Data>(example: Op, text: &str) {
    let [now, alias, gone] = ["lowest", "least", "min"].map(|name| text.replace("NAME", name));
    read(example.clone(), &format!("setup: {alias}, ops: [{now}, {alias}]")).unwrap();
    let unit = format!("(unit: [({gone:?}, [])], place: Above)");
    for fields in [
        format!("setup: {now}, ops: [{gone}]"),
        format!("setup: {gone}, ops: []"),
        format!("setup: {now}, ops: [RunOf(9, {gone}, {gone})]"),
        format!("setup: {now}, bystanders: (axis: \"Scan\", sizes: [9], derived: Some({unit})), ops: []"),
    ] {
        let error = read(example.clone(), &fields).unwrap_err();
        assert_says(&error, "case.ron:2: ");
        assert_says(
            &error,
            r#"has no `min` any more, so its saved value would be lost. If `min` was renamed, write `#[serde(alias = "min")]`"#,
        );
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Filter {
    #[serde(alias = "least")]
    lowest: Option<f64>,
}

macro_rules! op {
    ($name:ident, $($serde:tt)*) => {
        #[derive(Clone, Serialize, Deserialize)]
        #[serde($($serde)*)]
        enum $name {
            Scan {
                #[serde(alias = "least")]
                lowest: Option<f64>,
            },
        }
    };
}

#[test]
fn a_renamed_option_is_never_read_as_none() {
    op!(Plain, rename = "Plain");
    op!(Internal, tag = "op");
    op!(Adjacent, tag = "op", content = "with");
    op!(Untagged, untagged);
    loses_only_an_unknown_name(Plain::Scan { lowest: None }, "Scan(NAME: Some(1.5))");
    loses_only_an_unknown_name(Internal::Scan { lowest: None }, r#"(op: "Scan", NAME: Some(1.5))"#);
    loses_only_an_unknown_name(Adjacent::Scan { lowest: None }, "(op: Scan, with: (NAME: Some(1.5)))");
    loses_only_an_unknown_name(Untagged::Scan { lowest: None }, "(NAME: Some(1.5))");
}

#[test]
fn nor_is_one_that_is_nested_flattened_or_named_like_another() {
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Nested {
        min: u8,
        filters: Vec<Filter>,
    }
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Flat {
        #[serde(flatten)]
        filter: Filter,
    }
    loses_only_an_unknown_name(Nested::default(), "(min: 1, filters: [(lowest: None), (NAME: /* , */ Some(1.5))])");
    loses_only_an_unknown_name(Flat::default(), r#"{"NAME": Some(1.5)}"#);
}

#[test]
fn what_is_only_written_in_another_way_is_no_loss() {
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Put {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        ttl: Option<u8>,
        tags: std::collections::BTreeMap<String, bool>,
        filter: Filter,
    }
    let op = r#"Put(ttl: None, tags: {"a": true, r"b": false}, filter: Filter(lowest: Some(inf)))"#;
    read(Put::default(), &format!("setup: {op}, ops: [{op}]")).unwrap();
}

#[test]
fn an_op_that_cannot_be_read_says_which_alias_to_write() {
    #[derive(Clone, Serialize, Deserialize)]
    enum Op {
        Fetch { id: u8 },
    }
    #[derive(Clone, Serialize, Deserialize)]
    enum Lenient {
        Fetch,
        #[serde(other)]
        Unknown,
    }
    let error = |op: &str| read(Op::Fetch { id: 0 }, &format!("setup: Fetch(id: 0), ops: [{op}]")).unwrap_err();
    assert_says(error("Get(id: 1)"), r#"If `Get` was renamed, write `#[serde(alias = "Get")]`"#);
    assert_says(error("Fetch(key: 1)"), r#"If `key` was renamed, write `#[serde(alias = "key")]`"#);
    assert_says(read(Lenient::Fetch, "setup: Fetch, ops: [Get]").unwrap_err(), "`Get` is no longer known");
}

#[test]
fn a_value_that_is_ruled_out_since_is_named() {
    twincheck::calls! {
        suite values { candidate: () }
        fn get(level: u8 in 1..4) {}
    }
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("case.ron"), r#"(version: 1, suite: "values", ops: [Get(level: 0)])"#).unwrap();
    let error = values().build().replay(dir.path(), &settings(dir.path())).unwrap_err();
    assert_says(error, "case.ron:1: the suite no longer allows `Get(level: 0)`. Widen its `in`");
}
