//! Named values that all nodes share.

use super::{Conn, Result};

pub const SIGNING_KEY: &str = "signing_key";
pub const HASHING_KEY: &str = "hashing_key";
pub const BACKUP_FAILURE: &str = "backup_failure";
pub const MAIL_RESERVE: &str = "mail_reserve";

pub async fn get(conn: &mut Conn, name: &str) -> Result<Option<String>> {
    sqlx::query_scalar("SELECT value FROM settings WHERE name = $1")
        .bind(name)
        .fetch_optional(conn)
        .await
}

pub async fn set(conn: &mut Conn, name: &str, value: &str) -> Result<()> {
    let sql = "INSERT INTO settings (name, value) VALUES ($1, $2)
               ON CONFLICT (name) DO UPDATE SET value = excluded.value";
    sqlx::query(sql).bind(name).bind(value).execute(conn).await.map(drop)
}

/// The stored value, which is `first` only if there was none.
pub async fn get_or_set(conn: &mut Conn, name: &str, first: &str) -> Result<String> {
    let sql = "INSERT INTO settings (name, value) VALUES ($1, $2)
               ON CONFLICT (name) DO UPDATE SET value = settings.value RETURNING value";
    sqlx::query_scalar(sql).bind(name).bind(first).fetch_one(conn).await
}

pub async fn remove(conn: &mut Conn, name: &str) -> Result<()> {
    sqlx::query("DELETE FROM settings WHERE name = $1").bind(name).execute(conn).await.map(drop)
}
