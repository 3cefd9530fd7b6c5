//! The two commands, through the real binary.

use super::*;

async fn succeed(site: &Installation, arguments: &[&str], settings: Settings<'_>) -> String {
    let finished = site.run(arguments, settings, "").await;
    assert!(finished.succeeded, "{arguments:?}: {finished:?}");
    finished.stdout + &finished.stderr
}

#[tokio::test]
async fn a_running_server_is_backed_up_and_restored_elsewhere() {
    let (old, new) = (Installation::new().await, Installation::new().await);
    let secret = [("WAITLIST_SECRET", SECRET)];
    let server = old.serve(&secret).await;
    assert_eq!(server.join(ANN).await, 202);
    let said = succeed(&old, &["backup", "all.gz"], &secret).await;
    assert!(said.contains("1 entry") && said.contains("WAITLIST_SECRET"), "{said}");

    let file = old.folder.path().join("all.gz");
    let restore = ["restore", file.to_str().unwrap()];
    let said = succeed(&new, &restore, &[]).await;
    assert!(said.contains("warning: the signing key differs"), "{said}");
    assert!(succeed(&new, &["export"], &[]).await.contains(ANN));
    let again = new.run(&restore, &[], "").await;
    assert!(!again.succeeded && again.stderr.contains("already holds"), "{again:?}");
}

#[tokio::test]
async fn a_folder_stands_for_its_newest_backup() {
    let (old, new) = (Installation::new().await, Installation::new().await);
    succeed(&old, &["demo", "--product", "launch", "--entries", "3"], &[]).await;
    succeed(&old, &["backup", "waitlist-0a0a0a0a-2026-03-01T093000Z.jsonl.gz"], &[]).await;
    fs::write(old.folder.path().join("waitlist-0a0a0a0a-2026-03-01.jsonl.gz"), "").unwrap();
    let said = succeed(&new, &["restore", old.folder.path().to_str().unwrap()], &[]).await;
    assert!(said.contains("T093000Z.jsonl.gz") && said.contains("3 entries"), "{said}");
}

#[tokio::test]
async fn a_bad_file_does_not_even_create_the_database() {
    let site = Installation::new().await;
    fs::write(site.folder.path().join("list.csv"), "email\n").unwrap();
    let finished = site.run(&["restore", "list.csv"], &[("DATABASE_URL", "")], "").await;
    assert!(!finished.succeeded && finished.stderr.contains("not a backup"), "{finished:?}");
    assert_eq!(names_in(site.folder.path()), ["list.csv"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: set TEST_DATABASE_URL"]
async fn a_list_moves_from_sqlite_to_postgresql_and_back() {
    let server = std::env::var("TEST_DATABASE_URL").unwrap_or_default();
    assert!(server.starts_with("postgres"), "set TEST_DATABASE_URL");
    let site = Installation::new().await;
    let [first, last] = ["first.db", "last.db"].map(|name| sqlite_in(&site.folder, name));
    let [first, postgres, last]: [Settings; 3] =
        [&[("DATABASE_URL", &*first)], &[], &[("DATABASE_URL", &*last)]];
    let (ann, confirm_link) = fill(&TestApp::with(first).await).await;
    // Enough for several batches.
    succeed(&site, &["demo", "--product", "launch", "--entries", "2000"], first).await;

    let files = [(); 3].map(|()| Saved::nowhere_yet());
    let [one, two, three] = files.each_ref().map(|saved| saved.path.to_str().unwrap());
    succeed(&site, &["backup", one], first).await;
    assert!(!succeed(&site, &["restore", one], postgres).await.contains("warning"));
    succeed(&site, &["backup", two], postgres).await;
    succeed(&site, &["restore", two], last).await;
    succeed(&site, &["backup", three], last).await;
    assert!(files.iter().all(|saved| saved.tables() == files[0].tables()));

    let export = succeed(&site, &["export"], first).await;
    assert_eq!(export.lines().count(), 1 + 2004);
    for database in [postgres, last] {
        assert!(succeed(&site, &["export"], database).await == export);
        succeed(&site, &["doctor"], database).await;
        let server = site.serve(database).await;
        let status = server.get(&format!("/status?token={}", ann.token)).send().await.unwrap();
        assert!(status.text().await.unwrap().contains(&ann.code));
        let confirm = server.post(&format!("/confirm/{}", token_in(&confirm_link)));
        let confirmed = confirm.send().await.unwrap();
        assert!(confirmed.headers()["location"].to_str().unwrap().contains("/status?token="));
    }
}
