//! The six digits in a mail's subject, typed into a ticket.

use super::{
    ANN, BOB, CY, ELEMENT, FRAME, JOIN, addresses_on_the_list, by_joining, join_at, ticket_path,
};
use crate::support::*;

async fn is_refused(app: &TestApp, ticket: &Ticket, code: &str) {
    app.enter_code(ticket, code).await.is_problem(400, "invalid-code");
}

#[tokio::test]
async fn through_the_api_the_code_gives_the_status_page_once() {
    let app = TestApp::start().await;
    let ticket = app.ticket(ANN).await;
    let code = app.code_for(ANN).await;
    is_refused(&app, &ticket, &other_than(&code)).await;
    assert_eq!(app.looked_up(ANN).await["status"], "pending");

    let reply = app.enter_code(&ticket, &code).await.is(200);
    assert_eq!(reply.header("set-cookie"), "");
    let status_url = reply.json()["statusUrl"].as_str().unwrap().to_owned();
    assert!(status_url.starts_with(&format!("{BASE_URL}/status?token=")), "{status_url}");
    app.browser().open(&status_url).await.says("Your place in line").says("#1");
    assert_eq!(app.read_ticket(&ticket).await["confirmed"], true);
    is_refused(&app, &ticket, &code).await;
    assert!(only(app.deliver().await).subject().starts_with("You are number 1 "));
    app.assert_consistent().await;
}

#[tokio::test]
async fn on_our_page_a_wrong_code_offers_the_link_and_the_right_one_leads_to_the_status_page() {
    let app = TestApp::start().await;
    let browser = app.browser();
    let page = join_at(&browser, JOIN, ANN).await;
    assert!(page.reply.attributes("autocomplete").contains(&"one-time-code".into()));
    let code = app.code_for(ANN).await;

    let again = page.enter_code(&other_than(&code)).await.is(400).says("You are number 1");
    assert!(only(again.all(".error")).contains("link"), "{}", again.text());
    assert_eq!(again.reply.attributes("aria-invalid"), ["true"]);
    assert_eq!(again.value_of("share-url"), page.value_of("share-url"));

    let status = again.enter_code(&code).await.is(200).says("Your place in line").says("#1");
    assert_eq!(status.url.path(), "/status");
    browser.open(JOIN).await.says("Your place in line #1");
}

#[tokio::test]
async fn in_a_frame_or_the_element_it_needs_no_cookie_and_ends_on_the_members_card() {
    let app = TestApp::start().await;
    for (route, email, place) in [(FRAME, ANN, "#1"), (ELEMENT, BOB, "#2")] {
        let path = ticket_path(&join_at(&app.browser(), route, email).await);
        let code = app.code_for(email).await;
        let page = app.browser().open(&path).await.says(email);
        let page = page.enter_code(&other_than(&code)).await.is(400);
        assert_eq!(page.reply.header("x-frame-options"), "");

        let card = page.enter_code(&code).await.is(200).says(place).says("Open my page");
        assert_eq!((card.url.path(), card.reply.header("x-frame-options")), (FRAME, ""));
        app.browser().open(&ticket_path(&card)).await.says(place).says("Open my page");
        app.browser().open(&path).await.says("Confirmed").reply.lacks("/status?token=");
    }
}

#[tokio::test]
async fn the_digits_are_found_in_what_is_pasted_and_what_has_none_is_refused() {
    let app = TestApp::start().await;
    for (index, email) in addresses(4).iter().enumerate() {
        let ticket = app.ticket(email).await;
        let letter = app.letter_to(email).await;
        let code = letter.code().unwrap();
        for slip in ["", "no digits", &code[..5]] {
            app.enter_code(&ticket, slip).await.is(400);
        }
        let (start, end) = code.split_at(3);
        let pasted = [
            format!(" {code}\n"),
            format!("{start} {end}"),
            format!("{start}-{end}"),
            letter.subject(),
        ];
        app.enter_code(&ticket, &pasted[index]).await.is(200);
    }
}

#[tokio::test]
async fn a_double_click_is_answered_alike_and_a_form_that_is_sent_again_later_opens_nothing() {
    let app = TestApp::start().await;
    let page = join_at(&app.browser(), JOIN, ANN).await;
    let form = page.form("Confirm").with("ticket-code", &app.code_for(ANN).await);
    form.double_click().await.says("Your place in line");
    assert_eq!(recipients(&app.deliver().await), [ANN]);

    app.clock.advance(2 * MINUTE);
    let late = form.call().unheard().await;
    assert!(!late.header("location").contains("/status"));
    late.lacks("/status?token=");
}

#[tokio::test]
async fn only_the_newest_code_works_and_in_any_ticket_of_its_address_alone() {
    let app = TestApp::start().await;
    let (first, bobs) = (app.ticket(ANN).await, app.ticket(BOB).await);
    let old = app.code_for(ANN).await;
    app.clock.advance(HOUR);
    app.ticket(ANN).await;
    let new = app.code_for(ANN).await;
    app.manage("POST", "/products").json(json!({"name": "Other"})).await.is(201);
    let elsewhere = app.join_with(json!({"email": ANN, "product": "other", "ticket": true})).await;

    is_refused(&app, &first, &old).await;
    is_refused(&app, &bobs, &new).await;
    is_refused(&app, &Ticket::of(&elsewhere.json()), &new).await;
    app.enter_code(&first, &new).await.is(200);
    assert_eq!(app.looked_up(BOB).await["status"], "pending");
}

#[tokio::test]
async fn a_code_works_for_a_day_after_its_mail_left_or_until_its_link_is_used() {
    let app = TestApp::start().await;
    let (ann, bob, cy) = (app.ticket(ANN).await, app.ticket(BOB).await, app.ticket(CY).await);
    app.clock.advance(days(2));
    let (anns, bobs) = (app.code_for(ANN).await, app.code_for(BOB).await);
    app.confirm_by_mail(CY).await;
    is_refused(&app, &cy, &app.code_for(CY).await).await;

    app.clock.advance(DAY - SECOND);
    app.enter_code(&ann, &anns).await.is(200);
    app.clock.advance(2 * SECOND);
    is_refused(&app, &bob, &bobs).await;
    app.confirm_by_mail(BOB).await;
}

#[tokio::test]
async fn ten_wrong_guesses_over_all_its_tickets_end_an_addresss_codes_for_a_day_but_not_its_link() {
    let app = TestApp::start().await;
    let mut last = Vec::new();
    for (email, guesses) in [(ANN, 9), (BOB, 10), (CY, 10)] {
        let tickets = [app.ticket(email).await, app.ticket(&email.to_uppercase()).await];
        let code = app.code_for(email).await;
        for ticket in tickets.iter().cycle().take(guesses) {
            is_refused(&app, ticket, &other_than(&code)).await;
        }
        let fresh = app.ticket(email).await;
        assert_eq!(
            app.enter_code(&fresh, &code).await.status,
            if guesses < 10 { 200 } else { 400 }
        );
        last.push(fresh);
    }
    app.confirm_by_mail(BOB).await;

    let cy = last.pop().unwrap();
    app.clock.advance(HOUR);
    let cy = app.correct_ticket(&cy, CY).await;
    is_refused(&app, &cy, &app.code_for(CY).await).await;
    app.clock.advance(DAY);
    app.confirm_by_code(&app.correct_ticket(&cy, CY).await, CY).await;
}

#[tokio::test]
async fn guesses_that_come_at_once_are_all_counted() {
    let app = TestApp::start().await;
    let ticket = app.ticket(ANN).await;
    let code = app.code_for(ANN).await;
    let wrong = other_than(&code);
    join_all((0..10).map(|_| is_refused(&app, &ticket, &wrong))).await;
    is_refused(&app, &ticket, &code).await;
}

#[tokio::test]
async fn send_it_again_keeps_the_ticket_and_waits_for_the_cooldown() {
    let app = by_joining().await;
    let page = join_at(&app.browser(), JOIN, ANN).await;
    app.member(BOB).await;
    let page = page.press("Send it again").await.is(200);
    assert_eq!(app.deliver().await.len(), 0);

    app.clock.advance(HOUR);
    let again = page.press("Send it again").await.is(200).says("You are number 1");
    assert_eq!(again.value_of("share-url"), page.value_of("share-url"));
    let code = only(app.deliver().await).code().unwrap();
    assert_eq!(app.ticket(CY).await.number, 3, "no further ticket is open");
    again.enter_code(&code).await.says("Your place in line").says("#1");
}

#[tokio::test]
async fn after_a_code_or_link_is_used_send_it_again_passes_the_cooldown_once_and_a_join_never() {
    let app = TestApp::start().await;
    for (email, by_code) in [(ANN, true), (BOB, false)] {
        let first = app.ticket(email).await;
        if by_code {
            app.confirm_by_code(&first, email).await;
        } else {
            app.confirm_by_mail(email).await;
        }
        let second = app.ticket(email).await;
        assert_eq!(app.deliver().await.len(), 0);
        let second = app.correct_ticket(&second, email).await;
        let code = only(app.deliver().await).code().unwrap();
        let second = app.correct_ticket(&second, email).await;
        assert_eq!(app.deliver().await.len(), 0);
        app.enter_code(&second, &code).await.is(200);
    }
}

#[tokio::test]
async fn a_member_who_joins_again_types_the_code_and_has_their_own_place() {
    let app = TestApp::start().await;
    let members = app.members(3).await;
    app.clock.advance(HOUR);
    let email = &members[1].email;
    let page = join_at(&app.browser(), JOIN, email).await.says("You are number 4");
    page.enter_code(&app.code_for(email).await).await.says("Your place in line").says("#2");
    assert_eq!((app.deliver().await.len(), addresses_on_the_list(&app).await.len()), (0, 3));
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_code_ends_with_the_links_that_were_sent_before() {
    let app = TestApp::start().await;
    for (email, event) in addresses(3).iter().zip(["new address", "erased", "new links"]) {
        let member = app.member(email).await;
        app.clock.advance(HOUR);
        let ticket = app.ticket(email).await;
        let code = app.code_for(email).await;
        let entry = format!("/entries/{}", app.entry_id(email).await);
        match event {
            "new address" => app.manage("PATCH", &entry).json(json!({"email": ANN})).await.is(200),
            "erased" => app.manage("DELETE", &entry).await.is(204),
            _ => app.act(&member, "replace-links").await.is(303),
        };
        is_refused(&app, &ticket, &code).await;
    }
}

#[tokio::test]
async fn both_routes_take_only_a_ticket_that_is_still_shown() {
    let app = TestApp::start().await;
    let (member, old) = (app.member(BOB).await, app.ticket(ANN).await);
    app.clock.advance(days(30));
    let code = app.code_for(ANN).await;
    for route in ["/v1/waitlist/ticket/confirm", "/v1/waitlist/ticket/correct"] {
        for token in [&*old.token, &*member.token, &old.token[1..], ""] {
            let body = json!({"token": token, "code": code, "email": CY});
            app.post(route).json(body).await.is_problem(400, "invalid-token");
        }
        app.post(route).json(json!([])).await.is_problem(400, "validation-failed");
    }
    assert_eq!(addresses_on_the_list(&app).await, [ANN, BOB]);
}
