//! The request limiter, and whom it takes for the client.

use crate::support::*;

const PROXY: &str = "10.0.0.1";
const THREE_WRITES: (&str, &str) = ("RATE_LIMIT_WRITE", "3/60s");

/// Joins once for each value of a header, from one peer, and counts the joins that get through.
async fn accepted(
    app: &TestApp,
    peer: &str,
    header: &str,
    values: impl Iterator<Item = String>,
) -> usize {
    let mut count = 0;
    for value in values {
        let email = format!("{:x}@example.com", rand::random::<u64>());
        let call = app.post("/v1/waitlist").peer(peer).header(header, &value);
        match call.json(json!({"email": email, "product": "launch"})).await {
            reply if reply.status == 202 => count += 1,
            reply => drop(reply.is_problem(429, "rate-limited")),
        }
    }
    count
}

#[tokio::test]
async fn retry_after_is_the_real_wait_and_is_never_on_a_success() {
    let app = TestApp::with(&[THREE_WRITES]).await;
    for email in addresses(3) {
        assert_eq!(app.join(&email).await.is(202).header("retry-after"), "");
    }
    for (wait, left) in [(20 * SECOND, "40"), (39 * SECOND + SECOND / 2, "1")] {
        app.clock.advance(wait);
        let reply = app.join("ann@example.com").await.is_problem(429, "rate-limited");
        assert_eq!(reply.header("retry-after"), left);
    }
    assert_eq!(app.rows_in("entries").await, 3);
    app.clock.advance(SECOND / 2);
    app.join("ann@example.com").await.is(202);
}

#[tokio::test]
async fn every_public_route_counts_against_one_of_two_buckets() {
    let app = TestApp::with(&[("RATE_LIMIT_WRITE", "1/60s"), ("RATE_LIMIT_READ", "1/60s")]).await;
    app.join("ann@example.com").await.is(202);
    for route in [
        "/v1/waitlist",
        "/waitlist/launch",
        "/waitlist/launch/embed",
        "/waitlist/launch/find",
        "/waitlist/unknown",
        "/waitlist/unknown/find",
        "/invite/x",
        "/expired",
        "/confirm/x",
        "/status/leave",
        "/data/x/erase",
        "/unsubscribe/x",
        "/unsubscribe/x/undo",
        "/v1/waitlist/ticket/confirm",
        "/v1/waitlist/ticket/correct",
    ] {
        let reply =
            app.post(route).form(&[("email", "bob@example.com"), ("product", "launch")]).await;
        assert_eq!((reply.status, reply.header("retry-after")), (429, "60"), "{route}");
    }
    app.post("/expired").form(&[("product", "unknown")]).await.is(429);
    app.get("/v1/waitlist/confirm?token=x").await.is(429);

    app.get("/waitlist/launch/find").await.is(200);
    for route in [
        "/waitlist/unknown",
        "/waitlist/launch?utm_source=made-up",
        "/waitlist/launch/embed",
        "/waitlist/launch/find",
        "/waitlist/launch/leaderboard",
        "/expired",
        "/confirm/x",
        "/status",
        "/data/x",
        "/data/x/download",
        "/unsubscribe/x",
        "/v1/waitlist/status",
        "/v1/waitlist/challenge",
        "/v1/waitlist/suggestion",
    ] {
        assert_eq!(app.get(route).await.status, 429, "{route}");
    }

    // The ways into the console have two buckets of their own.
    app.get("/admin/sign-in").await.is(200);
    app.owner().await;
    for route in ["/admin/sign-in", "/admin/set-up/x"] {
        assert_eq!([app.get(route).await.status, app.post(route).await.status], [429, 429]);
    }
}

#[tokio::test]
async fn probes_static_files_and_refused_admin_tokens_are_not_counted() {
    let app = TestApp::with(&[("RATE_LIMIT_READ", "1/60s")]).await;
    for last_read in [200, 429] {
        for route in ["/health", "/ready", "/static/base.css"] {
            app.get(route).await.is(200);
        }
        app.get("/metrics").await.is(401);
        app.get("/v1/waitlist/admin/export.csv").bearer("wrong").await.is(403);
        app.manage("GET", "/export.csv").await.is(last_read);
    }
}

#[tokio::test]
async fn a_form_over_the_limit_keeps_what_was_typed_and_says_how_long_to_wait() {
    let app = TestApp::with(&[("RATE_LIMIT_WRITE", "1/45s")]).await;
    app.join("bob@example.com").await.is(202);
    let page = app.post("/waitlist/launch").form(&[("email", "ann@example.com")]).await;
    page.is(429).has("value=\"ann@example.com\"").has("try again in 45 seconds");
}

#[tokio::test]
async fn one_address_has_a_bucket_of_its_own_over_all_clients() {
    let app = TestApp::with(&[THREE_WRITES]).await;
    for (number, status) in [202, 202, 202, 429].into_iter().enumerate() {
        let body = json!({"email": "Ann@example.com", "product": "launch"});
        app.post("/v1/waitlist").peer(&format!("192.0.2.{number}")).json(body).await.is(status);
    }
}

#[tokio::test]
async fn a_forged_forwarded_header_buys_no_new_bucket_directly_or_through_a_proxy() {
    let app = TestApp::with(&[THREE_WRITES, ("TRUSTED_PROXIES", "10.0.0.0/8")]).await;
    let forged = || (0..100).map(|number| format!("198.51.100.{number}"));
    assert_eq!(accepted(&app, "192.0.2.1", "x-forwarded-for", forged()).await, 3);
    let appended = forged().map(|forged| format!("{forged}, 192.0.2.2, 10.0.0.2"));
    assert_eq!(accepted(&app, PROXY, "x-forwarded-for", appended).await, 3);
    assert_eq!(accepted(&app, PROXY, "x-forwarded-for", forged().take(10)).await, 10);
}

#[tokio::test]
async fn an_ipv6_network_of_64_bits_shares_one_bucket() {
    let app = TestApp::with(&[THREE_WRITES, ("TRUSTED_PROXIES", PROXY)]).await;
    let one_network = (1..=0xff).map(|host| format!("2001:db8::{host:x}"));
    assert_eq!(accepted(&app, PROXY, "x-forwarded-for", one_network).await, 3);
    let others = (1..=5).map(|network| format!("[2001:db8:0:{network}::1]:443"));
    assert_eq!(accepted(&app, "::ffff:10.0.0.1", "x-forwarded-for", others).await, 5);
}

#[tokio::test]
async fn a_named_client_header_is_believed_only_from_a_trusted_proxy() {
    let named = ("CLIENT_IP_HEADER", "CF-Connecting-IP");
    let app = TestApp::with(&[THREE_WRITES, ("TRUSTED_PROXIES", PROXY), named]).await;
    let clients = || (0..5).map(|number| format!("198.51.100.{number}"));
    assert_eq!(accepted(&app, PROXY, "cf-connecting-ip", clients()).await, 5);
    assert_eq!(accepted(&app, "192.0.2.1", "cf-connecting-ip", clients()).await, 3);
}

#[tokio::test]
async fn the_console_shows_how_often_each_limit_was_hit_on_all_nodes() {
    let app = TestApp::start().await;
    let limited = app.another_node(&[THREE_WRITES]).await;
    join_all(addresses(10).iter().map(|email| limited.join(email))).await;
    worker::upkeep::measure(&limited.node).await.unwrap();

    let page = app.owner().await.get("/admin/rate-limits").await.is(200).has("5 in 1 day");
    let row = page.body.split("<tr>").find(|row| row.contains("Writes per client")).unwrap();
    assert_eq!(row.matches(">7<").count(), 2, "{row}");
}
