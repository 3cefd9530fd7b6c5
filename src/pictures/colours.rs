//! Converts a picture from its colour profile to sRGB. A stored picture has no profile, and browsers
//! take such a one for sRGB.

use std::sync::Arc;

use image::RgbaImage;
use moxcms::{ColorProfile, DataColorSpace, Layout, Transform8BitExecutor, TransformOptions};

/// Printers' profiles are the largest, at up to 3.5 MiB.
const MAX_PROFILE_BYTES: usize = 4 * 1024 * 1024;
/// The tables that a conversion builds take this much, besides copies of the profile's own.
const TABLE_BYTES: u64 = 4 * 1024 * 1024;

/// An ICC profile. One that cannot be read is ignored, as a browser would ignore it.
pub struct Profile(Vec<u8>);

impl Profile {
    pub fn new(bytes: Vec<u8>) -> Option<Self> {
        (bytes.len() <= MAX_PROFILE_BYTES).then_some(Self(bytes))
    }

    /// A profile's tables are parsed once for each rendering intent, and one again as floats.
    pub fn memory_to_convert(&self) -> u64 {
        TABLE_BYTES + 12 * self.0.len() as u64
    }

    fn to_srgb(&self, from: DataColorSpace, to: Layout) -> Option<Arc<Transform8BitExecutor>> {
        let profile = ColorProfile::new_from_slice(&self.0).ok()?;
        if profile.color_space != from {
            return None;
        }
        // `Rgba` stands for any four channels, and so for CMYK too.
        let options = TransformOptions::default();
        profile.create_transform_8bit(Layout::Rgba, &ColorProfile::new_srgb(), to, options).ok()
    }

    /// Does nothing unless this is a profile of RGB.
    pub fn convert_rgb(&self, picture: &mut RgbaImage) {
        let Some(transform) = self.to_srgb(DataColorSpace::Rgb, Layout::Rgba) else { return };
        let mut converted = vec![0; 4 * picture.width() as usize];
        for row in picture.chunks_exact_mut(converted.len()) {
            if transform.transform(row, &mut converted).is_ok() {
                row.copy_from_slice(&converted);
            }
        }
    }
}

/// Converts the rows of a CMYK JPEG.
pub struct Inks {
    transform: Option<Arc<Transform8BitExecutor>>,
    rgb: Vec<u8>,
}

impl Inks {
    pub fn new(profile: Option<&Profile>) -> Self {
        let transform = profile.and_then(|it| it.to_srgb(DataColorSpace::Cmyk, Layout::Rgb));
        Self { transform, rgb: Vec::new() }
    }

    /// Gives the row in RGB, and leaves `row` changed. Without a profile the inks count as pure.
    pub fn convert_row(&mut self, row: &mut [u8]) -> &[u8] {
        // A JPEG stores 255 for no ink, and a profile expects 0.
        row.iter_mut().for_each(|ink| *ink = !*ink);
        self.rgb.resize(row.len() / 4 * 3, 0);
        if let Some(transform) = &self.transform
            && transform.transform(row, &mut self.rgb).is_ok()
        {
            return &self.rgb;
        }
        for (rgb, inks) in self.rgb.chunks_exact_mut(3).zip(row.chunks_exact(4)) {
            for (light, ink) in rgb.iter_mut().zip(inks) {
                *light = (u16::from(!*ink) * u16::from(!inks[3]) / 255) as u8;
            }
        }
        &self.rgb
    }
}
