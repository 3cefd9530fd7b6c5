//! On a site of its own: the first of two providers is lost in the middle of a broadcast.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::{Value, json};

use crate::client::{Client, Request};
use crate::options::{Mode, Options};
use crate::relay::{Act, Relay, Step};
use crate::site::{Budget, MAIL_SENDERS, MAIL_TIMEOUT, Site};
use crate::wait::{until, within};

const PEOPLE: usize = 600;
const LOST_AFTER: usize = 150;
const TAKES_OVER_WITHIN: Duration = Duration::from_secs(10);

/// Gives rows for the table of counts.
pub async fn lose_a_provider(
    mode: Mode,
    options: &Options,
    folder: &Path,
) -> Result<Vec<(String, String)>> {
    let (first, second, is_mended) =
        (Relay::start().await, Relay::start().await, Arc::new(AtomicBool::new(false)));
    let (mended, mut messages) = (is_mended.clone(), 0);
    first.script(move |step| {
        messages += usize::from(matches!(step, Step::Message(_)));
        match step {
            _ if messages <= LOST_AFTER || mended.load(Ordering::Relaxed) => Act::Accept,
            // The worst way to go: it keeps what is on the wire, and says nothing more.
            Step::Message(_) => Act::AcceptAfter(2 * MAIL_TIMEOUT),
            _ => Act::Stall,
        }
    });
    std::fs::create_dir(folder)?;
    let site = Site::build(mode, options, folder, first.url()).await?;
    site.fill(PEOPLE).await?;
    site.start(Budget { per_second: 5000, burst: 100 }).await?;
    let client = Client::new(&site)?;
    let post = async |route: &str, body| {
        client.insist(&Request::manage(Method::POST, route).json(body)).await
    };
    let spare =
        json!({"name": "Spare", "smtpUrl": second.url(), "rate": "200/1s", "quota": "10000/1d"});
    post("/mail-providers", spare).await?.expect_status(201)?;

    let news = json!({"subject": "News", "markdown": "Whatever happens."});
    let started: Value =
        post("/products/launch/broadcasts", news).await?.expect_status(201)?.json()?;
    until("the first provider is lost", async || Ok(first.offered().len() > LOST_AFTER)).await?;
    let (lost_at, before) = (Instant::now(), second.accepted().len());
    within(TAKES_OVER_WITHIN, "the second takes over", async || {
        Ok(second.accepted().len() > before)
    })
    .await?;
    let took = lost_at.elapsed();
    let id = started["id"].as_str().context("the broadcast has no ID")?;
    let progress = Request::manage(Method::GET, &format!("/products/launch/broadcasts/{id}"));
    until("the broadcast ends", async || {
        Ok(client.insist(&progress).await?.json::<Value>()?["state"] == "sent")
    })
    .await?;

    let copies = [first.offered(), second.accepted()].concat();
    let reached = BTreeSet::from_iter(copies.iter().map(|letter| &letter.to)).len();
    ensure!(reached == PEOPLE, "the broadcast reached {reached} of {PEOPLE}");
    let (repeats, in_flight) = (copies.len() - PEOPLE, site.nodes.len() * MAIL_SENDERS);
    ensure!(repeats <= in_flight, "{repeats} mails came again, of at most {in_flight} in flight");

    is_mended.store(true, Ordering::Relaxed);
    let mut newcomers = 0..;
    until("the first provider is used again", async || {
        client
            .insist(&Request::join(
                &format!("late{}@example.com", newcomers.next().unwrap_or(0)),
                None,
            ))
            .await?;
        Ok(first.accepted().iter().any(|letter| letter.to.starts_with("late")))
    })
    .await?;
    site.stop().await?;
    Ok(vec![
        ("A provider lost in mid-broadcast: reached".into(), format!("{reached} of {PEOPLE}")),
        ("  the next took over in".into(), format!("{:.1} s", took.as_secs_f64())),
        ("  repeats (most allowed)".into(), format!("{repeats} ({in_flight})")),
    ])
}
