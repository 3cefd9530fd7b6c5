//! Guards for a hosted PostgreSQL, which may be behind a pooler or open to a public API.

use anyhow::{Context, ensure};
use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Executor, PgConnection, Row};

use crate::backup::tables::{BACKED_UP, LEFT_OUT};
use crate::{Conn, Result};

/// The roles that Supabase's public key and its signed-in users act as.
const PUBLIC_ROLES: &str = "('anon', 'authenticated')";

/// Fails behind a pooler in transaction mode, since timeouts and prepared statements belong to a
/// session. Such a pooler shows itself by giving the first client's server process to a second.
pub async fn require_own_session(server: &PgConnectOptions) -> anyhow::Result<()> {
    let mut first = server.connect().await?;
    let mut second = server.connect().await?;
    let before = process_of(&mut first).await?;
    second.execute("BEGIN").await.context("a pooler must be in session mode")?;
    let other = process_of(&mut second).await?;
    let after = process_of(&mut first).await?;
    second.execute("ROLLBACK").await?;
    second.close().await?;
    first.close().await?;
    ensure!(
        before == after && before != other,
        "it is behind a pooler in transaction mode, such as PgBouncer. Use the host's direct or \
         session URL (port 5432 at Supabase, a host without `-pooler` at Neon), or set \
         `pool_mode = session`"
    );
    Ok(())
}

/// The ID of the server's process. The query is not prepared, so that it works under any pooler.
async fn process_of(conn: &mut PgConnection) -> Result<i64> {
    conn.fetch_one("SELECT CAST(pg_backend_pid() AS BIGINT)").await?.try_get(0)
}

/// Revokes public access to our tables. Supabase grants each new table in `public` to roles that
/// anyone with the project's public key has.
pub async fn revoke_public_access(conn: &mut Conn) -> Result<()> {
    let sql = format!("SELECT CAST(rolname AS TEXT) FROM pg_roles WHERE rolname IN {PUBLIC_ROLES}");
    let roles: Vec<String> = sqlx::query_scalar(AssertSqlSafe(sql)).fetch_all(&mut *conn).await?;
    if !roles.is_empty() {
        let tables = [BACKED_UP, LEFT_OUT, &["_sqlx_migrations"]].concat().join(", ");
        let sql = format!("REVOKE ALL ON {tables} FROM {}", roles.join(", "));
        conn.execute(AssertSqlSafe(sql)).await?;
    }
    Ok(())
}
