//! What people give at "Have a code?".

use super::ANN;
use crate::support::*;

/// Sends that page's form, which is a GET.
async fn give(app: &TestApp, typed: &str) -> Tab {
    let action = only(app.get("/waitlist/launch/code").await.attributes("action"));
    let browser = app.browser();
    let mut url = browser.url(&action);
    url.query_pairs_mut().append_pair("code", typed);
    browser.open(url.as_str()).await
}

#[tokio::test]
async fn a_shared_code_works_as_a_link_a_hashtag_and_in_full_width_letters() {
    let app = TestApp::start().await;
    let link = app.code("PRESS", 5).await["url"].as_str().unwrap().to_owned();
    let tagged = format!("See {link}&utm_source=x");
    for typed in [link.as_str(), &tagged, "#PRESS", "ＰＲＥＳＳ", "＃ｐｒｅｓｓ"] {
        give(&app, typed).await.says("Code PRESS: no wait");
    }
    give(&app, "#OTHER").await.says("We do not know that code").never_says("six-digit");
    give(&app, "123 456").await.says("If it is the six-digit code from our email");
}

#[tokio::test]
async fn an_invites_code_admits_its_person_and_gives_none_of_their_links() {
    let app = TestApp::start().await;
    let (_, code, link) = app.invitee(ANN).await;
    assert_eq!(give(&app, &link).await.says("It is your turn").url.as_str(), link);

    let page = give(&app, &code.to_uppercase()).await.says("It is your turn");
    assert_eq!(app.status_of(ANN).await, "invited");
    let admitted = page.form("Accept my invite").double_click().await.says("You are in");
    assert_eq!(app.status_of(ANN).await, "admitted");
    for page in [page, admitted] {
        page.reply.lacks(token_in(&link)).lacks("token=").lacks(ANN);
    }
}

#[tokio::test]
async fn an_invites_code_leads_to_the_app_while_it_works_and_only_on_its_own_product() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,beta")]).await;
    app.patch(json!({"launchUrl": "https://app.example.com/"})).await.is(200);
    let (_, code, link) = app.invitee(ANN).await;
    let accept = give(&app, &code).await.form("Accept my invite");
    assert_eq!(accept.call().await.location(), format!("https://app.example.com/?invite={code}"));
    app.get(&format!("/waitlist/beta?code={code}")).await.has("We do not know that code");

    app.clock.advance(days(7));
    let page = accept.submit().await.says("Your invite has expired").says("Find my place");
    page.reply.lacks(token_in(&link));
}
