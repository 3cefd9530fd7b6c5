//! Links as people really open them: too late, or with a slash at the end.

use crate::support::*;

const ANN: &str = "ann@example.com";

/// Ann reads German, and is on the second of two lists, which is not listed.
async fn ann_joins_beta() -> (TestApp, String) {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,beta")]).await;
    app.manage("PATCH", "/products/beta").json(json!({"listed": false})).await.is(200);
    app.join_with(json!({"email": ANN, "product": "beta", "locale": "de"})).await.is(202);
    let link = app.letter_to(ANN).await.link("/confirm/");
    (app, link)
}

#[track_caller]
fn assert_german_beta(page: &Tab) {
    assert_eq!(page.reply.attributes("lang")[0], "de");
    assert_eq!(page.all("a.brand"), ["Beta"]);
}

#[tokio::test]
async fn an_expired_confirm_link_keeps_the_language_and_the_product_up_to_the_new_mail() {
    let (app, link) = ann_joins_beta().await;
    app.clock.advance(days(7));
    let page = app.browser().open(&link).await;
    assert_german_beta(&page);

    let refused = page.form("Neuen Link senden").with("email", "ann").submit().await.is(400);
    assert_german_beta(&refused);
    assert_german_beta(&page.form("Neuen Link senden").with("email", ANN).submit().await.is(200));
    assert!(app.letter_to(ANN).await.subject().ends_with("Warteliste für Beta"));
}

#[tokio::test]
async fn an_expired_data_link_and_a_replaced_status_link_keep_them_too() {
    let (app, link) = ann_joins_beta().await;
    let ann = app.confirm(ANN, &link).await;
    let data_link = app.data_link(&ann).await;
    app.clock.advance(HOUR);
    let expired = app.browser().open(&data_link).await;
    app.act(&ann, "replace-links").await.is(303);
    let replaced = app.browser().open(&format!("/status?token={}", ann.token)).await;

    for page in [expired, replaced] {
        let page = page.is(400);
        assert_german_beta(&page);
        let offer = "/expired?product=beta&locale=de".to_owned();
        assert!(page.reply.attributes("href").contains(&offer), "{}", page.reply.body);
    }
}

#[tokio::test]
async fn a_ticket_whose_time_is_up_keeps_them_too() {
    let (app, _) = ann_joins_beta().await;
    let ticket = app.post("/waitlist/beta?locale=de").form(&[("email", ANN)]).await;
    let link = only(ticket.attributes("data-answered-in-place"));
    app.clock.advance(days(30));
    assert_german_beta(&app.browser().open(&link).await.is(400));
}

#[tokio::test]
async fn find_my_place_keeps_the_language_that_was_chosen() {
    let (app, _) = ann_joins_beta().await;
    let browser = app.browser();
    let links = browser.get("/waitlist/beta?locale=de").await.attributes("href");
    let page = browser.open(links.iter().find(|link| link.contains("/find")).unwrap()).await;
    assert_german_beta(&page);
    let answer = page.forms().remove(0).with("email", ANN).submit().await.is(200);
    assert_german_beta(&answer);
    let reloaded = only(answer.reply.attributes("data-answered-in-place"));
    assert_german_beta(&browser.open(&reloaded).await);
}

#[tokio::test]
async fn a_link_with_a_slash_at_its_end_works_with_or_without_a_base_path() {
    for base in ["http://127.0.0.1:8080", "http://127.0.0.1:8080/early"] {
        let app = TestApp::with(&[("WAITLIST_BASE_URL", base)]).await;
        let browser = app.browser();
        let open = async |route: &str| browser.open(&format!("{base}{route}")).await.is(200);
        for route in ["/", "/waitlist/launch/find/", "/expired/", "/health/"] {
            open(route).await;
        }
        for route in ["/waitlist/launch/?locale=de", "/waitlist/launch?locale=de/"] {
            assert_eq!(open(route).await.reply.attributes("lang")[0], "de");
        }

        // A browser repeats a form's POST at the target of a 308.
        let sent = browser.post(&format!("{base}/waitlist/launch/")).form(&[("email", ANN)]).await;
        let target = format!("{BASE_URL}{}", sent.is(308).location());
        browser.post(&target).form(&[("email", ANN)]).await.is(200);
        let link = app.letter_to(ANN).await.link("/confirm/");
        let status = browser.open(&format!("{link}/")).await.says("#1");
        browser.open(&format!("{}/", status.url)).await.says("#1");
    }
}

#[tokio::test]
async fn a_slash_at_the_end_leads_to_no_other_host_and_deletes_nothing() {
    let app = TestApp::start().await;
    assert_eq!(app.get(&format!("{BASE_URL}//example.com/")).await.location(), "/example.com");
    app.browser().open("/nothing/").await.is(404);
    app.manage("DELETE", "/products/launch/").await.is(404);
    app.read("/products/launch").await;
}

#[tokio::test]
async fn the_root_above_a_base_url_with_a_path_does_not_lead_to_itself() {
    let app = TestApp::with(&[("WAITLIST_BASE_URL", "http://127.0.0.1:8080/list")]).await;
    app.get(&format!("{BASE_URL}/")).await.is(404);
}
