//! The mail providers that were connected in the console or the API.

use crate::{Conn, Result, for_rows, to_json};
use config::MailProvider;
use domain::boxed;

/// Each provider with its ID, in the order in which they are tried.
#[boxed]
pub async fn all(conn: &mut Conn) -> Result<Vec<(String, MailProvider)>> {
    let rows: Vec<(String, String)> =
        sqlx::query_as("SELECT id, settings FROM mail_providers ORDER BY place, id")
            .fetch_all(conn)
            .await?;
    let mut providers = Vec::new();
    for (id, json) in rows {
        let provider =
            serde_json::from_str(&json).map_err(|error| sqlx::Error::Decode(error.into()))?;
        providers.push((id, provider));
    }
    Ok(providers)
}

/// Adds or replaces a provider. A new one goes last.
#[boxed]
pub async fn save(conn: &mut Conn, id: &str, provider: &MailProvider) -> Result<()> {
    let sql = "INSERT INTO mail_providers (id, place, settings)
        VALUES ($1, (SELECT COALESCE(MAX(place), 0) + 1 FROM mail_providers), $2)
        ON CONFLICT (id) DO UPDATE SET settings = $2";
    sqlx::query(sql).bind(id).bind(to_json(provider)?).execute(conn).await.map(drop)
}

#[boxed]
pub async fn put_in_order(conn: &mut Conn, ids: &[String]) -> Result<()> {
    let sql = "UPDATE mail_providers SET place = CAST(r.value->>0 AS BIGINT) FROM jsonb_each($1, '$') AS r WHERE mail_providers.id = r.value->>1";
    for_rows(conn, sql, &Vec::from_iter(ids.iter().enumerate())).await
}

/// Gives false if there was no such provider.
#[boxed]
pub async fn delete(conn: &mut Conn, id: &str) -> Result<bool> {
    Ok(sqlx::query("DELETE FROM mail_providers WHERE id = $1")
        .bind(id)
        .execute(conn)
        .await?
        .rows_affected()
        > 0)
}
