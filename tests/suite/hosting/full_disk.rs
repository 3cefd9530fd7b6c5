//! A database that refuses every write, as one on a full disk does.

use actions::hosting::doctor;
use tempfile::TempDir;

use super::*;
use crate::team::turn_on_two_step;

/// On SQLite, whose one writing connection can be told to refuse.
async fn start() -> (TestApp, TempDir) {
    let folder = TempDir::new().unwrap();
    (TestApp::with(&[("DATABASE_URL", &sqlite_in(&folder, "list.db"))]).await, folder)
}

async fn refuse_writes(app: &TestApp) {
    app.execute("PRAGMA query_only = ON").await;
}

#[tokio::test]
async fn an_owner_signs_in_is_told_why_and_takes_the_list_away() {
    let (app, folder) = start().await;
    app.member(ANN).await;
    app.owner().await;
    refuse_writes(&app).await;
    app.join("bob@example.com").await.is(503);

    let door = app.browser().open("/admin").await.form("Sign in");
    let home = door.with("email", OWNER).with("password", PASSWORD).submit().await;
    let home = home.is(200).says("The database takes no writes");
    app.get("/ready").await.is(503);
    let mut findings = doctor::examine(&app.node).await.unwrap().into_iter();
    let database = findings.find(|finding| finding.subject == "database").unwrap();
    assert!(database.result.unwrap_err().contains("takes no writes"));

    let owner = app.browser();
    owner.post("/admin/sign-in").form(LOGIN).await.is(303);
    assert_eq!(only(owner.get("/admin/export.csv").await.is(200).rows())["email"], ANN);
    app.back_up(&folder.path().join("backup.jsonl.gz")).await.unwrap();
    let change = owner.open("/admin/products/launch/settings").await.form("Save settings");
    change.call().await.is(503).has("takes no writes");
    assert_eq!(home.press("Sign out").await.reload().await.url.path(), "/admin/sign-in");
}

#[tokio::test]
async fn guesses_stay_bounded_and_a_code_still_works_once() {
    let (app, _folder) = start().await;
    let (phone, recovery_codes) = turn_on_two_step(&app, &app.owner().await).await;
    refuse_writes(&app).await;
    let with_code = async |code: &str| {
        let browser = app.browser();
        browser.post("/admin/sign-in").form(LOGIN).await.is(303);
        browser.post("/admin/sign-in/code").form(&[("code", code)]).await
    };
    assert_eq!(with_code(&phone.code(&app)).await.is(303).location(), "/admin");
    with_code(&phone.code(&app)).await.is(400).has("has been used");
    with_code(&recovery_codes[0]).await.is(400).has("Use the code that your app shows");

    let guess = || app.post("/admin/sign-in").peer("127.0.0.9");
    for _ in 0..10 {
        guess().form(&[("email", OWNER), ("password", "a wrong password")]).await.is(400);
    }
    guess().form(LOGIN).await.is(429);
}
