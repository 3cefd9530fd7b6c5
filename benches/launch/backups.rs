//! What automatic backups cost joins.
//!
//! A backup of a long list and its rest take many minutes together. So the two are measured apart,
//! and weighted by their lengths.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::load::{Expect, Load};
use crate::process::{LONGEST_COMMAND, Server};
use crate::report::{Goal, Rate, Timing};
use crate::{Bench, lists, requests};

const RESTING: &str = "Joins between backups";
/// As in the product: a backup rests fifty times as long as it took, and there is one a minute at most.
const REST_FACTOR: u32 = 50;
const SHORTEST_CYCLE: Duration = Duration::from_secs(60);

pub async fn run(bench: &mut Bench) -> Result<()> {
    let entries = bench.options.entries;
    lists::confirmed(bench, entries).await?;
    let folder = bench.store.path("backups");
    let mut joins = requests::joins(&bench.store).await?;
    let setting = [("WAITLIST_BACKUP_DIR", &*folder.to_string_lossy())];
    let server = Server::waitlist(bench, &setting).await?;
    let load = Load::full(server.address, Expect::Status(202));

    // The first backup begins as the server starts.
    let (started, mut slices) = (Instant::now(), Vec::new());
    while !has_backup(&folder) {
        ensure!(started.elapsed() < LONGEST_COMMAND, "no backup was made");
        slices.push(load.run(Duration::from_secs(1), joins.by_ref()).await?);
    }
    let took = started.elapsed();
    // The log that grew behind the backup's snapshot is copied afterwards, which counts too.
    slices.push(load.run(bench.options.run_length(), joins.by_ref()).await?);
    let slowed_for = started.elapsed().as_secs_f64();
    let mut during = Rate::default();
    for slice in slices {
        during.answered += slice.answered;
        during.errors += slice.errors;
        during.latencies.extend(slice.latencies);
    }
    during.runs.push(during.answered as f64 / slowed_for);

    let resting = load.measure(&bench.options, joins, async |_| Ok(())).await?;
    let cycle = (took * (1 + REST_FACTOR)).max(SHORTEST_CYCLE).as_secs_f64().max(slowed_for);
    let over_cycle = |rate: &f64| (during.answered as f64 + rate * (cycle - slowed_for)) / cycle;
    let whole = Rate { runs: resting.runs.iter().map(over_cycle).collect(), ..Rate::default() };

    let timing = Timing { times: vec![took], memory: server.stop().await?, ..Timing::default() };
    bench.report.add_command("A backup under a full load of joins".into(), timing);
    bench.report.add_rate(RESTING, resting, Goal::default());
    bench.report.add_rate("Joins during a backup", during, Goal::beside(RESTING));
    bench.report.add_rate("Joins over a backup and its rest", whole, Goal::at_least(0.95, RESTING));
    Ok(())
}

fn has_backup(folder: &Path) -> bool {
    let mut files = fs::read_dir(folder).into_iter().flatten().flatten();
    files.any(|file| file.path().extension().is_some_and(|extension| extension == "gz"))
}
