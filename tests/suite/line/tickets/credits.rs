//! Whom a ticket's link credits.

use super::{ANN, BOB, CY, DEE, TYPO, referrals};
use crate::support::*;

/// Joins on our own form, and gives the code in the ticket's link.
async fn code_from_form(browser: &Browser, email: &str) -> String {
    token_in(&join_form(browser, "", email).await.submit().await.value_of("share-url")).into()
}

#[tokio::test]
async fn a_friend_counts_once_both_have_confirmed_in_either_order_under_the_same_rules() {
    let mut outcomes = Vec::new();
    for referrer_goes_first in [true, false] {
        let app = TestApp::start().await;
        app.patch(json!({"rewards": [{"referrals": 2, "title": "Tea"}]})).await.is(200);
        let (ann, friends) =
            (app.ticket(ANN).await, [BOB, CY, "ann+2@example.com", "bob+2@example.com"]);
        for friend in friends.into_iter().chain([BOB, ANN, "never@example.com"]) {
            app.ticket_through(&ann, friend).await;
        }
        assert_eq!(app.read_ticket(&ann).await["friends"], 5);
        if referrer_goes_first {
            app.confirm_by_mail(ANN).await;
        }
        for friend in friends {
            app.confirm_by_mail(friend).await;
        }
        assert_eq!(referrals(&app, ANN).await, if referrer_goes_first { 2 } else { 0 });
        app.confirm_by_mail(ANN).await;
        assert_eq!(referrals(&app, ANN).await, 2);
        let rewards =
            app.relay.accepted().iter().filter(|it| it.subject().contains("reward")).count();
        let credits = app.texts("SELECT state, flag FROM credits ORDER BY friend_id").await;
        outcomes.push((credits, app.listed("flag=shared_network").await.len(), rewards));
    }
    assert_eq!(outcomes[0], outcomes[1]);
    assert_eq!((outcomes[0].1, outcomes[0].2), (2, 1));
}

#[tokio::test]
async fn a_link_that_was_posted_goes_on_crediting_after_its_tickets_time_is_up() {
    let app = TestApp::start().await;
    let ann = app.ticket(ANN).await;
    app.confirm_by_mail(ANN).await;
    app.clock.advance(days(90));
    app.catch_up().await;
    app.get(&format!("/?ref={}", ann.code)).await.has("A friend invited you");
    app.member_with(json!({"email": BOB, "ref": ann.code})).await;
    assert_eq!(referrals(&app, ANN).await, 1);
}

#[tokio::test]
async fn a_later_ticket_credits_nobody_until_its_browser_opens_the_mailed_link() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    let (own, strangers) = (app.browser(), app.browser());
    let (own_code, strangers_code) =
        (code_from_form(&own, ANN).await, code_from_form(&strangers, ANN).await);
    app.member_with(json!({"email": "planted@example.com", "ref": strangers_code})).await;
    app.member_with(json!({"email": BOB, "ref": own_code})).await;
    app.join_with(json!({"email": CY, "ref": own_code})).await.is(202);
    assert_eq!(referrals(&app, ANN).await, 0);

    for _ in 0..2 {
        own.open(&format!("/status?token={}", ann.token)).await.says("1 friend counts");
    }
    app.confirm_by_mail(CY).await;
    app.member_with(json!({"email": "dee@example.com", "ref": own_code})).await;
    assert_eq!(referrals(&app, ANN).await, 3);
}

#[tokio::test]
async fn a_members_later_ticket_credits_them_once_the_code_is_typed_into_it() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    app.clock.advance(HOUR);
    let (own, strangers) = (app.ticket(ANN).await, app.ticket(ANN).await);
    app.member_with(json!({"email": BOB, "ref": own.code})).await;
    app.member_with(json!({"email": CY, "ref": strangers.code})).await;
    assert_eq!(referrals(&app, ANN).await, 0);
    assert_eq!(app.listed("flag=shared_network").await.len(), 0);

    app.confirm_by_code(&own, ANN).await;
    assert_eq!(referrals(&app, ANN).await, 1);
    assert_eq!(app.looked_up(CY).await["referredBy"], Value::Null);
}

#[tokio::test]
async fn a_mailbox_counts_once_though_its_first_friend_came_through_a_ticket_that_was_proved_later()
{
    let app = TestApp::start().await;
    let cy = app.member(CY).await;
    app.member(ANN).await;
    app.clock.advance(HOUR);
    let later = app.ticket(ANN).await;
    for email in [BOB, "bob+2@example.com"] {
        app.member_with(json!({"email": email, "ref": later.code})).await;
    }
    app.friend_of(&cy, "bob+3@example.com").await;
    app.confirm_by_code(&later, ANN).await;
    assert_eq!([referrals(&app, ANN).await, referrals(&app, CY).await], [1, 0]);
}

#[tokio::test]
async fn nobody_is_credited_for_someone_whose_entry_is_older_than_their_own() {
    let app = TestApp::start().await;
    app.ticket(ANN).await;
    let (bob, browser) = (app.member(BOB).await, app.browser());
    join_form(&browser, &format!("?ref={}", bob.code), ANN).await.submit().await;
    browser.open(&app.link_for(ANN, "/confirm/").await).await.says("Your place in line");
    assert_eq!(referrals(&app, BOB).await, 0);
}

#[tokio::test]
async fn a_friend_counts_but_not_in_a_contest_that_has_ended_before_the_ticket_confirms() {
    let app = TestApp::start().await;
    let ends_at = (app.clock.now() + DAY).to_string();
    let contest =
        json!({"title": "Spring", "rules": "Be fair.", "endsAt": ends_at, "topPrizes": ["Gold"]});
    let contest =
        app.manage("POST", "/products/launch/contests").json(contest).await.is(201).json();
    let tickets = [app.ticket(ANN).await, app.ticket(BOB).await, app.ticket(TYPO).await];
    for (ticket, friend) in tickets.iter().zip(addresses(3)) {
        app.member_with(json!({"email": friend, "ref": ticket.code})).await;
    }
    app.confirm_by_code(&app.correct_ticket(&tickets[0], DEE).await, DEE).await;
    app.clock.advance(DAY);
    app.catch_up().await;
    app.confirm_by_mail(BOB).await;
    app.confirm_by_code(&app.correct_ticket(&tickets[2], CY).await, CY).await;

    for email in [DEE, BOB, CY] {
        assert_eq!(referrals(&app, email).await, 1, "{email}");
    }
    let route = format!("/products/launch/contests/{}/entrants", contest["id"].as_str().unwrap());
    let entrants = app.read(&route).await["entrants"].as_array().unwrap().clone();
    assert_eq!(only(entrants)["email"], DEE);
}

#[tokio::test]
async fn a_credit_that_waits_ends_with_a_referrer_who_is_purged_or_erased() {
    for is_erased in [false, true] {
        let app = TestApp::start().await;
        let ann = app.ticket(ANN).await;
        app.member_with(json!({"email": BOB, "ref": ann.code})).await;
        let page = format!("/admin/products/launch/entries/{}", app.entry_id(BOB).await);
        app.owner().await.open(&page).await.says("Waits for the referrer to confirm");
        if is_erased {
            app.manage("DELETE", &format!("/entries/{}", app.entry_id(ANN).await)).await.is(204);
        }
        app.clock.advance(days(31));
        app.purge().await;
        assert_eq!(
            app.texts("SELECT state FROM credits").await,
            Vec::from_iter(is_erased.then_some("referrer_away"))
        );
        assert_eq!(app.looked_up(BOB).await["referredBy"].is_null(), !is_erased);
        app.member(ANN).await;
        assert_eq!(referrals(&app, ANN).await, 0);
    }
}

#[tokio::test]
async fn tickets_held_turns_and_waiting_credits_survive_a_backup_and_credits_an_export_too() {
    let app = TestApp::start().await;
    app.patch(json!({"order": "joined"})).await.is(200);
    let ann = app.ticket(ANN).await;
    app.member_with(json!({"email": BOB, "ref": ann.code})).await;
    let link = app.link_for(ANN, "/confirm/").await;

    let restored = crate::backup::restored(&app).await;
    assert_eq!(restored.read_ticket(&ann).await["friends"], 1);
    restored.confirm(ANN, &link).await;
    assert_eq!(
        (referrals(&restored, ANN).await, restored.looked_up(ANN).await["rank"].clone()),
        (json!(1), json!(1))
    );

    let moved = TestApp::start().await;
    crate::import::import(&moved, &app.manage("GET", "/export.csv").await.body).await;
    moved.member(ANN).await;
    assert_eq!(referrals(&moved, ANN).await, 1);
}

#[tokio::test]
async fn the_doctor_recounts_tickets_turns_and_waiting_credits() {
    for (damage, finding) in [
        ("UPDATE products SET open_tickets = 7", "open tickets"),
        ("UPDATE entries SET turn = 2 WHERE position IS NULL", "turns repeat"),
        ("UPDATE credits SET referrer_id = friend_id", "credits wait"),
        ("UPDATE tickets SET entry_id = 'gone'", "entries that are gone"),
    ] {
        let app = TestApp::start().await;
        app.patch(json!({"order": "joined"})).await.is(200);
        app.member_with(json!({"email": BOB, "ref": app.ticket(ANN).await.code})).await;
        app.assert_consistent().await;
        app.execute(damage).await;
        let found = actions::hosting::doctor::violations(&app.node).await.unwrap();
        assert!(only(found).contains(finding), "{damage}");
    }
}
