//! A picture keeps its colours, and what is clear in it.

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, ImageEncoder, Rgb, RgbImage, Rgba, RgbaImage};
use moxcms::ColorProfile;

use super::{PAGE, download, png, upload};
use crate::support::*;

async fn stored(app: &TestApp, file: Vec<u8>) -> RgbaImage {
    let added = upload(app, file).await.is(201).json();
    let bytes = download(app, added["url"].as_str().unwrap()).await;
    image::load_from_memory(&bytes).unwrap().into_rgba8()
}

#[track_caller]
fn assert_near(picture: &RgbaImage, colour: [u8; 3]) {
    let pixel = picture.get_pixel(4, 4);
    assert!((0..3).all(|at| pixel[at].abs_diff(colour[at]) < 9), "{pixel:?}, not {colour:?}");
}

fn write_red(mut encoder: impl ImageEncoder, profile: &[u8]) {
    encoder.set_icc_profile(profile.into()).unwrap();
    let pixels = RgbImage::from_pixel(16, 16, Rgb([210, 55, 51]));
    encoder.write_image(&pixels, 16, 16, ExtendedColorType::Rgb8).unwrap();
}

#[tokio::test]
async fn display_p3_is_converted_and_a_damaged_profile_is_ignored() {
    let app = TestApp::start().await;
    let p3 = ColorProfile::new_display_p3().encode().unwrap();
    for (profile, colour) in [(&p3[..], [229, 31, 41]), (&p3[..100], [210, 55, 51])] {
        let mut files = [const { Vec::new() }; 3];
        write_red(JpegEncoder::new_with_quality(&mut files[0], 95), profile);
        write_red(PngEncoder::new(&mut files[1]), profile);
        write_red(WebPEncoder::new_lossless(&mut files[2]), profile);
        for file in files {
            assert_near(&stored(&app, file).await, colour);
        }
    }
}

/// A press on which cyan ink prints as it does on paper, and the other inks do not print.
fn press_profile() -> Vec<u8> {
    let (white, cyan) = ([255, 128, 128], [158, 112, 88]);
    let ramp = Vec::from_iter(0..=255_u8);
    let identity = [1_u32, 0, 0, 0, 1, 0, 0, 0, 1].map(|it| (it << 16).to_be_bytes()).concat();
    let table: [&[u8]; 6] = [
        b"mft1\0\0\0\0\x04\x03\x02\0",
        &identity,
        &ramp.repeat(4),
        &white.repeat(8),
        &cyan.repeat(8),
        &ramp.repeat(3),
    ];
    let table = table.concat();
    let mut header = [0; 128];
    header[..4].copy_from_slice(&(144 + table.len() as u32).to_be_bytes());
    header[8..24].copy_from_slice(b"\x02\x10\0\0prtrCMYKLab ");
    header[36..40].copy_from_slice(b"acsp");
    header[68..80].copy_from_slice(b"\0\0\xf6\xd6\0\x01\0\0\0\0\xd3\x2d");
    let size = (table.len() as u32).to_be_bytes();
    [&header[..], b"\0\0\0\x01A2B0\0\0\0\x90", &size, &table].concat()
}

/// One block of full cyan, with one byte for each ink's average.
fn cyan_jpeg(profile: &[u8]) -> Vec<u8> {
    let parts: [&[u8]; 12] = [
        b"\xff\xd8\xff\xe2",
        &(16 + profile.len() as u16).to_be_bytes(),
        b"ICC_PROFILE\0\x01\x01",
        profile,
        b"\xff\xdb\0\x43\0",
        &[8; 64],
        b"\xff\xc2\0\x14\x08\0\x08\0\x08\x04\x01\x11\0\x02\x11\0\x03\x11\0\x04\x11\0",
        b"\xff\xc4\0\x14\0\x01",
        &[0; 15],
        b"\x07\xff\xda\0\x0e\x04\x01\0\x02\0\x03\0\x04\0\0\0\0",
        b"\0\x7f\x7f\x7f",
        b"\xff\xd9",
    ];
    parts.concat()
}

#[tokio::test]
async fn cmyk_gets_the_colours_of_its_press() {
    let app = TestApp::start().await;
    assert_near(&stored(&app, cyan_jpeg(&press_profile())).await, [53, 160, 220]);
    assert_near(&stored(&app, cyan_jpeg(b"no profile")).await, [0, 255, 255]);
}

#[tokio::test]
async fn a_cut_out_that_is_too_large_as_a_png_is_made_smaller_and_stays_clear() {
    let app = TestApp::start().await;
    let noise = RgbaImage::from_fn(900, 900, |x, _| {
        let [red, green, blue] = rand::random();
        Rgba([red, green, blue, if x < 20 { 0 } else { 255 }])
    });
    let file = png(&noise);
    assert!(file.len() > 2 << 20);
    let kept = stored(&app, file).await;
    assert!((600..900).contains(&kept.width()) && kept.get_pixel(0, 0)[3] == 0);
}

#[tokio::test]
async fn white_on_clear_gets_no_grey_edges_in_a_link_preview() {
    let app = TestApp::start().await;
    let stripes = RgbaImage::from_fn(120, 63, |x, _| Rgba([if x % 8 < 4 { 255 } else { 0 }; 4]));
    let added = upload(&app, png(&stripes)).await.is(201).json();
    app.patch(json!({"previewPicture": added["id"]})).await.is(200);
    let preview = download(&app, &format!("{PAGE}/preview.jpg")).await;
    let preview = image::load_from_memory(&preview).unwrap().into_luma8();
    assert!(preview.iter().all(|grey| *grey > 245));
}
