//! Reads a picture's pixels, at a smaller size, the right way up and in sRGB. Its header tells
//! beforehand how much memory that takes.
//!
//! The usual JPEG or PNG is read a few rows at a time. Other kinds are held whole by their decoders.

use std::io::Cursor;

use image::codecs::gif::GifDecoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, Limits, RgbaImage};
use image_webp::WebPDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, JpegScale, ScanlineReadStatus};

use crate::colours::{Inks, Profile};
use crate::shrink::{Shrinker, size_within};
use domain::page::picture::{MAX_PICTURE_BYTES, MAX_PIXELS};

/// A decoder needs this much memory for the few rows that it works on.
const BYTES_PER_COLUMN: u64 = 512;
/// A decoder needs this much memory for its tables.
const BYTES_PER_DECODER: u64 = 1024 * 1024;
/// A PNG's profile is read within this much memory. Those of screens and cameras are far smaller.
const PNG_PROFILE_BYTES: usize = 512 * 1024;

#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("The picture is larger than {} MiB. Use a smaller one.", MAX_PICTURE_BYTES >> 20)]
    Bytes,
    #[error("The picture has {0} × {1} pixels, and the limit is {most} million. Use a smaller one.", most = MAX_PIXELS / 1_000_000)]
    Pixels(u32, u32),
    #[error(
        "The picture has {width} × {height} pixels, which is too many for {kind}. Use a smaller one, or save it as a baseline JPEG."
    )]
    Memory { width: u32, height: u32, kind: &'static str },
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

fn damaged<E>(_: E) -> Unusable {
    Unusable::Damaged
}

/// A picture whose header has been read.
pub struct Opened<'a> {
    decoder: Decoder<'a>,
    pub size: (u32, u32),
    /// The longest side that the result may have.
    side: u32,
    /// The kind of file, in the words of [`Unusable::Memory`].
    pub kind: &'static str,
    /// The memory that the decoder takes to hold the whole picture. It is 0 if it reads row by row.
    held_bytes: u64,
    orientation: Option<Orientation>,
    profile: Option<Profile>,
}

enum Decoder<'a> {
    Jpeg(Box<JpegDecoder<ZCursor<&'a [u8]>>>),
    /// A JPEG that the decoder scales down by itself, with the size of its output.
    ScaledJpeg(Box<JpegDecoder<ZCursor<&'a [u8]>>>, JpegScale, (u32, u32)),
    Png(Box<png::Reader<Cursor<&'a [u8]>>>),
    Gif(Box<GifDecoder<Cursor<&'a [u8]>>>),
    WebP(Box<WebPDecoder<Cursor<&'a [u8]>>>),
}

/// The most memory that [`open`] takes, which is for the file and a copy of its metadata.
pub fn memory_to_open(file_bytes: usize) -> usize {
    2 * file_bytes + BYTES_PER_DECODER as usize
}

/// Reads the header, and prepares to decode to a picture with no side longer than `side`.
pub fn open(bytes: &[u8], side: u32) -> Result<Opened<'_>, Unusable> {
    match image::guess_format(bytes)? {
        ImageFormat::Jpeg => open_jpeg(bytes, side),
        ImageFormat::Png => open_png(bytes, side),
        ImageFormat::Gif => open_gif(bytes, side),
        ImageFormat::WebP => open_webp(bytes, side),
        _ => Err(Unusable::Format),
    }
}

fn count_pixels((width, height): (u32, u32)) -> Result<u64, Unusable> {
    match u64::from(width) * u64::from(height) {
        0 => Err(Unusable::Damaged),
        pixels @ ..=MAX_PIXELS => Ok(pixels),
        _ => Err(Unusable::Pixels(width, height)),
    }
}

fn open_jpeg(bytes: &[u8], side: u32) -> Result<Opened<'_>, Unusable> {
    let options = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.dimensions().ok_or(Unusable::Damaged)?;
    let size = (width as u32, height as u32);
    count_pixels(size)?;
    let colours = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => ColorSpace::Luma,
        Some(ColorSpace::CMYK | ColorSpace::YCCK) => ColorSpace::CMYK,
        _ => ColorSpace::RGB,
    };
    let options = options.jpeg_set_out_colorspace(colours);
    decoder.set_options(options);
    let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
    let profile = decoder.icc_profile().and_then(Profile::new);
    if decoder.buffers_all_coefficients() == Some(false) {
        let decoder = Decoder::Jpeg(Box::new(decoder));
        let kind = "a JPEG of this shape";
        return Ok(Opened { decoder, size, side, kind, held_bytes: 0, orientation, profile });
    }

    let planes = decoder.raw_output().layout().ok_or(Unusable::Damaged)?;
    let samples: u64 = planes.iter().map(|plane| plane.byte_size as u64).sum();
    // Two bytes for each sample, and eight for each block of 64.
    let coefficient_bytes = 2 * samples + samples / 8;
    let (decoder, held_bytes) = match smallest_scale(&decoder, side) {
        Some((scale, scaled_size)) => {
            // Only a strict decoder tells of a file that is cut short when it reads all at once.
            decoder.set_options(options.set_strict_mode(true));
            // Two bytes for each of a pixel's components, and the three or four that it gives.
            let components = planes.iter().filter(|plane| plane.byte_size > 0).count() as u64;
            let scaled_bytes = count_pixels(scaled_size)? * (2 * components + components.max(3));
            let decoder = Decoder::ScaledJpeg(Box::new(decoder), scale, scaled_size);
            (decoder, coefficient_bytes + scaled_bytes)
        }
        // Row by row, it reads each scan into a second copy of the coefficients.
        None => (Decoder::Jpeg(Box::new(decoder)), 2 * coefficient_bytes),
    };
    Ok(Opened { decoder, size, side, kind: "a progressive JPEG", held_bytes, orientation, profile })
}

/// Finds the smallest scale that is large enough. The picture may fall an eighth short of `side`,
/// since the next scale can take twice the memory.
fn smallest_scale(
    decoder: &JpegDecoder<ZCursor<&[u8]>>,
    side: u32,
) -> Option<(JpegScale, (u32, u32))> {
    for scale in [JpegScale::Eighth, JpegScale::Quarter, JpegScale::ThreeEighths, JpegScale::Half] {
        let (width, height) = decoder.scaled_dimensions(scale)?;
        if width.max(height) as u32 >= side - side / 8 {
            return Some((scale, (width as u32, height as u32)));
        }
    }
    None
}

fn open_png(bytes: &[u8], side: u32) -> Result<Opened<'_>, Unusable> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    // Text and colour profiles are compressed, so they can be far larger than the file.
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let size = decoder.read_header_info().map_err(damaged)?.size();
    let pixels = count_pixels(size)?;
    let reader = decoder.read_info().map_err(damaged)?;
    let (kind, held_bytes) = if reader.info().interlaced {
        ("an interlaced PNG", pixels * reader.output_color_type().0.samples() as u64)
    } else {
        ("a PNG of this shape", 0)
    };
    let orientation = reader.info().exif_metadata.as_deref().and_then(Orientation::from_exif_chunk);
    Ok(Opened {
        decoder: Decoder::Png(Box::new(reader)),
        size,
        side,
        kind,
        held_bytes,
        orientation,
        profile: png_profile(bytes),
    })
}

/// The profile has a decoder of its own, whose limit would be too low for the rows of some pictures.
fn png_profile(bytes: &[u8]) -> Option<Profile> {
    let limits = png::Limits { bytes: PNG_PROFILE_BYTES };
    let mut decoder = png::Decoder::new_with_limits(Cursor::new(bytes), limits);
    decoder.set_ignore_text_chunk(true);
    Profile::new(decoder.read_info().ok()?.info().icc_profile.as_ref()?.to_vec())
}

fn open_gif(bytes: &[u8], side: u32) -> Result<Opened<'_>, Unusable> {
    let mut decoder = GifDecoder::new(Cursor::new(bytes))?;
    let size = decoder.dimensions();
    let pixels = count_pixels(size)?;
    // The first frame has a size of its own, which this keeps within the picture's.
    let mut limits = Limits::default();
    limits.max_alloc = Some(4 * pixels);
    decoder.set_limits(limits)?;
    Ok(Opened {
        decoder: Decoder::Gif(Box::new(decoder)),
        size,
        side,
        kind: "a GIF",
        // The picture and its first frame in RGBA, and the frame's places in the palette.
        held_bytes: 9 * pixels,
        orientation: None,
        profile: None,
    })
}

fn open_webp(bytes: &[u8], side: u32) -> Result<Opened<'_>, Unusable> {
    let mut decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
    decoder.set_memory_limit(bytes.len());
    let size = decoder.dimensions();
    let pixels = count_pixels(size)?;
    // The output, and the planes, alpha and canvas that the decoder keeps beside it.
    let bits_per_pixel = match (decoder.is_animated(), decoder.is_lossy(), decoder.has_alpha()) {
        (true, _, _) => 152,
        (false, true, true) => 88,
        (false, true, false) => 37,
        (false, false, true) => 40,
        (false, false, false) => 64,
    };
    let profile = decoder.icc_profile().ok().flatten().and_then(Profile::new);
    let exif = decoder.exif_metadata().map_err(damaged)?;
    Ok(Opened {
        decoder: Decoder::WebP(Box::new(decoder)),
        size,
        side,
        kind: "a WebP",
        held_bytes: pixels * bits_per_pixel / 8,
        orientation: exif.as_deref().and_then(Orientation::from_exif_chunk),
        profile,
    })
}

impl Opened<'_> {
    pub fn is_jpeg(&self) -> bool {
        matches!(self.decoder, Decoder::Jpeg(_) | Decoder::ScaledJpeg(..))
    }

    /// The most memory that [`Self::decode`] takes, besides the file and the result.
    pub fn memory_to_decode(&self) -> u64 {
        let converting = self.profile.as_ref().map_or(0, Profile::memory_to_convert);
        self.held_bytes + converting + BYTES_PER_COLUMN * u64::from(self.size.0)
    }

    /// Decodes the picture, or the first frame of an animation.
    pub fn decode(self) -> Result<RgbaImage, Unusable> {
        let decoded_size = match self.decoder {
            Decoder::ScaledJpeg(_, _, scaled_size) => scaled_size,
            _ => self.size,
        };
        let mut shrinker = Shrinker::new(decoded_size, size_within(decoded_size, self.side));
        let profile = self.profile.as_ref();
        match self.decoder {
            Decoder::Jpeg(decoder) => read_jpeg(decoder, profile, &mut shrinker)?,
            Decoder::ScaledJpeg(mut decoder, scale, _) => {
                let length = decoder.scaled_output_buffer_size(scale).ok_or(Unusable::Damaged)?;
                let mut pixels = vec![0; length];
                decoder.decode_scaled_into(scale, &mut pixels).map_err(damaged)?;
                let channels = decoder.options().jpeg_get_out_colorspace().num_components();
                let mut inks = inks_of(&decoder, profile);
                for row in pixels.chunks_exact_mut(decoded_size.0 as usize * channels) {
                    add_jpeg_row(row, channels, &mut inks, &mut shrinker);
                }
            }
            Decoder::Png(reader) => read_png(reader, &mut shrinker)?,
            Decoder::Gif(decoder) => {
                let mut pixels = vec![0; decoder.total_bytes() as usize];
                decoder.read_image_boxed(&mut pixels)?;
                shrinker.add_rows(&pixels, 4);
            }
            Decoder::WebP(mut decoder) => {
                let mut pixels = vec![0; decoder.output_buffer_size().ok_or(Unusable::Damaged)?];
                decoder.read_image(&mut pixels).map_err(damaged)?;
                shrinker.add_rows(&pixels, if decoder.has_alpha() { 4 } else { 3 });
            }
        }
        let mut pixels = shrinker.finish().ok_or(Unusable::Damaged)?;
        if let Some(profile) = profile {
            profile.convert_rgb(&mut pixels);
        }
        let mut picture = DynamicImage::from(pixels);
        picture.apply_orientation(self.orientation.unwrap_or(Orientation::NoTransforms));
        Ok(picture.into_rgba8())
    }
}

/// A file that is cut short gives too few rows, which the shrinker notices.
fn read_jpeg(
    mut decoder: Box<JpegDecoder<ZCursor<&[u8]>>>,
    profile: Option<&Profile>,
    shrinker: &mut Shrinker,
) -> Result<(), Unusable> {
    let channels = decoder.options().jpeg_get_out_colorspace().num_components();
    let mut inks = inks_of(&decoder, profile);
    let mut session = decoder.scanline_output();
    session.start().map_err(damaged)?;
    let row_bytes = session.output_row_bytes().ok_or(Unusable::Damaged)?;
    let mut row = vec![0; row_bytes];
    while let ScanlineReadStatus::RowsProcessed { rows: 1 } =
        session.read_scanlines(&mut row, row_bytes).map_err(damaged)?
    {
        add_jpeg_row(&mut row, channels, &mut inks, shrinker);
    }
    Ok(())
}

/// `None` unless the JPEG is in CMYK.
fn inks_of(decoder: &JpegDecoder<ZCursor<&[u8]>>, profile: Option<&Profile>) -> Option<Inks> {
    (decoder.options().jpeg_get_out_colorspace() == ColorSpace::CMYK).then(|| Inks::new(profile))
}

/// CMYK is converted before it is shrunk, since the shrinker would take its black for alpha.
fn add_jpeg_row(row: &mut [u8], channels: usize, inks: &mut Option<Inks>, shrinker: &mut Shrinker) {
    match inks {
        Some(inks) => shrinker.add_rows(inks.convert_row(row), 3),
        None => shrinker.add_rows(row, channels),
    }
}

fn read_png(
    mut reader: Box<png::Reader<Cursor<&[u8]>>>,
    shrinker: &mut Shrinker,
) -> Result<(), Unusable> {
    let channels = reader.output_color_type().0.samples();
    if reader.info().interlaced {
        let mut pixels = vec![0; reader.output_buffer_size().ok_or(Unusable::Damaged)?];
        reader.next_frame(&mut pixels).map_err(damaged)?;
        shrinker.add_rows(&pixels, channels);
        return Ok(());
    }
    while let Some(row) = reader.next_row().map_err(damaged)? {
        shrinker.add_rows(row.data(), channels);
    }
    Ok(())
}
