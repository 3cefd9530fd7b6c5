//! Clearing a flood of junk from a list on which it holds places.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use serde_json::{Value, json};

use crate::extremes::{manage, measure};
use crate::http::{self, Connection};
use crate::process::Server;
use crate::requests::PRODUCT;
use crate::{Bench, lists};

const JUNK: usize = 100_000;
const CONNECTIONS: usize = 50;

pub async fn run(bench: &mut Bench) -> Result<()> {
    for action in ["remove", "erase"] {
        lists::confirmed(bench, bench.options.entries).await?;
        let server = Server::waitlist(bench, &[]).await?;
        manage(
            server.address,
            "PATCH",
            &format!("/products/{PRODUCT}"),
            json!({"order": "joined"}),
        )
        .await?;
        try_join_all((0..CONNECTIONS).map(|first| join(server.address, first))).await?;
        server.stop().await?;
        let title = format!("The action “{action}” on {JUNK} junk entries, by a filter");
        measure(bench, &title, async |server| clear(server, action).await).await?;
        ensure!(
            bench.store.count("tickets WHERE state = 'open'").await? == 0,
            "tickets still count"
        );
    }
    Ok(())
}

async fn join(server: SocketAddr, first: usize) -> Result<()> {
    let mut connection = Connection::open(server).await?;
    for number in (first..JUNK).step_by(CONNECTIONS) {
        let body = json!({"product": PRODUCT, "email": format!("{:x}.{number}@junk.example", rand::random::<u32>())});
        let request = http::post("/v1/waitlist", "application/json", &body.to_string());
        ensure!(connection.fetch(&request, |_| ()).await? == 202, "a join was refused");
    }
    Ok(())
}

async fn clear(server: SocketAddr, action: &str) -> Result<()> {
    let changes = format!("/products/{PRODUCT}/entries/changes");
    let change =
        json!({"filter": {"status": "pending", "domain": "junk.example"}, "action": action});
    let mut progress: Value =
        serde_json::from_slice(&manage(server, "POST", &changes, change).await?)?;
    let route = format!("{changes}/{}", progress["id"].as_str().context("the change has no ID")?);
    while progress["finishedAt"].is_null() {
        tokio::time::sleep(Duration::from_millis(100)).await;
        progress = serde_json::from_slice(&manage(server, "GET", &route, Value::Null).await?)?;
    }
    ensure!(progress["changed"] == JUNK, "{progress}");
    Ok(())
}
