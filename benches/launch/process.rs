//! The programs under measurement. Each is killed when its handle is dropped.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::net::{SocketAddr, TcpListener};
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use tokio::process::{Child, Command};
use tokio::time::sleep;

use crate::Bench;
use crate::http::Connection;
use crate::requests::{ADMIN_TOKEN, PRODUCT, SECRET};
use crate::store::Store;

const WAITLIST: &str = env!("CARGO_BIN_EXE_waitlist");
const POLL: Duration = Duration::from_millis(20);
/// With an upgrade of the database.
const LONGEST_START: Duration = Duration::from_secs(30 * 60);
pub const LONGEST_COMMAND: Duration = Duration::from_secs(2 * 60 * 60);

pub struct Server {
    child: Child,
    pub address: SocketAddr,
}

impl Server {
    pub async fn waitlist(bench: &Bench, settings: &[(&str, &str)]) -> Result<Self> {
        let mut command = command(bench, WAITLIST);
        Self::start(&bench.store, command.arg("serve").envs(settings.iter().copied())).await
    }

    pub async fn baseline(bench: &Bench) -> Result<Self> {
        let (store, mut command) =
            (&bench.baseline_store, command(bench, std::env::current_exe()?));
        Self::start(store, command.arg("--serve-baseline").env("DATABASE_URL", store.url())).await
    }

    async fn start(store: &Store, command: &mut Command) -> Result<Self> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let log = store.path("server.log");
        command.env("WAITLIST_LISTEN", address.to_string()).stderr(File::create(&log)?);
        let (mut child, started) = (command.spawn()?, Instant::now());
        while Connection::open(address).await.is_err() {
            if child.try_wait()?.is_some() || started.elapsed() > LONGEST_START {
                bail!("the server did not start: {}", fs::read_to_string(log)?);
            }
            sleep(POLL).await;
        }
        Ok(Self { child, address })
    }

    /// What all of its threads have used so far. Only Linux gives it.
    pub fn processor_time(&self) -> Result<Duration> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.child.id().unwrap_or(0)))?;
        let nanos = threads.filter_map(|thread| {
            let figures = fs::read_to_string(thread.ok()?.path().join("schedstat")).ok()?;
            figures.split(' ').next()?.parse::<u64>().ok()
        });
        Ok(Duration::from_nanos(nanos.sum()))
    }

    /// Gives its peak memory.
    pub async fn stop(mut self) -> Result<Option<u64>> {
        if let Some(status) = self.child.try_wait()? {
            bail!("the server ended by itself ({status})");
        }
        let memory = peak_memory(&self.child);
        self.child.kill().await?;
        Ok(memory)
    }
}

/// Runs a `waitlist` command to its end, and gives its time and peak memory.
pub async fn run(bench: &Bench, arguments: &[&str]) -> Result<(Duration, Option<u64>)> {
    let (status, time, memory) = attempt(bench, arguments).await?;
    ensure!(status.success(), "`waitlist {}` failed", arguments.join(" "));
    Ok((time, memory))
}

pub async fn attempt(
    bench: &Bench,
    arguments: &[&str],
) -> Result<(ExitStatus, Duration, Option<u64>)> {
    let started = Instant::now();
    let mut child = command(bench, WAITLIST).args(arguments).spawn()?;
    let mut memory = None;
    loop {
        // The figure goes with the process, so it is read until then.
        memory = memory.max(peak_memory(&child));
        if let Ok(status) = tokio::time::timeout(POLL, child.wait()).await {
            return Ok((status?, started.elapsed(), memory));
        }
        ensure!(started.elapsed() < LONGEST_COMMAND, "`waitlist {}` hangs", arguments.join(" "));
    }
}

/// Neither the caller's environment nor their `.env` reaches the program.
fn command(bench: &Bench, program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_clear().current_dir(bench.store.path("")).envs([
        ("DATABASE_URL", bench.store.url().as_str()),
        ("SMTP_URL", &bench.sink.url),
        ("WAITLIST_PRODUCTS", PRODUCT),
        ("WAITLIST_SECRET", SECRET),
        ("ADMIN_TOKEN", ADMIN_TOKEN),
        ("RATE_LIMIT_READ", "off"),
        ("RATE_LIMIT_WRITE", "off"),
        ("CAPTCHA", "none"),
    ]);
    command.stdin(Stdio::null()).stdout(Stdio::null()).kill_on_drop(true);
    command
}

/// In KiB. Only Linux gives it.
fn peak_memory(child: &Child) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{}/status", child.id()?)).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}
