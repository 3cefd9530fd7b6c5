//! Domains whose addresses may not join.

use std::collections::HashSet;

use super::{Conn, Result, fetch_for_rows, for_rows, singles};

pub async fn among(conn: &mut Conn, domains: &[&str]) -> Result<HashSet<String>> {
    let sql =
        "SELECT domain FROM blocked_domains WHERE domain IN (SELECT value->>0 FROM jsonb_each($1))";
    let found: Vec<(String,)> = fetch_for_rows(conn, sql, &singles(domains)).await?;
    Ok(found.into_iter().map(|(domain,)| domain).collect())
}

pub async fn all(conn: &mut Conn) -> Result<Vec<String>> {
    sqlx::query_scalar("SELECT domain FROM blocked_domains ORDER BY domain").fetch_all(conn).await
}

pub async fn replace(conn: &mut Conn, domains: &[String]) -> Result<()> {
    sqlx::query("DELETE FROM blocked_domains").execute(&mut *conn).await?;
    let sql = "INSERT INTO blocked_domains (domain) SELECT value->>0 FROM jsonb_each($1)
               WHERE true ON CONFLICT DO NOTHING";
    for_rows(conn, sql, &singles(domains)).await
}
