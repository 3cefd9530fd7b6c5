//! A PostgreSQL server of the harness's own, with its defaults for durability.

use std::cell::RefCell;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use sqlx::{AnyConnection, Connection};

use super::process::{Frozen, Process, free_port, output_of};
use crate::wait::until;

/// PostgreSQL's immediate shutdown: no checkpoint, and crash recovery at the next start.
const CRASH: &str = "QUIT";

pub struct Postgres {
    pub url: String,
    port: u16,
    home: PathBuf,
    /// The user and group to run as, since PostgreSQL refuses to run as root.
    owner: Option<(u32, u32)>,
    process: RefCell<Option<Process>>,
}

impl Postgres {
    pub async fn create(folder: &Path) -> Result<Self> {
        let id = |arguments: &[&str]| {
            anyhow::Ok(output_of(Command::new("id").args(arguments))?.parse::<u32>()?)
        };
        let owner = match id(&["-u"])? {
            0 => Some((id(&["-u", "postgres"])?, id(&["-g", "postgres"])?)),
            _ => None,
        };
        let (port, home) = (free_port()?, folder.join("postgres"));
        fs::create_dir(&home)?;
        if let Some((user, group)) = owner {
            fs::set_permissions(folder, Permissions::from_mode(0o711))?;
            chown(&home, Some(user), Some(group))?;
        }
        let url = format!("postgres://postgres@127.0.0.1:{port}/postgres");
        let this = Self { url, port, home, owner, process: RefCell::default() };
        let settings = ["-Upostgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"];
        output_of(this.command("initdb").args(settings))?;
        this.start().await?;
        Ok(this)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(debian_programs().unwrap_or_default().join(program));
        command.current_dir(&self.home).args(["-D", "data"]);
        if let Some((user, group)) = self.owner {
            command.uid(user).gid(group);
        }
        command
    }

    pub async fn start(&self) -> Result<()> {
        let mut command = self.command("postgres");
        command.args(["-h", "127.0.0.1", "-p", &self.port.to_string(), "-k", ""]);
        let mut process = Process::spawn(&mut command, &self.home.with_extension("log"), CRASH)?;
        until("PostgreSQL answers", async || {
            process.ensure_running()?;
            Ok(AnyConnection::connect(&self.url).await.is_ok())
        })
        .await?;
        self.process.replace(Some(process));
        Ok(())
    }

    pub async fn crash(&self) -> Result<()> {
        self.process.take().context("PostgreSQL is not running")?.end_with(CRASH).await.map(drop)
    }

    /// Connections stay open and get no answer, as when the database's machine hangs.
    pub async fn freeze(&self) -> Result<Frozen> {
        let mut conn = AnyConnection::connect(&self.url).await?;
        let sql = "SELECT pid FROM pg_stat_activity";
        let children: Vec<i32> = sqlx::query_scalar(sql).fetch_all(&mut conn).await?;
        let parent = self.process.borrow().as_ref().map(Process::id);
        Frozen::new(parent.into_iter().chain(children.into_iter().map(i32::unsigned_abs)))
    }

    /// Whether a client has locked a product and then fallen silent.
    pub async fn has_abandoned_lock(&self) -> Result<bool> {
        let sql = "
            SELECT pid FROM pg_stat_activity JOIN products ON products.xmax = backend_xid
            WHERE state = 'idle in transaction' AND state_change < now() - interval '200 ms'";
        let mut conn = AnyConnection::connect(&self.url).await?;
        Ok(sqlx::query(sql).fetch_optional(&mut conn).await?.is_some())
    }
}

/// Debian keeps the server's programs off the PATH, in a folder for each version.
fn debian_programs() -> Option<PathBuf> {
    let versions = fs::read_dir("/usr/lib/postgresql").ok()?.flatten();
    let folders = versions.map(|version| version.path().join("bin"));
    folders.filter(|folder| folder.join("initdb").exists()).max()
}
