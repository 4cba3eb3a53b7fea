//! How our types are written in columns.

use rusqlite::Row;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use serde::Serialize;
use serde::de::{DeserializeOwned, IntoDeserializer};

use crate::protocol::Tokens;

/// A value as JSON text.
pub(super) struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        let text =
            serde_json::to_string(&self.0).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()));
        text?.into_sql(column)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Json).map_err(FromSqlError::other)
    }
}

/// A variant of a plain enum, by the name that it has in JSON.
pub(super) struct VariantName<T>(pub T);

impl<T: Serialize> ToSql for VariantName<T> {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        match serde_json::to_value(&self.0) {
            Ok(serde_json::Value::String(name)) => name.into_sql(column),
            _ => Err(rusqlite::Error::ToSqlConversionFailure("not a plain enum".into())),
        }
    }
}

impl<T: DeserializeOwned> FromSql for VariantName<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let word = T::deserialize(value.as_str()?.into_deserializer());
        word.map(VariantName).map_err(|error: serde::de::value::Error| FromSqlError::other(error))
    }
}

/// A token count as SQLite's signed integer, small enough that no sum of them overflows.
pub(super) fn count(tokens: u64) -> i64 {
    tokens.min(1 << 40) as i64
}

/// Reads input, cached, output and reasoning tokens from four columns in a row. NULL is zero.
pub(super) fn tokens(row: &Row, first: usize) -> rusqlite::Result<Tokens> {
    let get = |offset| row.get::<_, Option<i64>>(first + offset).map(|count| count.unwrap_or(0) as u64);
    Ok(Tokens { input: get(0)?, cached: get(1)?, output: get(2)?, reasoning: get(3)? })
}

/// The value for a `LIMIT`, where None is no limit.
pub(super) fn limit(rows: Option<usize>) -> i64 {
    rows.and_then(|rows| i64::try_from(rows).ok()).unwrap_or(-1)
}
