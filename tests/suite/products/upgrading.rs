//! Products that were stored before a setting existed, and must not take a new product's default.

use std::path::Path;

use actions::backup;
use db::engine::migrate;
use tempfile::TempDir;

use crate::support::*;

/// The product's order, whether it sends reminders, and whether it has the starter page.
async fn late_settings(app: &TestApp, slug: &str) -> Value {
    let product = app.read(&format!("/products/{slug}")).await;
    let stored = app.texts(&format!("SELECT settings FROM products WHERE slug = '{slug}'")).await;
    let stored: Value = serde_json::from_str(&only(stored)).unwrap();
    json!([product["order"], product["remindUnconfirmed"], stored["starter_page"]])
}

#[tokio::test]
async fn a_missing_setting_keeps_its_old_meaning_and_a_stored_one_its_value() {
    let cases = [
        ("empty", json!({}), json!(["confirmed", false, false])),
        // A setting's name in a text is not that setting.
        ("quoting", json!({"name": r#""order":"joined""#}), json!(["confirmed", false, false])),
        ("partial", json!({"name": "A", "order": "joined"}), json!(["joined", false, false])),
        (
            "on",
            json!({"order": "joined", "remind_unconfirmed": true, "starter_page": true}),
            json!(["joined", true, true]),
        ),
        (
            "off",
            json!({"order": "confirmed", "remind_unconfirmed": false, "starter_page": false}),
            json!(["confirmed", false, false]),
        ),
    ];
    let app = TestApp::start().await;
    let db = &app.node.db;
    let mut tx = db.write_whole_tables().await.unwrap();
    migrate::undo_all(&mut tx).await.unwrap();
    migrate::run(&mut tx, Some(31)).await.unwrap();
    for (slug, settings, _) in &cases {
        let sql = "INSERT INTO products (slug, settings, created_at) VALUES ($1, $2, 0)";
        sqlx::query(sql).bind(*slug).bind(settings.to_string()).execute(&mut *tx).await.unwrap();
    }
    tx.commit().await.unwrap();

    let app = app.restart(&[]).await;
    for (slug, _, expected) in cases {
        assert_eq!(late_settings(&app, slug).await, expected, "{slug}");
    }
}

#[tokio::test]
async fn each_releases_database_and_backup_keep_their_settings() {
    for (release, expected) in
        [("0.1.0", json!(["confirmed", false, false])), ("0.2.0", json!(["confirmed", true, true]))]
    {
        let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(release);
        let handed_out = std::fs::read(fixture.join("handed-out.json")).unwrap();
        let handed_out: Value = serde_json::from_slice(&handed_out).unwrap();
        let millis = handed_out["millis"].as_i64().unwrap();

        let folder = TempDir::new().unwrap();
        std::fs::copy(fixture.join("waitlist.db"), folder.path().join("old.db")).unwrap();
        let opened = TestApp::at(millis, &[("DATABASE_URL", &sqlite_in(&folder, "old.db"))]).await;
        assert_eq!(late_settings(&opened, "launch").await, expected, "{release}'s database");

        let empty = TestApp::at(millis, &[]).await;
        let file = fixture.join("backup.jsonl.gz");
        backup::restore(&empty.node.config, &empty.clock, &file).await.unwrap();
        let restored = crate::backup::resumed(empty).await;
        assert_eq!(late_settings(&restored, "launch").await, expected, "{release}'s backup");
    }
}
