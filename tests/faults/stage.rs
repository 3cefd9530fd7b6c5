//! A fresh site with its own mail server, for a scene that is checked by itself.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::{Value, json};

use crate::client::{Client, Request};
use crate::options::{Mode, Options};
use crate::relay::Relay;
use crate::site::{Budget, Site};
use crate::wait::until;

pub async fn build(mode: Mode, options: &Options, folder: &Path) -> Result<(Site, Relay)> {
    let relay = Relay::start().await;
    std::fs::create_dir(folder)?;
    let site = Site::build(mode, options, folder, relay.url()).await?;
    site.start(Budget { per_second: 5000, burst: 100 }).await?;
    Ok((site, relay))
}

pub struct Stage<'a> {
    site: &'a Site,
    pub client: Client<'a>,
    pub relay: &'a Relay,
}

impl<'a> Stage<'a> {
    pub fn new(site: &'a Site, relay: &'a Relay) -> Result<Self> {
        Ok(Self { site, client: Client::new(site)?, relay })
    }

    pub async fn call(&self, method: Method, route: &str, body: Value) -> Result<Value> {
        let answer = self.client.insist(&Request::manage(method, route).json(body)).await?;
        ensure!(answer.status < 300, "{route} got {}: {}", answer.status, answer.body);
        answer.json()
    }

    /// Joins, bringing a code in the field that is named for it.
    pub async fn confirm_link(
        &self,
        email: &str,
        field: &str,
        code: Option<&str>,
    ) -> Result<String> {
        let join = json!({"email": email, "product": "launch", field: code});
        self.client.insist(&Request::post("/v1/waitlist").json(join)).await?.expect_status(202)?;
        let letter = || self.relay.accepted().into_iter().find(|letter| letter.to == email);
        until("a confirmation", async || Ok(letter().is_some())).await?;
        let link = letter().context("no confirmation")?.link("/confirm/");
        Ok(format!("/confirm/{}", link.rsplit('/').next().unwrap_or_default()))
    }

    pub async fn confirm(&self, link: &str) -> Result<()> {
        self.client.insist(&Request::post(link)).await?.expect_status(303).map(drop)
    }

    pub async fn kill_a_node(&self) -> Result<()> {
        self.site.nodes[0].kill().await?;
        self.site.start_node(&self.site.nodes[0]).await
    }

    pub async fn close(self) -> Result<()> {
        let (is_content, findings) = self.site.doctor().await?;
        ensure!(is_content, "the doctor disagrees:\n{findings}");
        let complaints = self.client.tally.borrow().complaints.join("\n");
        ensure!(complaints.is_empty(), "{complaints}");
        self.site.stop().await
    }
}
