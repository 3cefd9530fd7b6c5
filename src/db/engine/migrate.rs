//! Brings the schema up to date from the files in `migrations/`.
//!
//! Both engines run the same file, with three conventions:
//! - A file whose name ends in `_postgres_only` or `_sqlite_only` runs on that engine alone.
//! - `SORTED_TEXT` is a domain on PostgreSQL. SQLite takes any type with `TEXT` in its name as text.
//! - `/* clustered */` after a table becomes SQLite's `WITHOUT ROWID`.

use std::time::Duration;

use anyhow::{Context, bail};
use include_dir::{Dir, File, include_dir};
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{AssertSqlSafe, Executor, SqlSafeStr};
use tokio::time::sleep;

use super::hosted;
use crate::backup::tables::{BACKED_UP, LEFT_OUT, Table};
use crate::{Conn, Result, Tx, lock_name};
use domain::boxed;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../migrations");

/// The newest migration that this program has.
pub fn latest() -> i64 {
    FILES.files().filter_map(|file| name_of(file)?.0.parse().ok()).max().unwrap_or(0)
}

/// The newest migration that the database has had.
#[boxed]
pub async fn applied(conn: &mut Conn) -> Result<i64> {
    sqlx::query_scalar("SELECT COALESCE(MAX(version), 0) FROM _sqlx_migrations")
        .fetch_one(conn)
        .await
}

/// Fails, as an outage does, once a newer program has migrated the database.
pub async fn require_known(conn: &mut Conn) -> Result<()> {
    let newer = "the database is newer than this program. Upgrade waitlist";
    if applied(conn).await? > latest() {
        return Err(std::io::Error::other(newer).into());
    }
    Ok(())
}

/// Whether a database at this migration should have the table.
pub fn has_created(migration: i64, table: &str) -> bool {
    let is_applied =
        |file: &&'static File| name_of(file).and_then(|(it, _)| it.parse().ok()) <= Some(migration);
    let statement = format!("CREATE TABLE {table} (");
    FILES
        .files()
        .filter(is_applied)
        .any(|file| file.contents_utf8().is_some_and(|sql| sql.contains(&statement)))
}

/// Whether the database has the table in which migrations are recorded.
pub async fn has_begun(conn: &mut Conn) -> Result<bool> {
    Ok(Table::find(conn, "_sqlx_migrations").await?.is_some())
}

/// Applies the missing migrations, up to `target` if there is one.
#[boxed]
pub async fn run(tx: &mut Tx, target: Option<i64>) -> anyhow::Result<()> {
    let is_sqlite = tx.is_sqlite();
    let migrations = FILES.files().filter_map(|file| migration(file, is_sqlite)).collect();
    let mut migrator = Migrator::with_migrations(migrations);
    // sqlx's own lock does nothing on SQLite, so one transaction of ours covers both engines.
    migrator.set_locking(false);
    if !is_sqlite {
        tx.execute("SET LOCAL lock_timeout = 0").await?;
    }
    lock_name(tx, "migrations").await?;
    let from = if has_begun(tx).await? { Some(applied(tx).await?) } else { None };
    if !is_sqlite && from.is_some_and(|from| from < latest()) {
        // Waits for the writes of running nodes, and holds up their next.
        lock_name(tx, "schema").await?;
    }
    let last = target.unwrap_or(i64::MAX);
    // An upgrade applies one migration at a time, so that it can report its progress.
    let mut steps = Vec::new();
    if let Some(from) = from {
        steps.extend(migrator.iter().map(|migration| migration.version));
        steps.retain(|version| from < *version && *version <= last);
    }
    for (version, step) in steps.iter().zip(1..) {
        tokio::select! {
            applied = apply(tx, &migrator, *version) => applied?,
            () = report_while_slow(step, steps.len()) => {}
        }
    }
    // This makes a new database, and checks the migrations that an old one has had.
    apply(tx, &migrator, last).await?;
    if !is_sqlite && target.is_none() {
        hosted::revoke_public_access(tx).await?;
    }
    Ok(())
}

async fn apply(conn: &mut Conn, migrator: &Migrator, target: i64) -> anyhow::Result<()> {
    match conn.migrate(migrator, target).await {
        Err(MigrateError::VersionMissing(version)) => bail!(
            "the database is newer than this program: it has migration {version}. Upgrade waitlist"
        ),
        result => result.context("cannot migrate the database"),
    }
}

/// Logs the time spent until it is dropped, since neither engine tells how far a statement has come.
async fn report_while_slow(step: usize, steps: usize) {
    for seconds in (1..).step_by(5) {
        sleep(Duration::from_secs(if seconds == 1 { 1 } else { 5 })).await;
        tracing::info!(
            "upgrading the database: step {step} of {steps}, for {seconds} s so far. \
             Stopping is safe, and leaves it as it was"
        );
    }
}

/// Drops every table of an up-to-date schema, so that [`run`] can build an earlier one.
#[boxed]
pub async fn undo_all(conn: &mut Conn) -> Result<()> {
    for table in BACKED_UP.iter().chain(LEFT_OUT).rev() {
        conn.execute(AssertSqlSafe(format!("DROP TABLE {table}"))).await?;
    }
    // PostgreSQL's domain and functions are not tables, and stay.
    conn.execute("DELETE FROM _sqlx_migrations WHERE version > 0").await.map(drop)
}

/// A file's version and description.
fn name_of(file: &'static File) -> Option<(&'static str, &'static str)> {
    file.path().file_stem()?.to_str()?.split_once('_')
}

fn migration(file: &'static File, is_sqlite: bool) -> Option<Migration> {
    let (version, name) = name_of(file)?;
    let other_engine = if is_sqlite { "postgres_only" } else { "sqlite_only" };
    if name.ends_with(other_engine) {
        return None;
    }
    let clustered = if is_sqlite { "WITHOUT ROWID" } else { "" };
    let sql = AssertSqlSafe(file.contents_utf8()?.replace("/* clustered */", clustered));
    let version = version.parse().ok()?;
    Some(Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false))
}
