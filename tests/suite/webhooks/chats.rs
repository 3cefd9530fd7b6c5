//! Slack and Discord under Notifications, and the digests that endpoints get.

use actions::campaigns::digest;

use super::*;

const ANN: &str = "ann@example.com";

const NEW: &str = "/admin/notifications/chats/new";
/// Noon in UTC on Friday, 1 January 2027.
const FRIDAY_NOON: i64 = 1_798_804_800_000;

async fn connecting(owner: &Browser, receiver: &Receiver, format: &str) -> Form {
    owner.open(NEW).await.form("Connect").with("url", receiver.url()).with("chat", format)
}

async fn send_digests_after(app: &TestApp, wait: Duration) {
    app.clock.advance(wait);
    digest::step(&app.node).await.unwrap();
    drain(app).await;
}

#[tokio::test]
async fn a_chat_is_connected_tested_and_listed_apart_from_webhooks() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(200).await);
    let form = connecting(&owner, &receiver, "slack").await.with("name", "#launch");
    form.clone().with("chat", "").submit().await.is(400).says("not a webhook URL of Slack");
    form.clone().with("chat", "irc").submit().await.is(400).says("Use slack or discord");
    form.clone().with("events", "").submit().await.is(400).says("Choose an event, or a digest");
    let chat = form.submit().await.says("All products · 4 events");
    chat.press("Send test message").await.says("The test was sent");
    app.member(ANN).await;
    drain(&app).await;
    let texts = Vec::from_iter(receiver.payloads().into_iter().map(|it| it["text"].clone()));
    let confirmed = format!("{ANN} confirmed, and is number 1 on the launch waitlist.");
    assert_eq!(texts, ["This is a test from your waitlist.", &confirmed]);

    let webhook = Endpoint::add(&owner, receiver.url(), &[("name", "Our CRM")]).await;
    owner.open("/admin/notifications").await.says("#launch").never_says("Our CRM");
    owner.open("/admin/webhooks").await.says("Our CRM").never_says("#launch");
    let id = token_in(chat.url.path());
    let delivery = app.texts("SELECT id FROM webhook_deliveries").await.remove(0);
    for rest in ["", "?state=failed", "/settings", &format!("/deliveries/{delivery}")] {
        let page = owner.open(&format!("/admin/webhooks/{id}{rest}")).await.is(200);
        assert_eq!(page.url.as_str(), format!("{}{rest}", chat.url));
    }
    let misplaced = format!("/admin/notifications/chats/{}/settings", token_in(&webhook.page));
    assert_eq!(owner.get(&misplaced).await.location(), webhook.at("settings"));

    let question = owner.open(&format!("{}/delete", chat.url)).await;
    question.press("Delete for good").await.says("No channel is connected");
}

#[tokio::test]
async fn saving_a_chat_that_gets_every_event_keeps_them_all() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(200).await);
    let new = json!({"url": receiver.url(), "chat": "discord"});
    let id = app.manage("POST", "/webhooks").json(new).await.is(201).json()["id"].clone();
    let id = id.as_str().unwrap();
    owner.open(&format!("/admin/webhooks/{id}/settings")).await.press("Save").await.says("Saved.");
    let renamed = app.manage("PATCH", &format!("/webhooks/{id}")).json(json!({"name": "A"})).await;
    let saved = renamed.is(200).json();
    assert_eq!((&saved["chat"], &saved["nextDigestAt"]), (&json!("discord"), &Value::Null));
    assert!(saved["events"].as_array().unwrap().contains(&json!("contest.cancelled")));
}

#[tokio::test]
async fn a_chat_gets_the_digest_of_its_product_once_from_two_nodes() {
    let products = [ALLOW_PRIVATE, &[("WAITLIST_PRODUCTS", "launch,secret")]].concat();
    let app = TestApp::at(FRIDAY_NOON, &products).await;
    let (other, receiver) = (app.another_node(&[]).await, Receiver::answering(200).await);
    let form = connecting(&app.owner().await, &receiver, "discord").await.with("events", "");
    let form = form.with("digest", "daily").with("product", "launch");
    form.submit().await.says("daily digest, next on 2 Jan, 08:00");
    app.member_with(json!({"email": ANN, "source": {"utm_source": "@everyone"}})).await;

    app.clock.advance(20 * HOUR);
    let (first, second) = tokio::join!(digest::step(&app.node), digest::step(&other.node));
    assert!(first.is_ok() && second.is_ok());
    send_digests_after(&app, HOUR).await;
    let message = only(receiver.payloads());
    let text = message["content"].as_str().unwrap();
    for part in ["## Your waitlist yesterday\n**Launch**\n", r"Joined\: 1.", r"\@everyone (1)"] {
        assert!(text.contains(part), "{text}");
    }
    assert!(!text.contains("Secret") && !text.contains("trouble"), "{text}");
}

#[tokio::test]
async fn a_weekly_digest_follows_the_time_zone_and_does_not_pile_up_while_it_is_off() {
    let app = TestApp::at(FRIDAY_NOON, ALLOW_PRIVATE).await;
    let receiver = Receiver::answering(200).await;
    let add = async |events: Value| {
        app.manage("POST", "/webhooks").json(json!({"url": receiver.url(), "events": events})).await
    };
    add(json!(["digest.daily", "digest.weekly"])).await.is(400).has("not both");
    assert!(add(json!([])).await.is(201).json()["nextDigestAt"].is_null());
    let added = add(json!(["digest.weekly"])).await.is(201).json();
    assert_eq!(added["nextDigestAt"], "2027-01-04T08:00:00Z");
    let route = format!("/webhooks/{}", added["id"].as_str().unwrap());

    let zone = [("zone", "Asia/Tokyo")];
    app.owner().await.post("/admin/time-zone").form(&zone).await.is(303);
    send_digests_after(&app, 59 * HOUR - SECOND).await;
    assert!(receiver.received().is_empty());
    send_digests_after(&app, SECOND).await;
    let event = only(receiver.payloads());
    assert_eq!(event["type"], "digest.weekly");
    assert_eq!(event["data"]["lines"][0], json!({"text": "There is no trouble with email."}));

    app.manage("PATCH", &route).json(json!({"on": false})).await.is(200);
    send_digests_after(&app, days(20)).await;
    app.manage("PATCH", &route).json(json!({"on": true})).await.is(200);
    send_digests_after(&app, SECOND).await;
    assert_eq!(receiver.received().len(), 1);
    send_digests_after(&app, DAY).await;
    assert_eq!(receiver.received().len(), 2);
}

#[tokio::test]
async fn a_digest_masks_only_the_codes_of_its_own_products() {
    let products = [ALLOW_PRIVATE, &[("WAITLIST_PRODUCTS", "launch,secret")]].concat();
    let app = TestApp::at(FRIDAY_NOON, &products).await;
    let receiver = Receiver::answering(200).await;
    let form = connecting(&app.owner().await, &receiver, "discord").await.with("events", "");
    form.with("digest", "daily").with("product", "launch").submit().await.is(200);
    for (product, code) in [("launch", "zebrafish"), ("secret", "podcasts")] {
        let route = format!("/products/{product}/codes");
        app.manage("POST", &route).json(json!({"code": code, "uses": 5})).await.is(201);
        let email = format!("{product}@example.com");
        app.member_with(
            json!({"email": email, "product": "launch", "source": {"utm_source": code}}),
        )
        .await;
    }
    send_digests_after(&app, 21 * HOUR).await;
    let text = only(receiver.payloads()).to_string();
    assert!(text.contains("podcasts") && !text.contains("zebrafish"), "{text}");
}
