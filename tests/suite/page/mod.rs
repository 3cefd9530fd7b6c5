//! The launch page, its pictures and previews, and the funnel.

mod colours;
mod editor;
mod funnel;
mod growth;
mod logo;
mod picture_uses;
mod pictures;
mod rewards;
mod visiting;

use std::io::Cursor;

use image::{DynamicImage, GenericImageView, ImageFormat, RgbaImage};

use crate::support::*;

const PAGE: &str = "/waitlist/launch";
const EDITOR: &str = "/admin/products/launch/page";
const ANN: &str = "ann@example.com";

fn picture(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    DynamicImage::new_rgb8(width, height).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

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

async fn publish(app: &TestApp, page: Value) -> Reply {
    app.manage("PUT", "/products/launch/page").json(page).await
}

fn png(pixels: &RgbaImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    pixels.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}
