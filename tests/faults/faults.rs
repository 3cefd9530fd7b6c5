//! The faults. Each lasts until it has been felt, and ends only when the server has recovered, so
//! that no later restart can hide a failure to recover.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use futures_util::future::try_join_all;
use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use serde_json::Value;
use tokio::time::sleep;

use crate::client::Request;
use crate::crowd::{Crowd, Errand};
use crate::options::Mode;
use crate::post::Mood;
use crate::site::{MAIL_SENDERS, MAIL_TIMEOUT, Node};
use crate::wait::{until, within};

/// How soon after a fault's end every node must take joins again.
const RECOVERY: Duration = Duration::from_secs(20);
/// How long the server waits for a connection to the database.
const WAIT_FOR_CONNECTION: Duration = Duration::from_secs(5);
/// Just before a fault, so that it finds writes under way.
const RUSH: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Fault {
    Kill,
    FullDisk,
    RestartPostgres,
    FreezePostgres,
    FreezeNode,
    FreezeRedis,
    StallMail,
    RefuseMail,
}

impl Fault {
    pub fn applies_to(self, mode: Mode) -> bool {
        match self {
            Self::Kill | Self::StallMail | Self::RefuseMail => true,
            Self::FullDisk => mode == Mode::Sqlite,
            _ => mode == Mode::Postgres,
        }
    }

    pub fn is_slow(self) -> bool {
        matches!(self, Self::FreezePostgres | Self::FreezeNode)
    }

    /// The most mails that it can leave sent but not recorded as sent.
    pub fn mails_in_doubt(self, nodes: usize) -> usize {
        match self {
            Self::Kill | Self::FreezeNode => MAIL_SENDERS,
            // A node keeps its results through an outage, but its lease can pass to another.
            Self::RestartPostgres | Self::FreezePostgres => nodes * MAIL_SENDERS,
            Self::FullDisk | Self::FreezeRedis | Self::StallMail | Self::RefuseMail => 0,
        }
    }

    /// Gives how long the server took to recover once it could.
    pub async fn strike(self, crowd: &Crowd<'_>, random: &mut StdRng) -> Result<Duration> {
        let node = crowd.site.nodes.choose(random).context("there is no node")?;
        rush(crowd, random.random_range(0..60)).await;
        match self {
            Self::Kill => kill(crowd, node).await,
            Self::FullDisk => fill_disk(crowd, node).await,
            Self::RestartPostgres => restart_postgres(crowd).await,
            Self::FreezePostgres => freeze_postgres(crowd).await,
            Self::FreezeNode => freeze_node(crowd, node).await,
            Self::FreezeRedis => freeze_redis(crowd).await,
            Self::StallMail => upset_mail(crowd, Mood::Stalling).await,
            Self::RefuseMail => upset_mail(crowd, Mood::Refusing).await,
        }
    }
}

async fn rush(crowd: &Crowd<'_>, head_start_millis: u64) {
    (0..RUSH).for_each(|_| crowd.send(Errand::Join));
    sleep(Duration::from_millis(head_start_millis)).await;
}

async fn kill(crowd: &Crowd<'_>, node: &Node) -> Result<Duration> {
    node.kill().await?;
    timed(async {
        crowd.site.start_node(node).await?;
        expect_joins(crowd).await
    })
    .await
}

async fn fill_disk(crowd: &Crowd<'_>, node: &Node) -> Result<Duration> {
    let disk = crowd.site.disk.as_ref().context("there is no disk to fill")?;
    crowd.site.outage.begin();
    disk.fill()?;
    // SQLite goes on for as long as it can reuse the space that its log already has.
    let refuses = async || Ok(!join_on(crowd, node).await?);
    until("the node refuses a join", refuses).await?;
    let token = crowd.record.borrow().people.values().find_map(|it| it.status_token.clone());
    let status = Request::status(&token.context("nobody has confirmed")?);
    crowd.client.expect(node, &status, 200).await?;
    crowd.client.expect(node, &Request::get("/ready"), 503).await?;
    sleep(Duration::from_secs(2)).await;
    disk.make_room()?;
    timed(end_outage(crowd)).await
}

async fn restart_postgres(crowd: &Crowd<'_>) -> Result<Duration> {
    let postgres = crowd.site.postgres.as_ref().context("there is no PostgreSQL")?;
    crowd.site.outage.begin();
    postgres.crash().await?;
    expect_prompt_refusals(crowd).await?;
    postgres.start().await?;
    timed(end_outage(crowd)).await
}

async fn freeze_postgres(crowd: &Crowd<'_>) -> Result<Duration> {
    let postgres = crowd.site.postgres.as_ref().context("there is no PostgreSQL")?;
    crowd.site.outage.begin();
    let frozen = postgres.freeze().await?;
    expect_prompt_refusals(crowd).await?;
    drop(frozen);
    timed(end_outage(crowd)).await
}

/// A node whose machine hangs or loses its network closes no connection, so its locks stay held.
async fn freeze_node(crowd: &Crowd<'_>, node: &Node) -> Result<Duration> {
    let Crowd { site, .. } = crowd;
    let postgres = site.postgres.as_ref().context("there is no PostgreSQL")?;
    site.outage.begin();
    let mut frozen = None;
    until("a node is caught holding a product's lock", async || {
        frozen = None;
        node.downtime.end();
        rush(crowd, 20).await;
        node.downtime.begin();
        frozen = Some(node.freeze()?);
        sleep(Duration::from_millis(300)).await;
        postgres.has_abandoned_lock().await
    })
    .await?;
    let other = site.nodes.iter().find(|other| other.url != node.url).context("no other node")?;
    let takes_a_join = async || join_on(crowd, other).await;
    let recovery = timed(within(RECOVERY, "the other node takes joins", takes_a_join)).await?;
    drop(frozen);
    node.downtime.end();
    end_outage(crowd).await?;
    Ok(recovery)
}

async fn freeze_redis(crowd: &Crowd<'_>) -> Result<Duration> {
    let limiter_is = async |wanted: &str| {
        for node in &crowd.site.nodes {
            let ready = crowd.client.expect(node, &Request::get("/ready"), 200).await?;
            if ready.json::<Value>()?["checks"]["rateLimiter"] != wanted {
                return Ok(false);
            }
        }
        Ok(true)
    };
    let frozen = crowd.site.redis.as_ref().context("there is no Redis")?.freeze()?;
    ensure!(limiter_is("down").await?, "/ready does not show that Redis is down");
    expect_joins(crowd).await?;
    drop(frozen);
    timed(within(RECOVERY, "the limiter is back", async || limiter_is("ok").await)).await
}

async fn upset_mail(crowd: &Crowd<'_>, mood: Mood) -> Result<Duration> {
    let Crowd { post, .. } = crowd;
    let before = post.desk().upset;
    post.desk().mood = mood;
    until("a send meets the fault", async || Ok(post.desk().upset > before)).await?;
    sleep(MAIL_TIMEOUT).await;
    expect_joins(crowd).await?;
    post.desk().mood = Mood::Working;

    let email = crowd.newcomer();
    crowd.note_join(&email, Some(crowd.client.insist(&Request::join(&email, None)).await?))?;
    let is_mailed = async || Ok(post.mails().iter().rev().any(|mail| mail.to == email));
    timed(until("mail leaves again", is_mailed)).await
}

/// Whether this node takes a new person's join.
async fn join_on(crowd: &Crowd<'_>, node: &Node) -> Result<bool> {
    let email = crowd.newcomer();
    crowd.note_join(&email, crowd.client.ask(node, &Request::join(&email, None)).await)
}

async fn joins_on_every_node(crowd: &Crowd<'_>) -> Result<Vec<bool>> {
    try_join_all(crowd.site.nodes.iter().map(|node| join_on(crowd, node))).await
}

async fn expect_joins(crowd: &Crowd<'_>) -> Result<()> {
    ensure!(!joins_on_every_node(crowd).await?.contains(&false), "a node refused a join");
    Ok(())
}

async fn expect_prompt_refusals(crowd: &Crowd<'_>) -> Result<()> {
    // Connections that break give prompt errors at first, which would prove nothing.
    let (probed, ()) = tokio::join!(expect_alive_but_not_ready(crowd), sleep(WAIT_FOR_CONNECTION));
    probed?;
    until("every node refuses joins without waiting for the database", async || {
        let started = Instant::now();
        let joined = joins_on_every_node(crowd).await?;
        ensure!(!joined.contains(&true), "a node took a join with no database");
        Ok(started.elapsed() < WAIT_FOR_CONNECTION / 2)
    })
    .await
}

async fn expect_alive_but_not_ready(Crowd { site, client, .. }: &Crowd<'_>) -> Result<()> {
    let probes = site.nodes.iter().map(async |node| {
        client.expect(node, &Request::get("/health"), 200).await?;
        client.expect(node, &Request::get("/ready"), 503).await
    });
    try_join_all(probes).await.map(drop)
}

async fn end_outage(crowd: &Crowd<'_>) -> Result<()> {
    let Crowd { site, client, .. } = crowd;
    within(RECOVERY, "every node is ready and takes joins again", async || {
        for node in &site.nodes {
            let ready = client.ask(node, &Request::get("/ready")).await;
            if ready.is_none_or(|ready| ready.status != 200) || !join_on(crowd, node).await? {
                return Ok(false);
            }
        }
        Ok(true)
    })
    .await?;
    site.outage.end();
    Ok(())
}

async fn timed(work: impl Future<Output = Result<()>>) -> Result<Duration> {
    let started = Instant::now();
    work.await.map(|()| started.elapsed())
}
