//! "Find my place", which ends on the field for the code.

use super::{ANN, BOB, CY, DEE, JOIN, addresses_on_the_list, by_joining};
use crate::support::*;

async fn find(browser: &Browser, email: &str) -> Tab {
    let page = browser.open(&format!("{JOIN}/find")).await;
    let form = page.forms().into_iter().find(|form| form.action.path().ends_with("/find"));
    form.unwrap().with("email", email).submit().await.is(200)
}

#[tokio::test]
async fn the_code_opens_a_members_page_even_once_the_list_is_closed() {
    let app = TestApp::start().await;
    app.member(BOB).await;
    app.member(ANN).await;
    app.patch(json!({"open": false})).await.is(200);
    app.clock.advance(HOUR);
    let browser = app.browser();
    let page = find(&browser, ANN).await.never_says("You are number");
    assert!(!page.reply.body.contains("share-url"));
    let code = only(app.deliver().await).code().unwrap();
    let page = page.enter_code(&other_than(&code)).await.is(400).never_says("You are number");
    page.enter_code(&code).await.says("Your place in line").says("#2");
    browser.open(JOIN).await.says("Your place in line #2");
}

#[tokio::test]
async fn it_confirms_someone_who_is_pending_with_all_that_their_join_brought() {
    let app = by_joining().await;
    let bob = app.member(BOB).await;
    app.join_with(json!({"email": ANN, "ref": bob.code, "answers": {"name": "Ann"}})).await.is(202);
    app.member(CY).await;
    app.clock.advance(HOUR);
    find(&app.browser(), ANN).await.enter_code(&app.code_for(ANN).await).await.says("#2");
    assert_eq!(app.looked_up(ANN).await["answers"], json!({"name": "Ann"}));
    assert_eq!(app.status(&bob).await["referrals"], 1);
    app.assert_consistent().await;
}

#[tokio::test]
async fn within_the_hour_of_confirming_it_still_sends_a_mail_but_only_one() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let page = find(&app.browser(), ANN).await;
    let letter = only(app.deliver().await);
    find(&app.browser(), ANN).await;
    assert_eq!(app.deliver().await.len(), 0);
    page.enter_code(&letter.code().unwrap()).await.says("Your place in line");
}

#[tokio::test]
async fn it_joins_nobody_and_takes_no_number_whatever_is_pressed_next() {
    let app = by_joining().await;
    let page = find(&app.browser(), ANN).await;
    let page = page.enter_code("000000").await.is(400).press("Send it again").await.is(200);
    let token = token_in(&only(page.reply.attributes("data-watch"))).to_owned();
    let elsewhere = json!({"token": token, "email": DEE});
    app.post("/v1/waitlist/ticket/correct").json(elsewhere).await.is(400);
    assert_eq!((app.deliver().await.len(), addresses_on_the_list(&app).await.len()), (0, 0));
    assert_eq!(app.ticket(BOB).await.number, 1);

    app.member(ANN).await;
    let page = page.press("Send it again").await;
    page.enter_code(&app.code_for(ANN).await).await.says("Your place in line");
    app.assert_consistent().await;
}

#[tokio::test]
async fn an_expired_link_keeps_its_product_and_language_on_the_way_to_a_new_code() {
    let app = TestApp::start().await;
    app.manage("POST", "/products").json(json!({"name": "Lamp"})).await.is(201);
    app.join_with(json!({"email": ANN, "product": "lamp", "locale": "de"})).await.is(202);
    let link = app.link_for(ANN, "/confirm/").await;
    app.clock.advance(days(8));

    let expired = app.browser().open(&link).await;
    assert_eq!(expired.reply.attributes("lang")[0], "de");
    let page = expired.forms().remove(0).with("email", ANN).submit().await.is(200);
    assert_eq!(page.reply.attributes("lang")[0], "de");
    let code = only(app.deliver().await).code().unwrap();
    let has_code_field = |form: &Form| form.fields.iter().any(|(name, _)| name == "ticket-code");
    let form = page.forms().into_iter().find(has_code_field).unwrap();
    let status = form.with("ticket-code", &code).submit().await.is(200);
    assert_eq!((status.url.path(), &*status.reply.attributes("lang")[0]), ("/status", "de"));
}
