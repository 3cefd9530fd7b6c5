//! Several providers: their order, and one taking over from another.

use std::collections::HashSet;

use super::{ANN, at_recipient, news};
use crate::support::*;

const DOWN: Act = Act::Refuse("421 4.3.2 Going down");

#[tokio::test]
async fn the_next_takes_over_at_once_and_the_first_comes_back_by_itself() {
    let app = TestApp::start().await;
    let other = app.another_node(&[]).await;
    let (spare, _) = other.connect_relay(json!({})).await;
    app.join(ANN).await.is(202);
    assert_eq!((app.deliver().await.len(), spare.accepted().len()), (1, 0));

    app.relay.script(|_| DOWN);
    app.join_all(&addresses(30)).await;
    app.deliver().await;
    assert_eq!(HashSet::<_>::from_iter(recipients(&spare.accepted())).len(), 30);
    assert_eq!(spare.accepted().len(), 30);
    assert!(app.read("/outbox").await["paused"].is_null());
    app.owner().await.open("/admin/mail").await.says("one provider is failing").says("Going down");

    app.relay.accept_everything();
    app.clock.advance(5 * SECOND);
    app.join("bob@example.com").await.is(202);
    assert_eq!(only(app.deliver().await).to, "bob@example.com");
    assert!(app.read("/mail-providers").await["providers"][0]["problem"].is_null());
}

#[tokio::test]
async fn mail_that_one_provider_turns_down_or_leaves_hanging_goes_to_the_next() {
    let never_greets: fn(Step) -> bool = |step| step == Step::Greeting;
    for (step, act) in [
        (at_recipient as fn(Step) -> bool, Act::Refuse("451 4.3.0 Later")),
        (at_recipient, Act::Refuse("550 Administrative prohibition")),
        (at_recipient, Act::Refuse("454 Throttling failure: Daily message quota exceeded")),
        (at_recipient, Act::Stall),
        (never_greets, Act::Stall),
    ] {
        let app = TestApp::with(&[("MAIL_TIMEOUT_SECONDS", "2")]).await;
        let (spare, _) = app.connect_relay(json!({})).await;
        app.relay.when(step, act);
        app.join_all(&addresses(20)).await;
        app.deliver().await;
        assert_eq!((spare.accepted().len(), app.rows_in("suppressions").await), (20, 0), "{act:?}");
    }
}

#[tokio::test]
async fn senders_that_a_stalled_provider_holds_do_not_keep_mail_from_the_next() {
    let app = TestApp::with(&[("MAIL_TIMEOUT_SECONDS", "45")]).await;
    let (spare, _) = app.connect_relay(json!({})).await;
    app.relay.when(|step| matches!(step, Step::Message(_)), Act::Stall);
    app.join_all(&addresses(20)).await;
    tokio::select! {
        _ = app.deliver() => panic!("the first provider did not stall"),
        () = eventually("the rest leave", async || spare.accepted().len() >= 12) => {}
    }
    assert_eq!(
        app.rows_in("outbox WHERE attempts > 1").await,
        0,
        "the stalled sends had not ended"
    );
}

#[tokio::test]
async fn each_carries_only_the_mail_that_it_is_for() {
    let app = TestApp::with(&[("SMTP_URL", ""), ("MAIL_BULK_FROM", "news@news.example.com")]).await;
    let (bulk, _) = app.connect_relay(json!({"carries": "bulk"})).await;
    app.fill(3).await;
    app.join(ANN).await.is(202);
    app.broadcast(news()).await;
    app.send_for(2, SECOND).await;
    assert_eq!(
        app.read("/outbox").await["paused"],
        "Every provider is set to carry only bulk mail."
    );

    let (awaited, _) = app.connect_relay(json!({"carries": "awaited"})).await;
    app.broadcast(news()).await;
    app.send_for(2, SECOND).await;
    let (confirmation, broadcasts) = (only(awaited.accepted()), bulk.accepted());
    assert_eq!((&*confirmation.to, broadcasts.len()), (ANN, 6));
    assert_eq!(confirmation.header("List-Id"), "");
    assert!(confirmation.header("From").contains("hello@example.com"));
    assert_eq!(broadcasts[0].header("List-Id"), "<launch.waitlist.news.example.com>");
    assert!(broadcasts[0].header("From").contains("news@news.example.com"));
}

#[tokio::test]
async fn only_bulk_mail_goes_on_postmarks_broadcast_stream() {
    let app = TestApp::with(&[("MAIL_BULK_STREAM", "broadcast")]).await;
    app.member(ANN).await;
    app.broadcast(news()).await;
    app.settle().await;
    let streams =
        app.relay.accepted().into_iter().map(|letter| letter.header("X-PM-Message-Stream"));
    assert_eq!(Vec::from_iter(streams), ["", "", "broadcast"]);
}

#[tokio::test]
async fn a_batch_that_may_have_arrived_stays_with_its_provider_and_holds_up_nobody() {
    let mut answers = [500, 429].into_iter();
    let resend = StandIn::start(move |_| respond(answers.next().unwrap_or(200), json!({}))).await;
    let app =
        TestApp::with(&[("RESEND_API_KEY", "re_key"), ("RESEND_BASE_URL", &resend.url)]).await;
    let (spare, _) = app.connect_relay(json!({})).await;
    app.join_all(&addresses(5)).await;
    app.deliver().await;
    app.join(ANN).await.is(202);
    app.send_for(4, 10 * SECOND).await;

    assert_eq!(recipients(&spare.accepted()), [ANN]);
    let requests = resend.received();
    let keys =
        HashSet::<_>::from_iter(requests.iter().map(|it| (it.header("idempotency-key"), &it.body)));
    assert_eq!((requests.len(), keys.len()), (3, 1));
    assert_eq!(app.outbox().await, ["sent"; 6]);
}

#[tokio::test]
async fn a_batch_that_surely_did_not_arrive_goes_to_the_next() {
    let resend = StandIn::start(|_| respond(403, json!({"name": "invalid_api_key"}))).await;
    let app =
        TestApp::with(&[("RESEND_API_KEY", "re_key"), ("RESEND_BASE_URL", &resend.url)]).await;
    let (spare, _) = app.connect_relay(json!({})).await;
    app.join_all(&addresses(5)).await;
    app.deliver().await;
    assert_eq!((resend.received().len(), spare.accepted().len()), (1, 5));
}

#[tokio::test]
async fn a_public_server_without_a_provider_keeps_its_mail_and_says_so() {
    let app =
        TestApp::with(&[("SMTP_URL", ""), ("WAITLIST_BASE_URL", "https://list.example")]).await;
    app.post("/waitlist/launch").form(&[("email", ANN)]).await.is(200).has("held up");
    app.send_for(3, days(4)).await;
    assert_eq!(
        app.read("/outbox").await,
        json!({"waiting": 1, "paused": "No mail provider is connected.", "bulkPaused": null, "clearsAt": null})
    );
    app.owner().await.open("/admin/mail").await.says("1 email is kept").says("Connect a provider");

    let (relay, _) = app.connect_relay(json!({})).await;
    app.deliver().await;
    app.post(&only(relay.accepted()).link("/confirm/")).await.is(303);
    assert_eq!(app.count("confirmed").await, 1);
}

#[tokio::test]
async fn the_api_adds_orders_changes_and_removes_them_and_shows_no_credential() {
    let app = TestApp::start().await;
    app.relay.when(|step| step == Step::Login, Act::Refuse("535 No, hunter2secret is wrong"));
    let url = format!("smtp://someone:hunter2secret@{}", app.relay.address);
    let body = json!({"name": "Second", "smtpUrl": url, "rate": "5/1s", "burst": 7, "quota": "100/1d,3000/30d"});
    let created = app
        .manage("POST", "/mail-providers")
        .json(body)
        .await
        .is(201)
        .has("refused the login")
        .lacks("hunter2");
    let route = format!("/mail-providers/{}", created.json()["id"].as_str().unwrap());
    let (_third, third) = app.connect_relay(json!({"name": "Third"})).await;

    app.manage("PATCH", &third).json(json!({"place": 1})).await.is(200);
    app.manage("PATCH", &route).json(json!({"quota": "50/1h"})).await.is(200);
    let listed =
        app.manage("GET", "/mail-providers").await.lacks("hunter2").lacks("someone").json();
    let names = listed["providers"].as_array().unwrap().iter().map(|it| &it["name"]);
    assert_eq!(json!(Vec::from_iter(names)), json!(["127.0.0.1", "Third", "Second"]));
    let second = &listed["providers"][2];
    assert_eq!(
        json!([second["rate"], second["burst"], second["quotas"]]),
        json!(["5/1s", 7, [{"mails": 50, "seconds": 3600, "used": 0}]])
    );

    for (wrong, field) in [
        (json!({"name": "X"}), "smtpUrl"),
        (json!({"smtpUrl": url}), "name"),
        (json!({"name": "X", "smtpUrl": url, "resendKey": "re_1"}), "smtpUrl"),
        (json!({"name": "X", "smtpUrl": "http://127.0.0.1"}), "smtpUrl"),
        (json!({"name": "X", "smtpUrl": url, "quota": "lots"}), "quota"),
        (json!({"name": "X", "smtpUrl": url, "rate": "0/1s"}), "rate"),
        (json!({"name": "X", "smtpUrl": url, "burst": 0}), "burst"),
    ] {
        let refused =
            app.manage("POST", "/mail-providers").json(wrong).await.is(400).lacks("hunter2");
        assert_eq!(refused.json()["errors"][0]["field"], field);
    }
    app.manage("DELETE", &route).await.is(204);
    app.manage("DELETE", &route).await.is(404);
    assert!(!app.everything_stored().await.contains("hunter2"));
}

#[test]
fn a_password_in_the_clear_is_warned_of_unless_it_stays_on_the_machine() {
    let warns = |url: &'static str| {
        let config =
            config::Config::read(&|name| (name == "SMTP_URL").then(|| url.into())).unwrap();
        config.warnings().concat().contains("unencrypted")
    };
    assert!(warns("smtp://user:password@mail.example?tls=none"));
    assert!(
        !warns("smtp://user:password@mail.example")
            && !warns("smtp://user:password@127.0.0.1")
            && !warns("smtp://mail.example")
    );
}

#[tokio::test]
async fn a_test_that_waits_for_one_provider_does_not_keep_another_from_coming_back() {
    let app = TestApp::with(&[("SMTP_URL", "")]).await;
    let (first, route) = app.connect_relay(json!({})).await;
    let (second, _) = app.connect_relay(json!({})).await;
    let test = json!({"email": ANN, "provider": token_in(&route)});
    first.script(|_| DOWN);
    second.script(|_| DOWN);
    app.manage("POST", "/outbox/test").json(test).await.is(202);
    app.manage("POST", "/outbox/test").json(json!({"email": "bob@example.com"})).await.is(202);
    app.send_for(2, SECOND).await;
    second.accept_everything();
    app.send_for(4, 10 * SECOND).await;
    assert_eq!(recipients(&second.accepted()), ["bob@example.com"]);
}

#[tokio::test]
async fn a_provider_that_puts_off_everyone_is_not_said_to_be_sending() {
    let app = TestApp::start().await;
    app.relay.when(at_recipient, Act::Refuse("451 4.3.0 Temporary lookup failure"));
    app.join_all(&addresses(6)).await;
    app.deliver().await;
    let owner = app.owner().await;
    owner.open("/admin/mail").await.says("Email is delayed").says("See the outbox");
    owner.open("/admin/outbox").await.says("Email is delayed").never_says("See the outbox");
    app.relay.accept_everything();
    app.send_for(2, MINUTE).await;
    owner.open("/admin/mail").await.says("Email is working");
}
