//! On a site of its own: a node is killed as a contest ends, and again while a sequence is mailed.

#![allow(clippy::disallowed_methods, reason = "the servers run on the system's clock")]

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use jiff::Timestamp;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::options::{Mode, Options};
use crate::stage::{self, Stage};
use crate::wait::until;

const HOSTS: usize = 4;
const FRIENDS: usize = 60;
/// Half of the friends set out to confirm within it.
const CONTEST: Duration = Duration::from_secs(3);
const JUST_BEFORE: Duration = Duration::from_millis(300);
const STEP: &str = "A step of the sequence";
const PRIZE: &str = "You have won";

fn host(number: usize) -> String {
    format!("host{}@example.com", number % HOSTS)
}

impl Stage<'_> {
    async fn list(&self, route: &str, field: &str) -> Result<Vec<Value>> {
        let page = self.call(Method::GET, &format!("{route}?limit=1000"), Value::Null).await?;
        page[field].as_array().cloned().with_context(|| format!("no {field}"))
    }

    /// How many different mails with such a subject each address has had. Copies count once.
    fn mailed(&self, subject: &str) -> BTreeMap<String, usize> {
        let letters =
            self.relay.accepted().into_iter().filter(|it| it.subject().starts_with(subject));
        let mut counts = BTreeMap::new();
        for (to, _) in
            BTreeSet::from_iter(letters.map(|it| (it.to.clone(), it.header("Message-ID"))))
        {
            *counts.entry(to).or_default() += 1;
        }
        counts
    }
}

/// Gives rows for the table of counts.
pub async fn pass(mode: Mode, options: &Options, folder: &Path) -> Result<Vec<(String, String)>> {
    let (site, relay) = stage::build(mode, options, folder).await?;
    let stage = Stage::new(&site, &relay)?;
    let step = json!({"after": "confirmed", "delay": "2s", "subject": STEP, "markdown": "Hello."});
    stage.call(Method::POST, "/products/launch/sequence", step).await?;
    for number in 0..HOSTS {
        stage.confirm(&stage.confirm_link(&host(number), "ref", None).await?).await?;
    }
    let hosts = stage.list("/products/launch/entries", "entries").await?;
    let links = try_join_all((0..FRIENDS).map(async |number| {
        let referrer = hosts.iter().find(|it| it["email"] == host(number));
        let code = referrer.and_then(|it| it["referralCode"].as_str()).context("no code")?;
        stage.confirm_link(&format!("friend{number}@example.com"), "ref", Some(code)).await
    }))
    .await?;

    let end = Timestamp::now() + CONTEST;
    let terms = json!({"title": "Race", "rules": "None.", "endsAt": end.to_string(), "topPrizes": ["A lamp"]});
    let contest = stage.call(Method::POST, "/products/launch/contests", terms).await?;
    let route = format!("/products/launch/contests/{}", contest["id"].as_str().unwrap_or_default());
    // It is kept to the second.
    let end: Timestamp = contest["endsAt"].as_str().context("no end")?.parse()?;
    let confirms = try_join_all(links.iter().enumerate().map(async |(number, link)| {
        sleep(2 * CONTEST * number as u32 / FRIENDS as u32).await;
        let may_count = Timestamp::now() < end;
        stage.confirm(link).await?;
        anyhow::Ok((host(number), Timestamp::now() < end, may_count))
    }));
    let kills = async {
        sleep(Timestamp::now().duration_until(end - JUST_BEFORE).try_into().unwrap_or_default())
            .await;
        stage.kill_a_node().await?;
        sleep(CONTEST).await;
        stage.kill_a_node().await
    };
    let confirms = tokio::try_join!(confirms, kills)?.0;

    let entrants = stage.list(&format!("{route}/entrants"), "entrants").await?;
    let mut counted = 0;
    for email in (0..HOSTS).map(host) {
        let own = || confirms.iter().filter(|(host, ..)| *host == email);
        let least = own().filter(|(_, must_count, _)| *must_count).count() as u64;
        let most = own().filter(|(.., may_count)| *may_count).count() as u64;
        let entrant = entrants.iter().find(|it| it["email"] == email);
        let friends = entrant.and_then(|it| it["friends"].as_u64()).unwrap_or(0);
        ensure!((least..=most).contains(&friends), "{email} has {friends}, not {least} to {most}");
        counted += friends;
    }

    let everyone = stage.list("/products/launch/entries", "entries").await?;
    let review = json!({"friends": Vec::from_iter(everyone.iter().map(|it| &it["id"])), "verdict": "accept"});
    stage.call(Method::POST, "/products/launch/credits", review).await?;
    stage.call(Method::POST, &format!("{route}/command"), json!({"order": "publish"})).await?;
    stage.kill_a_node().await?;
    let is_mailed =
        || stage.mailed(STEP).len() == everyone.len() && !stage.mailed(PRIZE).is_empty();
    until("the step and the prize", async || Ok(is_mailed())).await?;
    ensure!(stage.mailed(STEP).values().all(|mails| *mails == 1), "someone got the step twice");
    let leader = entrants.first().and_then(|it| it["email"].as_str()).context("no entrant")?;
    ensure!(stage.mailed(PRIZE) == [(leader.into(), 1)].into(), "the prize went astray");
    stage.close().await?;
    Ok(vec![
        ("Friends as a contest ended: counted".into(), format!("{counted} of {FRIENDS}")),
        ("Got a sequence's step, once".into(), format!("{0} of {0}", everyone.len())),
    ])
}
