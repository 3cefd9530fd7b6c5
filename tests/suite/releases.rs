//! What a release stored must open in every later one. Each folder in `tests/fixtures` holds one
//! release's SQLite database, its backup, and what it had handed out: links, a code and a key.
//!
//! To add the present release: `KEEP_FIXTURE=yes cargo test --test suite releases::`

use std::fs;
use std::path::{Path, PathBuf};

use actions::backup;
use actions::line::entries::rerank;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::support::*;

const DATABASE: &str = "waitlist.db";
const BACKUP: &str = "backup.jsonl.gz";
const HANDED_OUT: &str = "handed-out.json";

#[derive(Serialize, Deserialize)]
struct HandedOut {
    /// Links expire, so they are followed at the time of their making.
    millis: i64,
    confirm: String,
    status: String,
    share: String,
    data: String,
    unsubscribe: String,
    invite: String,
    invite_code: String,
    api_key: String,
    export: String,
    /// From version 0.2.0 on.
    launch_kit: Option<LaunchKit>,
}

#[derive(Serialize, Deserialize)]
struct LaunchKit {
    ticket: String,
    ticket_code: String,
    shared_code_link: String,
    picture: String,
}

async fn hand_out_launch_kit(app: &TestApp, ticket: Ticket) -> LaunchKit {
    let add = async |what: &str, body: Value| {
        app.manage("POST", &format!("/products/launch/{what}")).json(body).await.is(201).json()
    };
    add(
        "sequence",
        json!({"after": "confirmed", "delay": "1h", "subject": "Hello", "markdown": "Soon."}),
    )
    .await;
    let ends_at = (app.clock.now() + days(30)).to_string();
    add(
        "contests",
        json!({"title": "Spring", "rules": "Be fair.", "endsAt": ends_at, "topPrizes": ["Gold"]}),
    )
    .await;
    let code = add("codes", json!({"code": "PRESS", "uses": 5})).await;
    let mut png = std::io::Cursor::new(Vec::new());
    image::DynamicImage::new_rgb8(8, 8).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let upload = app.manage("POST", "/products/launch/pictures");
    let picture = upload.body("application/octet-stream", png.into_inner()).await.is(201).json();
    app.patch(json!({"picture": picture["id"]})).await.is(200);
    let url = |of: Value| of["url"].as_str().unwrap().to_owned();
    LaunchKit {
        ticket: ticket.token,
        ticket_code: ticket.code,
        shared_code_link: url(code),
        picture: url(picture),
    }
}

async fn use_launch_kit(app: &TestApp, kit: &LaunchKit) {
    app.member_with(json!({"email": "by-ticket@example.com", "ref": kit.ticket_code})).await;
    assert_eq!(app.looked_up("queued@example.com").await["referrals"], 1);
    app.get(&format!("/v1/waitlist/ticket?token={}", kit.ticket))
        .await
        .is(200)
        .has(&kit.ticket_code);
    app.get(&kit.shared_code_link).await.is(200).has("PRESS");
    assert_eq!(app.get(&kit.picture).start().await.status(), 200);
    app.get("/waitlist/launch").await.is(200).has("Spring");
    app.clock.advance(HOUR);
    assert!(app.settle().await.iter().any(|letter| letter.subject() == "Hello"));
}

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

async fn write_fixture(folder: &Path) {
    let app = TestApp::with(&[("DATABASE_URL", &sqlite_in(folder, DATABASE))]).await;
    let invited = app.member("invited@example.com").await;
    app.wave(1).await;
    let invite = app.letter_to(&invited.email).await.link("/invite/");
    let ann =
        app.member_with(json!({"email": "Ann@example.com", "answers": {"name": "Zoë"}})).await;
    app.friend_of(&ann, "friend@example.com").await;
    app.erase(&app.member("erased@example.com").await).await;
    app.broadcast(json!({"subject": "News", "markdown": "Soon."})).await;
    let letters = app.settle().await;
    let news = letters.iter().find(|letter| letter.to == ann.email).unwrap();
    let key_form = [("name", "App"), ("scope", "redeem"), ("tier", "standard")];
    let key_page = app.owner().await.post("/admin/api-keys").form(&key_form).followed().await;
    let confirm = app.pending("pending@example.com").await;
    let data = app.data_link(&ann).await;
    let launch_kit = hand_out_launch_kit(&app, app.ticket("queued@example.com").await).await;

    let handed_out = HandedOut {
        millis: app.clock.now().millis(),
        confirm,
        status: format!("{BASE_URL}/status?token={}", ann.token),
        share: app.status(&ann).await["shareUrl"].as_str().unwrap().into(),
        data,
        unsubscribe: news.link("/unsubscribe/"),
        invite,
        invite_code: app.looked_up(&invited.email).await["inviteCode"].as_str().unwrap().into(),
        api_key: key_page
            .attributes("value")
            .into_iter()
            .find(|it| it.starts_with("wlk_"))
            .unwrap(),
        export: app.manage("GET", "/export.csv").await.is(200).body,
        launch_kit: Some(launch_kit),
    };
    fs::write(folder.join(HANDED_OUT), serde_json::to_string_pretty(&handed_out).unwrap()).unwrap();
    app.back_up(&folder.join(BACKUP)).await.unwrap();
    app.node.db.close().await;
}

async fn open_both(folder: &Path) {
    let given: HandedOut =
        serde_json::from_slice(&fs::read(folder.join(HANDED_OUT)).unwrap()).unwrap();
    let copy = TempDir::new().unwrap();
    fs::copy(folder.join(DATABASE), copy.path().join(DATABASE)).unwrap();
    let opened = TestApp::at(given.millis, &[("DATABASE_URL", &sqlite_in(&copy, DATABASE))]).await;
    follow_links(&opened, &given).await;

    let empty = TestApp::at(given.millis, &[]).await;
    backup::restore(&empty.node.config, &empty.clock, &folder.join(BACKUP)).await.unwrap();
    follow_links(&crate::backup::resumed(empty).await, &given).await;
}

async fn follow_links(app: &TestApp, given: &HandedOut) {
    app.assert_consistent().await;
    assert_eq!(app.manage("GET", "/export.csv").await.is(200).body, given.export);
    let sign_in = [("email", OWNER), ("password", PASSWORD)];
    app.post("/admin/sign-in").form(&sign_in).await.is(303);

    let queued = app.letter_to("queued@example.com").await.link("/confirm/");
    for (email, link, position) in
        [("pending@example.com", &given.confirm, 5), ("queued@example.com", &queued, 6)]
    {
        assert_eq!(app.status(&app.confirm(email, link).await).await["position"], position);
    }
    app.get(&given.status).await.is(200).has(&given.share);
    let (_, code) = given.share.split_once("ref=").unwrap();
    app.member_with(json!({"email": "later@example.com", "ref": code})).await;
    app.get(&format!("{}/download", given.data)).await.is(200).has("Zoë");
    app.post(&given.unsubscribe).await.is(200);
    let ann = app.looked_up("ann@example.com").await;
    assert!(ann["referrals"] == 2 && ann["unsubscribedAt"].is_string(), "{ann}");

    app.get(&given.invite).await.is(200).has(&given.invite_code);
    let redeem = app.post("/v1/waitlist/admin/invites/redeem").bearer(&given.api_key);
    redeem.json(json!({"code": given.invite_code})).await.is(200).has("invited@example.com");
    if let Some(kit) = &given.launch_kit {
        use_launch_kit(app, kit).await;
    }
    app.assert_consistent().await;
}

#[tokio::test]
async fn what_each_release_stored_opens_and_its_links_work() {
    let releases: Vec<_> = fs::read_dir(fixtures()).unwrap().collect();
    assert!(!releases.is_empty());
    for release in releases {
        open_both(&release.unwrap().path()).await;
    }
}

#[tokio::test]
async fn so_does_what_this_version_stores() {
    let folder = TempDir::new().unwrap();
    write_fixture(folder.path()).await;
    open_both(folder.path()).await;
    if std::env::var_os("KEEP_FIXTURE").is_some() {
        let kept = fixtures().join(env!("CARGO_PKG_VERSION"));
        fs::create_dir(&kept).expect("a release's fixture is never replaced");
        for name in [DATABASE, BACKUP, HANDED_OUT] {
            fs::copy(folder.path().join(name), kept.join(name)).unwrap();
        }
    }
}

/// `tests/histories` has a backup that version 0.1.0 made of lists with moves, removals, returns,
/// imported orders, equal scores and invites, beside the ranks that it gave.
#[tokio::test]
async fn upgrading_keeps_every_rank_but_those_that_an_imported_order_had_lost() {
    let folder = fixtures().join("../histories/0.1.0");
    let app = TestApp::at(1_798_279_500_000, &[]).await;
    backup::restore(&app.node.config, &app.clock, &folder.join(BACKUP)).await.unwrap();
    let app = crate::backup::resumed(app).await;
    while rerank::step(&app.node).await.unwrap() {}
    app.assert_consistent().await;
    for row in csv::Reader::from_path(folder.join("ranks.csv")).unwrap().deserialize() {
        let (product, email, rank): (String, String, i64) = row.unwrap();
        let lookup = app.manage("POST", &format!("/products/{product}/entries/lookup"));
        let entry = lookup.json(json!({"email": email})).await.is(200).json();
        // Its boost was lowered after the import, which had put its best referrer last.
        let expected = if product == "lowered" { entry["position"].clone() } else { rank.into() };
        assert_eq!(entry["rank"], expected, "{product} {email}");
    }

    let refused = app.texts(
        "SELECT email FROM entries, invites WHERE id = entry_id AND undelivered_at IS NOT NULL",
    );
    assert_eq!(refused.await, ["full@example.com"]);
    app.manage("PUT", "/products/early/launch").await.is(200);
    let mut invites = app.settle().await;
    invites.retain(|letter| letter.text().contains("/invite/"));
    assert_eq!(recipients(&invites), ["accepted@example.com", "full@example.com"]);
}
