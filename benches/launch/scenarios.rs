//! The order of the scenarios, their goals, and those that measure a rate.
//!
//! Each starts a server of its own, so that the peak memory is its own too.

use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::HumanCount;
use serde_json::json;

use crate::http::{self, Connection};
use crate::load::Expect;
use crate::options::Scenario;
use crate::pacer::{Paced, Pacer};
use crate::process::Server;
use crate::report::Timing;
use crate::report::{Goal, Rate};
use crate::requests::{self, ADMIN_TOKEN, PRODUCT};
use crate::{Bench, console, extremes, flood, heavy, import, lists, upgrade, visitors};

const BASELINE_JOINS: &str = "Baseline joins";
const BASELINE_AGAIN: &str = "Baseline joins, again";
const BASELINE_STATUS: &str = "Baseline status";
const JOINS: &str = "Joins";
const STATUS: &str = "Status";
/// How much dearer a request may be on a longer list.
const GROWTH: f64 = 1.5;
/// A backlog should cost nothing, and runs differ by about a tenth.
const UNSLOWED: f64 = 0.9;
const PENDING: &str = "entries WHERE status = 'pending'";

pub async fn run(bench: &mut Bench) -> Result<()> {
    let entries = bench.options.entries;
    if bench.options.names(Scenario::Fill) {
        lists::fill(bench, entries).await?;
    }
    run_list(bench, entries).await?;
    if bench.options.wants(Scenario::Visitors) {
        visitors::run(bench).await?;
    }
    if bench.options.wants(Scenario::Backups) && !bench.store.is_postgres() {
        crate::backups::run(bench).await?;
    }
    run_backlog(bench, entries).await?;
    if bench.options.wants(Scenario::Scaling) {
        for size in bench.options.sizes.clone() {
            run_size(bench, size).await?;
        }
    }
    if bench.options.wants(Scenario::Import) {
        import::run(bench).await?;
    }
    if bench.options.wants(Scenario::Upgrade) {
        upgrade::run(bench).await?;
    }
    if bench.options.wants(Scenario::Flood) {
        flood::run(bench).await?;
    }
    if bench.options.wants(Scenario::Extremes) {
        extremes::run(bench).await?;
    }
    if bench.options.wants(Scenario::Heavy) {
        heavy::run(bench).await?;
    }
    Ok(())
}

/// These share one copy of the list, so those that only read go first.
async fn run_list(bench: &mut Bench, entries: u64) -> Result<()> {
    use Scenario::*;
    let any = |scenarios: &[Scenario]| scenarios.iter().any(|one| bench.options.wants(*one));
    let (reads, writes) = (
        any(&[Status, Export, Backlog, Scaling]),
        any(&[Joins, Confirms, Backlog, Sequence, Scaling]),
    );
    if !(reads || writes || any(&[Console])) {
        return Ok(());
    }
    lists::confirmed(bench, entries).await?;
    lists::baseline(&bench.baseline_store, entries).await?;
    let [status_goal, joins_goal, confirms_goal] =
        if bench.store.is_postgres() { [0.45, 2.5, 1.5] } else { [0.6, 5.0, 3.0] };
    if reads {
        let Paced { rate, baseline } = status(bench, entries).await?;
        bench.report.add_rate(BASELINE_STATUS, baseline, Goal::default());
        bench.report.add_rate(STATUS, rate, Goal::at_least(status_goal, BASELINE_STATUS));
    }
    if bench.options.wants(Export) {
        let rate = export(bench, entries).await?;
        bench.report.add_rate("Export rows", rate, Goal::at_least(10.0, BASELINE_STATUS));
    }
    if bench.options.wants(Console) {
        console::run(bench).await?;
    }
    if writes {
        let Paced { rate, baseline } = joins(bench).await?;
        bench.report.add_rate(BASELINE_JOINS, baseline, Goal::default());
        bench.report.add_rate(JOINS, rate, Goal::at_least(joins_goal, BASELINE_JOINS).promptly());
    }
    if bench.options.wants(Confirms) {
        let Paced { rate, baseline } = confirms(bench).await?;
        bench.report.add_rate(BASELINE_AGAIN, baseline, Goal::default());
        let goal = Goal::at_least(confirms_goal, BASELINE_AGAIN).promptly();
        bench.report.add_rate("Confirms", rate, goal);
    }
    Ok(())
}

async fn run_backlog(bench: &mut Bench, entries: u64) -> Result<()> {
    if bench.options.wants(Scenario::Backlog) {
        lists::with_backlog(bench, entries).await?;
        let rate = status(bench, entries).await?.rate;
        bench.report.add_rate("Status with a backlog", rate, Goal::at_least(UNSLOWED, STATUS));
        let rate = joins(bench).await?.rate;
        bench.report.add_rate("Joins with a backlog", rate, Goal::at_least(UNSLOWED, JOINS));
    }
    if bench.options.wants(Scenario::Sequence) {
        lists::confirmed(bench, entries).await?;
        idle(bench, "Processor time of an idle server, over a run").await?;
        lists::in_a_sequence(bench, entries).await?;
        idle(bench, "The same in a sequence").await?;
        let rate = joins(bench).await?.rate;
        bench.report.add_rate("Joins in a sequence", rate, Goal::at_least(UNSLOWED, JOINS));
    }
    if bench.options.wants(Scenario::Mail) {
        lists::with_backlog(bench, entries).await?;
        let rate = mail(bench, entries).await?;
        bench.report.add_rate("Mail, three providers with quotas", rate, Goal::per_second(1000.0));
    }
    Ok(())
}

async fn idle(bench: &mut Bench, title: &str) -> Result<()> {
    let (server, mut timing) = (Server::waitlist(bench, &[]).await?, Timing::default());
    tokio::time::sleep(bench.options.warm_up()).await;
    for _ in 0..bench.options.runs {
        let before = server.processor_time()?;
        tokio::time::sleep(bench.options.run_length()).await;
        timing.times.push(server.processor_time()?.saturating_sub(before));
    }
    bench.report.add_command(title.into(), Timing { memory: server.stop().await?, ..timing });
    Ok(())
}

async fn run_size(bench: &mut Bench, size: u64) -> Result<()> {
    lists::confirmed(bench, size).await?;
    let (status_goal, joins_goal) = if size > bench.options.entries {
        (Goal::at_least(1.0 / GROWTH, STATUS), Goal::at_least(1.0 / GROWTH, JOINS))
    } else {
        (Goal::at_most(GROWTH, STATUS), Goal::beside(JOINS))
    };
    let rate = status(bench, size).await?.rate;
    bench.report.add_rate(&format!("Status at {}", HumanCount(size)), rate, status_goal);
    let rate = joins(bench).await?.rate;
    bench.report.add_rate(&format!("Joins at {}", HumanCount(size)), rate, joins_goal);
    Ok(())
}

async fn status(bench: &Bench, entries: u64) -> Result<Paced> {
    let reads = requests::status_reads(&bench.store, entries).await?;
    Pacer::status(bench).await?.load(bench, Expect::Status(200), reads.iter().cycle()).await
}

/// A join is answered alike whether or not it added anyone, so the entries are counted too.
async fn joins(bench: &Bench) -> Result<Paced> {
    let joins = requests::joins(&bench.store).await?;
    let mut paced = Pacer::joins(bench).await?.load(bench, Expect::Status(202), joins).await?;
    paced.rate.errors += bench.store.count(PENDING).await?.abs_diff(paced.rate.answered);
    Ok(paced)
}

/// Confirms what the joins left pending. They ran for as long and are faster, so that is enough.
async fn confirms(bench: &Bench) -> Result<Paced> {
    let confirms = requests::confirms(&bench.store, "status = 'pending'").await?;
    let pacer = Pacer::joins(bench).await?;
    let mut paced = pacer.load(bench, Expect::StatusPage, confirms.iter()).await?;
    let confirmed = confirms.len() as u64 - bench.store.count(PENDING).await?;
    paced.rate.errors += confirmed.abs_diff(paced.rate.answered);
    Ok(paced)
}

async fn export(bench: &Bench, entries: u64) -> Result<Rate> {
    let server = Server::waitlist(bench, &[]).await?;
    let path = format!("/v1/waitlist/admin/export.csv?product={PRODUCT}");
    let request = http::get(&path, &format!("authorization: Bearer {ADMIN_TOKEN}\r\n"));
    let mut rate = Rate::default();
    for _ in 0..bench.options.runs {
        // A download ends its connection.
        let mut connection = Connection::open(server.address).await?;
        let (started, mut lines) = (Instant::now(), 0);
        let count = |bytes: &[u8]| lines += bytes.iter().filter(|b| **b == b'\n').count() as u64;
        let status = connection.fetch(&request, count).await?;
        let rows = lines.saturating_sub(1);
        rate.runs.push(rows as f64 / started.elapsed().as_secs_f64());
        rate.errors += u64::from(status != 200 || rows != entries);
    }
    Ok(Rate { memory: server.stop().await?, ..rate })
}

async fn mail(bench: &Bench, queued: u64) -> Result<Rate> {
    let Bench { options, sink, store, .. } = bench;
    // The first two cannot take it all, so all three are at work.
    let (rate, quota) = ("300/1s", "10000000/1d,100000000/30d");
    let server = Server::waitlist(bench, &[("MAIL_RATE", rate), ("MAIL_QUOTA", quota)]).await?;
    for (name, rate) in [("Second", rate), ("Third", "100000/1s")] {
        let provider =
            json!({"name": name, "smtpUrl": sink.url, "rate": rate, "burst": 100, "quota": quota});
        extremes::manage(server.address, "POST", "/mail-providers", provider).await?;
    }
    // A run also ends with its share of the queue, so that a short queue is not timed empty.
    let share = queued / u64::from(options.runs + 2);
    let watch = async |length| {
        let (started, before) = (Instant::now(), sink.received());
        while started.elapsed() < length && sink.received() - before < share {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        (sink.received() - before) as f64 / started.elapsed().as_secs_f64()
    };
    watch(options.warm_up()).await;
    let mut rate = Rate::default();
    for _ in 0..options.runs {
        rate.runs.push(watch(options.run_length()).await);
    }
    rate.memory = server.stop().await?;
    rate.errors =
        store.count("outbox WHERE state NOT IN ('queued', 'sent') OR attempts > 1").await?;
    Ok(rate)
}
