//! "Not you?" on a computer that people share.

use crate::support::*;

const ANN: &str = "annabel@example.com";
const MASKED_ANN: &str = "For an•••@example.com";
const BOB: &str = "bob@example.com";
const CY: &str = "cy@example.com";
const JOIN: &str = "/waitlist/launch";
const FRAME: &str = "/waitlist/launch/embed";
const NOT_YOU: &str = "Not you?";
const FORM: &str = "Join the waitlist";
const PLACE: &str = "Your place in line";
const CLOSED: &str = "This page is closed in this browser";

/// Joins and types the code, which ends on the status page.
async fn become_member(app: &TestApp, browser: &Browser, email: &str) -> Tab {
    let ticket = join_form(browser, "", email).await.submit().await;
    ticket.enter_code(&app.code_for(email).await).await.says(PLACE)
}

fn status_link(member: &Member) -> String {
    format!("/status?token={}", member.token)
}

#[tokio::test]
async fn after_the_way_out_nothing_leads_back_to_a_status_page() {
    for is_pressed_on_card in [false, true] {
        let app = TestApp::start().await;
        let browser = app.browser();
        let status = become_member(&app, &browser, ANN).await.says(MASKED_ANN);
        let confirm_link = app.link_for(ANN, "/confirm/").await;
        let card = browser.open(JOIN).await.says(MASKED_ANN).never_says(ANN);
        let page = if is_pressed_on_card { &card } else { &status };
        page.form(NOT_YOU).double_click().await.says(FORM).never_says("•••");

        status.reload().await.says(CLOSED).never_says(PLACE).never_says("•••");
        browser.open(&confirm_link).await.says(CLOSED);
        status.press("Leave the line").await.says(CLOSED);
        status.press("Stop updates").await.says(CLOSED);
        card.reload().await.says(FORM).never_says(PLACE);
        let ann = app.looked_up(ANN).await;
        assert_eq!(ann["status"], "confirmed");
        app.browser().open(status.url.as_str()).await.says(PLACE);
    }
}

#[tokio::test]
async fn whoever_was_closed_out_comes_back_by_their_code() {
    let app = TestApp::start().await;
    let browser = app.browser();
    let status = become_member(&app, &browser, ANN).await;
    status.press(NOT_YOU).await;
    let find = browser.open(&format!("{JOIN}/find")).await.forms().remove(0);
    let search = find.with("email", ANN).submit().await;
    search.enter_code(&app.code_for(ANN).await).await.says(PLACE);
    status.reload().await.says(PLACE);
    browser.open(JOIN).await.says(MASKED_ANN);
}

#[tokio::test]
async fn the_next_person_gets_nothing_of_a_ticket_its_form_or_its_arrival() {
    let app = TestApp::start().await;
    let cy = app.member(CY).await;
    app.patch(json!({"questions": [{"label": "Role", "kind": "short_text"}]})).await.is(200);
    let browser = app.browser();
    let form = join_form(&browser, &format!("?ref={}&utm_source=news", cy.code), ANN).await;
    let form = form.with("role", "Baker");
    let ticket = form.submit().await.says(ANN);
    let own_page = format!("/ticket?token={}", Ticket::on(&ticket).token);
    ticket.press(NOT_YOU).await.says(FORM);
    for kind in ["ticket", "member", "joined", "arrival", "framed"] {
        assert_eq!(browser.cookie(&format!("waitlist_{kind}_launch")), None, "{kind}");
    }

    // Back, another tab's buttons, and the form sent again.
    browser.open(&own_page).await.says(FORM).never_says("You are number");
    ticket.correct_to(BOB).await.says(FORM).never_says(ANN);
    let again = form.submit().await.says("This form was opened before");
    assert_eq!([again.value_of("email"), again.value_of("question-role")], ["", ""]);
    assert_eq!(app.rows_in("tickets").await, 2);

    let fresh = form.with("email", BOB).submit().await.says("This form was opened before");
    fresh.press(FORM).await.enter_code(&app.code_for(BOB).await).await.says(PLACE);
    let bob = app.looked_up(BOB).await;
    assert_eq!(
        (&bob["answers"]["role"], &bob["source"]["utm_source"]),
        (&json!(null), &json!(null))
    );
    assert_eq!(app.status(&cy).await["referrals"], 0);

    app.confirm_by_mail(ANN).await;
    assert_eq!(app.looked_up(ANN).await["answers"]["role"], "Baker");
    assert_eq!(app.status(&cy).await["referrals"], 1);
}

#[tokio::test]
async fn the_link_that_the_next_person_opens_still_counts() {
    let app = TestApp::start().await;
    let cy = app.member(CY).await;
    let browser = app.browser();
    become_member(&app, &browser, ANN).await;
    let card = browser.open(&format!("{JOIN}?ref={}", cy.code)).await.says(MASKED_ANN);
    card.press(NOT_YOU).await.form(FORM).with("email", BOB).submit().await;
    app.confirm_by_mail(BOB).await;
    assert_eq!(app.status(&cy).await["referrals"], 1);
}

#[tokio::test]
async fn a_status_link_takes_over_no_browser_that_is_someones_or_shared() {
    let app = TestApp::start().await;
    let link = status_link(&app.member(ANN).await);
    let [member, holder, shared, unused] = [(); 4].map(|()| app.browser());
    become_member(&app, &member, BOB).await;
    join_form(&holder, "", CY).await.submit().await;
    join_form(&shared, "", "dee@example.com").await.submit().await.press(NOT_YOU).await;
    for (browser, join_page) in
        [(member, "For b•••@example.com"), (holder, CY), (shared, FORM), (unused, MASKED_ANN)]
    {
        browser.open(&link).await.says(PLACE).says(MASKED_ANN);
        browser.open(JOIN).await.says(join_page);
    }
}

#[tokio::test]
async fn a_frames_own_address_does_not_bring_its_card_back() {
    let app = TestApp::start().await;
    let browser = app.browser();
    let ticket = browser.open(FRAME).await.form(FORM).with("email", ANN).submit().await;
    let card = ticket.enter_code(&app.code_for(ANN).await).await.says(MASKED_ANN);
    let addresses = [&ticket, &card].map(|it| only(it.reply.attributes("data-answered-in-place")));
    card.press(NOT_YOU).await.says(FORM);
    for address in addresses {
        browser.open(&address).await.says(FORM).never_says("•••");
    }
}

#[tokio::test]
async fn it_forgets_the_person_on_every_product() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,other")]).await;
    let browser = app.browser();
    let other = browser.open("/waitlist/other").await;
    other.form(FORM).with("email", ANN).submit().await.says(ANN);
    join_form(&browser, "", ANN).await.submit().await.press(NOT_YOU).await;
    other.reload().await.says(FORM).never_says(ANN);
}

#[tokio::test]
async fn a_page_that_is_opened_from_an_embed_leaves_nobody_remembered_on_our_own() {
    let app = TestApp::start().await;
    let form = app.browser().open("/waitlist/launch/embed?layout=element").await;
    let ticket = form.form("Join the waitlist").with("email", ANN).submit().await;
    let card = ticket.enter_code(&app.code_for(ANN).await).await;
    let html = scraper::Html::parse_document(&card.reply.body);
    let buttons = scraper::Selector::parse("a.primary").unwrap();
    let link = html.select(&buttons).next().unwrap().attr("href").unwrap();
    let browser = app.browser();
    browser.open(link).await.says("Your place in line");
    browser.open("/waitlist/launch").await.never_says("Your place in line");
}
