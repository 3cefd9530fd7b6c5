//! Turns an upload into a picture in two sizes, or a logo. It is encoded anew, so none of the
//! file's metadata is kept.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{ImageFormat, ImageResult, Rgb, RgbImage, RgbaImage};

use crate::decode::{self, Unusable};
use crate::shrink::{shrink, size_within};
use crate::tone;
use db::page::logos::Logo;
use db::page::pictures::Resized;
use domain::page::logo::LogoTraits;
use domain::page::picture::{LARGE_SIDE, PictureId, SMALL_SIDE};

const JPEG_QUALITY: u8 = 84;
/// A picture that takes more than this as a PNG is made smaller, since a JPEG cannot be clear.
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
    let (media_type, small, bytes, large) = if large.pixels().any(|pixel| pixel[3] < u8::MAX) {
        let (large, bytes) = png_within_limit(large)?;
        ("image/png", png(&within(&large, SMALL_SIDE)?)?, bytes, large)
    } else {
        ("image/jpeg", jpeg(&within(&large, SMALL_SIDE)?)?, jpeg(&large)?, large)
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
    let (media_type, bytes, pixels) = if is_jpeg {
        ("image/jpeg", jpeg(&pixels)?, pixels)
    } else {
        let (pixels, bytes) = png_within_limit(pixels)?;
        ("image/png", bytes, pixels)
    };
    let (width, height) = pixels.dimensions();
    let traits = Some(LogoTraits { width, height, tone: tone::of(&pixels) });
    Ok(Logo { media_type: media_type.into(), bytes, traits })
}

fn within(picture: &RgbaImage, side: u32) -> Result<RgbaImage, Unusable> {
    shrink(picture, size_within(picture.dimensions(), side)).ok_or(Unusable::Damaged)
}

/// Gives the picture at a size that fits in [`MAX_PNG_BYTES`], and its file.
fn png_within_limit(mut picture: RgbaImage) -> Result<(RgbaImage, Vec<u8>), Unusable> {
    loop {
        let bytes = png(&picture)?;
        if bytes.len() <= MAX_PNG_BYTES {
            return Ok((picture, bytes));
        }
        // A file's size follows the picture's area. The margin makes one round enough for most.
        let scale = 0.95 * (MAX_PNG_BYTES as f64 / bytes.len() as f64).sqrt();
        drop(bytes);
        let side = f64::from(picture.width().max(picture.height())) * scale;
        picture = within(&picture, side as u32)?;
    }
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
