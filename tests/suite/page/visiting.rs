//! What visitors get.

use std::io::Read;

use super::{ANN, PAGE, publish};
use crate::support::*;

#[tokio::test]
async fn a_product_from_before_themes_keeps_its_words_and_gains_only_its_rewards() {
    let app = TestApp::start().await;
    let settings = json!({"name": "Old", "starter_page": false, "description": "One.\n\nTwo.", "rewards": [{"referrals": 3, "title": "Tea"}]});
    app.execute(&format!("UPDATE products SET settings = '{settings}'")).await;
    app.clock.advance(MINUTE);
    let page = app.browser().open(PAGE).await.says("Join the waitlist for Old");
    assert_eq!(page.all(".part"), ["One. Two.", "Bring friends, earn rewards 3 friends Tea"]);
}

#[tokio::test]
async fn each_section_shows_only_while_it_is_true() {
    let app = TestApp::start().await;
    let at = (app.clock.now() + DAY + HOUR).to_string();
    let link = json!({"title": "About us", "url": "example.com/about"});
    let sections = json!([{"kind": "countdown", "at": at}, {"kind": "waiting"}, {"kind": "features"}, {"kind": "footer", "items": [link]}]);
    publish(&app, json!({"sections": sections})).await.is(200);
    app.get(PAGE)
        .await
        .has("Not long now")
        .has("Bring your friends")
        .has("https://example.com/about")
        .lacks("waiting");
    app.members(2).await;
    app.patch(json!({"boost": 0})).await.is(200);
    app.clock.advance(days(2));
    app.browser()
        .open(PAGE)
        .await
        .says("2 people are waiting")
        .never_says("Not long now")
        .never_says("Bring your friends");

    let script =
        json!([{"kind": "footer", "items": [{"title": "A", "url": "javascript:alert(1)"}]}]);
    publish(&app, json!({"sections": script})).await.is(400).has("sections.0.items.0.url");
    publish(&app, json!({"sections": vec![json!({"kind": "text"}); 17]}))
        .await
        .is(400)
        .has("at most 16");
}

#[tokio::test]
async fn the_address_comes_first_and_nothing_is_stored_until_the_questions_are_answered() {
    let app = TestApp::start().await;
    let friend = app.member("friend@example.com").await;
    let questions =
        json!([{"key": "role", "label": "Your role", "kind": "short_text", "required": true}]);
    app.patch(json!({"questions": questions, "buttonText": "Count me in"})).await.is(200);
    let code = app.status(&friend).await["referralCode"].as_str().unwrap().to_owned();
    let first = app.browser().open(&format!("{PAGE}?ref={code}")).await.never_says("Your role");
    let second = first
        .form("Count me in")
        .with("email", ANN)
        .submit()
        .await
        .is(200)
        .never_says("Please answer");
    assert_eq!((second.value_of("email"), app.rows_in("entries").await), (ANN.into(), 1));
    second.form("Count me in").with("role", "Cook").submit().await.says("You are number");
    app.confirm_by_mail(ANN).await;
    assert_eq!(app.status(&friend).await["referrals"], 1);
}

#[tokio::test]
async fn the_owner_chooses_the_home_page_and_what_is_listed() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,beta,secret")]).await;
    let patch = async |slug: &str, body| {
        app.manage("PATCH", &format!("/products/{slug}")).json(body).await.is(200)
    };
    patch("secret", json!({"listed": false})).await;
    for route in ["/", "/expired"] {
        app.get(route).await.has("Beta").lacks("Secret");
    }
    patch("launch", json!({"home": true})).await;
    patch("beta", json!({"home": true})).await;
    app.get("/").await.has("Join the waitlist for Beta");
    assert_eq!(app.read("/products/launch").await["home"], false);
}

#[tokio::test]
async fn only_the_languages_that_are_offered_reach_pages_and_mail() {
    let app = TestApp::start().await;
    app.patch(json!({"languages": ["fr", "EN"]})).await.is(200);
    let page = |accepted| app.get(&format!("{PAGE}?locale=es")).header("accept-language", accepted);
    page("de").await.has("<html lang=\"en\"").has("Français").lacks("Deutsch");
    page("de, fr;q=0.5").await.has("<html lang=\"fr\"");
    app.join_with(json!({"email": ANN, "locale": "de"})).await.is(202);
    assert!(app.letter_to(ANN).await.text().contains("I agree to get emails"));
    app.patch(json!({"languages": ["xx"]})).await.is(400);
}

#[tokio::test]
async fn analytics_never_load_beside_a_token() {
    let app = TestApp::start().await;
    let form =
        app.owner().await.open("/admin/products/launch/settings").await.form("Save settings");
    form.clone().with("analytics", "<script src=x>").submit().await.is(400);
    form.with("analytics", "<script src=\"https://stats.example/s.js\"></script>")
        .submit()
        .await
        .says("Saved.");
    let visitor = app.browser();
    let page = visitor.get(PAGE).await.has("stats.example");
    assert!(
        page.header("content-security-policy")
            .contains(&format!("'nonce-{}'", page.attributes("nonce")[0]))
    );

    let ticket = visitor.post(PAGE).form(&[("email", ANN)]).await;
    let (again, framed) = (visitor.get(PAGE).await, app.get(&format!("{PAGE}/embed")).await);
    let status = visitor.get(&app.link_for(ANN, "/confirm/").await).followed().await;
    let preview = app.owner().await.get("/admin/products/launch/page/preview").await;
    for page in
        [ticket, again, framed, status, visitor.get(PAGE).await.has("Open my page"), preview]
    {
        assert!(
            !page
                .is(200)
                .lacks("stats.example")
                .header("content-security-policy")
                .contains("nonce")
        );
    }
}

#[tokio::test]
async fn the_leaderboard_and_status_page_show_the_rewards_and_you() {
    let app = TestApp::start().await;
    app.patch(json!({"leaderboard": true, "shareMessage": "Come along", "rewards": [{"referrals": 3, "title": "Tea"}]})).await.is(200);
    let browser = app.browser();
    browser.post(PAGE).form(&[("email", ANN)]).await;
    let link = app.link_for(ANN, "/confirm/").await;
    browser.open(&link).await.says("3 more friends earn you: Tea");
    let board = format!("{PAGE}/leaderboard");
    browser.open(&board).await.says("You 0 friends").says("Tea 3 friends");
    let ann = app.confirm(ANN, &link).await;
    app.friend_of(&ann, "bob@example.com").await;
    assert_eq!(browser.open(&board).await.all(".numbered .you"), ["You 1 friend"]);
    assert!(app.browser().open(&board).await.all(".you").is_empty());
    app.status_page(&ann).await.has("text=Come%20along").has("utm%5Fsource%3Dshare-x");
}

/// The body as it was sent to a browser that takes gzip.
async fn compressed(app: &TestApp, route: &str) -> Vec<u8> {
    let response = app.get(route).header("accept-encoding", "gzip").start().await;
    assert_eq!(response.headers()["content-encoding"], "gzip", "{route}");
    axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap().into()
}

#[tokio::test]
async fn text_is_compressed_and_the_element_stays_small() {
    let app = TestApp::start().await;
    let mut page = String::new();
    flate2::read::GzDecoder::new(&compressed(&app, PAGE).await[..])
        .read_to_string(&mut page)
        .unwrap();
    assert!(page.contains("Join the waitlist"));
    let mut bytes = 0;
    // All that a pop-up loads before it has a ticket.
    for script in ["embed", "form", "in-place", "storage", "comforts", "captcha", "ground"] {
        bytes += compressed(&app, &format!("/static/{script}.js")).await.len();
    }
    bytes += compressed(&app, "/static/form.css").await.len();
    assert!(bytes < 10_000, "{bytes}");
}

#[tokio::test]
async fn a_script_imports_modules_of_its_own_version() {
    let app = TestApp::start().await;
    let scripts = app.get(PAGE).await.attributes("src");
    let entry_point = scripts.iter().find(|src| src.starts_with("/static/page.js")).unwrap();
    let (_, version) = entry_point.split_once('?').unwrap();

    let script = app.get(entry_point).await.is(200);
    script.has(&format!("from \"./comforts.js?{version}\"")).lacks(".js\"");
    let embed = app.get("/static/embed.js").await.is(200);
    embed.has(&format!("\"form.js?{version}\"")).has("/static/embed.js\"");
}

#[tokio::test]
async fn newcomers_of_one_second_share_a_page_but_no_source_language_or_friend() {
    let app = TestApp::start().await;
    let friend = app.member(ANN).await;
    let code = app.status(&friend).await["referralCode"].as_str().unwrap().to_owned();
    let plain = app.get(PAGE).await.body;
    let packed = compressed(&app, PAGE).await;
    let packed = std::io::read_to_string(flate2::read::GzDecoder::new(&packed[..])).unwrap();
    assert_eq!(packed, plain);
    assert_eq!(app.get(PAGE).header("accept-encoding", "gzip;q=0").await.body.len(), plain.len());

    app.get(&format!("{PAGE}?utm_source=radio")).await.has("radio");
    app.get(&format!("{PAGE}?utm_source=poster")).await.has("poster").lacks("radio");
    app.get(&format!("{PAGE}?ref={code}")).await.has(&code);
    app.get(&format!("{PAGE}?locale=de")).await.has("find?locale=de");
    let german = app.get(PAGE).header("accept-language", "de").await;
    german.has("<html lang=\"de\"").lacks("find?locale=de");
    app.get(PAGE).await.has("<html lang=\"en\"").lacks("poster").lacks(&code);

    app.patch(json!({"buttonText": "Count me in"})).await.is(200);
    app.get(PAGE).await.has("Count me in");
}
