//! Mail that a release had queued leaves as it would have, from its database and from its backup.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use actions::backup;
use domain::mail::kind::MailKind;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use sqlx::{AnyConnection, AssertSqlSafe, Connection};
use tempfile::TempDir;

use crate::support::*;

/// A row to add to a release's outbox.
fn row(kind: MailKind, entry: Option<&str>, detail: Option<&str>) -> Value {
    json!({
        "kind": kind, "priority": kind.priority() as i64, "entry_id": entry, "detail": detail,
        "state": "queued", "due_at": 0, "attempts": 0,
    })
}

fn with(mut row: Value, column: &str, value: impl Into<Value>) -> Value {
    row[column] = value.into();
    row
}

async fn add_to_database(url: &str, rows: &[Value]) {
    sqlx::any::install_default_drivers();
    let mut database = AnyConnection::connect(url).await.unwrap();
    for row in rows {
        let columns = Vec::from_iter(row.as_object().unwrap().keys().cloned());
        let values = Vec::from_iter(columns.iter().map(|column| format!("$1->>'{column}'")));
        let sql = format!("INSERT INTO outbox ({}) SELECT {}", columns.join(","), values.join(","));
        sqlx::query(AssertSqlSafe(sql)).bind(row.to_string()).execute(&mut database).await.unwrap();
    }
    database.close().await.unwrap();
}

fn add_to_backup(from: &Path, to: &Path, rows: &[Value]) {
    let mut file = GzEncoder::new(File::create(to).unwrap(), Compression::fast());
    for line in io::read_to_string(GzDecoder::new(File::open(from).unwrap())).unwrap().lines() {
        let parsed: Value = serde_json::from_str(line).unwrap();
        match parsed["end"]["rows"].as_u64() {
            Some(count) => {
                writeln!(file, "{}", json!({"end": {"rows": count + rows.len() as u64}}))
            }
            None => writeln!(file, "{line}"),
        }
        .unwrap();
        if parsed["table"]["name"] == "outbox" {
            let columns = parsed["table"]["columns"].as_array().unwrap();
            for row in rows {
                let cells = columns.iter().map(|column| match column.as_str().unwrap() {
                    "round" => json!(0),
                    column => row[column].clone(),
                });
                writeln!(file, "{}", Value::from_iter(cells)).unwrap();
            }
        }
    }
    file.finish().unwrap();
}

/// A release's database once it is opened, and its backup once it is restored, each with these rows.
async fn upgraded(
    release: &str,
    millis: i64,
    folder: &TempDir,
    mut rows: Vec<Value>,
) -> [TestApp; 2] {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(release);
    for (number, row) in rows.iter_mut().enumerate() {
        row["id"] = format!("01MA{number:022}").into();
    }

    fs::copy(fixture.join("waitlist.db"), folder.path().join("old.db")).unwrap();
    let url = sqlite_in(folder, "old.db");
    add_to_database(&url, &rows).await;
    let opened = TestApp::at(millis, &[("DATABASE_URL", &url)]).await;

    let file = folder.path().join("old.jsonl.gz");
    add_to_backup(&fixture.join("backup.jsonl.gz"), &file, &rows);
    let empty = TestApp::at(millis, &[]).await;
    backup::restore(&empty.node.config, &empty.clock, &file).await.unwrap();
    [opened, crate::backup::resumed(empty).await]
}

/// The one letter to this address that has this text.
#[track_caller]
fn find<'a>(letters: &'a [Letter], to: &str, text: &str) -> &'a Letter {
    let is_it =
        |letter: &&Letter| letter.to.eq_ignore_ascii_case(to) && letter.text().contains(text);
    let found = Vec::from_iter(letters.iter().filter(is_it));
    assert_eq!(found.len(), 1, "{text:?} to {to} among {letters:#?}");
    found[0]
}

#[tokio::test]
async fn each_form_of_mail_that_0_2_0_queued_is_sent() {
    // These are in its fixture.
    let ann = Some("01MB61YP57GCRRK941G5J9PRQQ");
    let invited = Some("01MB61YP57GCRRK941G5J9PRQB");
    let pending = Some("01MB61YP57GCRRK941G5J9PRRY");
    let (broadcast, step) = ("01MB61YP57GCRRK941G5J9PRRG", "01MB61YP57GCRRK941G5J9PRS7");
    let admin_link = "\n01MB61YP57GCRRK941G5J9PRRT 0";
    let code = "mhvjkmw3d4st";

    let digest = "reader@example.com\nYour \"week\"\nAll is well.\n# Launch\nBest: a\\u000ab (2).";
    let rows = vec![
        row(MailKind::Confirmation, pending, Some("with a code")),
        row(MailKind::Reward, ann, Some("3\tA \"mug\"")),
        row(MailKind::RewardAgain, ann, Some("12\t2 caps")),
        row(MailKind::InviteReminder, invited, Some(code)),
        row(MailKind::Invite, invited, Some("000000000000")),
        row(MailKind::Prize, ann, Some("Gold \\ Zoë")),
        row(MailKind::Message, ann, Some("When?\n\"Soon\"\tor C:\\never")),
        row(MailKind::Digest, None, Some(digest)),
        row(MailKind::PasswordReset, None, Some(&format!("{OWNER}{admin_link}"))),
        row(MailKind::TeamInvitation, None, Some(&format!("new@example.com{admin_link}"))),
        row(MailKind::Test, None, Some("test@example.com")),
        with(row(MailKind::Test, None, Some("news@example.com")), "broadcast_id", broadcast),
        with(row(MailKind::Test, None, Some("step@example.com")), "broadcast_id", step),
        with(row(MailKind::Broadcast, ann, None), "broadcast_id", broadcast),
        with(row(MailKind::Step, ann, None), "broadcast_id", step),
    ];
    let folder = TempDir::new().unwrap();
    for app in upgraded("0.2.0", 1_798_720_936_103, &folder, rows).await {
        let letters = app.deliver().await;
        let plain = find(&letters, "queued@example.com", "/confirm/");
        let with_code = find(&letters, "pending@example.com", "/confirm/");
        assert_ne!(plain.subject()[6..], with_code.subject()[6..], "after their six digits");
        for text in ["> A \"mug\"\n", "> 2 caps\n", "> Gold \\ Zoë\n"] {
            find(&letters, "ann@example.com", text);
        }
        find(&letters, "invited@example.com", code);
        let cancelled = app.texts("SELECT kind FROM outbox WHERE state = 'cancelled'").await;
        assert_eq!(cancelled, ["invite"], "its code is not that of the open invite");

        find(&letters, OWNER, "> When?\n> \"Soon\"\tor C:\\never\n");
        let digest = find(&letters, "reader@example.com", "> Launch\n");
        assert_eq!(digest.subject(), "Your \"week\"");
        assert!(digest.text().contains("\nAll is well.\n"));
        assert!(digest.text().contains("\nBest: a\\u000ab (2).\n"));
        app.get(&find(&letters, OWNER, "/reset/").link("/reset/")).await.is(200);
        find(&letters, "new@example.com", "/admin/join/");

        find(&letters, "test@example.com", "Your waitlist can send email.");
        for (to, subject) in [
            ("news@example.com", "News\n"),
            ("step@example.com", "Hello\n"),
            ("ann@example.com", "News\n"),
            ("ann@example.com", "Hello\n"),
        ] {
            assert!(find(&letters, to, subject).text().contains("Soon."));
        }
        assert_eq!(app.rows_in("sequence_steps WHERE sent = 1").await, 1);
        assert_eq!(app.rows_in("outbox WHERE state NOT IN ('sent', 'cancelled')").await, 0);
        assert_eq!(
            app.rows_in("outbox WHERE kind IN ('message', 'digest') AND content IS NULL").await,
            2
        );
    }
}

#[tokio::test]
async fn a_bare_reward_and_a_retry_that_0_1_0_queued_are_sent() {
    let (millis, ann) = (1_798_233_109_589_i64, "01MAQGQD2NZMAWQKS1QVZC7G7C");
    // As 0.1.0 wrote them: without the fields that came later.
    let facts = format!(
        r#"{{"date":{millis},"expires_at":{},"key_id":[0,0],"to":"Ann@example.com","locale":"en",
        "brand":{{"name":"Its earlier name","summary":"","accent":[0,0,0],"logo_route":null,"privacy_url":null,
            "sender_name":null,"reply_to":null,"postal_address":null,"boost":3}},
        "wording":{{"subject":null,"text":null}},
        "person":{{"id":"{ann}","generation":0,"email":"Ann@example.com","status":"confirmed","position":777,
            "rank":777,"referrals":0,"share_route":null,"consent":null,"invite_code":"",
            "invite_time_left":null,"answers":{{}}}}}}"#,
        millis + 86_400_000
    );
    let retry = with(with(row(MailKind::Welcome, Some(ann), None), "facts", facts), "attempts", 1);
    let rows = vec![retry, row(MailKind::Reward, Some(ann), Some("2 removed mugs"))];
    let folder = TempDir::new().unwrap();
    for app in upgraded("0.1.0", millis, &folder, rows).await {
        let letters = app.deliver().await;
        assert!(find(&letters, "ann@example.com", "Its earlier name").subject().contains("777"));
        find(&letters, "ann@example.com", "> 2 removed mugs\n");
    }
}

#[tokio::test]
async fn a_mail_whose_content_is_damaged_fails_and_holds_up_no_other() {
    let app = TestApp::start().await;
    app.join("ann@example.com").await.is(202);
    app.execute("UPDATE outbox SET content = '{'").await;
    app.join("bob@example.com").await.is(202);
    assert_eq!(recipients(&app.deliver().await), ["bob@example.com"]);
    assert_eq!(app.outbox().await, ["failed", "sent"]);
}
