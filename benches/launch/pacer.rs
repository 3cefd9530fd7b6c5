//! The baseline, run in turns with the product, so that a machine's drift slows both alike.

use std::time::Duration;

use anyhow::Result;

use crate::load::{Expect, Load};
use crate::process::Server;
use crate::report::Rate;
use crate::{Bench, baseline, requests};

type Requests = Box<dyn Iterator<Item = Vec<u8>>>;

pub struct Pacer {
    server: Server,
    expect: Expect,
    requests: Requests,
    runs: Vec<Rate>,
}

impl Pacer {
    pub async fn status(bench: &Bench, entries: u64) -> Result<Self> {
        let reads = baseline::status_reads(entries).into_iter().cycle();
        Self::start(bench, Expect::Status(200), Box::new(reads)).await
    }

    pub async fn joins(bench: &Bench) -> Result<Self> {
        let joins = requests::joins(&bench.baseline_store).await?;
        Self::start(bench, Expect::Status(202), Box::new(joins)).await
    }

    async fn start(bench: &Bench, expect: Expect, requests: Requests) -> Result<Self> {
        Ok(Self { server: Server::baseline(bench).await?, expect, requests, runs: Vec::new() })
    }

    pub async fn run(&mut self, length: Duration) -> Result<()> {
        let load = Load::full(self.server.address, self.expect);
        self.runs.push(load.run(length, self.requests.by_ref()).await?);
        Ok(())
    }

    pub async fn stop(self) -> Result<Rate> {
        Ok(Rate { memory: self.server.stop().await?, ..Rate::after_warm_up(self.runs) })
    }
}
