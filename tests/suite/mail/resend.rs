//! Resend, played by a stand-in that was written from its documentation.

use actions::hosting::doctor;
use axum::response::Response;
use data_encoding::BASE64;
use hmac::{Hmac, KeyInit, Mac};

use crate::support::*;

const ANN: &str = "ann@example.com";
const SIGNING_KEY: &[u8] = b"the key that signs events";

fn refusal(status: u16, name: &str) -> Response {
    respond(status, json!({"statusCode": status, "name": name, "message": "No."}))
}

/// Gives these answers in turn, and after them accepts everything.
async fn app_with_resend(answers: Vec<Response>) -> (TestApp, StandIn) {
    let mut answers = answers.into_iter();
    let accept = || respond(200, json!({"id": "an-id"}));
    let resend = StandIn::start(move |_| answers.next().unwrap_or_else(accept)).await;
    let app = TestApp::with(&[
        ("SMTP_URL", ""),
        ("MAIL_RATE", ""),
        ("RESEND_API_KEY", "re_key"),
        ("RESEND_BASE_URL", &resend.url),
    ])
    .await;
    (app, resend)
}

#[track_caller]
fn assert_same_request(one: &Received, other: &Received) {
    assert_eq!(one.header("idempotency-key"), other.header("idempotency-key"));
    assert_eq!((&one.path, &one.body), (&other.path, &other.body));
}

#[tokio::test]
async fn a_mail_goes_with_the_key_a_user_agent_and_an_idempotency_key() {
    let (app, resend) = app_with_resend(vec![]).await;
    app.join(ANN).await.is(202);
    app.deliver().await;
    let request = only(resend.received());
    assert_eq!((&*request.path, request.header("authorization")), ("/emails", "Bearer re_key"));
    assert!(request.header("user-agent").starts_with("waitlist/"));
    assert!((1..=256).contains(&request.header("idempotency-key").len()));
    let mail = request.json();
    assert_eq!(json!([mail["from"], mail["to"]]), json!(["Launch <hello@example.com>", [ANN]]));
    let link =
        mail["text"].as_str().unwrap().lines().find(|line| line.contains("/confirm/")).unwrap();
    assert!(mail["html"].as_str().unwrap().contains(link));
    app.confirm(ANN, link).await;
}

#[tokio::test]
async fn a_passing_refusal_is_retried_as_the_same_request() {
    let refusals = [
        (408, "request_timeout"),
        (409, "concurrent_idempotent_requests"),
        (425, "too_early"),
        (429, "rate_limit_exceeded"),
        (500, "internal_server_error"),
        (503, ""),
    ];
    let (app, resend) =
        app_with_resend(refusals.map(|(status, name)| refusal(status, name)).into()).await;
    app.join(ANN).await.is(202);
    for attempts in 1..=7 {
        assert_eq!(app.outbox().await, ["queued"]);
        app.deliver().await;
        assert_eq!(resend.received().len(), attempts);
        app.clock.advance(5 * MINUTE);
    }
    assert_eq!(app.outbox().await, ["sent"]);
    let requests = resend.received();
    requests.iter().for_each(|request| assert_same_request(request, &requests[0]));
}

#[tokio::test]
async fn a_key_that_resend_knows_with_another_body_is_replaced() {
    let (app, resend) = app_with_resend(vec![refusal(409, "invalid_idempotent_request")]).await;
    app.join(ANN).await.is(202);
    app.deliver().await;
    app.clock.advance(15 * SECOND);
    app.deliver().await;
    let requests = resend.received();
    assert_ne!(requests[0].header("idempotency-key"), requests[1].header("idempotency-key"));
    assert_eq!(app.outbox().await, ["sent"]);
}

#[tokio::test]
async fn the_whole_queue_waits_for_as_long_as_retry_after_says() {
    let mut slow_down = refusal(429, "rate_limit_exceeded");
    slow_down.headers_mut().insert("retry-after", 40.into());
    let (app, resend) = app_with_resend(vec![slow_down]).await;
    app.join(ANN).await.is(202);
    app.deliver().await;
    app.join("bob@example.com").await.is(202);
    for (wait, requests) in [(39 * SECOND, 1), (SECOND, 3)] {
        app.clock.advance(wait);
        app.deliver().await;
        assert_eq!(resend.received().len(), requests);
    }
    assert_eq!(app.outbox().await, ["sent"; 2]);
}

#[tokio::test]
async fn a_used_up_quota_or_a_bad_key_pauses_the_queue_and_tells_the_owner() {
    for (status, name, quiet_for) in [
        (429, "daily_quota_exceeded", 10 * MINUTE),
        (429, "monthly_quota_exceeded", 10 * MINUTE),
        (403, "invalid_api_key", SECOND),
    ] {
        let (app, resend) = app_with_resend(vec![refusal(status, name)]).await;
        app.join(ANN).await.is(202);
        app.deliver().await;
        app.join("bob@example.com").await.is(202);
        app.clock.advance(quiet_for);
        app.deliver().await;
        assert_eq!(resend.received().len(), 1);
        app.owner().await.get("/admin/outbox").await.has("Email is paused").has(name);

        app.clock.advance(HOUR);
        app.deliver().await;
        assert_eq!(app.outbox().await, ["sent"; 2]);
    }
}

#[tokio::test]
async fn a_backlog_goes_in_batches_of_a_hundred_at_two_requests_a_second() {
    let (app, resend) = app_with_resend(vec![]).await;
    app.join_all(&addresses(230)).await;
    let sizes = || {
        let requests = resend.received();
        assert!(requests.iter().all(|request| request.path == "/emails/batch"));
        Vec::from_iter(requests.iter().map(|request| request.json().as_array().unwrap().len()))
    };
    app.deliver().await;
    assert_eq!(sizes(), [100, 100]);
    app.clock.advance(SECOND / 2);
    app.deliver().await;
    assert_eq!(sizes(), [100, 100, 30]);
    assert_eq!(app.outbox().await, ["sent"; 230]);
}

#[tokio::test]
async fn a_batch_is_retried_as_the_same_batch_whatever_has_happened_since() {
    let (app, resend) = app_with_resend(vec![refusal(500, "internal_server_error")]).await;
    app.join_all(&addresses(5)).await;
    app.deliver().await;
    app.clock.advance(SECOND);
    app.join(ANN).await.is(202);
    app.patch(json!({"name": "Renamed"})).await.is(200);
    let app = app.restart(&[]).await;
    app.clock.advance(MINUTE);
    app.deliver().await;

    let requests = resend.received();
    assert_same_request(&requests[0], &requests[1]);
    assert_eq!(requests[2].json()["to"], json!([ANN]));
    assert_eq!(app.outbox().await, ["sent"; 6]);
}

#[tokio::test]
async fn a_batch_that_arrived_although_its_answer_was_lost_is_not_sent_twice() {
    let (app, resend) = app_with_resend(vec![refusal(408, "request_timeout")]).await;
    app.join_all(&addresses(5)).await;
    app.deliver().await;
    // One of the five confirms from the mail that we do not know to have been sent.
    let text = resend.received()[0].json()[2]["text"].as_str().unwrap().to_owned();
    app.post(text.lines().find(|line| line.contains("/confirm/")).unwrap()).await.is(303);
    app.clock.advance(MINUTE);
    app.deliver().await;

    let batches: Vec<_> =
        resend.received().into_iter().filter(|request| request.path == "/emails/batch").collect();
    assert_same_request(&batches[0], &batches[1]);
}

#[tokio::test]
async fn one_invalid_address_in_a_batch_fails_alone() {
    let errors = json!([{"index": 1, "message": "Invalid `to` field."}]);
    let answer = respond(200, json!({"data": [{"id": "a"}, {"id": "c"}], "errors": errors}));
    let (app, resend) = app_with_resend(vec![answer]).await;
    app.join_all(&addresses(3)).await;
    app.deliver().await;
    assert_eq!(only(resend.received()).header("x-batch-validation"), "permissive");
    assert_eq!(app.outbox().await, ["sent", "failed", "sent"]);
}

#[tokio::test]
async fn the_doctor_tells_a_sending_key_from_a_wrong_one() {
    let answers = vec![refusal(401, "restricted_api_key"), refusal(403, "invalid_api_key")];
    let (app, _resend) = app_with_resend(answers).await;
    for is_good in [true, false] {
        let findings = doctor::examine(&app.node).await.unwrap();
        let mail = findings.iter().find(|finding| finding.subject == "mail").unwrap();
        assert_eq!(mail.result.is_ok(), is_good, "{:?}", mail.result);
    }
}

async fn app_that_takes_events() -> TestApp {
    let secret = format!("whsec_{}", BASE64.encode(SIGNING_KEY));
    TestApp::with(&[("RESEND_WEBHOOK_SECRET", &secret)]).await
}

async fn report(app: &TestApp, key: &[u8], age: Duration, event: Value) -> Reply {
    let timestamp = (app.clock.now() - age).seconds().to_string();
    let mac = Hmac::<sha2::Sha256>::new_from_slice(key).unwrap();
    let signature = mac.chain_update(format!("msg_1.{timestamp}.{event}")).finalize().into_bytes();
    (app.post("/v1/waitlist/webhooks/resend").json(event))
        .header("svix-id", "msg_1")
        .header("svix-timestamp", &timestamp)
        .header("svix-signature", &format!("v1,{}", BASE64.encode(&signature)))
        .await
}

#[tokio::test]
async fn signed_bounces_and_complaints_suppress_an_address_and_delays_do_not() {
    let app = app_that_takes_events().await;
    let events = [
        ("email.bounced", "Permanent"),
        ("email.complained", ""),
        ("email.suppressed", ""),
        ("email.bounced", "Transient"),
        ("email.delivery_delayed", ""),
    ];
    for (email, (kind, bounce)) in addresses(5).iter().zip(events) {
        let event = json!({"type": kind, "data": {"to": [email], "bounce": {"type": bounce}}});
        for _ in 0..2 {
            report(&app, SIGNING_KEY, SECOND, event.clone()).await.is(200);
        }
    }
    app.join_all(&addresses(5)).await;
    assert_eq!(recipients(&app.deliver().await), ["person3@example.com", "person4@example.com"]);
}

#[tokio::test]
async fn an_event_that_is_forged_old_or_unexpected_changes_nothing() {
    let app = app_that_takes_events().await;
    let event = json!({"type": "email.complained", "data": {"to": [ANN]}});
    report(&app, b"another key", SECOND, event.clone()).await.is(400);
    report(&app, SIGNING_KEY, 6 * MINUTE, event.clone()).await.is(400);
    app.post("/v1/waitlist/webhooks/resend").json(event.clone()).await.is(400);
    let app = app.restart(&[("RESEND_WEBHOOK_SECRET", "")]).await;
    report(&app, b"", SECOND, event).await.is(404);
    assert_eq!(app.rows_in("suppressions").await, 0);
}
