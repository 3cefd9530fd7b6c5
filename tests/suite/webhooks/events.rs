//! What is sent, and to whom.

use actions::privacy::purge as entry_purge;

use super::*;

#[tokio::test]
async fn a_join_and_its_confirmation_arrive_signed() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(204).await);
    let endpoint = Endpoint::add(&owner, receiver.url(), &[]).await;
    let ann = app.member("Ann@example.com").await;
    drain(&app).await;

    let (id, now) = (app.entry_id(&ann.email).await, app.clock.now().to_string());
    let joined = json!({"entry_id": id, "email": ann.email, "product": "launch", "answers": {}, "source": null, "locale": null, "tags": []});
    let mut confirmed = joined.clone();
    (confirmed["position"], confirmed["referral_code"]) = (1.into(), ann.code.into());
    let expected = [
        json!({"type": "waitlist.joined", "timestamp": now, "data": joined}),
        json!({"type": "waitlist.confirmed", "timestamp": now, "data": confirmed}),
    ];
    assert_eq!(receiver.payloads(), expected);
    for request in receiver.received() {
        assert_eq!(request.header("content-type"), "application/json");
        assert!(endpoint.signed(&request));
        assert!(
            !endpoint.signed(&Received { body: request.body.replace("Ann", "Bob"), ..request })
        );
    }
}

#[tokio::test]
async fn an_endpoint_gets_only_its_events_and_its_product() {
    let app = TestApp::with(&[ALLOW_PRIVATE[0], ("WAITLIST_PRODUCTS", "launch,other")]).await;
    let owner = app.owner().await;
    let (some, other) = (Receiver::answering(200).await, Receiver::answering(200).await);
    let events = [("events", "waitlist.referral_credited"), ("events", "waitlist.left")];
    Endpoint::add(&owner, some.url(), &events).await;
    Endpoint::add(&owner, other.url(), &[("product", "other")]).await;

    let ann = app.member("ann@example.com").await;
    let bob = app.friend_of(&ann, "bob@example.com").await;
    app.leave(&bob).await;
    app.join_with(json!({"email": "cy@example.com", "product": "other"})).await.is(202);
    drain(&app).await;

    assert_eq!(some.types(), ["waitlist.referral_credited", "waitlist.left"]);
    let credit = &some.payloads()[0]["data"];
    assert_eq!((&credit["email"], &credit["referrals"]), (&json!(ann.email), &json!(1)));
    assert_eq!(credit["friend_id"], app.entry_id(&bob.email).await);
    assert_eq!(only(other.payloads())["data"]["email"], "cy@example.com");

    app.execute("DELETE FROM entries WHERE product = 'other'").await;
    app.execute("DELETE FROM products WHERE slug = 'other'").await;
    purge(&app).await;
    assert_eq!(app.rows_in("webhook_endpoints").await, 1);
    assert_eq!(app.rows_in("webhook_deliveries").await, 2);
}

#[tokio::test]
async fn a_reward_is_named() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(200).await);
    app.patch(json!({"rewards": [{"referrals": 1, "title": "Stickers"}]})).await.is(200);
    Endpoint::add(&owner, receiver.url(), &[("events", "waitlist.reward_reached")]).await;
    let ann = app.member("ann@example.com").await;
    app.friend_of(&ann, "bob@example.com").await;
    drain(&app).await;
    let reward = &only(receiver.payloads())["data"];
    assert_eq!((&reward["email"], &reward["reward"]), (&json!(ann.email), &json!("Stickers")));
}

#[tokio::test]
async fn erasure_clears_the_address_from_the_queue_and_the_log() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(200).await);
    let events = [("events", "waitlist.joined"), ("events", "waitlist.confirmed")];
    let endpoint = Endpoint::add(&owner, receiver.url(), &events).await;
    let link = app.pending("ann@example.com").await;
    drain(&app).await;
    let ann = app.confirm("ann@example.com", &link).await;
    owner.get(&endpoint.page).await.has(&ann.email);

    app.erase(&ann).await;
    assert!(!app.everything_stored().await.contains(&ann.email));
    owner.get(&endpoint.page).await.is(200).lacks(&ann.email);
    drain(&app).await;
    let confirmed = &receiver.payloads()[1]["data"];
    assert_eq!((confirmed.get("email"), &confirmed["position"]), (Some(&Value::Null), &json!(1)));
}

#[tokio::test]
async fn the_erased_event_holds_only_the_id() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(200).await);
    Endpoint::add(&owner, receiver.url(), &[("events", "waitlist.erased")]).await;
    let ann = app.member("ann@example.com").await;
    let id = app.entry_id(&ann.email).await;
    app.erase(&ann).await;
    drain(&app).await;
    assert_eq!(only(receiver.payloads())["data"], json!({"entry_id": id}));
}

#[tokio::test]
async fn purging_an_unconfirmed_entry_clears_its_address() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(500).await);
    Endpoint::add(&owner, receiver.url(), &[]).await;
    app.pending("ann@example.com").await;
    drain(&app).await;
    app.clock.advance(days(31));
    entry_purge::step(&app.node).await.unwrap();

    assert!(!app.everything_stored().await.contains("ann@example.com"));
    drain(&app).await;
    assert_eq!(receiver.received()[1].json()["data"]["email"], Value::Null);
}

#[tokio::test]
async fn racing_nodes_send_each_event_once() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(200).await);
    Endpoint::add(&owner, receiver.url(), &[]).await;
    let other = app.another_node(&[]).await;
    app.join_all(&addresses(60)).await;
    tokio::join!(drain(&app), drain(&other));
    assert_eq!(receiver.received().len(), 60);
    assert_eq!(states(&app).await, ["delivered"; 60]);
}

async fn check_alerts(nodes: &[&TestApp]) {
    for checked in join_all(nodes.iter().map(|app| webhook_worker::check_alerts(&app.node))).await {
        checked.unwrap();
    }
    drain(nodes[0]).await;
}

#[tokio::test]
async fn paused_mail_raises_one_alert_for_each_episode() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(200).await);
    Endpoint::add(&owner, receiver.url(), &[("events", "mail.paused"), ("product", "launch")])
        .await;
    let nodes = [&app, &app.another_node(&[]).await];

    // The second pause follows the first too closely to be news.
    for (email, calm, alerts) in [("a", MINUTE, 1), ("b", HOUR, 1), ("c", HOUR, 2)] {
        app.relay.when(|_| true, Act::Refuse("535 5.7.8 Bad credentials"));
        app.join(&format!("{email}@example.com")).await.is(202);
        app.deliver().await;
        check_alerts(&nodes).await;
        app.clock.advance(HOUR);
        check_alerts(&nodes).await;
        assert_eq!(receiver.types(), vec!["mail.paused"; alerts]);

        app.relay.accept_everything();
        only(app.deliver().await);
        app.clock.advance(calm);
        check_alerts(&nodes).await;
    }
    let alert = &receiver.payloads()[0]["data"];
    assert!(alert["reason"].as_str().unwrap().contains("Bad credentials"), "{alert}");
}

#[tokio::test]
async fn late_confirmations_raise_one_alert() {
    for (rate, waited, reason) in [
        ("1/60s", Duration::ZERO, "A new confirmation could wait 11 minutes."),
        ("off", 6 * MINUTE, "12 confirmations are waiting, the oldest for 6 minutes."),
    ] {
        let app =
            TestApp::with(&[ALLOW_PRIVATE[0], ("MAIL_RATE", rate), ("MAIL_BURST", "1")]).await;
        let receiver = Receiver::answering(200).await;
        Endpoint::add(&app.owner().await, receiver.url(), &[("events", "mail.backed_up")]).await;
        app.join_all(&addresses(2)).await;
        check_alerts(&[&app]).await;
        app.join_all(&addresses(12)).await;
        app.clock.advance(waited);
        check_alerts(&[&app, &app]).await;
        assert_eq!(only(receiver.payloads())["data"], json!({"reason": reason, "waiting": 12}));
    }
}

#[tokio::test]
async fn a_mail_tool_hears_of_opt_outs_and_rejections_with_the_person_as_they_are_at_delivery() {
    let (app, owner) = start().await;
    let ann = app.member_with(json!({"email": "ann@example.com", "locale": "de", "answers": {"a": 1}, "source": {"utm_source": "blog"}})).await;
    let receiver = Receiver::answering(500).await;
    let endpoint = Endpoint::add(&owner, receiver.url(), &[]).await;
    for action in ["stop-updates", "stop-updates", "resume-updates"] {
        app.act(&ann, action).await;
    }
    for change in [
        json!({"action": "reject"}),
        json!({"action": "reinstate"}),
        json!({"action": "tag", "tag": "vip"}),
    ] {
        app.change_all(json!({}), change).await;
    }
    app.relay.when(|step| matches!(step, Step::Recipient(_)), Act::Refuse("550 5.1.1 unknown"));
    app.act(&ann, "data-link").await;
    app.settle().await;
    drain(&app).await;
    assert_eq!(
        receiver.types(),
        ["unsubscribed", "resubscribed", "rejected", "returned", "suppressed"]
            .map(|kind| format!("waitlist.{kind}"))
    );
    let person = |payload: &Value| {
        json!(["answers", "source", "locale", "tags"].map(|name| &payload["data"][name]))
    };
    assert_eq!(
        person(&receiver.payloads()[0]),
        json!([{"a": 1}, {"utm_source": "blog"}, "de", ["vip"]])
    );

    app.change_all(json!({}), json!({"action": "erase"})).await;
    receiver.answer(200);
    app.clock.advance(HOUR);
    drain(&app).await;
    assert_eq!(person(&receiver.payloads()[1]), json!([null, null, null, []]));
    let log = app.read(&endpoint.at("deliveries").replace("/admin", "")).await;
    let tried = log["deliveries"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["event"] == "waitlist.rejected")
        .unwrap();
    assert_eq!(
        [0, 1].map(|index| &tried["history"][index]["outcome"].as_str().unwrap()[..3]),
        ["500", "200"]
    );
}
