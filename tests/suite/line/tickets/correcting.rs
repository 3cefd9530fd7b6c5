//! Correcting the address moves the ticket.

use super::{
    ANN, BOB, CY, DEE, FRAME, HOME, JOIN, MOBILE, STRANGER, TYPO, addresses_on_the_list,
    by_joining, join_at, press_link, referrals, ticket_path,
};
use crate::support::*;

async fn try_to_correct(app: &TestApp, ticket: &Ticket, email: &str) -> Reply {
    let body = json!({"token": ticket.token, "email": email});
    app.post("/v1/waitlist/ticket/correct").json(body).await
}

#[tokio::test]
async fn the_ticket_keeps_its_number_turn_link_friends_answers_and_referrer() {
    let app = by_joining().await;
    app.patch(json!({"boost": 0})).await.is(200);
    let bob = app.member(BOB).await;
    let join = json!({"email": TYPO, "ref": bob.code, "locale": "fr", "answers": {"name": "Ann"}});
    let typo = app.ticket_from(HOME, join).await;
    app.member_with(json!({"email": CY, "ref": typo.code})).await;
    app.ticket_through(&typo, DEE).await;
    app.clock.advance(MINUTE);

    let moved = app.correct_ticket(&typo, ANN).await;
    assert_eq!((moved.number, &moved.code), (2, &typo.code));
    assert_eq!(app.read_ticket(&moved).await["friends"], 2);
    assert_eq!(addresses_on_the_list(&app).await, [ANN, BOB, CY, DEE]);
    assert_eq!(app.ticket("eve@example.com").await.number, 5, "no further ticket is open");
    app.assert_consistent().await;

    app.confirm_by_code(&moved, ANN).await;
    app.confirm_by_mail(DEE).await;
    let ann = app.looked_up(ANN).await;
    assert_eq!([&ann["answers"]["name"], &ann["locale"]], ["Ann", "fr"]);
    assert_eq!(app.line().await, [BOB, ANN, CY, DEE]);
    assert_eq!([referrals(&app, BOB).await, referrals(&app, ANN).await], [1, 2]);
}

#[tokio::test]
async fn on_our_page_and_in_a_frame_it_keeps_a_long_answer_and_takes_a_double_click() {
    let app = by_joining().await;
    app.patch(json!({"questions": [{"label": "Why", "kind": "long_text"}]})).await.is(200);
    let long = "ü".repeat(900);
    for (route, email, number) in [(JOIN, ANN, 1), (FRAME, BOB, 2)] {
        let browser = app.browser();
        let first = browser.open(route).await.form("Join the waitlist");
        let page = first.with("email", TYPO).with("why", &long).submit().await.says(TYPO);
        assert_eq!(page.value_of("email"), TYPO);

        let moved = page.form("Send it there").with("email", email).double_click().await.is(200);
        for shown in [browser.open(route).await, browser.open(&ticket_path(&moved)).await] {
            let shown = shown.says(&format!("You are number {number}")).says(email);
            assert_eq!(shown.never_says(TYPO).value_of("share-url"), page.value_of("share-url"));
        }
        let code = only(app.deliver().await).code().unwrap();
        moved.enter_code(&code).await.is(200).says(&format!("#{number}"));
        assert_eq!(app.looked_up(email).await["answers"]["why"], long);
        app.deliver().await;
    }
    assert_eq!(addresses_on_the_list(&app).await, [ANN, BOB]);
}

#[tokio::test]
async fn the_browser_that_corrected_confirms_at_once_by_the_link() {
    let app = by_joining().await;
    let browser = app.browser();
    join_at(&browser, JOIN, TYPO).await.correct_to(ANN).await.is(200);
    browser.open(&app.link_for(ANN, "/confirm/").await).await.says("Your place in line");
}

#[tokio::test]
async fn an_older_tab_that_still_shows_the_typo_takes_the_code_of_the_right_address() {
    let app = by_joining().await;
    let older = join_at(&app.browser(), JOIN, TYPO).await;
    older.correct_to(ANN).await.is(200);
    older.enter_code(&app.code_for(ANN).await).await.says("Your place in line");
    assert_eq!(addresses_on_the_list(&app).await, [ANN]);
}

#[tokio::test]
async fn the_typo_gets_no_further_mail_and_what_it_has_got_opens_nothing() {
    let app = by_joining().await;
    let mailed = app.ticket(TYPO).await;
    let (code, link) = (app.code_for(TYPO).await, app.link_for(TYPO, "/confirm/").await);
    let moved = app.correct_ticket(&mailed, ANN).await;
    app.correct_ticket(&app.ticket("bob@exampel.com").await, BOB).await;
    assert_eq!(recipients(&app.deliver().await), [ANN, BOB]);

    app.enter_code(&moved, &code).await.is_problem(400, "invalid-code");
    assert!(app.post(&link).await.location().contains("/expired"));
    app.clock.advance(DAY);
    assert_eq!(recipients(&app.remind().await), [ANN, BOB]);
    assert!(!app.everything_stored().await.contains("exampel"));
    assert_eq!(app.count("pending").await, 2);
    app.assert_consistent().await;
}

#[tokio::test]
async fn the_cooldown_outlives_the_deleted_entry_and_a_mail_follows_when_it_ends() {
    let app = by_joining().await;
    let mut ticket = app.ticket(ANN).await;
    assert_eq!(recipients(&app.deliver().await), [ANN]);
    for email in addresses(3) {
        ticket = app.correct_ticket(&app.correct_ticket(&ticket, &email).await, ANN).await;
        assert_eq!(app.deliver().await.len(), 0);
    }
    app.correct_ticket(&ticket, BOB).await;
    let ticket = app.ticket(ANN).await;
    assert_eq!(recipients(&app.deliver().await), [BOB]);
    app.clock.advance(HOUR);
    assert_eq!(recipients(&app.deliver().await), [ANN]);
    app.confirm_by_code(&ticket, ANN).await;
}

#[tokio::test]
async fn so_does_its_count_of_guesses() {
    let app = by_joining().await;
    let ticket = app.ticket(ANN).await;
    let wrong = other_than(&app.code_for(ANN).await);
    for _ in 0..10 {
        app.enter_code(&ticket, &wrong).await.is(400);
    }
    app.confirm_by_code(&app.correct_ticket(&ticket, BOB).await, BOB).await;
    app.clock.advance(HOUR);
    let fresh = app.ticket(ANN).await;
    app.enter_code(&fresh, &app.code_for(ANN).await).await.is_problem(400, "invalid-code");
}

#[tokio::test]
async fn an_entry_stays_while_it_has_another_ticket_and_keeps_nothing_of_the_one_that_left() {
    let app = by_joining().await;
    app.patch(json!({"boost": 0})).await.is(200);
    let dee = app.member(DEE).await;
    let join = json!({"email": ANN, "ref": dee.code, "answers": {"name": "Bob"}});
    let bobs = app.ticket_from(STRANGER, join).await;
    app.member_with(json!({"email": CY, "ref": bobs.code})).await;
    app.ticket_from(HOME, json!({"email": ANN, "answers": {"name": "Ann"}})).await;

    let bobs = app.correct_ticket(&bobs, BOB).await;
    assert_eq!(app.looked_up(ANN).await["answers"]["name"], "Ann");
    press_link(&app, ANN, MOBILE).await;
    app.confirm_by_code(&bobs, BOB).await;
    assert_eq!(app.line().await, [DEE, BOB, CY, ANN]);
    assert_eq!(app.looked_up(ANN).await["referredBy"], Value::Null);
    for (email, expected) in [(DEE, 1), (BOB, 1), (ANN, 0)] {
        assert_eq!(referrals(&app, email).await, expected, "{email}");
    }
}

#[tokio::test]
async fn an_entry_that_the_owner_or_an_import_has_named_is_not_deleted_with_its_last_ticket() {
    let app = by_joining().await;
    let add =
        |email: &str| app.manage("POST", "/products/launch/entries").json(json!({"email": email}));
    add(ANN).await.is(201);
    let tickets = [app.ticket(ANN).await, app.ticket(BOB).await, app.ticket(CY).await];
    add(BOB).await.is(201);
    crate::import::import(&app, format!("email,status\n{CY},unconfirmed\n")).await;
    for ticket in &tickets {
        app.correct_ticket(ticket, DEE).await;
    }
    assert_eq!(addresses_on_the_list(&app).await, [ANN, BOB, CY, DEE]);
    assert_eq!(recipients(&app.deliver().await), [ANN, BOB, CY, DEE]);
    app.assert_consistent().await;
}

#[tokio::test]
async fn someone_who_has_joined_again_with_the_right_address_still_gets_the_typos_turn_and_friends()
{
    let app = by_joining().await;
    app.patch(json!({"boost": 0})).await.is(200);
    let typo = app.ticket(TYPO).await;
    app.member_with(json!({"email": BOB, "ref": typo.code})).await;
    let right = app.ticket(ANN).await;
    app.correct_ticket(&typo, ANN).await;
    app.confirm_by_code(&right, ANN).await;
    assert_eq!(app.line().await, [ANN, BOB]);
    assert_eq!(referrals(&app, ANN).await, 1);
}

#[tokio::test]
async fn for_a_member_it_counts_as_issued_now_and_so_changes_nothing_until_it_is_proved() {
    let app = by_joining().await;
    app.patch(json!({"boost": 0})).await.is(200);
    let early = app.ticket(TYPO).await;
    app.member(BOB).await;
    app.member(ANN).await;
    app.member_with(json!({"email": CY, "ref": early.code})).await;
    app.clock.advance(HOUR);
    let moved = app.correct_ticket(&early, ANN).await;
    assert_eq!(app.read_ticket(&moved).await["confirmed"], false);
    assert_eq!(referrals(&app, ANN).await, 0);

    app.confirm_by_code(&moved, ANN).await;
    assert_eq!(referrals(&app, ANN).await, 1);
    assert_eq!(app.line().await, [BOB, ANN, CY]);
}

#[tokio::test]
async fn a_ticket_whose_turn_and_friends_were_taken_looks_the_same_and_moves_without_them() {
    for is_proved in [true, false] {
        let app = by_joining().await;
        app.patch(json!({"boost": 0})).await.is(200);
        let first = app.ticket_from(STRANGER, json!({"email": ANN})).await;
        app.member_with(json!({"email": BOB, "ref": first.code})).await;
        let second = app.ticket_from(HOME, json!({"email": ANN})).await;
        app.confirm_by_code(if is_proved { &first } else { &second }, ANN).await;

        let before = app.read_ticket(&first).await;
        let moved = app.correct_ticket(&first, CY).await;
        let after = app.read_ticket(&moved).await;
        for field in ["number", "shareUrl", "friends"] {
            assert_eq!(after[field], before[field], "{field}");
        }
        assert_eq!(after["confirmed"], false);
        app.confirm_by_code(&moved, CY).await;
        assert_eq!(app.line().await, [ANN, BOB, CY]);
        assert_eq!([referrals(&app, ANN).await, referrals(&app, CY).await], [1, 0]);
    }
}

#[tokio::test]
async fn proof_of_ones_own_address_opens_nothing_of_the_address_that_the_ticket_moves_to() {
    let app = by_joining().await;
    let ann = app.member(ANN).await;
    app.ticket(CY).await;
    for (own, target) in addresses(2).iter().zip([ANN, CY]) {
        let browser = app.browser().at(STRANGER);
        let page = join_at(&browser, JOIN, own).await;
        let (code, link) = (app.code_for(own).await, app.link_for(own, "/confirm/").await);
        page.enter_code(&code).await.says("Your place in line");

        let moved = app.correct_ticket(&Ticket::on(&page), target).await;
        app.enter_code(&moved, &code).await.is_problem(400, "invalid-code");
        page.enter_code(&code).await.reply.lacks(&ann.token);
        browser.open(&link).await.reply.lacks(&ann.token);
        assert_eq!(app.read_ticket(&moved).await["confirmed"], false);
        app.member_with(json!({"email": format!("friend.{own}"), "ref": moved.code})).await;
    }
    assert_eq!(app.looked_up(CY).await["status"], "pending");
    assert_eq!(referrals(&app, ANN).await, 0);
}

#[tokio::test]
async fn moving_it_to_a_friend_who_came_through_it_credits_nobody() {
    let app = by_joining().await;
    let typo = app.ticket(TYPO).await;
    app.ticket_through(&typo, ANN).await;
    app.confirm_by_code(&app.correct_ticket(&typo, ANN).await, ANN).await;
    assert_eq!(referrals(&app, ANN).await, 0);
    assert_eq!(app.looked_up(ANN).await["referredBy"], Value::Null);
}

#[tokio::test]
async fn a_correction_that_is_refused_names_the_cause_and_loses_nothing() {
    let app = by_joining().await;
    let blocked = json!({"domains": ["junk.example"]});
    app.manage("PUT", "/blocked-domains").json(blocked).await.is(200);
    let page = join_at(&app.browser(), JOIN, TYPO).await;
    let ticket = Ticket::on(&page);
    for email in ["ann@", "ann@junk.example"] {
        try_to_correct(&app, &ticket, email).await.is_problem(400, "validation-failed");
        let again = page.correct_to(email).await.is(400).says("You are number 1");
        assert_eq!((again.value_of("email"), again.all(".error").len()), (email.into(), 1));
    }
    let guarded = app.another_node(&[("CAPTCHA", "builtin")]).await;
    for email in [ANN, TYPO] {
        try_to_correct(&guarded, &ticket, email).await.is_problem(400, "captcha-failed");
    }
    assert_eq!(addresses_on_the_list(&app).await, [TYPO]);
    app.confirm_by_code(&ticket, TYPO).await;
}

#[tokio::test]
async fn the_hold_on_the_turn_runs_from_the_mail_to_the_right_address() {
    let app = by_joining().await;
    let typo = app.ticket(TYPO).await;
    app.member(BOB).await;
    app.clock.advance(days(2));
    app.correct_ticket(&typo, ANN).await;
    app.deliver().await;
    app.clock.advance(days(2));
    app.catch_up().await;
    app.confirm_by_mail(ANN).await;
    assert_eq!(app.line().await, [ANN, BOB]);
}

#[tokio::test]
async fn two_corrections_at_once_leave_the_ticket_with_one_address() {
    let app = by_joining().await;
    let typo = app.ticket(TYPO).await;
    tokio::join!(app.correct_ticket(&typo, ANN), app.correct_ticket(&typo, BOB));
    let email = only(addresses_on_the_list(&app).await);
    assert_eq!(recipients(&app.deliver().await), [&email]);
    app.confirm_by_code(&typo, &email).await;
    app.assert_consistent().await;
}

#[tokio::test]
async fn an_older_tab_does_not_undo_the_correction_by_sending_it_again() {
    let app = by_joining().await;
    let older = join_at(&app.browser(), JOIN, TYPO).await;
    older.correct_to(ANN).await.is(200);
    older.press("Send it again").await.says("has been corrected").says(ANN).never_says(TYPO);
    assert_eq!(addresses_on_the_list(&app).await, [ANN]);
}

#[tokio::test]
async fn a_stranger_cannot_take_away_the_friends_that_an_import_gave_to_a_pending_entry() {
    let before = by_joining().await;
    before.member_with(json!({"email": BOB, "ref": before.ticket(ANN).await.code})).await;
    let app = by_joining().await;
    crate::import::import(&app, &before.manage("GET", "/export.csv").await.body).await;

    app.correct_ticket(&app.ticket(ANN).await, CY).await;
    app.deliver().await;
    app.clock.advance(HOUR);
    app.member(ANN).await;
    assert_eq!(referrals(&app, ANN).await, 1);
}

#[tokio::test]
async fn correcting_back_and_forth_with_an_access_code_mails_a_member_once() {
    let app = by_joining().await;
    app.member(ANN).await;
    let code = json!({"code": "PRESS", "uses": 5});
    app.manage("POST", "/products/launch/codes").json(code).await.is(201);
    let browser = app.browser().at(STRANGER);
    let form = browser.open(&format!("{JOIN}?code=PRESS")).await;
    let mut page = form.form("Let me in").with("email", ANN).submit().await;
    assert_eq!(recipients(&app.deliver().await), [ANN]);
    for email in [BOB, CY] {
        page = page.correct_to(email).await.is(200);
        page = page.correct_to(ANN).await.is(200);
        assert_eq!(app.deliver().await.len(), 0);
    }
}

#[tokio::test]
async fn a_correction_that_the_owner_has_made_already_looks_like_any_other() {
    let app = by_joining().await;
    let page = join_at(&app.browser(), JOIN, TYPO).await;
    let entry = format!("/entries/{}", app.entry_id(TYPO).await);
    app.manage("PATCH", &entry).json(json!({"email": ANN})).await.is(200);
    page.correct_to(ANN).await.is(200).says(ANN).says("Send it again");
    assert_eq!(addresses_on_the_list(&app).await, [ANN]);
}

#[tokio::test]
async fn a_strangers_old_ticket_cancels_no_referral_by_moving_to_the_friends_address() {
    let app = by_joining().await;
    let old = app.ticket_from(STRANGER, json!({"email": DEE})).await;
    app.clock.advance(MINUTE);
    let bob = app.member(BOB).await;
    app.clock.advance(MINUTE);
    let ann = app.ticket_from(HOME, json!({"email": ANN, "ref": bob.code})).await;
    app.correct_ticket(&old, ANN).await;
    app.confirm_by_code(&ann, ANN).await;
    assert_eq!(referrals(&app, BOB).await, 1);
}

#[tokio::test]
async fn searching_under_the_right_address_does_not_lose_the_mistyped_ticket() {
    let app = by_joining().await;
    let browser = app.browser();
    join_at(&browser, JOIN, TYPO).await;
    let search = browser.open(&format!("{JOIN}/find")).await.form("Email me my link");
    search.with("email", ANN).submit().await.says("If that address is on the list");
    let ticket = browser.open(JOIN).await.says(TYPO);
    ticket.correct_to(ANN).await.says("You are number 1");
    assert_eq!(addresses_on_the_list(&app).await, [ANN]);
}

#[tokio::test]
async fn a_ticket_stops_promising_its_place_when_the_hold_may_have_ended() {
    let app = by_joining().await;
    let browser = app.browser();
    join_at(&browser, JOIN, ANN).await.says("We hold your place");
    app.clock.advance(days(3));
    browser.open(JOIN).await.never_says("We hold your place").says("set when you confirm");
}
