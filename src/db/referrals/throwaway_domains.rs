//! Domains at which a referred friend is flagged.

use sqlx::Row;

use crate::engine::trip::Lookup;
use crate::{Conn, Result, Touches, for_rows, singles};
use domain::boxed;

pub fn among(domains: &[&str]) -> Lookup<String> {
    let sql = "SELECT domain FROM throwaway_domains WHERE domain IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    Lookup::new(sql, Touches::reads(&["throwaway_domains"]), &singles(domains), |row| {
        row.try_get("domain")
    })
}

#[boxed]
pub async fn first(conn: &mut Conn, limit: i64) -> Result<Vec<String>> {
    sqlx::query_scalar("SELECT domain FROM throwaway_domains ORDER BY domain LIMIT $1")
        .bind(limit)
        .fetch_all(conn)
        .await
}

#[boxed]
pub async fn count(conn: &mut Conn) -> Result<i64> {
    sqlx::query_scalar("SELECT COUNT(*) FROM throwaway_domains").fetch_one(conn).await
}

#[boxed]
pub async fn clear(conn: &mut Conn) -> Result<()> {
    sqlx::query("DELETE FROM throwaway_domains").execute(conn).await.map(drop)
}

#[boxed]
pub async fn add(conn: &mut Conn, domains: &[String]) -> Result<()> {
    let sql = "INSERT INTO throwaway_domains (domain) SELECT value->>0 FROM jsonb_each($1, '$') WHERE true ON CONFLICT DO NOTHING";
    for_rows(conn, sql, &singles(domains)).await
}
