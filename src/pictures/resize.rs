//! Turns an upload into a picture in two sizes, or a logo. It is encoded anew, so none of the
//! file's metadata is kept.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{ImageFormat, ImageResult, Rgb, RgbImage, RgbaImage};

use crate::decode::{self, Unusable};
use crate::shrink::{shrink, size_within};
use db::page::logos::Logo;
use db::page::pictures::Resized;
use domain::page::picture::{LARGE_SIDE, PictureId, SMALL_SIDE};

const JPEG_QUALITY: u8 = 84;
/// A picture that takes more than this as a PNG is stored as a JPEG, on a white background.
const MAX_PNG_BYTES: usize = 2 * 1024 * 1024;

/// The most memory that making a file into a picture with no side above `side` takes. A file that
/// would take more than `limit` is refused.
pub fn memory_needed(bytes: &[u8], side: u32, limit: usize) -> Result<usize, Unusable> {
    let opened = decode::open(bytes, side)?;
    let (width, height) = size_within(opened.size, side);
    let result = 4 * u64::from(width) * u64::from(height);
    let decoding = opened.memory_to_decode() + result;
    // Encoding holds the result, a rotated or opaque copy, and a buffer that may just have doubled.
    let encoding = 4 * result;
    let needed = decode::memory_to_open(bytes.len()) as u64 + decoding.max(encoding);
    if needed > limit as u64 {
        let (width, height) = opened.size;
        return Err(Unusable::Memory { width, height, kind: opened.kind });
    }
    Ok(needed as usize)
}

pub fn picture(bytes: &[u8]) -> Result<Resized, Unusable> {
    let large = decode::open(bytes, LARGE_SIDE)?.decode()?;
    let small =
        shrink(&large, size_within(large.dimensions(), SMALL_SIDE)).ok_or(Unusable::Damaged)?;
    let is_transparent = large.pixels().any(|pixel| pixel[3] < u8::MAX);
    let as_png = if is_transparent { png_if_small(&large)? } else { None };
    let (media_type, small, bytes) = match as_png {
        Some(bytes) => ("image/png", png(&small)?, bytes),
        None => ("image/jpeg", jpeg(&small)?, jpeg(&large)?),
    };
    Ok(Resized {
        id: PictureId::of(&bytes, large.width(), large.height()),
        media_type,
        small,
        large: bytes,
    })
}

/// Anything but a JPEG becomes a PNG, which keeps a drawing's edges sharp.
pub fn logo(bytes: &[u8]) -> Result<Logo, Unusable> {
    let opened = decode::open(bytes, SMALL_SIDE)?;
    let is_jpeg = opened.is_jpeg();
    let pixels = opened.decode()?;
    let as_png = if is_jpeg { None } else { png_if_small(&pixels)? };
    let (media_type, bytes) = match as_png {
        Some(bytes) => ("image/png", bytes),
        None => ("image/jpeg", jpeg(&pixels)?),
    };
    Ok(Logo { media_type: media_type.into(), bytes })
}

fn png_if_small(picture: &RgbaImage) -> ImageResult<Option<Vec<u8>>> {
    let bytes = png(picture)?;
    Ok(if bytes.len() <= MAX_PNG_BYTES { Some(bytes) } else { None })
}

fn png(picture: &RgbaImage) -> ImageResult<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, ImageFormat::Png)?;
    Ok(bytes.into_inner())
}

/// JPEG has no transparency, so the picture is laid on a white background.
pub fn jpeg(picture: &RgbaImage) -> ImageResult<Vec<u8>> {
    let opaque = RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture.get_pixel(x, y).0;
        let on_white = |value: u8| 255 - (u16::from(255 - value) * u16::from(alpha) / 255) as u8;
        Rgb([on_white(red), on_white(green), on_white(blue)])
    });
    let mut bytes = Vec::new();
    opaque.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY))?;
    Ok(bytes)
}
