//! Databases on either engine: one to work in, and filled templates to copy it from.

use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, Result};
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor};
use tempfile::TempDir;
use url::Url;

use crate::options::Options;

pub struct Store {
    postgres: Option<Url>,
    keep: Option<PathBuf>,
    scratch: TempDir,
    /// Starts the name of each PostgreSQL database that ends with this run.
    prefix: String,
}

impl Store {
    pub fn open(options: &Options) -> Result<Self> {
        // Not the system's temporary folder, which may be in memory, where a flush costs nothing.
        let folder = options.keep.clone().unwrap_or(env!("CARGO_TARGET_TMPDIR").into());
        fs::create_dir_all(&folder)?;
        let folder = folder.canonicalize()?;
        Ok(Self {
            postgres: options.postgres.clone(),
            scratch: tempfile::tempdir_in(&folder)?,
            keep: options.keep.is_some().then_some(folder),
            prefix: format!("waitlist_bench_{:08x}", rand::random::<u32>()),
        })
    }

    /// The engine, with the settings that the benchmark cannot choose for itself.
    pub async fn describe(&self) -> Result<String> {
        let Some(server) = &self.postgres else { return Ok("SQLite".into()) };
        let sql = "
            SELECT 'PostgreSQL ' || current_setting('server_version')
                || ', shared_buffers ' || current_setting('shared_buffers')
                || CASE WHEN 'off' IN (current_setting('fsync'), current_setting('synchronous_commit'))
                    THEN ', **writes NOT durable**' ELSE '' END";
        Ok(sqlx::query_scalar(sql).fetch_one(&mut connect(server.as_str()).await?).await?)
    }

    pub fn is_postgres(&self) -> bool {
        self.postgres.is_some()
    }

    /// A path in a folder that ends with this run.
    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Of the working database.
    pub fn url(&self) -> String {
        let Some(mut url) = self.postgres.clone() else {
            return format!("sqlite://{}", self.path("work.db").display());
        };
        url.set_path(&self.prefix);
        url.into()
    }

    pub async fn connect(&self) -> Result<AnyConnection> {
        connect(&self.url()).await
    }

    pub async fn execute(&self, sql: &str) -> Result<()> {
        execute(&self.url(), sql).await
    }

    /// How many rows the working database has in `rows`, which is what follows `FROM`.
    pub async fn count(&self, rows: &str) -> Result<u64> {
        let query = sqlx::query_scalar(AssertSqlSafe(format!("SELECT COUNT(*) FROM {rows}")));
        let mut connection = self.connect().await?;
        let count: i64 = query.fetch_one(&mut connection).await?;
        // A dropped connection closes later, by when its file may have been replaced.
        connection.close().await?;
        Ok(count.try_into()?)
    }

    pub async fn has(&self, template: &str) -> Result<bool> {
        let Some(server) = &self.postgres else { return Ok(self.file(template).exists()) };
        Ok(databases(server).await?.contains(&self.database(template)))
    }

    /// Replaces the working database with a copy of a template, or with an empty one.
    /// The copy is flushed, so that no run pays for writing it.
    pub async fn reset(&self, template: Option<&str>) -> Result<()> {
        if let Some(server) = &self.postgres {
            let source = template.map_or("template0".into(), |name| self.database(name));
            drop_database(server, &self.prefix).await?;
            let sql =
                format!("CREATE DATABASE {} TEMPLATE {source} STRATEGY FILE_COPY", self.prefix);
            return execute(server.as_str(), &sql).await;
        }
        for name in ["work.db", "work.db-wal", "work.db-shm"] {
            let _ = fs::remove_file(self.path(name));
        }
        let mut file = File::create_new(self.path("work.db"))?;
        if let Some(template) = template {
            std::io::copy(&mut File::open(self.file(template))?, &mut file)?;
        }
        Ok(file.sync_all()?)
    }

    /// Turns the working database into a template. A fill that was cut short never gets here.
    pub async fn save(&self, template: &str) -> Result<()> {
        let Some(server) = &self.postgres else {
            self.execute("PRAGMA wal_checkpoint(TRUNCATE)").await?;
            return Ok(fs::rename(self.path("work.db"), self.file(template))?);
        };
        // Otherwise autovacuum would do this to every copy, in the middle of a run.
        self.execute("VACUUM ANALYZE").await?;
        let name = self.database(template);
        drop_database(server, &name).await?;
        execute(server.as_str(), &format!("ALTER DATABASE {} RENAME TO {name}", self.prefix)).await
    }

    pub async fn close(&self) -> Result<()> {
        let Some(server) = &self.postgres else { return Ok(()) };
        for name in databases(server).await?.iter().filter(|name| name.starts_with(&self.prefix)) {
            drop_database(server, name).await?;
        }
        Ok(())
    }

    fn file(&self, template: &str) -> PathBuf {
        self.keep.as_deref().unwrap_or(self.scratch.path()).join(format!("{template}.db"))
    }

    fn database(&self, template: &str) -> String {
        let prefix = if self.keep.is_some() { "waitlist_bench_kept" } else { &self.prefix };
        format!("{prefix}_{template}")
    }
}

async fn connect(url: &str) -> Result<AnyConnection> {
    AnyConnection::connect(url).await.context("cannot open the database")
}

async fn execute(url: &str, sql: &str) -> Result<()> {
    let mut connection = connect(url).await?;
    connection.execute(AssertSqlSafe(sql)).await.with_context(|| sql.to_owned())?;
    Ok(connection.close().await?)
}

async fn databases(server: &Url) -> Result<Vec<String>> {
    let query = sqlx::query_scalar("SELECT CAST(datname AS TEXT) FROM pg_database");
    Ok(query.fetch_all(&mut connect(server.as_str()).await?).await?)
}

async fn drop_database(server: &Url, name: &str) -> Result<()> {
    execute(server.as_str(), &format!("DROP DATABASE IF EXISTS {name} WITH (FORCE)")).await
}
