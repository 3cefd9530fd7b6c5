//! Brings the schema up to date from the files in `migrations/`.
//!
//! Both engines run the same file, with three conventions:
//! - A file whose name ends in `_postgres_only` or `_sqlite_only` runs on that engine alone.
//! - `SORTED_TEXT` is a domain on PostgreSQL. SQLite takes any type with `TEXT` in its name as text.
//! - `/* clustered */` after a table becomes SQLite's `WITHOUT ROWID`.

use anyhow::{Context, bail};
use include_dir::{Dir, File, include_dir};
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{AssertSqlSafe, Executor, SqlSafeStr};

use super::tables::{BACKED_UP, LEFT_OUT, Table};
use super::{Conn, Db, Tx, lock_name};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/migrations");

/// The newest migration that this program has.
pub fn latest() -> i64 {
    FILES.files().filter_map(|file| name_of(file)?.0.parse().ok()).max().unwrap_or(0)
}

/// The newest migration that the database has had.
pub async fn applied(conn: &mut Conn) -> super::Result<i64> {
    sqlx::query_scalar("SELECT MAX(version) FROM _sqlx_migrations").fetch_one(conn).await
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

pub async fn has_begun(conn: &mut Conn) -> super::Result<bool> {
    Ok(Table::find(conn, "_sqlx_migrations").await?.is_some())
}

/// Applies those that are missing, up to `target` if there is one.
pub async fn run(db: &Db, tx: &mut Tx, target: Option<i64>) -> anyhow::Result<()> {
    let migrations = FILES.files().filter_map(|file| migration(file, db.is_sqlite())).collect();
    let mut migrator = Migrator::with_migrations(migrations);
    // sqlx's own lock does nothing on SQLite, so one transaction of ours covers both engines.
    migrator.set_locking(false);
    if !db.is_sqlite() {
        tx.execute("SET LOCAL lock_timeout = 0").await?;
    }
    lock_name(tx, "migrations").await?;
    match migrator.run_direct(target, &mut **tx, false).await {
        Err(MigrateError::VersionMissing(version)) => bail!(
            "the database is newer than this program: it has migration {version}. Upgrade waitlist"
        ),
        result => result.context("cannot migrate the database"),
    }
}

/// Drops every table of an up-to-date schema, so that [`run`] can build an earlier one.
pub async fn undo_all(conn: &mut Conn) -> super::Result<()> {
    for table in BACKED_UP.iter().chain(LEFT_OUT).rev() {
        conn.execute(AssertSqlSafe(format!("DROP TABLE {table}"))).await?;
    }
    // What migration 0 gave PostgreSQL is not a table, and stays.
    conn.execute("DELETE FROM _sqlx_migrations WHERE version > 0").await.map(drop)
}

/// A file's version and description.
fn name_of(file: &'static File) -> Option<(&'static str, &'static str)> {
    file.path().file_stem()?.to_str()?.split_once('_')
}

fn migration(file: &'static File, is_sqlite: bool) -> Option<Migration> {
    let (version, name) = name_of(file)?;
    let (other_engine, clustered) =
        if is_sqlite { ("postgres_only", "WITHOUT ROWID") } else { ("sqlite_only", "") };
    let sql = AssertSqlSafe(file.contents_utf8()?.replace("/* clustered */", clustered));
    let version = version.parse().ok().filter(|_| !name.ends_with(other_engine))?;
    Some(Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false))
}
