//! The place that a ticket holds where the order is that of joining.

use super::{ANN, BOB, CY, by_joining};
use crate::support::*;

#[tokio::test]
async fn every_new_product_goes_by_joining() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "named,*")]).await;
    app.join_with(json!({"email": ANN, "product": "typed"})).await.is(202);
    for slug in ["named", "typed"] {
        assert_eq!(app.read(&format!("/products/{slug}")).await["order"], "joined");
    }
    let form = app.owner().await.open("/admin/products").await.form("Create product");
    form.with("name", "Made").submit().await;
    assert_eq!(app.read("/products/made").await["order"], "joined");
    assert_eq!(
        app.manage("POST", "/products").json(json!({"name": "Other"})).await.json()["order"],
        "joined"
    );
}

#[tokio::test]
async fn whoever_joined_first_goes_first_and_the_page_of_whoever_they_pass_says_so() {
    let app = by_joining().await;
    app.ticket(ANN).await;
    let bob = app.member(BOB).await;
    app.status_page(&bob).await.has("#1").lacks("has gone ahead of you");
    let ann = app.confirm_by_mail(ANN).await;
    let status = app.status(&ann).await;
    assert_eq!([&status["position"], &status["rank"]], [2, 1]);
    app.status_page(&bob).await.has("#2").has("Someone who joined before you has confirmed since");
    app.status_page(&ann).await.lacks("has gone ahead of you").lacks("number 2");
    assert!(app.relay.accepted().last().unwrap().subject().starts_with("You are number 1 "));
}

#[tokio::test]
async fn a_change_of_order_affects_later_joins_only() {
    let app = TestApp::start().await;
    app.patch(json!({"order": "confirmed"})).await.is(200);
    app.ticket(ANN).await;
    app.patch(json!({"order": "joined"})).await.is(200);
    app.ticket(BOB).await;
    app.patch(json!({"order": "confirmed"})).await.is(200);
    app.member(CY).await;
    app.confirm_by_mail(ANN).await;
    app.confirm_by_mail(BOB).await;
    assert_eq!(app.line().await, [BOB, CY, ANN]);
}

#[tokio::test]
async fn the_hold_runs_for_three_days_from_when_the_first_mail_left_and_joining_again_does_not_extend_it()
 {
    for (wait, with_upkeep, line) in [
        (days(3) - SECOND, true, [ANN, BOB]),
        (days(3), true, [BOB, ANN]),
        (days(3), false, [BOB, ANN]),
    ] {
        let app = by_joining().await;
        app.ticket(ANN).await;
        app.clock.advance(days(20));
        app.catch_up().await;
        app.member(BOB).await;
        app.clock.advance(DAY);
        app.ticket(ANN).await;
        app.deliver().await;
        app.clock.advance(wait - DAY);
        if with_upkeep {
            app.catch_up().await;
        }
        app.confirm_by_mail(ANN).await;
        assert_eq!(app.line().await, line);
        app.assert_consistent().await;
    }
}

async fn junk(app: &TestApp, batch: usize, count: usize) {
    app.join_all(&Vec::from_iter((0..count).map(|it| format!("{batch}.{it}@junk.example")))).await;
}

#[tokio::test]
async fn unused_turns_are_closed_up_once_they_pass_a_tenth_of_the_line() {
    let app = by_joining().await;
    app.fill(20).await;
    for (batch, gaps, highest) in [(0, 2, "23"), (1, 1, "22")] {
        junk(&app, batch, gaps).await;
        app.member(&format!("member{batch}@example.com")).await;
        app.clock.advance(days(3));
        app.catch_up().await;
        assert_eq!(app.texts("SELECT CAST(MAX(turn) AS TEXT) FROM entries").await, [highest]);
        app.assert_consistent().await;
    }
}

#[tokio::test]
async fn after_junk_is_cleared_a_referral_passes_real_people_and_the_owners_moves_stay_as_they_were()
 {
    let app = by_joining().await;
    let mut members = Vec::new();
    for (batch, email) in addresses(8).iter().enumerate() {
        members.push(app.member(email).await);
        junk(&app, batch, 150).await;
        app.manage("PUT", "/blocked-domains")
            .json(json!({"domains": ["junk.example"]}))
            .await
            .is(200);
        app.manage("PUT", "/blocked-domains").json(json!({"domains": []})).await.is(200);
    }
    app.ticket(ANN).await;
    for (who, places) in [(7, 4), (0, -2)] {
        let change = json!({"ids": [app.entry_id(&members[who].email).await], "action": "bump", "places": places});
        app.manage("POST", "/products/launch/entries/changes").json(change).await.is(200);
    }
    let before = app.line().await;
    // With the junk still holding its turns, a renumbering takes more than one step.
    app.change_all(json!({"search": "0.1@junk.example"}), json!({"action": "remove"})).await;
    assert_eq!(app.line().await, before);
    app.change_all(json!({"domain": "junk.example"}), json!({"action": "remove"})).await;
    assert_eq!(app.line().await, before);

    assert_eq!(app.ticket(BOB).await.number, 10);
    let ann = app.confirm_by_mail(ANN).await;
    assert_eq!(app.status(&ann).await["rank"], 9);
    app.friend_of(&ann, CY).await;
    assert_eq!(
        app.status(&ann).await["rank"],
        7,
        "the eighth turn is empty, since its holder was moved up"
    );
    app.assert_consistent().await;
}
