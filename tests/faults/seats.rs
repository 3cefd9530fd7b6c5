//! On a site of its own: people race for a shared code and for guest passes, while nodes are killed.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::options::{Mode, Options};
use crate::stage::{self, Stage};

const USES: usize = 25;
const PASSES_EACH: usize = 2;
/// Reached partway through the guests' own passes.
const MOST_PASSES: usize = 80;
const RIVALS: usize = 3;

impl Stage<'_> {
    async fn is_allowed(&self, email: &str, code: Option<&str>) -> Result<bool> {
        Ok(
            self.call(Method::POST, "/gate", json!({"email": email, "code": code})).await?["allowed"]
                == true,
        )
    }

    /// Several go for each of these uses, some by its link and the others at the gate. Gives the winners.
    async fn race(&self, name: &str, uses: &[String]) -> Result<BTreeSet<String>> {
        let runners = uses.iter().flat_map(|code| [code; RIVALS]).enumerate();
        let runners = try_join_all(runners.map(async |(number, code)| {
            let email = format!("{name}{number}@example.com");
            let link = if number % 2 == 0 {
                Some(self.confirm_link(&email, "accessCode", Some(code)).await?)
            } else {
                None
            };
            anyhow::Ok((email, code, link))
        }))
        .await?;
        let race =
            try_join_all(runners.iter().enumerate().map(async |(number, (email, code, link))| {
                sleep(Duration::from_millis(number as u64 / RIVALS as u64 * 4)).await;
                match link {
                    Some(link) => self.confirm(link).await?,
                    None if self.is_allowed(email, Some(code)).await? => {
                        return Ok(Some(email.clone()));
                    }
                    None => return Ok(None),
                }
                anyhow::Ok(self.is_allowed(email, None).await?.then(|| email.clone()))
            }));
        let kill = async {
            sleep(Duration::from_millis(60)).await;
            self.kill_a_node().await
        };
        Ok(tokio::try_join!(race, kill)?.0.into_iter().flatten().collect())
    }

    async fn admitted(&self) -> Result<Vec<Value>> {
        let page = self
            .call(Method::GET, "/products/launch/entries?status=admitted&limit=1000", Value::Null)
            .await?;
        let entries = page["entries"].as_array().context("no entries")?.iter();
        try_join_all(entries.map(async |entry| {
            self.call(
                Method::GET,
                &format!("/entries/{}", entry["id"].as_str().unwrap_or_default()),
                Value::Null,
            )
            .await
        }))
        .await
    }
}

fn passes(entries: &[Value]) -> Vec<&Value> {
    entries.iter().filter_map(|entry| entry["passes"].as_array()).flatten().collect()
}

/// Gives rows for the table of counts.
pub async fn race(mode: Mode, options: &Options, folder: &Path) -> Result<Vec<(String, String)>> {
    let (site, relay) = stage::build(mode, options, folder).await?;
    let stage = Stage::new(&site, &relay)?;
    stage
        .call(
            Method::PATCH,
            "/products/launch",
            json!({"guestPasses": PASSES_EACH, "maxGuestPasses": MOST_PASSES}),
        )
        .await?;
    stage
        .call(Method::POST, "/products/launch/codes", json!({"code": "PRESS", "uses": USES}))
        .await?;

    let hosts = stage.race("press", &vec!["PRESS".into(); USES]).await?;
    ensure!(hosts.len() == USES, "{} came in with a code of {USES} uses", hosts.len());
    let given = Vec::from_iter(
        passes(&stage.admitted().await?)
            .iter()
            .filter_map(|pass| pass["code"].as_str().map(String::from)),
    );
    ensure!(given.len() == USES * PASSES_EACH, "{USES} hosts hold {} passes", given.len());
    let guests = stage.race("guest", &given).await?;
    ensure!(
        guests.len() == given.len(),
        "{} guests came in with {} passes",
        guests.len(),
        given.len()
    );

    let admitted = stage.admitted().await?;
    let seated = BTreeSet::from_iter(
        admitted.iter().filter_map(|entry| entry["email"].as_str().map(String::from)),
    );
    ensure!(seated == &hosts | &guests, "those admitted are not those who were told yes");
    let (all, used) = (
        passes(&admitted).len(),
        passes(&admitted).iter().filter(|pass| pass["used"] == true).count(),
    );
    ensure!(
        (all, used) == (MOST_PASSES, guests.len()),
        "there are {all} passes, and {used} are used"
    );
    stage.close().await?;
    Ok(vec![
        ("Raced for a code's uses: admitted".into(), format!("{USES} of {}", USES * RIVALS)),
        ("Raced for their passes: admitted".into(), format!("{used} of {}", used * RIVALS)),
    ])
}
