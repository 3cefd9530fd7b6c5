//! The providers that visitors sign in with, and the sign-ins that are under way.

use crate::{Conn, Result};
use clock::Time;
use config::SignInProvider;
use domain::boxed;

#[boxed]
pub async fn providers(conn: &mut Conn) -> Result<Vec<SignInProvider>> {
    sqlx::query_as("SELECT * FROM sign_in_providers").fetch_all(conn).await
}

#[boxed]
pub async fn save_provider(conn: &mut Conn, provider: &SignInProvider) -> Result<()> {
    let sql = "
        INSERT INTO sign_in_providers (slug, name, url, client_id, client_secret) VALUES ($1, $2, $3, $4, $5)
        ON CONFLICT (slug) DO UPDATE SET name = $2, url = $3, client_id = $4, client_secret = $5";
    let SignInProvider { slug, name, url, client_id, client_secret } = provider;
    let query =
        sqlx::query(sql).bind(slug).bind(name).bind(url).bind(client_id).bind(client_secret);
    query.execute(conn).await.map(drop)
}

/// Returns false if there was no such provider.
#[boxed]
pub async fn delete_provider(conn: &mut Conn, slug: &str) -> Result<bool> {
    let query = sqlx::query("DELETE FROM sign_in_providers WHERE slug = $1").bind(slug);
    Ok(query.execute(conn).await?.rows_affected() > 0)
}

#[boxed]
pub async fn add_attempt(
    conn: &mut Conn,
    state_hash: &str,
    encrypted: &str,
    expires_at: Time,
) -> Result<()> {
    let sql =
        "INSERT INTO sign_in_attempts (state_hash, encrypted, expires_at) VALUES ($1, $2, $3)";
    sqlx::query(sql).bind(state_hash).bind(encrypted).bind(expires_at).execute(conn).await.map(drop)
}

#[boxed]
pub async fn replace_attempt(conn: &mut Conn, state_hash: &str, encrypted: &str) -> Result<()> {
    let sql = "UPDATE sign_in_attempts SET encrypted = $2 WHERE state_hash = $1";
    sqlx::query(sql).bind(state_hash).bind(encrypted).execute(conn).await.map(drop)
}

#[boxed]
pub async fn attempt(conn: &mut Conn, state_hash: &str, now: Time) -> Result<Option<String>> {
    let sql = "SELECT encrypted FROM sign_in_attempts WHERE state_hash = $1 AND expires_at > $2";
    sqlx::query_scalar(sql).bind(state_hash).bind(now).fetch_optional(conn).await
}

#[boxed]
pub async fn delete_attempt(conn: &mut Conn, state_hash: &str) -> Result<()> {
    let sql = "DELETE FROM sign_in_attempts WHERE state_hash = $1";
    sqlx::query(sql).bind(state_hash).execute(conn).await.map(drop)
}

#[boxed]
pub async fn purge_attempts(conn: &mut Conn, now: Time, limit: i64) -> Result<u64> {
    let sql = "DELETE FROM sign_in_attempts WHERE state_hash IN
                   (SELECT state_hash FROM sign_in_attempts WHERE expires_at <= $1 LIMIT $2)";
    Ok(sqlx::query(sql).bind(now).bind(limit).execute(conn).await?.rows_affected())
}
