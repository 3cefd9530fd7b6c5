//! Receivers that fail, throttle, stall or never stop talking.

use std::convert::Infallible;

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::*;

/// Moves the clock to the next attempt, and makes it. Gives the wait.
async fn next_attempt(app: &TestApp) -> Duration {
    let sql = "SELECT CAST(MIN(due_at) AS TEXT) FROM webhook_deliveries WHERE state = 'queued'";
    let due_at: i64 = only(app.texts(sql).await).parse().unwrap();
    let wait = Duration::from_millis((due_at - app.clock.now().millis()) as u64);
    app.clock.advance(wait);
    drain(app).await;
    wait
}

#[tokio::test]
async fn a_retry_is_the_same_message_signed_afresh() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(500).await);
    let endpoint = Endpoint::add(&owner, receiver.url(), &[]).await;
    app.join("ann@example.com").await.is(202);
    drain(&app).await;
    owner.get(&endpoint.page).await.has("Failing").has("500 Internal Server Error");

    receiver.answer(200);
    let app = app.restart(&[]).await;
    next_attempt(&app).await;
    let [first, second] = receiver.received().try_into().unwrap();
    assert_eq!(
        (first.header("webhook-id"), &first.body),
        (second.header("webhook-id"), &second.body)
    );
    assert_ne!(first.header("webhook-timestamp"), second.header("webhook-timestamp"));
    assert!(endpoint.signed(&second));
    app.owner().await.get(&endpoint.page).await.has("200 OK").lacks("Failing");
}

#[tokio::test]
async fn three_days_of_failure_switch_an_endpoint_off_until_the_owner_mends_it() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(500).await);
    let endpoint = Endpoint::add(&owner, receiver.url(), &[]).await;
    app.join("ann@example.com").await.is(202);
    let mut waits = Vec::new();
    while states(&app).await == ["queued"] {
        waits.push(next_attempt(&app).await);
    }
    assert_eq!(receiver.received().len(), 10);
    assert!((days(3)..days(3) + 12 * HOUR).contains(&waits.iter().sum::<Duration>()), "{waits:?}");
    assert!(waits.iter().any(|wait| wait.subsec_millis() > 0), "no jitter in {waits:?}");
    owner.get(&endpoint.page).await.has("Every attempt failed for 3 days.");
    app.join("meanwhile@example.com").await.is(202);
    drain(&app).await;
    assert_eq!(states(&app).await, ["failed", "queued"]);

    receiver.answer(200);
    owner.post(&endpoint.at("switch")).form(&[("on", "on")]).await.is(303);
    let replayed = owner.post(&endpoint.at("replay")).form(&[("state", "failed")]).await;
    owner.follow(replayed).await.has("Queued again: 1.").lacks("is off");
    drain(&app).await;
    assert_eq!(states(&app).await, ["delivered"; 2]);
}

#[tokio::test]
async fn one_bad_delivery_or_our_own_downtime_leaves_an_endpoint_on() {
    let (app, owner) = start().await;
    let picky = StandIn::start(|request| {
        respond(if request.body.contains("ann@") { 400 } else { 200 }, json!({}))
    });
    let picky = picky.await;
    let endpoint = Endpoint::add(&owner, &picky.url, &[]).await;
    app.join("ann@example.com").await.is(202);
    drain(&app).await;
    app.clock.advance(days(4));
    drain(&app).await;
    for email in addresses(8) {
        app.join(&email).await.is(202);
        drain(&app).await;
        next_attempt(&app).await;
    }
    assert_eq!(states(&app).await, [&["failed"][..], &["delivered"; 8]].concat());
    owner.get(&endpoint.page).await.lacks("is off");
}

#[tokio::test]
async fn gone_switches_an_endpoint_off_and_holds_its_queue() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(410).await);
    let endpoint = Endpoint::add(&owner, receiver.url(), &[]).await;
    app.join_all(&addresses(20)).await;
    drain(&app).await;
    app.join("missed@example.com").await.is(202);
    assert_eq!(states(&app).await, [&["failed"; 8][..], &["queued"; 12]].concat());
    owner.get("/admin/webhooks").await.has(">Off<");
    owner.get(&endpoint.page).await.has("It answered 410 Gone.");

    receiver.answer(200);
    owner.post(&endpoint.at("switch")).form(&[("on", "on")]).await.is(303);
    drain(&app).await;
    assert_eq!(states(&app).await[8..], ["delivered"; 12]);
}

#[tokio::test]
async fn a_throttling_answer_holds_back_the_whole_endpoint() {
    let (app, owner) = start().await;
    let mut throttling = true;
    let receiver = StandIn::start(move |_| match std::mem::take(&mut throttling) {
        true => (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "120")]).into_response(),
        false => ().into_response(),
    });
    let receiver = receiver.await;
    Endpoint::add(&owner, &receiver.url, &[]).await;
    for email in addresses(3) {
        app.join(&email).await.is(202);
        drain(&app).await;
    }
    app.clock.advance(119 * SECOND);
    drain(&app).await;
    assert_eq!(receiver.received().len(), 1);
    app.clock.advance(SECOND);
    drain(&app).await;
    assert_eq!(states(&app).await, ["delivered"; 3]);
}

#[tokio::test]
async fn a_stalled_endpoint_delays_neither_mail_nor_another_endpoint() {
    let ((app, owner), quick) = (start().await, Receiver::answering(200).await);
    let stalled = TcpListener::bind("127.0.0.1:0").await.unwrap();
    Endpoint::add(&owner, &format!("http://{}", stalled.local_addr().unwrap()), &[]).await;
    Endpoint::add(&owner, quick.url(), &[]).await;
    let stop = CancellationToken::new();
    let worker = tokio::spawn(webhook_worker::run(app.node.clone(), stop.clone()));

    app.join_all(&addresses(12)).await;
    assert_eq!(app.deliver().await.len(), 12);
    eventually("the quick endpoint has everything", async || quick.received().len() == 12).await;
    let ended = "SELECT outcome FROM webhook_deliveries WHERE outcome <> '200 OK'";
    assert_eq!(app.texts(ended).await, [""; 0], "the stalled sends are still under way");

    stop.cancel();
    drop(stalled);
    worker.await.unwrap();
    assert_eq!(app.texts(ended).await.len(), 8, "stopping records what was under way");
}

#[tokio::test]
async fn another_node_takes_over_when_a_lease_ends_and_the_late_result_is_dropped() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(200).await);
    let stalled = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", stalled.local_addr().unwrap());
    let endpoint = Endpoint::add(&owner, &url, &[]).await;
    app.join("ann@example.com").await.is(202);
    let other = app.another_node(&[]).await;

    let take_over = async {
        let _held_open = stalled.accept().await.unwrap();
        owner.post(&endpoint.at("settings")).form(&[("url", receiver.url())]).await.is(303);
        drain(&other).await;
        assert_eq!(receiver.received().len(), 0);
        app.clock.advance(MINUTE);
        drain(&other).await;
    };
    tokio::join!(drain(&app), take_over);
    assert_eq!(receiver.received().len(), 1);
    assert_eq!(states(&app).await, ["delivered"]);
}

#[tokio::test]
async fn an_endless_answer_is_cut_short() {
    let (app, owner) = start().await;
    let endless = StandIn::start(|_| {
        let chunks = futures_util::stream::repeat(Ok::<_, Infallible>("\0<b>".repeat(100)));
        Body::from_stream(chunks).into_response()
    });
    let endless = endless.await;
    let endpoint = Endpoint::add(&owner, &endless.url, &[]).await;
    let tested = owner.post(&endpoint.at("test")).await;
    owner.follow(tested).await.has("200 OK").has("Start of the answer").lacks("<b>");
    assert!(only(app.texts("SELECT answer FROM webhook_deliveries").await).len() <= 1024);
}
