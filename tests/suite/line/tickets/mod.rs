//! The ticket that a join ends on, and what a browser is remembered for.

mod alike;
mod answered;
mod codes;
mod correcting;
mod credits;
mod finding;
mod joining_twice;
mod merging;
mod scarce_mail;
mod turns;
mod upgrading;

use crate::support::*;

const ANN: &str = "ann@example.com";
const BOB: &str = "bob@example.com";
const CY: &str = "cy@example.com";
const DEE: &str = "dee@example.com";
/// What Ann types at first.
const TYPO: &str = "ann@exampel.com";

const JOIN: &str = "/waitlist/launch";
const FRAME: &str = "/waitlist/launch/embed";
const ELEMENT: &str = "/waitlist/launch/embed?layout=element";

/// Addresses on different networks.
const HOME: &str = "192.0.2.1";
const MOBILE: &str = "192.0.2.2";
const STRANGER: &str = "203.0.113.1";

/// Its product holds places from joining.
async fn by_joining() -> TestApp {
    let app = TestApp::start().await;
    app.patch(json!({"order": "joined"})).await.is(200);
    app
}

/// Sends the form of this page, frame or element, and gives the ticket's page.
async fn join_at(browser: &Browser, route: &str, email: &str) -> Tab {
    browser.open(route).await.form("Join the waitlist").with("email", email).submit().await.is(200)
}

async fn referrals(app: &TestApp, email: &str) -> Value {
    app.assert_consistent().await;
    app.looked_up(email).await["referrals"].clone()
}

async fn addresses_on_the_list(app: &TestApp) -> Vec<String> {
    app.texts("SELECT email FROM entries ORDER BY email").await
}

/// Presses the button behind the address's newest link, in a browser with no cookies.
async fn press_link(app: &TestApp, email: &str, network: &str) {
    let reply = app.post(&app.link_for(email, "/confirm/").await).peer(network).await;
    assert!(reply.location().contains("/status"), "{}", reply.location());
    app.deliver().await;
}

fn ticket_path(page: &Tab) -> String {
    only(page.reply.attributes("data-answered-in-place"))
}

#[tokio::test]
async fn the_api_gives_a_ticket_only_when_asked_and_its_token_opens_nothing_else() {
    let app = TestApp::start().await;
    let member = app.member(CY).await;
    for ticket in [json!(false), json!("true"), json!(null), json!({})] {
        assert_eq!(
            app.join_with(json!({"email": BOB, "ticket": ticket})).await.is(202).body,
            r#"{"ok":true}"#
        );
    }
    let ann = app.ticket(ANN).await;
    let share_url = format!("{BASE_URL}{JOIN}?ref={}", ann.code);
    assert_eq!(
        app.read_ticket(&ann).await,
        json!({"product": "launch", "number": 6, "shareUrl": share_url, "friends": 0, "confirmed": false})
    );

    app.get(&format!("/v1/waitlist/status?token={}", ann.token))
        .await
        .is_problem(400, "invalid-token");
    assert!(app.post(&format!("/confirm/{}", ann.token)).await.location().ends_with("/expired"));
    app.get(&format!("/v1/waitlist/ticket?token={}", member.token))
        .await
        .is_problem(400, "invalid-token");

    app.patch(json!({"referrals": false})).await.is(200);
    assert_eq!(app.read_ticket(&ann).await["shareUrl"], Value::Null);
    assert_eq!(
        app.join_with(json!({"email": ANN, "ticket": true})).await.json()["ticket"]["shareUrl"],
        Value::Null
    );
}

#[tokio::test]
async fn the_number_is_those_who_wait_and_the_tickets_that_are_still_open() {
    let app = TestApp::start().await;
    app.members(2).await;
    let first = app.ticket(ANN).await;
    assert_eq!(
        [first.number, app.ticket(ANN).await.number, app.ticket(BOB).await.number],
        [3, 4, 5]
    );
    app.confirm_by_mail(ANN).await;
    assert_eq!(app.ticket(CY).await.number, 5, "both of Ann's have closed");
    assert_eq!(app.read_ticket(&first).await["number"], 3);

    app.clock.advance(days(30));
    app.catch_up().await;
    app.get(&format!("/v1/waitlist/ticket?token={}", first.token))
        .await
        .is_problem(400, "invalid-token");
    assert_eq!(app.ticket(DEE).await.number, 4);
    app.assert_consistent().await;
}

#[tokio::test]
async fn the_page_has_the_number_the_link_and_the_one_step_and_survives_a_reload_and_a_later_visit()
{
    let app = TestApp::start().await;
    let browser = app.browser();
    let form = join_form(&browser, "", "Ann@gmail.com").await;
    let page =
        form.double_click().await.says("You are number 1").says("Ann@gmail.com").says("Open Gmail");
    let page =
        page.says("The email comes from Launch (hello@example.com).").says("within a minute");
    app.clock.advance(MINUTE);
    for again in
        [form.submit().await, browser.open(&ticket_path(&page)).await, browser.open("/").await]
    {
        assert_eq!(
            (again.text(), again.value_of("share-url")),
            (page.text(), page.value_of("share-url"))
        );
    }
    assert_eq!(app.rows_in("tickets").await, 1);

    let passed_on = app.browser().open(&ticket_path(&page)).await;
    passed_on.says("You are number 1").never_says("gmail.com");
    assert!(!app.rows_of("tickets").await.concat().contains("gmail"));
    page.press("Not you?").await.form("Join the waitlist");
}

#[tokio::test]
async fn two_who_type_the_same_into_a_shared_page_each_get_their_own_ticket() {
    let app = TestApp::start().await;
    let browsers = [app.browser(), app.browser()];
    let first = join_form(&browsers[0], "", ANN).await;
    let second = join_form(&browsers[1], "", ANN).await;
    assert_eq!(first.fields, second.fields);
    first.double_click().await.says("You are number 1");
    second.double_click().await.says("You are number 2");
    // A plain form borrows the ID of the browser's last join.
    browsers[1].post(JOIN).form(&[("email", ANN)]).await.has("You are number <strong>2<");
    assert_eq!(app.rows_in("tickets").await, 2);
}

#[tokio::test]
async fn a_shared_page_whose_script_has_named_the_sender_joins_without_a_redirect() {
    let app = TestApp::start().await;
    let form = join_form(&app.browser(), "", ANN).await;
    for (sender, number) in [("one", 1), ("one", 1), ("another", 2)] {
        let reply = form.clone().with("form-sender", sender).call().unheard().await;
        reply.is(200).has(&format!("You are number <strong>{number}<"));
    }
}

#[tokio::test]
async fn a_script_that_arrives_between_two_clicks_makes_no_second_ticket() {
    let app = TestApp::start().await;
    let form = join_form(&app.browser(), "", ANN).await;
    form.redirected_by(&form.call().await).call().unheard().await.is(200);
    form.with("form-sender", "late").submit().await.says("You are number 1");
    assert_eq!(app.rows_in("tickets").await, 1);
}

#[tokio::test]
async fn a_browser_without_scripts_or_cookies_joins_from_a_shared_page_and_can_reload() {
    let app = TestApp::start().await;
    let form = join_form(&app.browser(), "", ANN).await;
    let again = form.redirected_by(&form.call().unheard().await);
    assert_eq!(app.rows_in("tickets").await, 0);
    for _ in 0..2 {
        again.call().unheard().await.is(200).has("You are number <strong>1<");
    }
}

#[tokio::test]
async fn a_plain_form_that_is_sent_again_keeps_its_ticket() {
    let app = TestApp::start().await;
    let browser = app.browser();
    for _ in 0..2 {
        browser.post(JOIN).form(&[("email", ANN)]).await.has("You are number <strong>1<");
    }
}

#[tokio::test]
async fn a_ticket_in_a_frame_can_be_framed_and_is_kept_in_a_cookie_of_that_site() {
    let app = TestApp::start().await;
    let page = app.browser().open("/waitlist/launch/embed").await;
    let page = page.form("Join the waitlist").with("email", ANN).submit().await;
    let cookies = page.reply.headers.get_all("set-cookie");
    assert!(
        cookies
            .iter()
            .any(|it| it.to_str().unwrap().contains("SameSite=None; Partitioned; Secure"))
    );
    let without_cookies = app.browser().open(&ticket_path(&page)).await.says("You are number 1");
    assert_eq!(without_cookies.reply.header("x-frame-options"), "");
}

#[tokio::test]
async fn the_browser_that_opened_a_mailed_link_sees_its_place_until_it_is_not_them_or_they_leave() {
    let app = TestApp::start().await;
    app.member(BOB).await;
    let (laptop, phone) = (app.browser(), app.browser());
    let ticket = join_at(&laptop, JOIN, ANN).await;
    let link = app.link_for(ANN, "/confirm/").await;
    phone.open(&link).await.press("Confirm my place").await;
    phone.open(JOIN).await.says("Your place in line #2").never_says("Email address");
    laptop.open(JOIN).await.says("Confirmed").never_says("#2");

    let own_page = laptop.open(&link).await;
    laptop.open(JOIN).await.says("Your place in line #2");
    laptop.open(&ticket_path(&ticket)).await.says("Confirmed");
    phone.open(JOIN).await.press("Not you?").await.form("Join the waitlist");
    own_page.press("Leave the line").await;
    laptop.open(JOIN).await.form("Join the waitlist");
}

#[tokio::test]
async fn a_ticket_does_not_open_in_a_new_product_of_the_same_slug() {
    let app = TestApp::start().await;
    let old = app.ticket(ANN).await;
    app.manage("DELETE", "/products/launch").await.is(204);
    app.get(&format!("/v1/waitlist/ticket?token={}", old.token))
        .await
        .is_problem(400, "invalid-token");
    while actions::products::removal_step(&app.node).await.unwrap() {}
    app.clock.advance(SECOND);
    app.manage("POST", "/products").json(json!({"name": "Launch"})).await.is(201);
    let new = app.ticket(BOB).await;
    app.get(&format!("/v1/waitlist/ticket?token={}", old.token))
        .await
        .is_problem(400, "invalid-token");
    app.ticket_through(&old, CY).await;
    assert_eq!(app.read_ticket(&new).await["friends"], 0);
}
