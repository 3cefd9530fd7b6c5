//! Domains whose addresses may not join.

use sqlx::Row;

use crate::engine::trip::Lookup;
use crate::{Conn, Result, Touches, for_rows, singles};
use domain::boxed;

pub fn among(domains: &[&str]) -> Lookup<String> {
    let sql = "SELECT domain FROM blocked_domains WHERE domain IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    Lookup::new(sql, Touches::reads(&["blocked_domains"]), &singles(domains), |row| {
        row.try_get("domain")
    })
}

#[boxed]
pub async fn all(conn: &mut Conn) -> Result<Vec<String>> {
    sqlx::query_scalar("SELECT domain FROM blocked_domains ORDER BY domain").fetch_all(conn).await
}

#[boxed]
pub async fn replace(conn: &mut Conn, domains: &[String]) -> Result<()> {
    sqlx::query("DELETE FROM blocked_domains").execute(&mut *conn).await?;
    let sql = "INSERT INTO blocked_domains (domain) SELECT value->>0 FROM jsonb_each($1, '$')
               WHERE true ON CONFLICT DO NOTHING";
    for_rows(conn, sql, &singles(domains)).await
}
