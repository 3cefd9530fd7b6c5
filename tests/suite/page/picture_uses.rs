//! A picture stays while anything shows it, and follows the server and the product to new URLs.

use image::ImageFormat;

use super::{ANN, PAGE, download, picture, publish, upload};
use crate::support::*;

struct Picture {
    /// Below the management API, and below `/admin`.
    route: String,
    url: String,
    markdown: String,
}

async fn uploaded(app: &TestApp, width: u32) -> Picture {
    let added = upload(app, picture(width, 10, ImageFormat::Png)).await.is(201).json();
    let url = added["url"].as_str().unwrap().to_owned();
    let route = format!("/products/launch/pictures/{}", added["id"].as_str().unwrap());
    Picture { route, markdown: format!("![]({url})"), url }
}

async fn add_step(app: &TestApp, product: &str, markdown: &str) -> String {
    let step =
        json!({"after": "confirmed", "delay": "2d", "subject": "Tips", "markdown": markdown});
    let route = format!("/products/{product}/sequence");
    let added = app.manage("POST", &route).json(step).await.is(201).json();
    format!("{route}/{}", added["id"].as_str().unwrap())
}

#[tokio::test]
async fn a_picture_that_is_shown_is_not_removed_and_the_refusal_says_where() {
    let app = TestApp::start().await;
    let Picture { route, url, markdown } = &uploaded(&app, 10).await;
    let step = add_step(&app, "launch", markdown).await;
    app.manage("DELETE", route).await.is(409).has("the step “Tips”");
    let owner = app.owner().await;
    let question = format!("/admin{route}/remove");
    owner.open(&question).await.says("the step “Tips”").never_says("Remove this picture?");
    app.manage("DELETE", &step).await.is(204);

    let older_tab = owner.open(&question).await.form("Remove the picture");
    app.member(ANN).await;
    app.broadcast(json!({"subject": "News", "markdown": markdown})).await;
    older_tab.submit().await.says("the broadcast “News”");

    let words = json!({"text": markdown});
    app.patch(json!({"rewards": [{"referrals": 1, "title": "Tea"}]})).await.is(200);
    app.patch(json!({"wordings": {"confirmation": words}, "rewardMails": {"1": words}}))
        .await
        .is(200);
    publish(&app, json!({"sections": [{"kind": "text", "text": markdown}]})).await.is(200);
    let end = (app.clock.now() + days(2)).to_string();
    let contest = json!({"title": "Win", "rules": markdown, "endsAt": end, "topPrizes": ["Gold"]});
    app.manage("POST", "/products/launch/contests").json(contest).await.is(201);
    let refusal = app.manage("DELETE", route).await.is(409);
    refusal.has("the page").has("the mail “").has("the reward “Tea”").has("a contest");
    download(&app, url).await;
}

#[tokio::test]
async fn another_products_text_keeps_a_picture_and_its_own_copy_does_not() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,beta")]).await;
    let Picture { route, markdown, .. } = &uploaded(&app, 10).await;
    let step = add_step(&app, "beta", markdown).await;
    app.manage("DELETE", route).await.is(409).has("the step “Tips” of beta");
    app.manage("DELETE", &step).await.is(204);
    add_step(&app, "beta", &markdown.replace("/launch/", "/beta/")).await;
    app.manage("DELETE", route).await.is(204);
}

#[tokio::test]
async fn a_sent_broadcasts_picture_is_removed_only_when_that_is_asked_for() {
    let app = TestApp::start().await;
    let (first, second) = (uploaded(&app, 10).await, uploaded(&app, 11).await);
    app.member(ANN).await;
    let markdown = format!("{} {}", first.markdown, second.markdown);
    app.broadcast(json!({"subject": "News", "markdown": markdown})).await;
    app.settle().await;
    app.manage("DELETE", &first.route).await.is(409).has("the broadcast “News”").has("evenIfSent");
    app.manage("DELETE", &format!("{}?evenIfSent=true", first.route)).await.is(204);
    let question = app.owner().await.open(&format!("/admin{}/remove", second.route)).await;
    question.says("the broadcast “News”").press("Remove the picture").await.says("Removed.");
}

#[tokio::test]
async fn our_pictures_follow_a_new_slug_and_base_url_and_another_sites_do_not() {
    const MOVED: &str = "http://localhost:9090/list";
    let app = TestApp::start().await;
    let ours = uploaded(&app, 10).await;
    let theirs = "https://other.example/waitlist/launch/pictures/0123456789abcdef-10x10";
    let text = format!("{} ![]({}/small) ![]({theirs})", ours.markdown, ours.url);
    publish(&app, json!({"sections": [{"kind": "text", "text": text}]})).await.is(200);
    let changes = json!({"wordings": {"confirmation": {"text": text}}, "slug": "lantern"});
    app.patch(changes).await.is(200);

    let app = app.restart(&[("WAITLIST_BASE_URL", MOVED)]).await;
    let moved = ours.url.replace(BASE_URL, MOVED);
    let expected = [moved.clone(), format!("{moved}/small"), theirs.into()];
    let mut shown = app.get(PAGE).followed().await.is(200).attributes("src");
    shown.retain(|url| url.contains("/pictures/"));
    assert_eq!(shown, expected);
    app.join_with(json!({"email": ANN, "product": "lantern"})).await.is(202);
    let letter = app.letter_to(ANN).await;
    for url in &expected {
        assert!(letter.html().contains(&format!(r#"src="{url}""#)) && letter.text().contains(url));
    }
    download(&app, &moved).await;
}

#[tokio::test]
async fn a_removed_reward_keeps_its_picture_since_it_can_come_back() {
    let app = TestApp::start().await;
    let Picture { route, markdown, .. } = &uploaded(&app, 10).await;
    app.patch(json!({"rewards": [{"referrals": 1, "title": "Tea"}]})).await.is(200);
    app.patch(json!({"rewardMails": {"1": {"text": markdown}}})).await.is(200);
    app.patch(json!({"rewards": []})).await.is(200);
    app.manage("DELETE", route).await.is(409).has("the removed reward “Tea”");
}
