//! Turns an upload into the two sizes that are kept. Only its pixels survive that.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::imageops::{self, FilterType};
use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, ImageResult, Rgba, RgbaImage,
};

use crate::db::pictures::Resized;
use crate::domain::page::picture::{
    LARGE_SIDE, MAX_PICTURE_BYTES, MAX_PIXELS, PictureId, SMALL_SIDE,
};

const JPEG_QUALITY: u8 = 84;
/// A transparent picture that takes more than this goes on white, as a JPEG.
const MAX_PNG_BYTES: usize = 2 * 1024 * 1024;

#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("The picture is larger than {} MiB. Use a smaller one.", MAX_PICTURE_BYTES >> 20)]
    Bytes,
    #[error("The picture has {0} × {1} pixels, and the limit is {most} million. Use a smaller one.", most = MAX_PIXELS / 1_000_000)]
    Pixels(u32, u32),
    #[error("Use a PNG, JPEG, GIF or WebP picture.")]
    Format,
    #[error("The picture's file is damaged or cut short. Save or download it again.")]
    Damaged,
}

impl From<ImageError> for Unusable {
    fn from(error: ImageError) -> Self {
        if matches!(error, ImageError::Unsupported(_)) { Self::Format } else { Self::Damaged }
    }
}

/// The right way up. Its size is checked from its header, before anything is decoded.
pub fn decode(bytes: &[u8]) -> Result<DynamicImage, Unusable> {
    if bytes.len() > MAX_PICTURE_BYTES {
        return Err(Unusable::Bytes);
    }
    let format = image::guess_format(bytes)?;
    // The decoder would fill in the rest with grey. A phone may put a video after the end's mark.
    if format == ImageFormat::Jpeg
        && !bytes[bytes.len() / 2..].windows(2).any(|pair| pair == b"\xff\xd9")
    {
        return Err(Unusable::Damaged);
    }
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
    let (width, height) = decoder.dimensions();
    if !(1..=MAX_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
        return Err(Unusable::Pixels(width, height));
    }
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

pub fn resize(bytes: &[u8]) -> Result<Resized, Unusable> {
    let large = within(decode(bytes)?, LARGE_SIDE);
    let small = within(large.clone(), SMALL_SIDE);
    let is_transparent = large.has_alpha() && large.to_rgba8().pixels().any(|pixel| pixel[3] < 255);
    let as_png = is_transparent.then(|| png(&large)).transpose()?;
    let (media_type, small, bytes) = match as_png.filter(|bytes| bytes.len() <= MAX_PNG_BYTES) {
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

fn within(mut picture: DynamicImage, side: u32) -> DynamicImage {
    // The better filter takes 16 bytes for each pixel that it reads, so a quick one goes first.
    if picture.width().max(picture.height()) > 2 * side {
        picture = picture.thumbnail(2 * side, 2 * side);
    }
    match picture.width().max(picture.height()) > side {
        true => picture.resize(side, side, FilterType::CatmullRom),
        false => picture,
    }
}

fn png(picture: &DynamicImage) -> ImageResult<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    picture.to_rgba8().write_to(&mut bytes, ImageFormat::Png)?;
    Ok(bytes.into_inner())
}

pub fn jpeg(picture: &DynamicImage) -> ImageResult<Vec<u8>> {
    let opaque = if picture.has_alpha() {
        let mut white = RgbaImage::from_pixel(picture.width(), picture.height(), Rgba([255; 4]));
        imageops::overlay(&mut white, &picture.to_rgba8(), 0, 0);
        DynamicImage::from(white).into_rgb8()
    } else {
        picture.to_rgb8()
    };
    let mut bytes = Vec::new();
    opaque.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY))?;
    Ok(bytes)
}
