//! What is being broken: the nodes, and the services behind them.

pub mod disk;
mod node;
mod postgres;
mod process;
mod redis;

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::try_join_all;
use sqlx::{AnyConnection, Connection};

use self::disk::Disk;
pub use self::node::Node;
use self::postgres::Postgres;
use self::redis::Redis;
use crate::faults::Fault;
use crate::options::{Mode, Options};

pub const ADMIN_TOKEN: &str = "the-fault-harness-owns-this-server";
pub const MAIL_SENDERS: usize = 4;
pub const MAIL_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub struct Budget {
    pub per_second: u32,
    pub burst: u32,
}

/// When something was out of order on purpose, which excuses some answers.
#[derive(Default)]
pub struct Downtime {
    is_now: Cell<bool>,
    last_ended: Cell<Option<Instant>>,
}

impl Downtime {
    pub fn begin(&self) {
        self.is_now.set(true);
    }

    pub fn end(&self) {
        self.is_now.set(false);
        self.last_ended.set(Some(Instant::now()));
    }

    pub fn is_now(&self) -> bool {
        self.is_now.get()
    }

    pub fn was_since(&self, time: Instant) -> bool {
        self.is_now() || self.last_ended.get() >= Some(time)
    }
}

pub struct Site {
    // First, so that they are dropped before what they use.
    pub nodes: Vec<Node>,
    pub postgres: Option<Postgres>,
    pub redis: Option<Redis>,
    pub disk: Option<Disk>,
    /// From when the database stops taking writes until every node has been seen to recover.
    pub outage: Downtime,
    budget: Cell<Option<Budget>>,
    database_url: String,
    smtp_url: String,
    folder: PathBuf,
}

impl Site {
    /// Starts the services, but no node.
    pub async fn build(mode: Mode, options: &Options, folder: &Path, smtp: String) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let mut site = Self {
            nodes: vec![Node::new(folder, 1)?],
            postgres: None,
            redis: None,
            disk: None,
            outage: Downtime::default(),
            budget: Cell::new(None),
            database_url: String::new(),
            smtp_url: smtp,
            folder: folder.into(),
        };
        match mode {
            Mode::Sqlite => {
                let volume = folder.join("volume");
                std::fs::create_dir(&volume)?;
                let needs_disk = options.includes(Fault::FullDisk, mode);
                site.disk = needs_disk.then(|| Disk::mount(&volume)).transpose()?;
                site.database_url = format!("sqlite://{}/waitlist.db", volume.display());
            }
            Mode::Postgres => {
                site.nodes.push(Node::new(folder, 2)?);
                site.redis = Some(Redis::start(folder).await?);
                let postgres = site.postgres.insert(Postgres::create(folder).await?);
                site.database_url = postgres.url.clone();
            }
        }
        Ok(site)
    }

    /// Starts all nodes at the same moment.
    pub async fn start(&self, budget: Budget) -> Result<()> {
        self.budget.set(Some(budget));
        try_join_all(self.nodes.iter().map(|node| self.start_node(node))).await.map(drop)
    }

    pub async fn start_node(&self, node: &Node) -> Result<()> {
        node.start(self.command("serve")).await
    }

    pub async fn stop(&self) -> Result<()> {
        try_join_all(self.nodes.iter().map(Node::stop)).await.map(drop)
    }

    /// Whether `waitlist doctor` is content, and what it said.
    pub async fn doctor(&self) -> Result<(bool, String)> {
        let output = tokio::process::Command::from(self.command("doctor")).output().await?;
        Ok((output.status.success(), String::from_utf8([output.stdout, output.stderr].concat())?))
    }

    /// With sample people, who have confirmed.
    pub async fn fill(&self, people: usize) -> Result<()> {
        let mut demo = tokio::process::Command::from(self.command("demo"));
        let output =
            demo.args(["--product", "launch", "--entries", &people.to_string()]).output().await?;
        anyhow::ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }

    pub async fn connect(&self) -> Result<AnyConnection> {
        Ok(AnyConnection::connect(&self.database_url).await?)
    }

    fn command(&self, name: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_waitlist"));
        command.arg(name).current_dir(&self.folder).env_clear().envs([
            ("DATABASE_URL", self.database_url.as_str()),
            ("WAITLIST_BASE_URL", &self.nodes[0].url),
            ("ADMIN_TOKEN", ADMIN_TOKEN),
            ("SMTP_URL", &self.smtp_url),
            ("MAIL_SENDERS", &MAIL_SENDERS.to_string()),
            ("MAIL_TIMEOUT_SECONDS", &MAIL_TIMEOUT.as_secs().to_string()),
            // Every request is counted, and none refused.
            ("RATE_LIMIT_WRITE", "1000000/60s"),
            ("RATE_LIMIT_READ", "1000000/60s"),
        ]);
        if let Some(Budget { per_second, burst }) = self.budget.get() {
            command.env("MAIL_RATE", format!("{per_second}/1s"));
            command.env("MAIL_BURST", burst.to_string());
        }
        if let Some(redis) = &self.redis {
            command.env("RATE_LIMIT_BACKEND", "redis").env("REDIS_URL", &redis.url);
        }
        command
    }
}
