//! The baseline, run in turns with the product, so that a machine's drift slows both alike.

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
}

pub struct Paced {
    pub rate: Rate,
    pub baseline: Rate,
}

impl Pacer {
    pub async fn status(bench: &Bench) -> Result<Self> {
        let reads = baseline::status_reads(bench.options.entries).into_iter().cycle();
        Self::start(bench, Expect::Status(200), Box::new(reads)).await
    }

    pub async fn joins(bench: &Bench) -> Result<Self> {
        let joins = requests::joins(&bench.baseline_store).await?;
        Self::start(bench, Expect::Status(202), Box::new(joins)).await
    }

    async fn start(bench: &Bench, expect: Expect, requests: Requests) -> Result<Self> {
        Ok(Self { server: Server::baseline(bench).await?, expect, requests })
    }

    /// Starts the product and loads it, with a run of the baseline before each of its own.
    pub async fn load(
        mut self,
        bench: &Bench,
        expect: Expect,
        requests: impl Iterator<Item: AsRef<[u8]>>,
    ) -> Result<Paced> {
        let (product, mut runs) = (Server::waitlist(bench, &[]).await?, Vec::new());
        let baseline = Load::full(self.server.address, self.expect);
        let pace = async |length| {
            runs.push(baseline.run(length, self.requests.by_ref()).await?);
            Ok(())
        };
        let load = Load::full(product.address, expect);
        let rate = load.measure(&bench.options, requests, pace).await?;
        Ok(Paced {
            rate: Rate { memory: product.stop().await?, ..rate },
            baseline: Rate { memory: self.server.stop().await?, ..Rate::after_warm_up(runs) },
        })
    }
}
