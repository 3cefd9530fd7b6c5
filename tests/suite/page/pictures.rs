//! Uploads, and link previews.

use image::{GenericImageView, ImageFormat};

use super::{ANN, PAGE, picture};
use crate::support::*;

async fn upload(app: &TestApp, bytes: Vec<u8>) -> Reply {
    app.manage("POST", "/products/launch/pictures").body("application/octet-stream", bytes).await
}

async fn download(app: &TestApp, url: &str) -> Vec<u8> {
    let response = app.get(url).start().await;
    assert_eq!(response.status(), 200, "{url}");
    axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap().into()
}

fn size_of(bytes: &[u8]) -> (u32, u32) {
    image::load_from_memory(bytes).unwrap().dimensions()
}

async fn preview_of(app: &TestApp, link: &str) -> Vec<u8> {
    let page = app.get(link).header("user-agent", "Twitterbot/1.0").await.is(200);
    let url = page.attributes("content").into_iter().find(|it| it.contains("preview.jpg")).unwrap();
    let bytes = download(app, &url.replace("&#38;", "&")).await;
    assert_eq!(size_of(&bytes), (1200, 630));
    bytes
}

#[tokio::test]
async fn a_photo_is_turned_resized_and_stripped_and_stays_while_the_page_uses_it() {
    let app = TestApp::start().await;
    // Exif that says to turn it a quarter, followed by something private.
    let exif = b"\xff\xe1\0\x29Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0my home";
    let plain = picture(2000, 100, ImageFormat::Jpeg);
    let photo = [&plain[..2], exif, &plain[2..]].concat();
    let added = upload(&app, photo.clone()).await.is(201).json();
    assert_eq!(
        (upload(&app, photo).await.json(), app.rows_in("pictures").await),
        (added.clone(), 1)
    );
    let url = added["url"].as_str().unwrap();
    let large = download(&app, url).await;
    assert_eq!(
        (size_of(&large), size_of(&download(&app, &format!("{url}/small")).await)),
        ((80, 1600), (40, 800))
    );
    assert!(!String::from_utf8_lossy(&large).contains("my home"));

    let route = &format!("/products/launch/pictures/{}", added["id"].as_str().unwrap());
    app.patch(json!({"picture": added["id"]})).await.is(200);
    app.manage("DELETE", route).await.is(409);
    app.patch(json!({"picture": ""})).await.is(200);
    app.manage("DELETE", route).await.is(204);
    app.patch(json!({"picture": added["id"]})).await.is(400).has("no such picture");
}

#[tokio::test]
async fn what_is_no_usable_picture_is_refused_with_the_cause() {
    let app = TestApp::start().await;
    let png = picture(300, 300, ImageFormat::Png);
    let mut huge = picture(1, 1, ImageFormat::Gif);
    huge[6..10].copy_from_slice(&[0x30, 0x75, 0x30, 0x75]);
    for (bytes, status, cause) in [
        (b"<svg xmlns='http://www.w3.org/2000/svg'/>".to_vec(), 400, "Use a PNG"),
        (Vec::new(), 400, "Use a PNG"),
        (png[..png.len() / 2].to_vec(), 400, "cut short"),
        (picture(300, 300, ImageFormat::Jpeg)[..900].to_vec(), 400, "cut short"),
        (huge, 400, "30000 × 30000 pixels"),
        (vec![0; 11 << 20], 413, "10 MiB"),
    ] {
        upload(&app, bytes).await.is(status).has(cause);
    }
    assert_eq!(app.rows_in("pictures").await, 0);
}

#[tokio::test]
async fn a_share_links_preview_is_that_persons_and_a_tickets_tells_nothing_of_its_address() {
    let (known, unknown) = (TestApp::start().await, TestApp::start().await);
    let mut of_tickets = Vec::new();
    for (app, typed) in [(&known, ANN), (&unknown, "new@example.com")] {
        app.member(ANN).await;
        let ticket = app.join_with(json!({"email": typed, "ticket": true})).await.json();
        of_tickets.push(preview_of(app, ticket["ticket"]["shareUrl"].as_str().unwrap()).await);
    }
    assert!(of_tickets[0] == of_tickets[1]);

    let (app, bob) = (&known, known.member("bob@example.com").await);
    app.patch(json!({"siteUrl": "https://example.com"})).await.is(200);
    let link = app.status(&bob).await["shareUrl"].as_str().unwrap().to_owned();
    let general = preview_of(app, PAGE).await;
    assert!(preview_of(app, &link).await == of_tickets[0] && of_tickets[0] != general);
    app.erase(&bob).await;
    app.clock.advance(HOUR);
    assert!(preview_of(app, &link).await == general);

    let own = upload(app, picture(90, 90, ImageFormat::Png)).await.json();
    app.patch(json!({"previewPicture": own["id"]})).await.is(200);
    assert!(preview_of(app, PAGE).await != general);
}
