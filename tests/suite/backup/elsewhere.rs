//! Backups that leave the server: to a bucket, and to the owner's browser.

use std::process::Stdio;

use super::daily::run_for_days;
use super::*;

const PAGE: &str = "/admin/backups";

/// An S3 server with the bucket `safe`, and its URL.
async fn start_moto() -> (tokio::process::Child, String) {
    let port = free_port().to_string();
    let mut command = tokio::process::Command::new("moto_server");
    let child = command
        .args(["-H", "127.0.0.1", "-p", &port])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn();
    let (child, url) = (
        child.expect("moto_server, from PyPI's moto, is not on the PATH"),
        format!("http://127.0.0.1:{port}"),
    );
    eventually("the bucket exists", async || {
        reqwest::Client::new().put(format!("{url}/safe")).send().await.is_ok()
    })
    .await;
    (child, url)
}

#[tokio::test]
#[ignore = "needs moto_server"]
async fn a_bucket_that_is_set_in_the_console_gets_each_days_backup_and_restore_reads_from_it() {
    let app = TestApp::with(&[("WAITLIST_BACKUP_KEEP", "2")]).await;
    let (moto, url) = start_moto().await;
    app.member(ANN).await;
    // Enough that cannot be compressed for an upload in several parts.
    for number in 0..20 {
        let noise = data_encoding::BASE64
            .encode(&Vec::from_iter((0..80_000).flat_map(|_| rand::random::<u64>().to_le_bytes())));
        app.execute(&format!("INSERT INTO consents VALUES ('{number}', '{noise}')")).await;
    }
    let form = app
        .owner()
        .await
        .open(PAGE)
        .await
        .says("No backup has been made yet")
        .form("Test and save");
    let form = form
        .with("endpoint", &url)
        .with("key_id", "key")
        .with("secret", "hush-hush")
        .with("url", "safe/list");
    form.submit().await.is(400).says("not your password");
    let form = form.with("bucket_password", PASSWORD);
    form.clone().with("url", "other").submit().await.is(400).says("no such bucket");
    let page = form.submit().await.says("The bucket works");
    assert!(!page.reply.body.contains("hush-hush"));

    let dates = run_for_days(&app, 3).await;
    backup::step(&app.another_node(&[]).await.node).await.unwrap();
    assert_eq!(app.rows_in("audit_log WHERE deed LIKE 'Backed up%'").await, 3);
    let listing = reqwest::get(format!("{url}/safe")).await.unwrap().text().await.unwrap();
    assert_eq!(
        Vec::from_iter(dates.iter().map(|date| listing.contains(&format!("{date}.jsonl.gz")))),
        [false, true, true]
    );
    page.reload().await.says("s3://safe/list/waitlist-");

    let (site, command) = (Installation::new().await, ["restore", "s3://safe/list"]);
    assert!(
        site.run(&command, &[("AWS_ENDPOINT_URL", &url)], "")
            .await
            .stderr
            .contains("AWS_ACCESS_KEY_ID")
    );
    let login = [
        ("AWS_ENDPOINT_URL", &*url),
        ("AWS_ACCESS_KEY_ID", "key"),
        ("AWS_SECRET_ACCESS_KEY", "hush-hush"),
    ];
    let restored = site.run(&command, &login, "").await;
    assert!(
        restored.stdout.contains(&dates[2]) && restored.stdout.contains("1 entry"),
        "{}",
        restored.stderr
    );

    drop(moto);
    app.clock.advance(DAY);
    backup::step(&app.node).await.unwrap_err();
    page.reload().await.says("the storage cannot be reached");
}

#[tokio::test]
async fn an_owner_downloads_one_after_giving_their_password() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let (owner, file) = (app.owner().await, format!("{PAGE}/backup.jsonl.gz"));
    owner.open("/admin").await.says("No backup has been made yet");
    let form = owner.open(PAGE).await.form("Download a backup");
    form.clone().with("password", "a wrong one").submit().await.is(400);
    owner.get(&file).await.is(303);

    let page = form.with("password", PASSWORD).submit().await;
    assert!(page.reply.header("refresh").ends_with(&file));
    app.owner().await.get(&file).await.is(303);
    let bytes =
        axum::body::to_bytes(owner.get(&file).start().await.into_body(), usize::MAX).await.unwrap();
    assert_eq!(
        Saved::holding(&bytes)
            .restore_into(&TestApp::start().await)
            .await
            .unwrap()
            .contents
            .entries,
        1
    );
    owner.open("/admin").await.never_says("backup");
    app.clock.advance(days(3));
    owner.get(&file).await.is(303);
    owner.open("/admin").await.says("The last backup is 3 days old");
}

#[test]
fn a_bucket_reached_in_the_clear_is_warned_of_unless_it_is_on_the_machine() {
    let warns = |endpoint: &str| {
        let setting = |name: &str| match name {
            "WAITLIST_BACKUP_URL" => Some("s3://safe".into()),
            "AWS_ACCESS_KEY_ID" | "AWS_SECRET_ACCESS_KEY" => Some("login".into()),
            "AWS_ENDPOINT_URL" => Some(endpoint.into()),
            _ => None,
        };
        let config = waitlist::testing::Config::read(&setting).unwrap();
        config.warnings().concat().contains("unencrypted")
    };
    let endpoints = ["http://s3.example", "https://s3.example", "http://127.0.0.1:9000", ""];
    assert_eq!(endpoints.map(warns), [true, false, false, false]);
}
