//! The console's pages.

use std::collections::HashSet;

use super::*;

fn deliveries_on(page: &Reply) -> Vec<String> {
    page.attributes("href").into_iter().filter(|link| link.contains("/deliveries/")).collect()
}

#[tokio::test]
async fn bad_settings_are_named_and_kept_in_the_form() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(200).await);
    let form =
        [("url", "ftp://127.0.0.1/"), ("events", "joined"), ("product", "no"), ("name", "<i>")];
    let refused = owner.post("/admin/webhooks").form(&form).await.is(400);
    let refused = refused.has("starts with https://").has("“joined” is not an event");
    refused.has("no such product").has("ftp://127.0.0.1/").lacks("<i>");
    let long = format!("{}/{}", receiver.url(), "a".repeat(2000));
    owner.post("/admin/webhooks").form(&[("url", &long)]).await.is(400).has("the limit is 2000");

    let add = async |_| owner.post("/admin/webhooks").form(&[("url", receiver.url())]).await;
    let mut replies = join_all((0..21).map(add)).await;
    replies.retain(|reply| reply.status != 303);
    only(replies).is(400).has("20 endpoints, which is the limit");
    assert_eq!(app.rows_in("webhook_endpoints").await, 20);
    owner.get("/admin/webhooks/nonsense").await.is(404);
}

#[tokio::test]
async fn a_secret_is_shown_once_and_a_replaced_one_signs_for_another_day() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(200).await);
    let old = Endpoint::add(&owner, receiver.url(), &[]).await;
    let new = Endpoint::shown_on(&owner.post(&old.at("secret")).followed().await.is(200));
    assert_ne!(old.secret, new.secret);
    for page in ["/admin/webhooks", &new.page, &new.at("settings")] {
        owner.get(page).await.is(200).lacks("whsec_");
    }
    owner.post(&new.at("test")).await.is(303);
    let request = only(receiver.received());
    assert!(old.signed(&request) && new.signed(&request));

    app.clock.advance(DAY);
    owner.post(&new.at("test")).await.is(303);
    assert!(!receiver.received()[1].header("webhook-signature").contains(' '));
}

#[tokio::test]
async fn a_test_event_shows_its_answer_at_once_and_is_not_retried() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(410).await);
    let endpoint = Endpoint::add(&owner, receiver.url(), &[("events", "waitlist.left")]).await;
    owner.follow(owner.post(&endpoint.at("test")).await).await.has("410 Gone");
    assert_eq!(receiver.types(), ["webhook.test"]);
    assert_eq!(states(&app).await, ["failed"]);
    owner.get(&endpoint.page).await.lacks("is off");
}

#[tokio::test]
async fn neither_a_viewer_nor_the_audit_log_sees_a_whole_url() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(404).await);
    let url = format!("{}/hush?hush", receiver.url().replace("//", "//hush:hush@"));
    let endpoint = Endpoint::add(&owner, &url, &[]).await;
    let test = owner.post(&endpoint.at("test")).await.location().to_owned();
    owner.get(&test).await.has("hush");
    owner.get(&endpoint.at("settings")).await.has(&url);

    app.execute("UPDATE admins SET role = 'viewer'").await;
    for page in ["/admin/webhooks", &endpoint.page, &test] {
        owner.get(page).await.is(200).has(receiver.url()).lacks("hush").lacks("Replay");
    }
    owner.get(&endpoint.at("settings")).await.is(403).lacks("hush");
    owner.post(&endpoint.at("test")).await.is(403);
    assert!(!app.texts("SELECT deed FROM audit_log").await.concat().contains("hush"));
}

#[tokio::test]
async fn the_log_pages_through_every_state_and_replays_under_the_same_id() {
    let (app, owner) = start().await;
    let receiver = StandIn::start(|request| {
        respond(if request.body.contains("person1") { 500 } else { 200 }, json!({}))
    });
    let receiver = receiver.await;
    let endpoint = Endpoint::add(&owner, &receiver.url, &[]).await;
    app.join_all(&addresses(60)).await;
    drain(&app).await;

    let first = owner.get(&endpoint.page).await;
    let older = first.attributes("href").into_iter().find(|link| link.contains("cursor="));
    let second = owner.get(&format!("{}{}", endpoint.page, older.unwrap())).await.lacks("Older");
    let links = [deliveries_on(&first), deliveries_on(&second)].concat();
    assert_eq!((links.len(), HashSet::<&String>::from_iter(&links).len()), (60, 60));
    let queued = owner.get(&format!("{}?state=queued", endpoint.page)).await;
    assert_eq!(deliveries_on(&queued).len(), 11);

    let id = token_in(&links[59]);
    owner.get(&links[59]).await.has("200 OK").has("@example.com");
    owner.post(&endpoint.at("replay")).form(&[("delivery", id)]).await.is(303);
    drain(&app).await;
    assert_eq!(only(receiver.received().split_off(60)).header("webhook-id"), format!("msg_{id}"));

    owner.post(&endpoint.at("replay")).form(&[("state", "queued")]).await.is(303);
    drain(&app).await;
    assert_eq!(receiver.received().len(), 61 + 11);
}

#[tokio::test]
async fn the_log_is_kept_for_thirty_days() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(200).await);
    Endpoint::add(&owner, receiver.url(), &[]).await;
    for (email, age) in [("ann@example.com", DAY), ("bob@example.com", days(29))] {
        app.join(email).await.is(202);
        drain(&app).await;
        app.clock.advance(age);
    }
    purge(&app).await;
    let kept = app.texts("SELECT entry_id FROM webhook_deliveries").await;
    assert_eq!(kept, [app.entry_id("bob@example.com").await]);
}

#[tokio::test]
async fn every_change_is_audited_and_deleting_ends_the_deliveries() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(200).await);
    let endpoint = Endpoint::add(&owner, receiver.url(), &[]).await;
    let settings = [("url", receiver.url()), ("name", "CRM"), ("events", "waitlist.joined")];
    let saved = owner.post(&endpoint.at("settings")).form(&settings).await;
    owner.follow(saved).await.has("CRM").has("waitlist.joined");
    app.join("ann@example.com").await.is(202);
    for action in ["switch", "secret", "test", "replay", "delete"] {
        assert!(owner.post(&endpoint.at(action)).await.status < 400, "{action}");
    }
    drain(&app).await;
    purge(&app).await;
    assert_eq!(receiver.types(), ["webhook.test"]);
    assert_eq!(app.rows_in("webhook_deliveries").await, 0);

    let deeds =
        app.texts("SELECT deed FROM audit_log WHERE deed LIKE '%webhook%' ORDER BY id").await;
    let verbs: Vec<_> = deeds.iter().map(|deed| deed.split(' ').next().unwrap()).collect();
    assert_eq!(verbs, ["Added", "Changed", "Switched", "Replaced", "Sent", "Replayed", "Deleted"]);
}

#[tokio::test]
async fn a_delivery_that_failed_and_will_be_tried_again_says_so() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(500).await);
    let endpoint = Endpoint::add(&owner, receiver.url(), &[]).await;
    app.join("ann@example.com").await.is(202);
    drain(&app).await;
    owner
        .open(&endpoint.page)
        .await
        .says("Failed, will retry")
        .says("Waiting 1")
        .says("Given up 0");
}
