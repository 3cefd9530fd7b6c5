//! Uploads, and link previews.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgb, RgbImage};

use super::{ANN, EDITOR, PAGE, download, picture, size_of, upload};
use crate::support::*;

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
        (vec![0; 26 << 20], 413, "25 MiB"),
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

#[tokio::test]
async fn every_format_keeps_its_colours_where_they_were() {
    let app = TestApp::start().await;
    let (red, blue) = (Rgb([200, 30, 30]), Rgb([30, 30, 200]));
    let halves = RgbImage::from_fn(1700, 34, |x, y| if x < 850 && y < 17 { red } else { blue });
    for format in [ImageFormat::Jpeg, ImageFormat::Png, ImageFormat::Gif, ImageFormat::WebP] {
        let mut file = Cursor::new(Vec::new());
        DynamicImage::from(halves.clone()).write_to(&mut file, format).unwrap();
        let added = upload(&app, file.into_inner()).await.is(201).json();
        let bytes = download(&app, added["url"].as_str().unwrap()).await;
        let kept = image::load_from_memory(&bytes).unwrap().into_rgb8();
        assert_eq!(kept.dimensions(), (1600, 32));
        for (x, y, colour) in [(790, 4, red), (810, 4, blue), (790, 28, blue)] {
            let pixel = kept.get_pixel(x, y);
            assert!((0..3).all(|at| pixel[at].abs_diff(colour[at]) < 12), "{format:?} {pixel:?}");
        }
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_picture_of_25_million_pixels_is_never_whole_in_memory() {
    // One bit for each pixel in the file, and four bytes once it is decoded.
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 5000, 5000);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(png::BitDepth::One);
    encoder.set_palette(vec![0; 6]);
    encoder.set_trns(vec![100, 255]);
    encoder.write_header().unwrap().write_image_data(&vec![0; 5000 * 5000 / 8]).unwrap();

    let installation = Installation::new().await;
    let server = installation.serve(&[]).await;
    let before = server.peak_mebibytes();
    let call = server.post("/v1/waitlist/admin/products/launch/pictures").bearer_auth(ADMIN_TOKEN);
    assert_eq!(call.body(file).send().await.unwrap().status(), 201);
    let taken = server.peak_mebibytes() - before;
    assert!(taken < 64, "it took {taken} MiB");
}

/// Of an even grey: one scan of each block's average, in which every block takes one bit.
fn progressive_jpeg(width: u16, height: u16) -> Vec<u8> {
    let blocks = usize::from(width.div_ceil(8)) * usize::from(height.div_ceil(8));
    let parts: [&[u8]; 11] = [
        b"\xff\xd8\xff\xdb\0\x43\0",
        &[1; 64],
        b"\xff\xc2\0\x0b\x08",
        &height.to_be_bytes(),
        &width.to_be_bytes(),
        b"\x01\x01\x11\0",
        b"\xff\xc4\0\x14\0\x01",
        &[0; 16],
        b"\xff\xda\0\x08\x01\x01\0\0\0\0",
        &vec![0; blocks.div_ceil(8)],
        b"\xff\xd9",
    ];
    parts.concat()
}

#[tokio::test]
async fn a_progressive_jpeg_is_taken_whole_or_not_at_all() {
    let app = TestApp::start().await;
    for (width, kept) in [(800, (800, 640)), (6400, (1600, 160))] {
        let whole = progressive_jpeg(width, 640);
        upload(&app, whole[..whole.len() - 500].to_vec()).await.is(400).has("cut short");
        let added = upload(&app, whole).await.is(201).json();
        assert_eq!(size_of(&download(&app, added["url"].as_str().unwrap()).await), kept);
    }
    let refused = upload(&app, progressive_jpeg(8000, 8000)).await.is(400);
    refused.has("8000 × 8000 pixels, which is too many for a progressive JPEG");
}

#[tokio::test]
async fn an_upright_picture_is_shown_whole_unless_the_owner_chooses_a_crop() {
    let app = TestApp::start().await;
    for (width, fit) in [(160, "auto"), (39, "whole")] {
        let added = upload(&app, picture(width, 84, ImageFormat::Png)).await.json();
        app.patch(json!({"picture": added["id"]})).await.is(200);
        app.get(PAGE).await.has(&format!(r#"data-fit="{fit}""#));
    }
    let form = app.owner().await.open(EDITOR).await.form("Publish");
    form.with("picture_fit", "top").submit().await.says("Published.");
    app.get(PAGE).await.has(r#"data-fit="top""#);
    assert_eq!(app.read("/products/launch").await["pictureFit"], "top");
}

#[tokio::test]
async fn a_mailed_picture_has_a_width_that_fits_the_mail() {
    let app = TestApp::start().await;
    let mut text = "![Theirs](https://example.com/a.png)".to_owned();
    for width in [60, 1000] {
        let added = upload(&app, picture(width, 10, ImageFormat::Png)).await.json();
        text += &format!(" ![Ours]({})", added["url"].as_str().unwrap());
    }
    app.patch(json!({"wordings": {"welcome": {"text": text}}})).await.is(200);
    app.member(ANN).await;
    let html = app.relay.accepted().pop().unwrap().html().to_owned();
    let starts = Vec::from_iter(html.split("<img ").skip(1).filter_map(|it| it.split(' ').next()));
    assert!(starts[0].starts_with("style") && starts[1..] == [r#"width="60""#, r#"width="470""#]);
}
