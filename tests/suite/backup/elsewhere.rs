//! Backups that leave the server: to a bucket, and to the owner's browser.

use super::automatic::{change_and_step, step_after};
use super::garage::{self, Garage};
use super::*;

const PAGE: &str = "/admin/backups";

#[tokio::test]
async fn a_restore_that_is_tried_out_leaves_the_real_servers_bucket_alone() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    // It is no storage, so any request to it would fail the step.
    let endpoint = app.relay.url().replace("smtp", "http");
    let bucket = json!({
        "url": "s3://safe/list", "endpoint": endpoint, "region": "", "key_id": "id", "secret": "key"
    });
    app.execute(&format!(
        "INSERT INTO settings (name, value) VALUES ('backup_bucket', '{bucket}')"
    ))
    .await;

    let copy = TestApp::start().await;
    Saved::of(&app).await.restore_into(&copy).await.unwrap();
    let copy = copy.restart(&[]).await;
    assert!(backup::bucket_in_use(&copy.node).await.unwrap().is_some());
    step_after(&copy, HOUR).await;
    assert_eq!(copy.rows_in("settings WHERE name = 'bucket_backups'").await, 0);
}

#[tokio::test]
#[ignore = "needs garage"]
async fn a_bucket_that_is_set_in_the_console_gets_each_change_and_restore_reads_from_it() {
    let app = TestApp::with(&[("WAITLIST_BACKUP_KEEP", "2")]).await;
    let mut garage = Garage::start().await;
    app.member(ANN).await;
    let form = app.owner().await.open(PAGE).await.says("No backup has been made yet");
    let form = (form.form("Test and save").with("url", "safe/list"))
        .with("endpoint", &garage.url)
        .with("region", garage::REGION)
        .with("key_id", garage::KEY_ID)
        .with("secret", garage::KEY_SECRET);
    form.submit().await.is(400).says("not your password");
    let form = form.with("bucket_password", PASSWORD);
    for (field, wrong, cause) in [
        ("url", "other", "no such bucket"),
        ("region", "eu-west-1", "another region"),
        ("key_id", "GK000000000000000000000000", "does not know that access key"),
        ("secret", "wrong", "the secret key is wrong"),
    ] {
        form.clone().with(field, wrong).submit().await.is(400).says(cause);
    }
    let page = form.submit().await.says("The bucket works");
    assert!(!page.reply.body.contains(garage::KEY_SECRET));

    let mut places = Vec::new();
    for _ in 0..4 {
        change_and_step(&app, DAY).await;
        places.push(backup::health(&app.node).await.unwrap().last.unwrap().place);
    }
    step_after(&app.another_node(&[]).await, Duration::ZERO).await;
    let storage = garage.storage();
    let names = storage.names().await.unwrap();
    assert_eq!(Vec::from_iter(names.iter().map(|name| storage.url_of(name))), places[1..]);
    app.owner().await.open(PAGE).await.says("you would lose nothing").says(&places[3]);

    // With no change, old ones still go, and the newest is replaced if it has vanished.
    step_after(&app, days(3)).await;
    storage.delete(&only(storage.names().await.unwrap())).await.unwrap();
    // Enough that cannot be compressed for an upload in several parts.
    for number in 0..20 {
        let noise = data_encoding::BASE64
            .encode(&Vec::from_iter((0..80_000).flat_map(|_| rand::random::<u64>().to_le_bytes())));
        app.execute(&format!("INSERT INTO import_journal VALUES ('run', '{number}', '{noise}')"))
            .await;
    }
    step_after(&app, HOUR).await;
    let newest = only(storage.names().await.unwrap());

    let (site, command) = (Installation::new().await, ["restore", "s3://safe/list"]);
    let refused = site.run(&command, &[("AWS_ENDPOINT_URL", &garage.url)], "").await;
    assert!(refused.stderr.contains("AWS_ACCESS_KEY_ID"), "{refused:?}");
    let restored = site.run(&command, &garage.settings()[1..], "").await;
    assert!(
        restored.stdout.contains(&newest) && restored.stdout.contains("5 entries"),
        "{restored:?}"
    );

    garage.server.kill().await.unwrap();
    app.join("late@example.com").await.is(202);
    app.clock.advance(HOUR);
    backup::step(&app.node).await.unwrap_err();
    let home = app.owner().await.open("/admin").await;
    home.says("the storage cannot be reached").says("you would lose 1 person and");
}

#[tokio::test]
#[ignore = "needs garage"]
async fn a_bucket_gets_the_folders_backup_and_neither_is_stopped_by_the_others_failure() {
    let (mut garage, home) = (Garage::start().await, TempDir::new().unwrap());
    let folder = home.path().join("backups");
    let in_folder = [("WAITLIST_BACKUP_DIR", folder.to_str().unwrap())];
    let app = TestApp::with(&[&garage.settings()[..], &in_folder].concat()).await;
    change_and_step(&app, HOUR).await;
    let storage = garage.storage();
    let (copy, url) = storage.download().await.unwrap();
    let name = only(names_in(&folder));
    assert!(url.ends_with(&name));
    assert_eq!(fs::read(copy.path()).unwrap(), fs::read(folder.join(name)).unwrap());

    fs::remove_dir_all(&folder).unwrap();
    fs::write(&folder, "a file where the folder should be").unwrap();
    app.join(ANN).await.is(202);
    app.clock.advance(HOUR);
    backup::step(&app.node).await.unwrap_err();
    let (copy, _) = storage.download().await.unwrap();
    assert!(Saved::holding(&fs::read(copy.path()).unwrap()).text().contains(ANN));

    fs::remove_file(&folder).unwrap();
    garage.server.kill().await.unwrap();
    app.clock.advance(HOUR);
    backup::step(&app.node).await.unwrap_err();
    assert_eq!(names_in(&folder).len(), 1);
}

#[tokio::test]
async fn an_owner_downloads_one_after_giving_their_password() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let (owner, file) = (app.owner().await, format!("{PAGE}/backup.jsonl.gz"));
    owner.open("/admin").await.says("you would lose everything, with 1 person");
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
    assert!(doctor_says(&app).await.unwrap().contains("you would lose nothing"));
    app.join_all(&addresses(2)).await;
    owner.open("/admin").await.says("you would lose 2 people and all other changes since");
}

#[tokio::test]
async fn a_bucket_reached_in_the_clear_is_refused_unless_it_is_on_the_machine() {
    let refusal = |endpoint: &str| {
        let setting = |name: &str| match name {
            "WAITLIST_BACKUP_URL" => Some("s3://safe".into()),
            "AWS_ACCESS_KEY_ID" | "AWS_SECRET_ACCESS_KEY" => Some("login".into()),
            "AWS_ENDPOINT_URL" => Some(endpoint.into()),
            _ => None,
        };
        config::Config::read(&setting).err().map(|error| error.to_string())
    };
    let said = refusal("http://s3.example").unwrap();
    assert!(said.starts_with("AWS_ENDPOINT_URL must be a URL that starts with https://"), "{said}");
    for endpoint in ["https://s3.example", "http://127.0.0.1:9000", "http://localhost:9000", ""] {
        assert_eq!(refusal(endpoint), None);
    }

    let app = TestApp::start().await;
    let form = app.owner().await.open(PAGE).await.form("Test and save");
    let form = form.with("url", "safe").with("bucket_password", PASSWORD);
    let page = form.with("endpoint", "http://s3.example").submit().await;
    page.is(400).says("Use a URL that starts with https://");
}
