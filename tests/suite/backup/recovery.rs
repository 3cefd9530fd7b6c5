//! A public server with no setting for backups loses its database, through the real binary.

use super::*;

/// Such a server is on SQLite, whatever the suite runs on.
const PUBLIC: Settings = &[
    ("WAITLIST_BASE_URL", "https://list.example"),
    ("DATABASE_URL", ""),
    // The tests' own disk may be one that does not last.
    ("WAITLIST_ALLOW_EPHEMERAL", "true"),
];

fn newest_holds(site: &Installation, emails: &[String]) -> bool {
    let newest = backup::newest_in(&site.folder.path().join("backups"));
    newest.ok().and_then(|path| fs::read(path).ok()).is_some_and(|bytes| {
        let text = Saved::holding(&bytes).text();
        emails.iter().all(|email| text.contains(email))
    })
}

#[tokio::test]
async fn a_server_that_was_never_configured_comes_back_with_everyone_who_had_joined() {
    let (site, mut people) = (Installation::new().await, addresses(20));
    let mut server = site.serve(PUBLIC).await;
    for status in join_all(people.iter().map(|email| server.join(email))).await {
        assert_eq!(status, 202);
    }
    eventually("a backup has everyone", async || newest_holds(&site, &people)).await;
    server.end_with("KILL").await;
    let database = site.folder.path().join("waitlist.db");
    fs::remove_file(&database).unwrap();

    let refused = site.run(&["serve"], PUBLIC, "").await;
    assert!(!refused.succeeded && refused.stderr.contains("`waitlist restore "), "{refused:?}");
    assert!(!database.exists());
    // Another command leaves an empty database, which must not pass for the list.
    let doctor = site.run(&["doctor"], PUBLIC, "").await;
    assert!(!doctor.succeeded && doctor.stdout.contains("`waitlist restore "), "{doctor:?}");
    let refused = site.run(&["serve"], PUBLIC, "").await;
    assert!(!refused.succeeded && refused.stderr.contains("the database is empty"), "{refused:?}");

    let restored = site.run(&["restore", "backups"], PUBLIC, "").await;
    assert!(restored.succeeded && restored.stdout.contains("20 entries"), "{restored:?}");
    let mut server = site.serve(PUBLIC).await;
    let export = site.run(&["export"], PUBLIC, "").await.stdout;
    assert!(people.iter().all(|email| export.contains(email)), "{export}");

    // A clean stop does not wait for the minute to pass.
    assert_eq!(server.join(ANN).await, 202);
    assert!(server.end_with("TERM").await.success());
    people.push(ANN.into());
    assert!(newest_holds(&site, &people), "{}", server.log());

    // The log of the lost file may still lie there, and must not get into the new one.
    site.serve(PUBLIC).await.end_with("KILL").await;
    fs::remove_file(&database).unwrap();
    assert!(site.folder.path().join("waitlist.db-wal").exists());
    assert!(site.run(&["restore", "backups"], PUBLIC, "").await.stdout.contains("21 entries"));
    let doctor = site.run(&["doctor"], PUBLIC, "").await;
    assert!(doctor.stdout.contains("ok    data"), "{doctor:?}");
    assert!(doctor.stdout.contains("warn  backups"), "{doctor:?}");
}
