//! Says where no row can pass a filter.
//!
//! It knows a bare column against literals, and nothing else. Bounds do not carry through a cast or arithmetic, which
//! may wrap or change the order.

use super::bounds::Bounds;
use datafusion::arrow::datatypes::Schema;
use datafusion::logical_expr::{BinaryExpr, Expr, Like, Operator};
use datafusion::scalar::ScalarValue;
use std::borrow::Cow;
use std::cmp::Ordering;

/// What must be true of a row that passes a filter.
#[derive(Debug)]
pub(super) enum Demand {
    Nothing,
    Impossible,
    Both(Box<[Demand; 2]>),
    Either(Box<[Demand; 2]>),
    Of(usize, Test),
}

#[derive(Debug)]
pub(super) enum Test {
    IsNull,
    IsNotNull,
    Compare(Operator, ScalarValue),
    /// In rising order.
    Among(Vec<ScalarValue>),
    StartsWith(String),
}

impl Demand {
    pub fn of(filter: &Expr, schema: &Schema) -> Demand {
        Demand::to_be(true, filter, schema).unwrap_or(Demand::Nothing)
    }

    /// What it takes for `filter` to be `wanted`, and not null. `None` if that is unknown.
    fn to_be(wanted: bool, filter: &Expr, schema: &Schema) -> Option<Demand> {
        let column = |expression: &Expr| schema.index_of(&expression.try_as_col()?.name).ok();
        let literal = |column: usize, expression: &Expr| {
            let is_plain = |value: &&ScalarValue| !value.is_null() && !is_nan(value);
            expression
                .as_literal()
                .filter(is_plain)
                .filter(|value| value.data_type() == *schema.field(column).data_type())
                .cloned()
        };
        let compare = |left: &Expr, operator: Operator, right: &Expr| {
            let (column, operator) = (column(left)?, if wanted { operator } else { operator.negate()? });
            Some(Demand::Of(column, Test::Compare(operator, literal(column, right)?)))
        };
        match filter {
            Expr::Not(inner) => Demand::to_be(!wanted, inner, schema),
            Expr::Literal(value, _) if value.is_null() || *value == (!wanted).into() => Some(Demand::Impossible),
            Expr::Column(_) => compare(filter, Operator::Eq, &datafusion::logical_expr::lit(true)),
            Expr::IsNull(inner) | Expr::IsNotNull(inner) => {
                let is_null = matches!(filter, Expr::IsNull(_)) == wanted;
                Some(Demand::Of(column(inner)?, if is_null { Test::IsNull } else { Test::IsNotNull }))
            }
            Expr::BinaryExpr(BinaryExpr { left, op: op @ (Operator::And | Operator::Or), right }) => {
                let sides = [left, right].map(|side| Demand::to_be(wanted, side, schema));
                match (sides, (*op == Operator::And) == wanted) {
                    ([Some(left), Some(right)], true) => Some(Demand::Both([left, right].into())),
                    ([Some(left), Some(right)], false) => Some(Demand::Either([left, right].into())),
                    ([left, right], true) => left.or(right),
                    (_, false) => None,
                }
            }
            Expr::BinaryExpr(BinaryExpr { left, op, right }) => {
                compare(left, *op, right).or_else(|| compare(right, op.swap()?, left))
            }
            Expr::InList(list) if list.negated != wanted => {
                let column = column(&list.expr)?;
                let mut values = list.list.iter().map(|item| literal(column, item)).collect::<Option<Vec<_>>>()?;
                values.sort_by(order);
                Some(Demand::Of(column, Test::Among(values)))
            }
            Expr::Like(Like { negated, expr, pattern, escape_char: None, case_insensitive: false })
                if *negated != wanted =>
            {
                let start = pattern.as_literal()?.try_as_str()??.split(['%', '_', '\\']).next()?;
                Some(Demand::Of(column(expr)?, Test::StartsWith(start.to_owned())))
            }
            _ => None,
        }
    }

    /// Whether some row may meet it, given what `bounds` knows of each column.
    pub fn may_be_met<'a>(&self, bounds: &impl Fn(usize) -> Option<Cow<'a, Bounds>>) -> bool {
        match self {
            Demand::Nothing => true,
            Demand::Impossible => false,
            Demand::Both(sides) => sides.iter().all(|side| side.may_be_met(bounds)),
            Demand::Either(sides) => sides.iter().any(|side| side.may_be_met(bounds)),
            Demand::Of(column, test) => bounds(*column).is_none_or(|bounds| test.may_pass(&bounds)),
        }
    }
}

impl Test {
    fn may_pass(&self, Bounds { min, max, nulls, values }: &Bounds) -> bool {
        match self {
            Test::IsNull => *nulls > 0,
            // Some operators, such as `IS DISTINCT FROM`, pass a null.
            Test::Compare(operator, _) if !operator.returns_null_on_null() => true,
            _ if *values == 0 => false,
            _ if min.is_null() || max.is_null() => true,
            Test::IsNotNull => true,
            Test::Compare(operator, value) => {
                // DataFusion tells `-0.0` from `0.0` in some places, and not in others.
                let is_in_doubt = |end: &ScalarValue| is_zero(end) && is_zero(value);
                let has_less = order(min, value).is_lt() || is_in_doubt(min);
                let has_more = order(max, value).is_gt() || is_in_doubt(max);
                match operator {
                    Operator::Eq => order(min, value).is_le() && order(max, value).is_ge(),
                    Operator::NotEq => has_less || has_more,
                    Operator::Lt => has_less,
                    Operator::LtEq => order(min, value).is_le(),
                    Operator::Gt => has_more,
                    Operator::GtEq => order(max, value).is_ge(),
                    _ => true,
                }
            }
            Test::Among(values) => {
                let first = values.partition_point(|value| order(value, min).is_lt());
                values.get(first).is_some_and(|value| order(value, max).is_le())
            }
            Test::StartsWith(start) => match (min.try_as_str().flatten(), max.try_as_str().flatten()) {
                (Some(min), Some(max)) => max >= start.as_str() && (min < start.as_str() || min.starts_with(start)),
                _ => true,
            },
        }
    }
}

/// Of two values of one type, neither null nor NaN. The zeros are equal.
fn order(left: &ScalarValue, right: &ScalarValue) -> Ordering {
    left.partial_cmp(right).filter(|_| !(is_zero(left) && is_zero(right))).unwrap_or(Ordering::Equal)
}

fn is_zero(value: &ScalarValue) -> bool {
    matches!(value, ScalarValue::Float64(Some(0.0)))
}

fn is_nan(value: &ScalarValue) -> bool {
    matches!(value, ScalarValue::Float64(Some(float)) if float.is_nan())
}
