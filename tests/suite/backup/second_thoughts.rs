//! Backing up the wrong database, and restoring a moment that is over.

use super::*;

#[tokio::test]
async fn a_backup_from_the_wrong_folder_creates_nothing_and_replaces_nothing() {
    let (site, good) = (Installation::new().await, Saved::nowhere_yet());
    let file = good.path.to_str().unwrap();
    let first = site.run(&["backup", file], &[], "").await;
    assert!(!first.succeeded && first.stderr.contains("nothing was backed up"), "{first:?}");

    let filled = site.run(&["demo", "--product", "launch", "--entries", "3"], &[], "").await;
    assert!(filled.stderr.contains("an empty one has been created"), "{filled:?}");
    assert!(site.run(&["backup", file], &[], "").await.succeeded);
    let before = good.text();

    let elsewhere = [("DATABASE_URL", &*sqlite_in(&site.folder, "other.db"))];
    assert!(!site.run(&["backup", file], &elsewhere, "").await.succeeded);
    assert!(!site.folder.path().join("other.db").exists());
    site.run(&["doctor"], &elsewhere, "").await;
    let empty = site.run(&["backup", file], &elsewhere, "").await;
    assert!(!empty.succeeded && empty.stderr.contains("this database is empty"), "{empty:?}");
    assert_eq!(good.text(), before);
}

#[tokio::test]
async fn a_backup_before_an_upgrade_is_a_way_back() {
    let (site, saved) = (Installation::new().await, Saved::nowhere_yet());
    let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/0.1.0/waitlist.db");
    fs::copy(released, site.folder.path().join("old.db")).unwrap();
    let old = [("DATABASE_URL", &*sqlite_in(&site.folder, "old.db"))];
    for _ in 0..2 {
        assert!(site.run(&["backup", saved.path.to_str().unwrap()], &old, "").await.succeeded);
        assert!(saved.text().lines().next().unwrap().contains("\"migration\":7,"));
    }
    saved.restore_into(&TestApp::start().await).await.unwrap();
}

#[tokio::test]
async fn what_a_killed_backup_left_is_cleared_by_the_next() {
    let (app, saved) = (TestApp::start().await, Saved::nowhere_yet());
    for name in ["backup.jsonl.gz.a1B2c3.partial", "notes.partial"] {
        fs::write(saved.folder.path().join(name), "half").unwrap();
    }
    app.back_up(&saved.path).await.unwrap();
    assert_eq!(names_in(saved.folder.path()), ["backup.jsonl.gz", "notes.partial"]);
}

#[tokio::test]
async fn a_restore_says_what_comes_back() {
    let app = TestApp::start().await;
    app.members(2).await;
    app.owner().await;
    app.broadcast(json!({"subject": "News", "markdown": "Soon."})).await;
    let restored = Saved::of(&app).await.restore_into(&TestApp::start().await).await.unwrap();
    let report = format!("{restored:?}");
    assert!(report.contains("broadcast") && report.contains("password"), "{report}");
}

#[tokio::test]
async fn a_backup_of_one_endless_line_is_refused_at_the_lines_limit() {
    let app = TestApp::start().await;
    let text = Saved::of(&app).await.text();
    let start: Vec<_> = text.lines().take(2).collect();
    for cells in ["0,".repeat(10_000_000), "[],".repeat(1000)] {
        let saved = Saved::with_text(&format!("{}\n[{cells}0]\n", start.join("\n")));
        let error = format!("{:#}", saved.restore_into(&app).await.unwrap_err());
        assert!(error.contains("line 3 makes no sense"), "{error}");
    }
}
