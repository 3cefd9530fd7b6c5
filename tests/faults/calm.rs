//! Before anything breaks: the nodes behave as one server.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use reqwest::Method;
use reqwest::header::{COOKIE, SET_COOKIE};
use serde_json::json;

use crate::client::Request;
use crate::crowd::Crowd;
use crate::post::Kind;
use crate::site::Budget;
use crate::wait::within;

/// Low enough that even a busy machine could outrun it.
pub const BUDGET: Budget = Budget { per_second: 10, burst: 4 };
pub const SEATS: usize = 5;
const PEOPLE: usize = 16;
const SETTING_DELAY: Duration = Duration::from_secs(5);

/// Gives how long a changed setting took to reach every node.
pub async fn nodes_act_as_one(crowd: &Crowd<'_>) -> Result<Duration> {
    let started = Instant::now();
    try_join_all((0..PEOPLE).map(|_| join_on_every_node(crowd))).await?;
    let delay = spread_a_setting(crowd).await?;
    crowd.settle().await?;
    start_the_autopilot_on_every_node(crowd).await?;
    crowd.settle().await?;

    let confirmed = crowd.record.borrow().people.values().filter(|it| it.has_confirmed()).count();
    let causes = [(Kind::Confirmation, PEOPLE), (Kind::Welcome, confirmed), (Kind::Invite, SEATS)];
    for (kind, causes) in causes {
        let mails = crowd.post.mails().iter().filter(|mail| mail.kind == kind).count();
        ensure!(mails == causes, "with no fault, {causes} causes led to {mails} of {kind:?}");
    }
    // Counted from the start, the bound holds however long a send is on its way.
    for (earlier, arrival) in crowd.post.desk().arrivals.iter().enumerate() {
        let after = *arrival - started;
        let paid_for = f64::from(BUDGET.burst) + f64::from(BUDGET.per_second) * after.as_secs_f64();
        ensure!((earlier as f64) < paid_for, "mail {} after {after:?} is over budget", earlier + 1);
    }
    Ok(delay)
}

async fn join_on_every_node(crowd: &Crowd<'_>) -> Result<()> {
    let email = crowd.newcomer();
    let request = Request::join(&email, None);
    let joins = crowd.site.nodes.iter().map(|node| crowd.client.expect(node, &request, 202));
    crowd.note_join(&email, try_join_all(joins).await?.pop()).map(drop)
}

async fn spread_a_setting(Crowd { site, client, .. }: &Crowd<'_>) -> Result<Duration> {
    const NAME: &str = "Renamed";
    let page = Request::get("/waitlist/launch");
    let pages = || try_join_all(site.nodes.iter().map(|node| client.expect(node, &page, 200)));
    // So that each node has the old name in its cache.
    pages().await?;
    let rename = Request::manage(Method::PATCH, "/products/launch").json(json!({"name": NAME}));
    client.expect(&site.nodes[0], &rename, 200).await?;
    let changed = Instant::now();
    let is_everywhere = async || Ok(pages().await?.iter().all(|page| page.body.contains(NAME)));
    within(SETTING_DELAY, "every node shows the new name", is_everywhere).await?;
    Ok(changed.elapsed())
}

/// With one session, which every node must honour.
async fn start_the_autopilot_on_every_node(Crowd { site, client, .. }: &Crowd<'_>) -> Result<()> {
    let first = &site.nodes[0];
    let printed = first.printed()?;
    let (_, token) = printed.split_once("/admin/set-up/").context("no set-up link was printed")?;
    let set_up = Request::post(format!("/admin/set-up/{}", token.trim()))
        .form("email=owner@example.com&password=nothing-may-be-lost".into());
    let answer = client.expect(first, &set_up, 303).await?;
    let cookies: Vec<_> = (answer.headers.get_all(SET_COOKIE).iter())
        .filter_map(|cookie| cookie.to_str().ok()?.split(';').next())
        .collect();
    let start = Request::post("/admin/products/launch/invites/autopilot")
        .header(COOKIE, cookies.join("; "))
        .form(format!("plan=seats&seats={SEATS}&sure=yes"));
    for answer in
        try_join_all(site.nodes.iter().map(|node| client.expect(node, &start, 303))).await?
    {
        ensure!(!answer.location()?.contains("sign-in"), "a node does not know the session");
    }
    Ok(())
}
