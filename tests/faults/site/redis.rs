//! A Redis server of the harness's own.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use tokio::net::TcpStream;

use super::process::{Frozen, Process, append_to, free_port};
use crate::wait::until;

pub struct Redis {
    pub url: String,
    process: Process,
}

impl Redis {
    pub async fn start(folder: &Path) -> Result<Self> {
        let (port, log) = (free_port()?, folder.join("redis.log"));
        let mut command = Command::new("redis-server");
        command.args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", ""]);
        command.current_dir(folder).stdout(append_to(&log)?);
        let mut process = Process::spawn(&mut command, &log, "KILL")?;
        until("Redis listens", async || {
            process.ensure_running()?;
            Ok(TcpStream::connect(("127.0.0.1", port)).await.is_ok())
        })
        .await?;
        Ok(Self { url: format!("redis://127.0.0.1:{port}"), process })
    }

    pub fn freeze(&self) -> Result<Frozen> {
        Frozen::new([self.process.id()])
    }
}
