//! What broadcasts and steps say of their mail, through retries, cancelling and pauses.

use super::*;

/// One bulk mail every ten seconds.
const SLOW: Settings = &[("MAIL_RATE", "1/10s"), ("MAIL_BURST", "6")];

fn refuse_ann(app: &TestApp) {
    app.relay.when(|step| step == Step::Recipient(ANN), Act::Refuse("552 5.2.2 Mailbox full"));
}

async fn retry_failed(app: &TestApp) {
    app.owner().await.post("/admin/outbox/retry").form(&[("state", "failed")]).await.is(303);
}

/// Sent and skipped.
async fn step_figures(app: &TestApp) -> Value {
    let step = app.read("/products/launch/sequence").await["steps"][0].take();
    json!([step["sent"], step["skipped"]])
}

/// Sent, failed and skipped.
async fn broadcast_figures(app: &TestApp, route: &str) -> Value {
    let broadcast = app.read(route).await;
    json!([broadcast["sent"], broadcast["failed"], broadcast["skipped"]])
}

async fn order(app: &TestApp, broadcast: &str, order: &str) -> Value {
    let call = app.manage("POST", &format!("{broadcast}/command"));
    call.json(json!({"order": order})).await.is(200).json()
}

#[tokio::test]
async fn a_steps_mail_counts_once_however_often_it_is_retried() {
    let app = TestApp::start().await;
    add_step(&app, "Hello", "1h", json!({})).await;
    app.member(ANN).await;
    refuse_ann(&app);
    app.clock.advance(HOUR);
    for _ in 0..3 {
        app.settle().await;
        assert_eq!(step_figures(&app).await, json!([0, 1]));
        retry_failed(&app).await;
        assert_eq!(step_figures(&app).await, json!([0, 0]));
    }
    app.relay.accept_everything();
    app.settle().await;
    assert_eq!(step_figures(&app).await, json!([1, 0]));
}

#[tokio::test]
async fn a_steps_mail_that_is_cancelled_or_erased_counts_as_skipped() {
    let app = TestApp::start().await;
    add_step(&app, "Hello", "1h", json!({})).await;
    for email in [ANN, BOB] {
        app.member(email).await;
    }
    app.clock.advance(HOUR);
    app.catch_up().await;
    erase_as_owner(&app, BOB).await;
    assert_eq!(step_figures(&app).await, json!([0, 1]));

    let mail = only(app.texts("SELECT id FROM outbox WHERE state = 'queued'").await);
    let owner = app.owner().await;
    for _ in 0..2 {
        owner.post("/admin/outbox/cancel").form(&[("id", &mail)]).await.is(303);
    }
    assert!(app.settle().await.is_empty());
    assert_eq!(step_figures(&app).await, json!([0, 2]));
}

#[tokio::test]
async fn a_finished_broadcasts_mail_is_not_called_skipped_while_it_is_retried() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    refuse_ann(&app);
    let broadcast = app.broadcast(news()).await;
    app.settle().await;
    assert_eq!(broadcast_figures(&app, &broadcast).await, json!([0, 1, 0]));
    retry_failed(&app).await;
    assert_eq!(broadcast_figures(&app, &broadcast).await, json!([0, 0, 0]));
}

#[tokio::test]
async fn a_paused_broadcast_counts_in_no_estimate() {
    let app = TestApp::with(SLOW).await;
    app.fill(10).await;
    let mut draft = news();
    draft["sendAt"] = (app.clock.now() + DAY).to_string().into();
    let later = app.broadcast(draft).await;
    let alone = app.read(&later).await["secondsToSend"].take();
    let idle = app.read("/outbox").await["clearsAt"].take();

    let broadcast = app.broadcast(news()).await;
    app.catch_up().await;
    assert_ne!(app.read(&later).await["secondsToSend"], alone);
    assert_eq!(order(&app, &broadcast, "pause").await["secondsToSend"], Value::Null);
    assert_eq!(app.read(&later).await["secondsToSend"], alone);
    assert_eq!(app.read("/outbox").await["clearsAt"], idle);
    app.owner().await.open("/admin/outbox?state=queued").await.says("No email is waiting");

    assert_eq!(order(&app, &broadcast, "resume").await["secondsToSend"], alone);
    assert_eq!(app.settle().await.len(), 1);
}

#[tokio::test]
async fn mail_of_a_paused_step_waits_outside_the_queue_even_when_it_is_retried() {
    let app = TestApp::start().await;
    let step = add_step(&app, "Hello", "1h", json!({})).await;
    app.member(ANN).await;
    refuse_ann(&app);
    app.clock.advance(HOUR);
    app.settle().await;
    app.member(BOB).await;
    app.clock.advance(HOUR);
    app.catch_up().await;

    app.manage("PATCH", &step).json(json!({"on": false})).await.is(200);
    retry_failed(&app).await;
    app.owner().await.open("/admin/outbox?state=queued").await.says("No email is waiting");
    app.relay.accept_everything();
    app.manage("PATCH", &step).json(json!({"on": true})).await.is(200);
    assert_eq!(recipients(&app.settle().await), [ANN, BOB]);
    assert_eq!(step_figures(&app).await, json!([2, 0]));
}
