//! The logo, of which only the pixels reach anyone, and only once it is published.

use data_encoding::BASE64;
use image::{ImageFormat, Rgba, RgbaImage};

use super::{ANN, EDITOR, PAGE, download, picture, png, size_of};
use crate::support::*;

const PLACE: &str = "51.5007N 0.1246W";

/// With Exif that says to turn it a quarter, followed by where it was taken.
fn photo() -> Vec<u8> {
    let exif =
        b"\xff\xe1\0\x32Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let plain = picture(1000, 50, ImageFormat::Jpeg);
    [&plain[..2], exif, PLACE.as_bytes(), &plain[2..]].concat()
}

async fn logo_url(app: &TestApp) -> Option<String> {
    app.get(PAGE).await.attributes("src").into_iter().find(|path| path.contains("/logo/"))
}

async fn assert_only_pixels(app: &TestApp) {
    let served = download(app, &logo_url(app).await.unwrap()).await;
    assert!(!String::from_utf8_lossy(&served).contains(PLACE));
    assert_eq!(size_of(&served), (40, 800));
    assert_eq!(app.texts("SELECT base64 FROM logos").await, [BASE64.encode(&served)]);
}

/// As a release stored it.
async fn with_stored_logo(bytes: &[u8]) -> TestApp {
    let app = TestApp::start().await;
    app.manage("PUT", "/products/launch/logo").body("image/png", PNG).await.is(200);
    let base64 = BASE64.encode(bytes);
    app.execute(&format!(
        "DELETE FROM logos;
         INSERT INTO logos (product, media_type, base64) VALUES ('launch', 'image/jpeg', '{base64}')"
    ))
    .await;
    app
}

#[tokio::test]
async fn a_logo_loses_its_place_by_the_console_and_by_the_api() {
    let app = TestApp::start().await;
    draft_logo(&app.owner().await, &photo()).await.press("Publish").await.says("Published.");
    assert_only_pixels(&app).await;
    app.manage("DELETE", "/products/launch/logo").await.is(200);
    app.manage("PUT", "/products/launch/logo").body("image/jpeg", photo()).await.is(200);
    assert_only_pixels(&app).await;
}

#[tokio::test]
async fn a_logo_that_was_stored_with_its_place_is_never_served_with_it() {
    assert_only_pixels(&with_stored_logo(&photo()).await).await;
}

#[tokio::test]
async fn a_stored_logo_that_cannot_be_read_is_removed_and_the_audit_log_says_why() {
    let app = with_stored_logo(&photo()[..200]).await;
    app.get(&logo_url(&app).await.unwrap()).await.is(404);
    assert_eq!(logo_url(&app).await, None);
    app.owner().await.open("/admin/audit").await.says("unreadable logo").says("damaged");
}

/// A bar of one colour, with a clear margin.
fn mark(width: u32, height: u32, colour: [u8; 3]) -> Vec<u8> {
    let [red, green, blue] = colour;
    png(&RgbaImage::from_fn(width, height, |_, y| {
        Rgba([red, green, blue, if (height / 4..height / 2).contains(&y) { 255 } else { 0 }])
    }))
}

async fn set_by_api(app: &TestApp, bytes: Vec<u8>) {
    app.manage("PUT", "/products/launch/logo").body("image/png", bytes).await.is(200);
}

async fn public_size(app: &TestApp) -> (u32, u32) {
    size_of(&download(app, &logo_url(app).await.unwrap()).await)
}

async fn draft_logo(owner: &Browser, bytes: &[u8]) -> Tab {
    let form = owner.open(EDITOR).await.form("Save draft");
    form.with_file("logo.file", bytes).submit().await.says("Saved as a draft")
}

#[tokio::test]
async fn a_drafted_logo_or_its_removal_is_seen_only_in_the_console_until_it_is_published() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    set_by_api(&app, mark(20, 20, [0; 3])).await;
    let drafted = draft_logo(&owner, &mark(30, 30, [0; 3])).await;
    let route = &format!("{EDITOR}/logo");
    owner.get(&format!("{EDITOR}/preview")).await.has(route).has(r#"width="30""#);
    assert_eq!(owner.get(route).await.is(200).header("content-type"), "image/png");
    app.get(route).await.is(303);
    assert_eq!(public_size(&app).await, (20, 20));

    let published = drafted.press("Publish").await.says("As published");
    assert_eq!(public_size(&app).await, (30, 30));
    let removed = published.press("Remove logo").await.never_says("Remove logo");
    assert_eq!(public_size(&app).await, (30, 30));
    removed.press("Publish").await.says("Published.");
    assert_eq!((logo_url(&app).await, app.rows_in("logos").await), (None, 0));
}

#[tokio::test]
async fn a_drafted_logo_goes_with_its_draft_and_gives_way_to_a_later_one() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let files = async || app.rows_in("pages WHERE draft_logo_base64 IS NOT NULL").await;
    draft_logo(&owner, &mark(30, 30, [0; 3])).await;
    assert_eq!(files().await, 1);
    owner.open(&format!("{EDITOR}/discard")).await.press("Discard the draft").await;
    assert_eq!(files().await, 0);

    let older = draft_logo(&owner, &mark(30, 30, [0; 3])).await;
    set_by_api(&app, mark(20, 20, [0; 3])).await;
    older.press("Publish").await.is(409).press("Publish").await.says("Published.");
    assert_eq!((public_size(&app).await, files().await), ((20, 20), 0));
}

#[tokio::test]
async fn a_chosen_logo_is_kept_while_another_field_is_put_right() {
    let app = TestApp::start().await;
    let form = app.owner().await.open(EDITOR).await.form("Publish");
    let refused = form.with("accent", "loud").with_file("logo.file", PNG).submit().await.is(400);
    assert_eq!(logo_url(&app).await, None);
    refused.form("Publish").with("accent", "#112233").submit().await.says("Published.");
    assert_eq!(app.rows_in("logos").await, 1);
}

#[tokio::test]
async fn a_logo_tells_the_page_on_which_background_it_would_vanish() {
    let app = TestApp::start().await;
    for (logo, tone) in [
        (mark(40, 40, [17, 17, 40]), "dark"),
        (mark(40, 40, [255; 3]), "light"),
        (mark(40, 40, [220, 60, 40]), "any"),
        (picture(40, 40, ImageFormat::Png), "any"),
    ] {
        set_by_api(&app, logo).await;
        app.get(PAGE).await.has(&format!(r#"data-tone="{tone}""#));
    }
}

#[tokio::test]
async fn a_wordmark_stands_without_the_name_on_the_page_and_in_mail_unless_the_owner_wants_it() {
    let app = TestApp::start().await;
    let printed = async || app.browser().open(PAGE).await.all(".brand");
    set_by_api(&app, mark(400, 100, [0; 3])).await;
    assert!(printed().await.is_empty());
    app.get(PAGE).await.has(r#"alt="Launch""#);
    app.member(ANN).await;
    let html = app.relay.accepted().pop().unwrap().html().to_owned();
    assert!(html.contains(r#"alt="Launch" width="128" height="32" style="background:"#), "{html}");
    assert!(!html.contains("Launch</td>"));

    app.patch(json!({"logoName": "shown"})).await.is(200);
    assert_eq!(printed().await, ["Launch"]);
    app.patch(json!({"logoName": "hidden"})).await.is(200);
    app.manage("DELETE", "/products/launch/logo").await.is(200);
    assert_eq!(printed().await, ["Launch"]);
}

#[tokio::test]
async fn a_logo_and_a_draft_of_an_older_release_open_and_the_logo_is_measured() {
    let app = TestApp::start().await;
    set_by_api(&app, mark(400, 100, [0; 3])).await;
    app.execute(
        r#"UPDATE products SET settings = '{"name": "Old", "logo_version": "01ARZ3NDEKTSV4RRFFQ69G5FAV"}';
           INSERT INTO pages (product, draft) VALUES ('launch', '{"headline": "Drafted"}')"#,
    )
    .await;
    app.clock.advance(MINUTE);
    let editor = app.owner().await.open(EDITOR).await;
    assert_eq!(public_size(&app).await, (400, 100));
    app.get(PAGE).await.has(r#"data-tone="dark""#);
    editor.press("Publish").await.says("Published.");
    app.get(PAGE).await.has("Drafted").has(r#"alt="Old""#);
}

#[tokio::test]
async fn the_backups_fingerprint_sees_a_drafts_logo_by_its_version_alone() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let fingerprint = async || {
        db::backup::fingerprint::read(&mut app.node.db.read().await.unwrap()).await.unwrap()
    };
    let before = fingerprint().await;
    owner.open(EDITOR).await.form("Save draft").with_file("logo.file", PNG).submit().await.is(200);
    let with_logo = fingerprint().await;
    app.execute("UPDATE pages SET draft_logo_base64 = 'AAAA'").await;
    assert_ne!(before, with_logo);
    assert_eq!(fingerprint().await, with_logo);
}
