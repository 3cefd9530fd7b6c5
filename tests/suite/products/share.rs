//! Page, Share: the link, campaign links, the code to embed and the owner's site.

use crate::support::*;

const SHARE: &str = "/admin/products/launch/share";

#[tokio::test]
async fn a_campaign_link_gives_its_source_to_those_who_join_through_it() {
    let app = TestApp::start().await;
    let query = "utm_source=tea+%26+cake&utm_campaign=spring&ref=ignored";
    let link = app.owner().await.open(&format!("{SHARE}?{query}")).await.value_of("campaign-link");
    assert_eq!(
        link,
        format!("{BASE_URL}/waitlist/launch?utm_campaign=spring&utm_source=tea+%26+cake")
    );
    let form = app.browser().open(&link).await.form("Join the waitlist");
    form.with("email", "ann@example.com").submit().await;
    let source = &app.looked_up("ann@example.com").await["source"];
    assert_eq!([&source["utm_source"], &source["utm_campaign"]], ["tea & cake", "spring"]);
}

#[tokio::test]
async fn the_plain_form_shows_what_people_agree_to() {
    let app = TestApp::start().await;
    app.patch(json!({"consent": "One mail at launch."})).await.is(200);
    app.owner().await.get(SHARE).await.has("One mail at launch.");
}

#[tokio::test]
async fn the_sites_url_is_checked_and_saved() {
    let app = TestApp::start().await;
    let form = app.owner().await.open(SHARE).await.form("Save URL");
    form.clone().with("site_url", "site.example").submit().await.is(400).says("Use a whole URL");
    form.with("site_url", "https://site.example/").submit().await.says("Saved.");
    assert_eq!(app.read("/products/launch").await["siteUrl"], "https://site.example/");
}
