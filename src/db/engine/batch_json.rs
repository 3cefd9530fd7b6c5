//! A batch of rows as one JSON parameter. A statement then has one text and one plan, whatever the
//! batch's size.

use serde::Serialize;

use crate::Result;
use domain::columns::Column;

/// A batch as one JSON array, for `FROM jsonb_each($1, '$')`. A tuple's fields are `value->>0`, a
/// struct's `value->>'name'`.
pub fn rows<T: Serialize>(batch: &[T]) -> Result<String> {
    to_json(batch)
}

/// Like [`rows`], but `None` for an empty batch, whose statement need not be sent.
pub fn rows_if_any<T: Serialize>(batch: &[T]) -> Option<Result<String>> {
    if batch.is_empty() { None } else { Some(to_json(batch)) }
}

pub fn to_json(value: &(impl Serialize + ?Sized)) -> Result<String> {
    serde_json::to_string(value).map_err(encoding_error)
}

fn encoding_error(error: serde_json::Error) -> sqlx::Error {
    sqlx::Error::Encode(error.into())
}

/// Single values as a batch, for `IN (SELECT value->>0 FROM jsonb_each($1, '$'))`.
pub fn singles<T>(values: &[T]) -> Vec<(&T,)> {
    values.iter().map(|value| (value,)).collect()
}

/// The SQL that reads a column's value from its place in a batch's row `r`.
pub fn cell(index: usize, column: &Column) -> String {
    if column.is_number {
        format!("CAST(r.value->>{index} AS BIGINT)")
    } else {
        format!("r.value->>{index}")
    }
}
