//! Backing up, restoring, and moving between engines.

mod aftermath;
mod automatic;
mod elsewhere;
mod garage;
mod moving;
mod recovery;
mod refusals;
mod second_thoughts;

use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use actions::backup;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use tempfile::TempDir;

use crate::support::*;

const ANN: &str = "ann@example.com";
const SECRET: &str = "a signing key of more than thirty-two bytes";
const AWKWARD: &str = "Zoë \"☃\" 𝄞 \\u0000 \\ ' \n\t[1]";

/// A backup in a folder of its own.
struct Saved {
    path: PathBuf,
    folder: TempDir,
}

impl Saved {
    fn nowhere_yet() -> Self {
        let folder = TempDir::new().unwrap();
        Self { path: folder.path().join("backup.jsonl.gz"), folder }
    }

    async fn of(app: &TestApp) -> Self {
        let saved = Self::nowhere_yet();
        app.back_up(&saved.path).await.unwrap();
        saved
    }

    fn holding(bytes: &[u8]) -> Self {
        let saved = Self::nowhere_yet();
        fs::write(&saved.path, bytes).unwrap();
        saved
    }

    fn with_text(text: &str) -> Self {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
        gzip.write_all(text.as_bytes()).unwrap();
        Self::holding(&gzip.finish().unwrap())
    }

    fn text(&self) -> String {
        let mut text = String::new();
        GzDecoder::new(fs::File::open(&self.path).unwrap()).read_to_string(&mut text).unwrap();
        text
    }

    /// Each table's rows, in an order that does not depend on the engine. Backing up and restoring
    /// add records of themselves, and a restore pauses bulk mail and moves counters on. Those are
    /// left out.
    fn tables(&self) -> BTreeMap<String, Vec<String>> {
        let text = self.text();
        let tables = text.split("\n{\"table\":").skip(1).map(|table| {
            let mut lines = table.lines().map(String::from);
            let heading = lines.next().unwrap();
            let mut rows: Vec<_> = lines.filter(|line| line.starts_with('[')).collect();
            rows.retain(|row| !row.contains("\"Backed up ") && !row.contains("\"Restored "));
            rows.retain(|_| !heading.contains("\"mail_state\""));
            let columns: Value = serde_json::from_str(heading.strip_suffix('}').unwrap()).unwrap();
            if columns["name"] == "products" {
                for row in &mut rows {
                    let cells: Vec<Value> = serde_json::from_str(row).unwrap();
                    let cells = columns["columns"].as_array().unwrap().iter().zip(cells);
                    let kept =
                        cells.filter(|(name, _)| *name != "revision" && *name != "last_ticket");
                    *row = format!("{:?}", Vec::from_iter(kept));
                }
            }
            rows.sort();
            (heading, rows)
        });
        tables.collect()
    }

    async fn restore_into(&self, app: &TestApp) -> anyhow::Result<backup::Restored> {
        backup::restore(&app.node.config, &app.clock, &self.path).await
    }
}

/// A new server, made from a backup of this one, whose owner has resumed bulk mail.
pub async fn restored(app: &TestApp) -> TestApp {
    let target = TestApp::start().await;
    Saved::of(app).await.restore_into(&target).await.unwrap();
    resumed(target).await
}

/// Starts a server whose database has just been restored, and resumes its bulk mail.
pub async fn resumed(app: TestApp) -> TestApp {
    let app = app.restart(&[]).await;
    app.manage("POST", "/outbox/resume").await.is(200);
    app
}

/// What `doctor` finds about backups.
async fn doctor_says(app: &TestApp) -> Result<String, String> {
    let findings = actions::hosting::doctor::examine(&app.node).await.unwrap();
    findings.into_iter().find(|finding| finding.subject == "backups").unwrap().result
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[cfg(unix)]
fn mode_of(path: &Path) -> u32 {
    std::os::unix::fs::PermissionsExt::mode(&fs::metadata(path).unwrap().permissions()) & 0o777
}

/// A list with some history. Gives its first member, and a confirm link not yet used.
async fn fill(app: &TestApp) -> (Member, String) {
    app.owner().await;
    app.patch(json!({"description": "Zoë's \"list\"\n☃"})).await.is(200);
    let ann = app.member_with(json!({"email": ANN, "answers": {"note": AWKWARD}})).await;
    app.friend_of(&ann, "bob@example.com").await;
    app.erase(&app.member("gone@example.com").await).await;
    let link = app.pending("late@example.com").await;
    app.execute(&format!("INSERT INTO tallies VALUES ({}, '007', {})", i64::MIN, i64::MAX)).await;
    (ann, link)
}

#[tokio::test]
async fn every_table_is_backed_up_or_left_out_on_purpose() {
    let app = TestApp::start().await;
    let mut tables = app
        .texts(match app.node.db.is_sqlite() {
            true => "SELECT name FROM sqlite_master WHERE type = 'table'",
            false => "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = 'public'",
        })
        .await;
    tables.retain(|table| table != "_sqlx_migrations");
    tables.sort();
    let mut listed = [backup::BACKED_UP, backup::LEFT_OUT].concat();
    listed.sort_unstable();
    assert_eq!(tables, listed, "name each table in src/db/backup/tables.rs");
}

#[tokio::test]
async fn each_table_is_backed_up_after_those_that_it_refers_to() {
    let folder = TempDir::new().unwrap();
    let app = TestApp::with(&[("DATABASE_URL", &sqlite_in(&folder, "waitlist.db"))]).await;
    for (index, table) in backup::BACKED_UP.iter().enumerate() {
        let sql = format!("SELECT \"table\" FROM pragma_foreign_key_list('{table}')");
        for parent in app.texts(&sql).await {
            assert!(backup::BACKED_UP[..index].contains(&&*parent), "{table} needs {parent}");
        }
    }
}

#[tokio::test]
async fn a_restored_list_is_the_same_and_its_links_still_work() {
    let old = TestApp::start().await;
    let (ann, confirm_link) = fill(&old).await;
    let session = old.owner().await.cookie("waitlist_session").unwrap().stripped().to_string();
    let saved = Saved::of(&old).await;

    // Its first start has left it keys and a product of its own.
    let new = TestApp::with(&[("WAITLIST_PRODUCTS", "other")]).await;
    let restored = saved.restore_into(&new).await.unwrap();
    assert_eq!(restored.contents.to_string(), "1 product, 4 entries and 1 admin");
    assert_eq!(restored.warning, None);
    let new = new.restart(&[("WAITLIST_PRODUCTS", "")]).await;
    assert_eq!(Saved::of(&new).await.tables(), saved.tables());
    assert_eq!(new.export().await, old.export().await);

    assert_eq!(new.status(&ann).await, old.status(&ann).await);
    let late = new.confirm("late@example.com", &confirm_link).await;
    assert_eq!(new.status(&late).await["position"], 4);
    new.assert_consistent().await;
    new.get("/admin/account").header("cookie", &session).await.is(303);
    new.owner().await.get("/admin/audit").await.has("Restored 1 product, 4 entries");
    old.owner().await.get("/admin/audit").await.has("Backed up 1 product, 4 entries");
}

#[tokio::test]
async fn a_restore_names_what_is_back_in_the_singular_or_the_plural() {
    let old = TestApp::start().await;
    fill(&old).await;
    let restored = Saved::of(&old).await.restore_into(&TestApp::start().await).await.unwrap();
    let lines =
        Vec::from_iter(restored.revived.iter().map(|(what, count)| format!("{count} {what}")));
    for start in ["1 admin, ", "3 people, "] {
        assert!(lines.iter().any(|line| line.starts_with(start)), "{lines:?}");
    }
}

#[tokio::test]
async fn the_file_is_private_and_holds_no_session_and_no_secret_from_the_environment() {
    let app = TestApp::with(&[("WAITLIST_SECRET", SECRET)]).await;
    fill(&app).await;
    let saved = Saved::of(&app).await;
    let text = saved.text();
    let sessions = app.texts("SELECT id_hash FROM sessions").await;
    for secret in [SECRET, ADMIN_TOKEN, &app.relay.url(), &sessions[0]] {
        assert!(!text.contains(secret), "{secret}");
    }
    assert!(text.starts_with(r#"{"format":"waitlist-backup","version":1,"migration":"#));
    assert_eq!(names_in(saved.folder.path()), ["backup.jsonl.gz"]);
    #[cfg(unix)]
    assert_eq!(mode_of(&saved.path), 0o600);
}

#[tokio::test]
async fn restoring_warns_exactly_when_links_already_sent_would_not_work() {
    const OTHER: &str = "another signing key of more than thirty-two bytes";
    const CURRENT: Option<&str> = Some("the signing key differs");
    let keys = |[current, previous]: [&'static str; 2]| {
        [("WAITLIST_SECRET", current), ("WAITLIST_SECRET_PREVIOUS", previous)]
    };
    for (before, after, warning) in [
        (["", ""], [SECRET, ""], None),
        (["", ""], [SECRET, OTHER], CURRENT),
        ([SECRET, ""], [SECRET, ""], None),
        ([SECRET, ""], [OTHER, SECRET], None),
        ([SECRET, ""], [OTHER, ""], CURRENT),
        ([SECRET, ""], ["", ""], CURRENT),
        ([SECRET, OTHER], [SECRET, ""], Some("the previous signing key differs")),
    ] {
        let (old, new) = (TestApp::with(&keys(before)).await, TestApp::with(&keys(after)).await);
        let ann = old.member(ANN).await;
        let restored = Saved::of(&old).await.restore_into(&new).await.unwrap();
        let said = restored.warning.and_then(|text| text.split(" from ").next());
        assert_eq!(said, warning, "{before:?} to {after:?}");
        let works = new.restart(&[]).await.status_page(&ann).await.status == 200;
        assert_eq!(works, warning != CURRENT, "{before:?} to {after:?}");
    }
}

#[tokio::test]
async fn a_backup_made_while_people_confirm_is_of_one_moment() {
    let app = TestApp::start().await;
    app.join_all(&addresses(60)).await;
    let links: Vec<_> = app.deliver().await.iter().map(|mail| mail.link("/confirm/")).collect();
    let has_raced = std::cell::Cell::new(false);
    let confirmed = async |app: &TestApp| app.rows_in("entries WHERE status = 'confirmed'").await;
    let confirming = async {
        for link in &links {
            app.post(link).await.is(303);
        }
    };
    let backing_up = async {
        let mut backups = Vec::new();
        while !has_raced.get() && confirmed(&app).await < 60 {
            let before = confirmed(&app).await;
            backups.push(Saved::of(&app).await);
            // The backup's own record in the audit log lets one confirm in, at the most.
            has_raced.set(confirmed(&app).await > before + 1);
        }
        backups
    };
    let backups = tokio::join!(confirming, backing_up).1;
    assert!(has_raced.get(), "nobody confirmed while a backup was being made");
    for saved in backups {
        let new = TestApp::start().await;
        assert_eq!(saved.restore_into(&new).await.unwrap().contents.entries, 60);
        new.restart(&[]).await.assert_consistent().await;
    }
}

/// Backups like this one are on people's disks, so this text must never need to change.
#[tokio::test]
async fn a_backup_from_the_first_schema_is_migrated_as_it_is_restored() {
    let saved = Saved::with_text(
        r#"{"format":"waitlist-backup","version":1,"migration":1,"createdAt":0,"signingKeys":[]}
{"table":{"name":"settings","columns":["name","value"]}}
["hashing_key","kept"]
{"table":{"name":"blocked_domains","columns":["domain"]}}
["spam.example"]
{"end":{"rows":2}}
"#,
    );
    let app = TestApp::start().await;
    saved.restore_into(&app).await.unwrap();
    assert_eq!(app.rows_in("audit_log").await, 1);
    let app = app.restart(&[]).await;
    assert_eq!(app.texts("SELECT value FROM settings WHERE name = 'hashing_key'").await, ["kept"]);
    app.join("ann@spam.example").await.is(400);
    app.member(ANN).await;
}

#[tokio::test]
async fn a_viewer_from_before_members_had_products_has_them_all() {
    let saved = Saved::with_text(
        r#"{"format":"waitlist-backup","version":1,"migration":3,"createdAt":0,"signingKeys":[]}
{"table":{"name":"admins","columns":["id","email","email_key","password_hash","invited_by","invited_until","generation","role","totp_secret","totp_step"]}}
["01JH0000000000000000000000","val@example.com","val@example.com","a hash",null,null,1,"viewer",null,0]
{"end":{"rows":1}}
"#,
    );
    let app = TestApp::start().await;
    saved.restore_into(&app).await.unwrap();
    let app = app.restart(&[]).await;
    let team = db::team::admins::all(&mut app.node.db.read().await.unwrap()).await.unwrap();
    assert!(team[0].has_all_products());
}

#[tokio::test]
async fn a_restored_member_has_the_same_products() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,other")]).await;
    crate::team::client(&app, &app.owner().await, ANN, "viewer", &["launch"]).await;
    let app = restored(&app).await;
    let ann = app.browser();
    ann.post("/admin/sign-in").form(&[("email", ANN), ("password", PASSWORD)]).await.is(303);
    ann.get("/admin/products/launch").await.is(200);
    ann.get("/admin/products/other").await.is(404);
}

#[tokio::test]
async fn a_backup_replaces_an_earlier_backup_and_nothing_else() {
    let app = TestApp::start().await;
    let back_up = async |path: &Path| {
        let made = app.back_up(path).await;
        made.map_err(|error| format!("{error:#}"))
    };
    let earlier = Saved::of(&app).await;
    app.member(ANN).await;
    back_up(&earlier.path).await.unwrap();
    assert!(earlier.text().contains(ANN));

    let precious = Saved::holding(b"SQLite format 3");
    let folder = precious.folder.path();
    assert!(back_up(&precious.path).await.unwrap_err().contains("not a backup has that name"));
    assert!(back_up(folder).await.unwrap_err().contains("is a folder"));
    assert!(back_up(&folder.join("missing/file")).await.unwrap_err().contains("missing/file"));
    assert_eq!(fs::read(&precious.path).unwrap(), b"SQLite format 3");
    assert_eq!(app.rows_in("audit_log").await, 2);
}

#[tokio::test]
async fn a_backup_that_fails_half_way_leaves_the_earlier_one_and_no_litter() {
    let app = TestApp::start().await;
    let earlier = Saved::of(&app).await;
    let text = earlier.text();
    app.execute("DROP TABLE recovery_codes").await;
    app.back_up(&earlier.path).await.unwrap_err();
    assert_eq!(earlier.text(), text);
    assert_eq!(names_in(earlier.folder.path()), ["backup.jsonl.gz"]);
}
