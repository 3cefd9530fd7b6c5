//! The logo, of which only the pixels reach anyone.

use data_encoding::BASE64;
use image::ImageFormat;

use super::{PAGE, download, picture, size_of};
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
    app.configure_with_files(&[], &[("logo", &photo())]).await.is(303);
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
