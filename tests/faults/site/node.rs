//! One `waitlist serve`, which keeps its address through restarts.

use std::cell::RefCell;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::Downtime;
use super::process::{Frozen, Process, free_port};
use crate::wait::until;

pub struct Node {
    pub url: String,
    pub downtime: Downtime,
    address: String,
    log: PathBuf,
    process: RefCell<Option<Process>>,
}

impl Node {
    pub fn new(folder: &Path, number: usize) -> Result<Self> {
        let address = format!("127.0.0.1:{}", free_port()?);
        Ok(Self {
            url: format!("http://{address}"),
            downtime: Downtime::default(),
            address,
            log: folder.join(format!("node-{number}.log")),
            process: RefCell::default(),
        })
    }

    pub async fn start(&self, mut command: Command) -> Result<()> {
        command.env("WAITLIST_LISTEN", &self.address).stdout(File::create(self.stdout())?);
        let mut process = Process::spawn(&mut command, &self.log, "KILL")?;
        until("a node starts", async || {
            process.ensure_running().context("a node did not start")?;
            Ok(self.printed()?.contains("Console"))
        })
        .await?;
        self.process.replace(Some(process));
        self.downtime.end();
        Ok(())
    }

    pub async fn kill(&self) -> Result<()> {
        self.take_down()?.end_with("KILL").await.map(drop)
    }

    pub async fn stop(&self) -> Result<()> {
        let status = self.take_down()?.end_with("TERM").await?;
        ensure!(status.success(), "a node that was asked to stop ended with {status}");
        Ok(())
    }

    pub fn freeze(&self) -> Result<Frozen> {
        Frozen::new(self.process.borrow().as_ref().map(Process::id))
    }

    pub fn printed(&self) -> Result<String> {
        Ok(fs::read_to_string(self.stdout())?)
    }

    pub fn has_panicked(&self) -> Result<bool> {
        Ok(fs::read_to_string(&self.log)?.contains("panicked"))
    }

    fn take_down(&self) -> Result<Process> {
        self.downtime.begin();
        self.process.take().context("the node is not running")
    }

    fn stdout(&self) -> PathBuf {
        self.log.with_extension("out")
    }
}
