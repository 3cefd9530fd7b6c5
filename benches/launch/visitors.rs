//! What browsers ask for in a launch: pages and forms, alone, mixed, and with the database far away.

use std::iter::repeat_with;
use std::net::SocketAddr;

use anyhow::Result;
use rand::seq::IndexedRandom;
use serde_json::json;

use crate::extremes::manage;
use crate::load::{Expect, Load};
use crate::process::Server;
use crate::report::{Goal, Rate};
use crate::requests::{self, PRODUCT};
use crate::{Bench, http, lists, relay};

const OK: Expect = Expect::Status(200);
const COMPRESSED: &str = "accept-encoding: gzip\r\n";
const PENDING: &str = "entries WHERE status = 'pending'";

type Requests<'a> = Box<dyn Iterator<Item = Vec<u8>> + 'a>;

/// A load, and its row in the report.
struct Side<'a> {
    title: &'static str,
    load: Load,
    requests: Requests<'a>,
}

fn side<'a>(
    title: &'static str,
    server: &Server,
    expect: Expect,
    requests: impl Iterator<Item = Vec<u8>> + 'a,
) -> Side<'a> {
    Side { title, load: Load::full(server.address, expect), requests: Box::new(requests) }
}

/// Runs the two in turns, and reports the second against the first.
async fn compare(
    bench: &mut Bench,
    mut pace: Side<'_>,
    side: Side<'_>,
    least: Option<f64>,
) -> Result<()> {
    let mut runs = Vec::new();
    let before = async |length| {
        runs.push(pace.load.run(length, pace.requests.by_ref()).await?);
        Ok(())
    };
    let rate = side.load.measure(&bench.options, side.requests, before).await?;
    bench.report.add_rate(pace.title, Rate::after_warm_up(runs), Goal::default());
    let goal = least.map_or(Goal::beside(pace.title), |least| Goal::at_least(least, pace.title));
    bench.report.add_rate(side.title, rate, goal);
    Ok(())
}

fn join_pages(headers: &'static str) -> impl Iterator<Item = Vec<u8>> {
    repeat_with(move || http::get(&format!("/waitlist/{PRODUCT}?utm_source=news"), headers))
}

fn pages<'a>(
    tokens: &'a [String],
    route: &'a str,
    headers: &'a str,
) -> impl Iterator<Item = Vec<u8>> + 'a {
    tokens.iter().cycle().map(move |token| http::get(&format!("{route}?token={token}"), headers))
}

async fn referral_codes(bench: &Bench) -> Result<Vec<String>> {
    let sql = "SELECT referral_code FROM entries WHERE referral_code IS NOT NULL ORDER BY random() LIMIT 10000";
    Ok(sqlx::query_scalar(sql).fetch_all(&mut bench.store.connect().await?).await?)
}

/// Each through a friend's link that was posted somewhere.
async fn form_joins(
    bench: &Bench,
    mark: &'static str,
) -> Result<impl Iterator<Item = Vec<u8>> + use<>> {
    let codes = referral_codes(bench).await?;
    Ok(requests::addresses(&bench.store).await?.map(move |email| {
        let code = codes.choose(&mut rand::rng()).map_or("", String::as_str);
        let body =
            format!("email={mark}{email}&ref={code}&utm_source=news&cf-turnstile-response=x");
        http::post(&format!("/waitlist/{PRODUCT}"), "application/x-www-form-urlencoded", &body)
    }))
}

/// Takes webhooks, and passes every captcha.
async fn stand_in() -> Result<SocketAddr> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    let app = axum::Router::new().fallback(async || r#"{"success":true}"#);
    tokio::spawn(async { axum::serve(listener, app).await });
    Ok(address)
}

pub async fn run(bench: &mut Bench) -> Result<()> {
    let entries = bench.options.entries;
    lists::confirmed(bench, entries).await?;
    let tokens = &requests::status_tokens(&bench.store, entries).await?;
    let server = Server::waitlist(bench, &[]).await?;
    let settings = json!({"showCount": true});
    manage(server.address, "PATCH", &format!("/products/{PRODUCT}"), settings).await?;

    let route = || side("Status route", &server, OK, pages(tokens, "/v1/waitlist/status", ""));
    let status_page =
        |title, server, headers| side(title, server, OK, pages(tokens, "/status", headers));
    compare(bench, route(), side("Join page", &server, OK, join_pages("")), Some(1.5)).await?;
    compare(bench, route(), status_page("Status page", &server, ""), Some(0.4)).await?;
    let compressed = side("Join page, compressed", &server, OK, join_pages(COMPRESSED));
    compare(bench, compressed, status_page("Status page, compressed", &server, COMPRESSED), None)
        .await?;
    let links = referral_codes(bench).await?.into_iter().cycle();
    let links = links.map(|code| http::get(&format!("/waitlist/{PRODUCT}?ref={code}"), COMPRESSED));
    let links = side("Join page, compressed, by a friend's link", &server, OK, links);
    compare(bench, route(), links, None).await?;

    let joins = requests::joins(&bench.store).await?;
    let joins = side("JSON joins", &server, Expect::Status(202), joins);
    let forms = side("Form joins, referred", &server, OK, form_joins(bench, "f").await?);
    compare(bench, joins, forms, None).await?;
    let referred = "status = 'pending' AND referred_by IS NOT NULL";
    let confirms = requests::confirms(&bench.store, referred).await?;
    let load = Load::full(server.address, Expect::StatusPage);
    let rate = load.measure(&bench.options, confirms.iter(), async |_| Ok(())).await?;
    let has_no_work = u64::from(confirms.is_empty());
    let rate = Rate { errors: rate.errors + has_no_work, ..rate };
    bench.report.add_rate("Confirms, referred", rate, Goal::default());

    let load = Load::full(server.address, Expect::Status(201));
    let joins = requests::key_joins(&bench.store).await?;
    let rate = load.measure(&bench.options, joins, async |_| Ok(())).await?;
    bench.report.add_rate("Joins through an API key", rate, Goal::beside("JSON joins"));

    if bench.store.is_postgres() {
        let url = relay::distant(&bench.store.url())?;
        let far = Server::waitlist(bench, &[("DATABASE_URL", &url)]).await?;
        let near = side("Join page, beside", &server, OK, join_pages(""));
        compare(bench, near, side("Join page, 2 ms away", &far, OK, join_pages("")), Some(0.9))
            .await?;
        let near = status_page("Status page, beside", &server, "");
        compare(bench, near, status_page("Status page, 2 ms away", &far, ""), Some(0.5)).await?;
        let near = side("Form joins, beside", &server, OK, form_joins(bench, "n").await?);
        let away = side("Form joins, 2 ms away", &far, OK, form_joins(bench, "a").await?);
        compare(bench, near, away, Some(0.5)).await?;
        far.stop().await?;
    }
    server.stop().await?;
    mix(bench, tokens).await
}

/// Of ten requests, five open the join page, two the status page, two join and one confirms.
async fn mix(bench: &mut Bench, tokens: &[String]) -> Result<()> {
    let outside = format!("http://{}", stand_in().await?);
    let settings = [
        ("CAPTCHA", "turnstile"),
        ("CAPTCHA_SITE_KEY", "key"),
        ("CAPTCHA_SECRET", "secret"),
        ("CAPTCHA_VERIFY_URL", &outside),
        ("WEBHOOK_ALLOW_PRIVATE", "true"),
    ];
    let server = Server::waitlist(bench, &settings).await?;
    let webhook = json!({"url": outside, "events": ["waitlist.joined", "waitlist.confirmed"]});
    manage(server.address, "POST", "/webhooks", webhook).await?;
    let confirms = requests::confirms(&bench.store, "status = 'pending'").await?;
    let mut kinds: [Requests; 4] = [
        Box::new(join_pages(COMPRESSED)),
        Box::new(pages(tokens, "/status", COMPRESSED)),
        Box::new(form_joins(bench, "m").await?),
        Box::new(confirms.into_iter()),
    ];
    let turns = [0, 1, 0, 2, 0, 3, 0, 1, 0, 2].into_iter().cycle();
    let requests = turns.map_while(|kind| kinds[kind].next());
    let before = bench.store.count(PENDING).await?;
    let load = Load::full(server.address, Expect::PageOrStatusPage);
    let rate = load.measure(&bench.options, requests, async |_| Ok(())).await?;
    // Twice as many join as confirm.
    let added_nobody = u64::from(bench.store.count(PENDING).await? <= before);
    let rate = Rate { memory: server.stop().await?, errors: rate.errors + added_nobody, ..rate };
    bench.report.add_rate("The mix, with a captcha and a webhook", rate, Goal::default());
    Ok(())
}
