//! Child processes, and ports for them.

use std::fs::File;
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

use anyhow::{Context, Result, ensure};

use crate::wait::until;

/// Ended when it is dropped.
pub struct Process {
    child: Child,
    last_signal: &'static str,
}

impl Process {
    pub fn spawn(command: &mut Command, log: &Path, last_signal: &'static str) -> Result<Self> {
        let child = command.stdin(Stdio::null()).stderr(append_to(log)?).spawn();
        let child = child.with_context(|| format!("cannot run {:?}", command.get_program()))?;
        Ok(Self { child, last_signal })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, name: &str) -> Result<()> {
        ensure!(signal(name, self.id())?, "cannot send {name} to process {}", self.id());
        Ok(())
    }

    pub fn ensure_running(&mut self) -> Result<()> {
        let status = self.child.try_wait()?;
        status.map_or(Ok(()), |status| anyhow::bail!("a process ended by itself, with {status}"))
    }

    pub async fn end_with(mut self, name: &str) -> Result<ExitStatus> {
        self.ensure_running()?;
        self.signal(name)?;
        until("a process ends", async || Ok(self.child.try_wait()?.is_some())).await?;
        Ok(self.child.wait()?)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = (self.signal(self.last_signal), self.signal("CONT"), self.child.wait());
        }
    }
}

/// Processes that stand still until this is dropped.
pub struct Frozen(Vec<u32>);

impl Frozen {
    pub fn new(ids: impl IntoIterator<Item = u32>) -> Result<Self> {
        let mut frozen = Self(Vec::new());
        for id in ids {
            frozen.0.extend(signal("STOP", id)?.then_some(id));
        }
        ensure!(!frozen.0.is_empty(), "there was no process to freeze");
        Ok(frozen)
    }
}

impl Drop for Frozen {
    fn drop(&mut self) {
        self.0.iter().for_each(|id| drop(signal("CONT", *id)));
    }
}

/// False if the process is gone. The shell has `kill` built in, where a system may lack the program.
fn signal(name: &str, id: u32) -> Result<bool> {
    let kill = format!("kill -s {name} {id}");
    Ok(Command::new("sh").args(["-c", &kill]).output()?.status.success())
}

pub fn append_to(log: &Path) -> Result<File> {
    Ok(File::options().create(true).append(true).open(log)?)
}

/// Runs a command to its end, and gives what it printed.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed: {}", complaint.trim());
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

/// Below those that the system hands out, so that it stays free while its process is down.
pub fn free_port() -> Result<u16> {
    let mut ports = std::iter::repeat_with(|| rand::random_range(10_000..32_000)).take(100);
    ports.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).context("no port is free")
}
