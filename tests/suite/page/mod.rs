//! The launch page, its pictures and previews, and the funnel.

mod editor;
mod funnel;
mod pictures;
mod visiting;

use std::io::Cursor;

use image::{DynamicImage, ImageFormat};

use crate::support::*;

const PAGE: &str = "/waitlist/launch";
const EDITOR: &str = "/admin/products/launch/page";
const ANN: &str = "ann@example.com";

fn picture(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    DynamicImage::new_rgb8(width, height).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

async fn publish(app: &TestApp, page: Value) -> Reply {
    app.manage("PUT", "/products/launch/page").json(page).await
}
