//! What becomes of a release's tickets, answers, consents and unfinished changes.

use std::path::Path;

use sqlx::{AnyConnection, Connection};
use tempfile::TempDir;

use crate::support::*;

/// In the schema of version 0.2.0: a honeypot's ticket, answers, someone whom the owner confirmed,
/// and an erasure of everyone that has just begun.
const OLD_ROWS: &str = r#"
    UPDATE products SET last_ticket = last_ticket + 1, open_tickets = open_tickets + 1;
    INSERT INTO tickets (product, serial, number, created_at, state, earlier_joins, credits)
        SELECT slug, last_ticket, 9, created_at, 'open', 0, 0 FROM products;
    INSERT INTO labels SELECT product, 'answer', name, created_at, id
        FROM entries, (SELECT 'tools=a=b' AS name UNION SELECT 'tools=säge' UNION SELECT 'why')
        WHERE email IN ('Ann@example.com', 'friend@example.com');
    INSERT INTO figures SELECT product, kind, name, COUNT(*) FROM labels WHERE kind = 'answer'
        GROUP BY 1, 2, 3;
    INSERT INTO audit_log (id, actor, product, entry_id, deed)
        SELECT id, 'owner', product, id, 'Confirmed an entry' FROM entries
        WHERE email = 'friend@example.com';
    INSERT INTO bulk_changes (id, product, actor, filter, change, total, seen, changed)
        VALUES ('7ZZZZZZZZZZZZZZZZZZZZZZZZZ', 'launch', 'owner', '{}', '"Erase"', 6, 0, 0);
"#;

#[tokio::test]
async fn old_tickets_answers_consents_and_changes_are_brought_up_to_date() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/0.2.0");
    let folder = TempDir::new().unwrap();
    std::fs::copy(fixture.join("waitlist.db"), folder.path().join("old.db")).unwrap();
    let url = sqlite_in(&folder, "old.db");
    sqlx::any::install_default_drivers();
    let mut old = AnyConnection::connect(&url).await.unwrap();
    sqlx::raw_sql(OLD_ROWS).execute(&mut old).await.unwrap();
    let made = sqlx::query_scalar("SELECT MAX(created_at) FROM entries");
    let millis: i64 = made.fetch_one(&mut old).await.unwrap();
    old.close().await.unwrap();

    let app = TestApp::at(millis + 60_000, &[("DATABASE_URL", &url)]).await;
    app.catch_up().await;
    app.assert_consistent().await;
    assert_eq!(app.rows_in("entries WHERE status = 'erased'").await, 1);
    assert_eq!(app.rows_in("bulk_changes WHERE finished_at IS NULL").await, 0);
    assert_eq!(app.ticket("next@example.com").await.number, 5, "two wait, and two are pending");
    let answered = "SELECT name || total FROM figures WHERE kind = 'answered' ORDER BY name";
    assert_eq!(app.texts(answered).await, ["tools2", "why2"]);
    for (name, has_agreed) in [("Ann", true), ("friend", false), ("pending", false)] {
        let id = app.entry_id(&format!("{name}@example.com")).await;
        let story = app.read(&format!("/entries/{id}")).await;
        assert_eq!(story["consent"].is_string(), has_agreed, "{name}");
    }
}
