//! The owner's analytics script shares the console's origin, and must never act as an admin.

use db::Db;
use db::engine::migrate;

use super::*;

const PAGE: &str = "/waitlist/launch";
const SETTINGS: &str = "/admin/products/launch/settings";
const SCRIPT: &str = "stats.example";

async fn with_analytics(settings: Settings<'_>) -> (TestApp, Browser) {
    let app = TestApp::with(settings).await;
    let owner = app.owner().await;
    let form = owner.open(SETTINGS).await.form("Save settings");
    let tags = format!(r#"<script src="https://{SCRIPT}/s.js"></script>"#);
    form.with("analytics", &tags).submit().await.says("Saved.");
    (app, owner)
}

#[tokio::test]
async fn it_is_left_out_for_every_browser_that_has_signed_in() {
    for base in [BASE_URL, "http://127.0.0.1:8080/list"] {
        let (app, owner) = with_analytics(&[("WAITLIST_BASE_URL", base)]).await;
        let viewer = colleague(&app, &owner, VAL, "viewer").await;
        for page in [PAGE, "/", base] {
            app.get(page).await.is(200).has(SCRIPT);
            owner.get(page).await.is(200).lacks(SCRIPT);
            viewer.get(page).await.is(200).lacks(SCRIPT);
            app.get(page).await.is(200).has(SCRIPT);
        }
    }
}

#[tokio::test]
async fn a_page_that_was_open_before_signing_in_can_neither_read_nor_change() {
    let (app, owner) = with_analytics(&[]).await;
    let launch_page = app.get(PAGE).await;
    assert_eq!(launch_page.header("cross-origin-opener-policy"), "same-origin");
    assert!(launch_page.header("content-security-policy").contains("frame-src 'none'"));

    let send = |method, route, destination, mode| {
        let call = owner.call(method, route).header("sec-fetch-site", "same-origin");
        call.header("sec-fetch-dest", destination).header("sec-fetch-mode", mode)
    };
    let invitation = |form_id| [("email", VAL), ("role", "owner"), ("form_id", form_id)];
    send("GET", "/admin/export.csv", "empty", "cors").await.is(403);
    send("POST", "/admin/team/invite", "empty", "cors").form(&invitation("")).await.is(403);
    send("POST", "/admin/team/invite", "document", "navigate")
        .form(&invitation("0.0"))
        .await
        .is(403);
    assert_eq!(app.rows_in("admins").await, 1);

    let fields = owner.open("/admin/team").await.form("Sign out").fields;
    let (_, form_id) = fields.iter().find(|(name, _)| name == "form_id").unwrap();
    send("GET", "/admin/team", "document", "navigate").await.is(200);
    send("GET", "/admin/team", "empty", "cors").header("x-form-id", form_id).await.is(200);
    send("POST", "/admin/team/invite", "document", "navigate")
        .form(&invitation(form_id))
        .await
        .is(303);
    assert_eq!(app.rows_in("admins").await, 2);
}

#[tokio::test]
async fn a_session_from_before_browsers_were_marked_ends_with_the_upgrade() {
    let folder = tempfile::TempDir::new().unwrap();
    let url = sqlite_in(&folder, "old.db");
    let db = Db::connect(&url).await.unwrap();
    let mut tx = db.write().await.unwrap();
    migrate::run(&mut tx, Some(19)).await.unwrap();
    let session = "INSERT INTO sessions (id_hash, data, expires_at) VALUES ('a', '{}', 1)";
    sqlx::query(session).execute(&mut *tx).await.unwrap();
    tx.commit().await.unwrap();
    db.close().await;
    assert_eq!(TestApp::with(&[("DATABASE_URL", &url)]).await.rows_in("sessions").await, 0);
}
