//! API keys, known by the hash of their secret.

use crate::{Conn, Result};
use domain::boxed;
use domain::id::Id;
use domain::team::api_key::ApiKey;

#[boxed]
pub async fn add(conn: &mut Conn, key: &ApiKey) -> Result<()> {
    sqlx::query("INSERT INTO api_keys (id, name, secret_hash, hint, scopes, product, tier) VALUES ($1, $2, $3, $4, $5, $6, $7)")
        .bind(key.id)
        .bind(&key.name)
        .bind(&key.secret_hash)
        .bind(&key.hint)
        .bind(&key.scopes)
        .bind(&key.product)
        .bind(key.tier)
        .execute(conn)
        .await
        .map(drop)
}

#[boxed]
pub async fn with_hash(conn: &mut Conn, hash: &str) -> Result<Option<ApiKey>> {
    sqlx::query_as("SELECT * FROM api_keys WHERE secret_hash = $1")
        .bind(hash)
        .fetch_optional(conn)
        .await
}

#[boxed]
pub async fn all(conn: &mut Conn) -> Result<Vec<ApiKey>> {
    sqlx::query_as("SELECT * FROM api_keys ORDER BY id").fetch_all(conn).await
}

#[boxed]
pub async fn delete(conn: &mut Conn, id: Id) -> Result<Option<ApiKey>> {
    sqlx::query_as("DELETE FROM api_keys WHERE id = $1 RETURNING *")
        .bind(id)
        .fetch_optional(conn)
        .await
}
