//! Anyone can type an address, so at confirming one ticket speaks for the person.

use super::{ANN, BOB, CY, DEE, HOME, JOIN, MOBILE, STRANGER, press_link, referrals};
use crate::support::*;

async fn asking_for_a_name() -> TestApp {
    let app = TestApp::start().await;
    app.patch(json!({"questions": [{"label": "Name", "kind": "short_text"}]})).await.is(200);
    app
}

async fn join_as(app: &TestApp, network: &str, email: &str, name: &str) -> Ticket {
    app.ticket_from(network, json!({"email": email, "answers": {"name": name}})).await
}

async fn name_of(app: &TestApp, email: &str) -> Value {
    app.looked_up(email).await["answers"]["name"].clone()
}

#[tokio::test]
async fn the_ticket_that_takes_the_code_speaks_though_a_stranger_typed_before_and_after_it() {
    let app = asking_for_a_name().await;
    let (bob, cy) = (app.member(BOB).await, app.member(CY).await);
    let planted =
        json!({"email": ANN, "ref": cy.code, "locale": "de", "answers": {"name": "Fake"}});
    app.ticket_from(STRANGER, planted.clone()).await;
    let query = format!("?ref={}&utm_source=poster", bob.code);
    let form = join_form(&app.browser().at(HOME), &query, ANN).await;
    let page = form.with("name", "Ann").submit().await.never_says("Fake");
    app.ticket_from(STRANGER, planted).await;
    let pending = app.looked_up(ANN).await;
    assert_eq!([&pending["answers"]["name"], &pending["locale"]], ["Fake", "de"]);

    page.enter_code(&app.code_for(ANN).await).await.says("Your place in line");
    let ann = app.read(&format!("/entries/{}", app.entry_id(ANN).await)).await;
    assert_eq!(ann["answers"], json!({"name": "Ann"}));
    assert_ne!(ann["locale"], "de");
    assert_eq!(ann["referredBy"], app.entry_id(BOB).await);
    assert!(ann["source"].to_string().contains("poster"), "{ann}");
    assert_eq!(ann["joinedBy"], "form");
    assert_eq!([referrals(&app, BOB).await, referrals(&app, CY).await], [1, 0]);
    assert!(app.letter_to(ANN).await.subject().starts_with("You are number"));
}

#[tokio::test]
async fn so_does_the_ticket_whose_browser_opens_the_link_from_any_network() {
    let app = asking_for_a_name().await;
    join_as(&app, STRANGER, ANN, "Fake").await;
    let phone = app.browser().at(HOME);
    join_form(&phone, "", ANN).await.with("name", "Ann").submit().await;
    join_as(&app, MOBILE, ANN, "Fake").await;
    phone.at(MOBILE).open(&app.link_for(ANN, "/confirm/").await).await.says("Your place in line");
    assert_eq!(name_of(&app, ANN).await, "Ann");
}

#[tokio::test]
async fn without_proof_the_newest_from_the_confirming_network_speaks_or_else_the_newest() {
    let app = asking_for_a_name().await;
    for (email, pressed_at, expected) in [(ANN, HOME, "Third"), (BOB, MOBILE, "Fourth")] {
        for (network, name) in
            [(STRANGER, "First"), (HOME, "Second"), (HOME, "Third"), (STRANGER, "Fourth")]
        {
            join_as(&app, network, email, name).await;
        }
        assert_eq!(name_of(&app, email).await, "First");
        let link = app.link_for(email, "/confirm/").await;
        let page = app.browser().at(pressed_at).open(&link).await.says(expected);
        let page = page.never_says("First").never_says("Second");
        page.press("Confirm my place").await.says("Your place in line");
        assert_eq!(name_of(&app, email).await, expected);
    }
}

#[tokio::test]
async fn the_confirm_page_shows_a_strangers_words_as_text_and_can_leave_them_out() {
    let app = asking_for_a_name().await;
    join_as(&app, STRANGER, ANN, "<b>Fake</b>").await;
    let link = app.link_for(ANN, "/confirm/").await;
    let page = app.browser().at(HOME).open(&link).await.says("<b>Fake</b>");
    let without = page.forms().into_iter().find(|form| form.button != "Confirm my place");
    without.unwrap().submit().await.says("Your place in line");
    assert_eq!(name_of(&app, ANN).await, Value::Null);
    assert!(!app.everything_stored().await.contains("fake"));
}

#[tokio::test]
async fn a_stranger_who_types_while_the_confirm_page_is_open_does_not_change_what_it_keeps() {
    let app = asking_for_a_name().await;
    join_as(&app, HOME, ANN, "Ann").await;
    let link = app.link_for(ANN, "/confirm/").await;
    let page = app.browser().at(MOBILE).open(&link).await.says("Ann");
    app.clock.advance(SECOND);
    join_as(&app, STRANGER, ANN, "Fake").await;
    page.press("Confirm my place").await.says("Your place in line");
    assert_eq!(name_of(&app, ANN).await, "Ann");
}

#[tokio::test]
async fn what_the_owner_or_an_import_gave_yields_only_to_a_proved_ticket() {
    let app = asking_for_a_name().await;
    for email in [ANN, BOB] {
        let given = json!({"email": email, "answers": {"name": "Given"}});
        app.manage("POST", "/products/launch/entries").json(given).await.is(201);
    }
    crate::import::import(&app, format!("email,status,name\n{CY},unconfirmed,Given\n")).await;
    app.clock.advance(HOUR);
    for email in [ANN, CY] {
        join_as(&app, HOME, email, "Typed").await;
        press_link(&app, email, HOME).await;
        assert_eq!(name_of(&app, email).await, "Given", "{email}");
    }
    app.confirm_by_code(&join_as(&app, HOME, BOB, "Typed").await, BOB).await;
    assert_eq!(name_of(&app, BOB).await, "Typed");
}

#[tokio::test]
async fn an_unproved_ticket_with_no_answers_takes_those_of_its_own_network_alone() {
    let app = asking_for_a_name().await;
    for (email, first_from, expected) in [(ANN, HOME, json!("First")), (BOB, STRANGER, Value::Null)]
    {
        join_as(&app, first_from, email, "First").await;
        app.ticket_from(HOME, json!({"email": email})).await;
        press_link(&app, email, HOME).await;
        assert_eq!(name_of(&app, email).await, expected);
    }
}

#[tokio::test]
async fn a_missing_referrer_comes_from_the_newest_ticket_with_one_and_counts_if_it_is_beyond_doubt()
{
    let app = TestApp::start().await;
    let (bob, cy) = (app.member(BOB).await, app.member(CY).await);
    type Joins<'a> = &'a [(&'a str, Option<&'a Member>)];
    let cases: [(Joins, bool); 4] = [
        (&[(HOME, Some(&bob)), (HOME, None)], true),
        (&[(HOME, Some(&bob)), (HOME, Some(&bob))], true),
        (&[(STRANGER, Some(&bob)), (HOME, None)], false),
        (&[(HOME, Some(&cy)), (HOME, Some(&bob)), (HOME, None)], false),
    ];
    let mut counted = 0;
    for ((joins, counts), email) in cases.into_iter().zip(addresses(4)) {
        for (network, referrer) in joins {
            let code = referrer.map(|member| &member.code);
            app.ticket_from(network, json!({"email": email, "ref": code})).await;
        }
        press_link(&app, &email, HOME).await;
        counted += i64::from(counts);
        assert_eq!(app.looked_up(&email).await["referredBy"], app.entry_id(BOB).await);
        assert_eq!(referrals(&app, BOB).await, counted, "{email}");
    }
    assert_eq!(referrals(&app, CY).await, 0);
}

#[tokio::test]
async fn a_stranger_who_types_first_gains_no_referral_from_someone_who_came_by_no_link() {
    let app = TestApp::start().await;
    let stranger = app.member(DEE).await;
    app.ticket_from(STRANGER, json!({"email": ANN, "ref": stranger.code})).await;
    app.confirm_by_code(&app.ticket_from(HOME, json!({"email": ANN})).await, ANN).await;
    assert_eq!(referrals(&app, DEE).await, 0);
}

#[tokio::test]
async fn a_ticket_that_is_issued_after_confirming_changes_nothing_even_once_it_is_proved() {
    let app = asking_for_a_name().await;
    let bob = app.member(BOB).await;
    app.confirm_by_code(&join_as(&app, HOME, ANN, "Ann").await, ANN).await;
    let before = app.looked_up(ANN).await;
    app.clock.advance(HOUR);
    let again =
        json!({"email": ANN, "ref": bob.code, "locale": "de", "answers": {"name": "Other"}});
    app.confirm_by_code(&app.ticket_from(HOME, again).await, ANN).await;
    assert_eq!(app.looked_up(ANN).await, before);
    assert_eq!(referrals(&app, BOB).await, 0);
}

#[tokio::test]
async fn an_access_code_is_spent_only_if_the_ticket_that_speaks_has_brought_it() {
    let app = TestApp::start().await;
    let code = json!({"code": "PRESS", "uses": 5});
    app.manage("POST", "/products/launch/codes").json(code).await.is(201);
    for (email, is_their_own, expected) in [(ANN, false, "confirmed"), (BOB, true, "admitted")] {
        let form = app.browser().at(STRANGER).open(&format!("{JOIN}?code=PRESS")).await;
        let with_code = form.form("Let me in").with("email", email).submit().await;
        let plain = join_form(&app.browser().at(HOME), "", email).await.submit().await;
        let own = if is_their_own { with_code } else { plain };
        own.enter_code(&app.code_for(email).await).await.is(200);
        assert_eq!(app.looked_up(email).await["status"], expected);
    }
}
