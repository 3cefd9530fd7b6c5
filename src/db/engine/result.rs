//! The result of a database call.

pub type Result<T> = sqlx::Result<T>;
