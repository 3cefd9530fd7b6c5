//! Someone brings another person's invite to the gate.

use super::*;

const SAID: &str = "Someone used your invite";

#[tokio::test]
async fn a_blocked_address_is_blocked_with_anothers_invite_and_uses_nothing_up() {
    let app = TestApp::start().await;
    let (_, code, _) = app.invitee(ANN).await;
    app.manage("PUT", "/blocked-domains").json(json!({"domains": ["junk.example"]})).await.is(200);
    assert_eq!(app.gate("a@mail.junk.example", Some(&code)).await, "domain_blocked");
    app.redeem(json!({"email": "a@junk.example", "code": code})).await.is(400).has("junk.example");
    assert_eq!(app.export().await.len(), 1);
    assert_eq!(app.gate(ANN, None).await, "+invite");
}

#[tokio::test]
async fn whoever_comes_in_by_anothers_invite_can_be_found_exported_and_erased() {
    let app = TestApp::start().await;
    app.patch(json!({"guestPasses": 2})).await.is(200);
    let (_, code, _) = app.invitee(ANN).await;
    assert_eq!(app.gate(BOB, Some(&code)).await, "+invite");
    assert_eq!(app.gate(BOB, None).await, "+invite");
    let rows = app.export().await;
    let rows = Vec::from_iter(rows.iter().map(|row| (&*row["email"], &*row["status"])));
    assert_eq!(rows, [(ANN, "expired"), (BOB, "admitted")]);
    assert_eq!((app.passes_of(ANN).await.len(), app.passes_of(BOB).await.len()), (0, 2));
    let wave = app.read("/products/launch/waves").await["waves"][0].take();
    assert_eq!((&wave["redeemed"], &wave["expired"]), (&json!(1), &json!(0)));
    app.assert_consistent().await;

    app.change_entry(BOB, json!({"action": "erase"})).await;
    assert_eq!(app.gate(BOB, None).await, "not_invited");
    assert!(!app.everything_stored().await.contains(BOB));
}

#[tokio::test]
async fn an_opt_out_holds_for_whoever_comes_in_even_if_its_import_is_undone() {
    let app = TestApp::start().await;
    let (_, code, _) = app.invitee(ANN).await;
    crate::import::import(&app, format!("email,status\n{BOB},unsubscribed\n{CY},subscribed")).await;
    assert_eq!(app.gate(BOB, Some(&code)).await, "+invite");
    let run = only(app.texts("SELECT id FROM import_runs").await);
    let page = app.owner().await.open(&format!("{PRODUCT}/import/{run}/undo")).await;
    page.press("Undo the import").await.is(200);
    app.catch_up().await;
    app.broadcast(json!({"subject": "News", "markdown": "Soon."})).await;
    assert_eq!(recipients(&app.settle().await), [ANN]);
    app.assert_consistent().await;
}

#[tokio::test]
async fn someone_on_the_list_who_comes_in_by_anothers_invite_leaves_the_line() {
    let app = TestApp::start().await;
    app.member(BOB).await;
    app.pending(CY).await;
    for (giver, taker) in [(ANN, BOB), ("dee@example.com", CY)] {
        let (_, code, _) = app.invitee(giver).await;
        assert_eq!(app.gate(taker, Some(&code)).await, "+invite");
        assert_eq!(app.status_of(taker).await, "admitted");
    }
    assert_eq!((app.count("confirmed").await, app.count("admitted").await), (0, 2));
    app.assert_consistent().await;
}

#[tokio::test]
async fn the_first_persons_pages_say_what_happened_and_offer_the_line() {
    let app = TestApp::start().await;
    let (ann, code, link) = app.invitee(ANN).await;
    app.gate(BOB, Some(&code)).await;
    for page in [app.status_page(&ann).await, app.get(&link).await] {
        page.has(SAID).has("Get back in line").lacks("You are in").lacks(BOB);
    }
    assert_eq!(app.looked_up(ANN).await["inviteGivenAway"], true);
    let download = format!("{}/download", app.data_link(&ann).await);
    assert_eq!(app.get(&download).await.json()["invite"]["usedByAnotherAddress"], true);

    app.browser().open(&link).await.press("Get back in line").await.says("#1").never_says(SAID);
    assert_eq!(app.gate(ANN, None).await, "waiting");
    assert_eq!(app.gate(CY, Some(&code)).await, "code_used");
    app.assert_consistent().await;
}

#[tokio::test]
async fn neither_the_join_page_nor_a_reminder_tells_an_admitted_first_person_that_they_are_in() {
    let app = TestApp::start().await;
    app.code("PRESS", 1).await;
    let ann = app.member_with(json!({"email": ANN, "accessCode": "PRESS"})).await;
    assert_eq!(app.gate(BOB, Some(&app.invite_code(ANN).await)).await, "+invite");
    app.settle().await;

    let browser = app.browser();
    browser.open(&format!("/status?token={}", ann.token)).await.is(200);
    let page = browser.open("/waitlist/launch").await;
    page.says("Your invite has been used").never_says("You are in");
    app.clock.advance(DAY);
    app.join(ANN).await.is(202);
    let text = app.letter_to(ANN).await.text();
    assert!(text.contains(SAID) && !text.contains("You have been let in"), "{text}");
}

#[tokio::test]
async fn the_seat_is_counted_once_whether_the_first_person_was_invited_or_admitted() {
    for was_admitted in [false, true] {
        let app = TestApp::start().await;
        app.patch(json!({"guestPasses": 1})).await.is(200);
        let ann = if was_admitted {
            app.code("PRESS", 1).await;
            app.member_with(json!({"email": ANN, "accessCode": "PRESS"})).await
        } else {
            app.invitee(ANN).await.0
        };
        assert_eq!(app.gate(BOB, Some(&app.invite_code(ANN).await)).await, "+invite");
        assert_eq!(app.status_of(BOB).await, "admitted");
        app.status_page(&ann).await.has(SAID);
        assert_eq!(app.passes_of(ANN).await.len() + app.passes_of(BOB).await.len(), 1);
        app.fill(5).await;
        app.keep_seats_filled(3).await;
        assert_eq!(app.count("invited").await, 2, "{was_admitted}");
        app.assert_consistent().await;
    }
}
