//! Queries as data, and the SQL that each stands for.

use arrow::datatypes::Schema;
use serde::{Deserialize, Serialize};

/// The value of one cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "one variant for each type of column")]
pub enum Value {
    Null,
    Int(i64),
    Float(f64),
    Text(String),
    Flag(bool),
}

/// A column that a query can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    /// The table's own column with this index.
    Data(usize),
    /// The row id.
    RowId,
}

/// How a cell compares with a value. NaN is past every other float on the side of its sign, and the two zeros are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "SQL's operators")]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// A function of an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Function {
    /// The least integer stays as it is.
    Negate,
    /// It rounds towards zero.
    Halve,
    /// Whether it is not zero.
    AsFlag,
    /// Its digits.
    AsText,
    /// The nearest float.
    AsFloat,
    /// The same, by DataFusion's own function.
    ArrowCast,
    /// Zero for a null.
    Coalesce,
    /// The same, by its other name.
    Nvl,
}

/// A condition, in SQL's three-valued logic.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "SQL's operators")]
#[non_exhaustive]
pub enum Filter {
    Compare(Column, Comparison, Value),
    IsNull(Column),
    Not(Box<Filter>),
    And(Box<Filter>, Box<Filter>),
    Or(Box<Filter>, Box<Filter>),
    /// A cell equals one of these.
    Among(Column, Vec<Value>),
    /// A function of an integer compares so with what the function makes of this number.
    Through(Function, Column, Comparison, i64),
    /// A text fits a pattern, in which `%` is any text and `_` is any character, unless a backslash comes first.
    Like(Column, String),
    /// An integer is 1 to 10 above this one, asked by a division that fails on a row which holds this one.
    JustAbove(Column, i64),
}

/// A `SELECT` on one table.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// The columns, perhaps none. `None` is `*`. SQL has no way to repeat one.
    pub columns: Option<Vec<Column>>,
    /// The rows wanted.
    pub filter: Option<Filter>,
    /// Whether rows come in order of row id, or in any.
    pub ordered: bool,
    /// The most rows wanted.
    pub limit: Option<usize>,
}

impl Value {
    /// As a literal.
    pub fn sql(&self) -> String {
        match self {
            Value::Null => "NULL".to_owned(),
            Value::Int(number) => number.to_string(),
            // SQL has no literal for NaN or infinity.
            Value::Float(number) => format!("CAST('{number:?}' AS DOUBLE)"),
            Value::Text(text) => format!("'{}'", text.replace('\'', "''")),
            Value::Flag(flag) => flag.to_string(),
        }
    }
}

impl Function {
    /// What it makes of a cell.
    pub fn of(self, cell: &Value) -> Value {
        match (self, cell) {
            (Function::Negate, Value::Int(number)) => Value::Int(number.wrapping_neg()),
            (Function::Halve, Value::Int(number)) => Value::Int(number / 2),
            (Function::AsFlag, Value::Int(number)) => Value::Flag(*number != 0),
            (Function::AsText, Value::Int(number)) => Value::Text(number.to_string()),
            (Function::AsFloat | Function::ArrowCast, Value::Int(number)) => Value::Float(*number as f64),
            (Function::Coalesce | Function::Nvl, Value::Null) => Value::Int(0),
            _ => cell.clone(),
        }
    }

    fn sql(self, column: &str) -> String {
        match self {
            Function::Negate => format!("(-{column})"),
            Function::Halve => format!("({column} / 2)"),
            Function::AsFlag => format!("CAST({column} AS BOOLEAN)"),
            Function::AsText => format!("CAST({column} AS VARCHAR)"),
            Function::AsFloat => format!("CAST({column} AS DOUBLE)"),
            Function::ArrowCast => format!("arrow_cast({column}, 'Float64')"),
            Function::Coalesce => format!("coalesce({column}, 0)"),
            Function::Nvl => format!("nvl({column}, 0)"),
        }
    }
}

impl Column {
    /// As a quoted name.
    pub fn sql(self, schema: &Schema) -> String {
        let name = if let Column::Data(index) = self { schema.field(index).name() } else { super::ROW_ID };
        format!("\"{}\"", name.replace('"', "\"\""))
    }
}

impl Filter {
    /// As a condition.
    pub fn sql(&self, schema: &Schema) -> String {
        self.written(schema, true)
    }

    fn written(&self, schema: &Schema, is_alone: bool) -> String {
        let joined = |left: &Filter, word: &str, right: &Filter| {
            format!("({} {word} {})", left.written(schema, false), right.written(schema, false))
        };
        let compared = |left: String, comparison: Comparison, right: &Value| {
            format!("({left} {} {})", ["=", "<>", "<", "<=", ">", ">="][comparison as usize], right.sql())
        };
        match self {
            Filter::Compare(column, comparison, value) => compared(column.sql(schema), *comparison, value),
            Filter::Through(function, column, comparison, number) => {
                compared(function.sql(&column.sql(schema)), *comparison, &function.of(&Value::Int(*number)))
            }
            Filter::Among(column, values) => {
                let mut items: Vec<String> = values.iter().map(Value::sql).collect();
                // DataFusion tells the zeros apart in a long list, and may merge a short one into one. No table has
                // a say in that, so such a list names both.
                if values.contains(&Value::Float(0.0)) && (values.len() > 3 || !is_alone) {
                    items.extend([0.0, -0.0].map(|zero| Value::Float(zero).sql()));
                }
                format!("({} IN ({}))", column.sql(schema), items.join(", "))
            }
            Filter::Like(column, pattern) => {
                format!("({} LIKE {})", column.sql(schema), Value::Text(pattern.clone()).sql())
            }
            Filter::JustAbove(column, number) => format!("(10 / ({} - ({number})) > 0)", column.sql(schema)),
            Filter::IsNull(column) => format!("({} IS NULL)", column.sql(schema)),
            Filter::Not(filter) => format!("(NOT {})", filter.written(schema, is_alone)),
            Filter::And(left, right) => joined(left, "AND", right),
            Filter::Or(left, right) => joined(left, "OR", right),
        }
    }
}

impl Query {
    /// As a statement on a table named `t`.
    pub fn sql(&self, schema: &Schema) -> String {
        let names =
            |columns: &Vec<Column>| columns.iter().map(|column| column.sql(schema)).collect::<Vec<_>>().join(", ");
        let clauses = [
            Some(format!("SELECT {} FROM t", self.columns.as_ref().map_or("*".to_owned(), names))),
            self.filter.as_ref().map(|filter| format!("WHERE {}", filter.sql(schema))),
            self.ordered.then(|| format!("ORDER BY {}", super::ROW_ID)),
            self.limit.map(|limit| format!("LIMIT {limit}")),
        ];
        clauses.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}
