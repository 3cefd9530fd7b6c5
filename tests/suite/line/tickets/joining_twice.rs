//! People join twice when mail is slow, and lose nothing by it.

use super::{ANN, BOB, CY, DEE, HOME, JOIN, MOBILE, by_joining, join_at, referrals};
use crate::support::*;

#[tokio::test]
async fn the_entry_takes_the_earliest_turn_and_the_friends_of_every_ticket() {
    for confirms_on in 0..2 {
        let app = by_joining().await;
        app.patch(json!({"boost": 0})).await.is(200);
        let laptop = join_at(&app.browser().at(HOME), JOIN, ANN).await;
        app.member_with(json!({"email": BOB, "ref": Ticket::on(&laptop).code})).await;
        let phone = join_at(&app.browser().at(MOBILE), JOIN, ANN).await;
        let shared = Ticket::on(&phone);
        app.member_with(json!({"email": CY, "ref": shared.code})).await;
        app.ticket_through(&shared, DEE).await;

        let code = app.code_for(ANN).await;
        [laptop, phone][confirms_on].enter_code(&code).await.says("#1").says("2 friends");
        app.confirm_by_mail(DEE).await;
        app.member_with(json!({"email": "eve@example.com", "ref": shared.code})).await;
        assert_eq!(referrals(&app, ANN).await, 4);
        assert_eq!(app.line().await[..3], [ANN, BOB, CY]);
    }
}

#[tokio::test]
async fn a_friend_who_came_through_both_tickets_counts_once() {
    let app = by_joining().await;
    let tickets = [app.ticket(ANN).await, app.ticket(ANN).await];
    for ticket in &tickets {
        app.ticket_through(ticket, BOB).await;
    }
    app.confirm_by_mail(BOB).await;
    app.confirm_by_code(&tickets[1], ANN).await;
    assert_eq!(referrals(&app, ANN).await, 1);
}

#[tokio::test]
async fn joining_through_ones_own_link_earns_nothing() {
    let app = by_joining().await;
    let first = app.ticket(ANN).await;
    app.confirm_by_code(&app.ticket_through(&first, ANN).await, ANN).await;
    assert_eq!(referrals(&app, ANN).await, 0);
    assert_eq!(app.looked_up(ANN).await["referredBy"], Value::Null);
}

#[tokio::test]
async fn of_two_who_join_through_each_others_links_only_the_earlier_is_credited() {
    let app = by_joining().await;
    let anns = app.ticket(ANN).await;
    let bobs = app.ticket_through(&anns, BOB).await;
    app.confirm_by_code(&app.ticket_through(&bobs, ANN).await, ANN).await;
    app.confirm_by_code(&bobs, BOB).await;
    assert_eq!([referrals(&app, ANN).await, referrals(&app, BOB).await], [1, 0]);
}

#[tokio::test]
async fn once_the_first_hold_has_ended_the_second_tickets_turn_is_the_earliest() {
    let app = by_joining().await;
    app.ticket(ANN).await;
    app.member(BOB).await;
    app.clock.advance(days(4));
    app.catch_up().await;
    let second = app.ticket(ANN).await;
    app.member(CY).await;
    app.confirm_by_code(&second, ANN).await;
    assert_eq!(app.line().await, [BOB, ANN, CY]);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_ticket_that_is_no_longer_shown_keeps_its_friends_while_its_entry_is_pending() {
    let app = by_joining().await;
    let first = app.ticket(ANN).await;
    app.member_with(json!({"email": BOB, "ref": first.code})).await;
    app.clock.advance(days(25));
    let second = app.ticket(ANN).await;
    app.deliver().await;
    app.clock.advance(days(10));
    app.catch_up().await;
    app.purge().await;
    app.get(&format!("/v1/waitlist/ticket?token={}", first.token)).await.is(400);

    app.member_with(json!({"email": CY, "ref": first.code})).await;
    app.confirm_by_code(&app.correct_ticket(&second, ANN).await, ANN).await;
    assert_eq!(referrals(&app, ANN).await, 2);
}

#[tokio::test]
async fn the_code_and_the_link_at_the_same_moment_give_one_place_and_one_credit() {
    let app = by_joining().await;
    let bob = app.member(BOB).await;
    let ticket = app.ticket_from(HOME, json!({"email": ANN, "ref": bob.code})).await;
    let (code, link) = (app.code_for(ANN).await, app.link_for(ANN, "/confirm/").await);
    let (_, pressed) = tokio::join!(app.enter_code(&ticket, &code), app.post(&link).into_future());
    assert!(pressed.location().contains("/status"));
    assert_eq!(recipients(&app.deliver().await), [ANN]);
    assert_eq!(app.looked_up(ANN).await["position"], 2);
    assert_eq!(referrals(&app, BOB).await, 1);
    assert_eq!(app.read_ticket(&ticket).await["confirmed"], true);
}
