//! One product's pages neither act on another's IDs nor tell of its codes.

use super::*;

const OTHER: &str = "/admin/products/other";

async fn start() -> TestApp {
    TestApp::with(&[("WAITLIST_PRODUCTS", "launch,other")]).await
}

#[tokio::test]
async fn another_products_person_wave_or_referral_is_not_found() {
    let app = start().await;
    let ann = app.member(ANN).await;
    app.friend_of(&ann, BOB).await;
    let wave = app.wave(1).await;
    app.settle().await;
    let wave = wave["id"].as_str().unwrap();
    let (ann, bob) = (app.entry_id(ANN).await, app.entry_id(BOB).await);
    let owner = app.owner().await;
    for (route, name, id) in [
        ("/invites/revoke", "id", &*ann),
        ("/invites/resend", "id", &ann),
        ("/invites/stop", "id", wave),
        ("/invites/wave", "wave", wave),
        ("/referrals", "withdraw", &bob),
        ("/referrals", "withdraw_all", &ann),
        ("/referrals", "entry", &ann),
    ] {
        let call = owner.post(&format!("{OTHER}{route}")).form(&[(name, id), ("people", "1")]);
        assert_eq!(call.await.status, 404, "{route} with {name}");
    }
    assert_eq!(only(app.listed("status=invited").await)["referrals"], 1);
    assert!(app.settle().await.is_empty());
}

#[tokio::test]
async fn another_products_code_contest_or_saved_filter_is_not_found() {
    let app = start().await;
    let code = app.code("PRESS", 5).await;
    let contest = app.contest(DAY, &["Gold"], &[]).await;
    let contest = contest.rsplit('/').next().unwrap();
    let body = json!({"name": "VIPs", "filter": {"domain": "example.com"}});
    let saved = app.manage("POST", "/products/launch/filters").json(body).await.is(201).json();
    let owner = app.owner().await;
    for route in [
        format!("/codes/{}/end", code["id"].as_str().unwrap()),
        format!("/contests/{contest}/cancel"),
        format!("/invites/autopilot?seats=5&savedFilter={}", saved["id"].as_str().unwrap()),
    ] {
        owner.open(&format!("{PRODUCT}{route}")).await.is(200);
        owner.open(&format!("{OTHER}{route}")).await.is(404);
    }
}

#[tokio::test]
async fn a_code_is_taken_only_within_its_product() {
    let app = start().await;
    app.member(ANN).await;
    app.wave(1).await;
    app.code("PRESS", 5).await;
    let invite = only(app.texts("SELECT code FROM invites").await);
    for code in ["PRESS", &invite] {
        for (product, status) in [("launch", 400), ("other", 201)] {
            let call = app.manage("POST", &format!("/products/{product}/codes"));
            call.json(json!({"code": code, "uses": 1})).await.is(status);
        }
    }
}

#[tokio::test]
async fn a_viewers_filter_does_not_show_that_a_word_is_another_products_code() {
    let app = start().await;
    app.code("PRESS", 5).await;
    let owner = app.owner().await;
    let viewer = crate::team::client(&app, &owner, CY, "viewer", &["other"]).await;
    viewer.open(&format!("{OTHER}/invites/wave?tag=press")).await.says("“press”");
    let own = app.manage("POST", "/products/other/codes");
    own.json(json!({"code": "PRESS", "uses": 1})).await.is(201);
    viewer.open(&format!("{OTHER}/invites/wave?tag=press")).await.never_says("press");
}
