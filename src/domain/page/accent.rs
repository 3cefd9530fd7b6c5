//! The owner's colour, and the shades of it that keep text readable.

use std::fmt;
use std::str::FromStr;

use data_encoding::HEXLOWER_PERMISSIVE;
use serde::{Deserialize, Serialize};

/// WCAG's level AA for body text.
pub const MIN_CONTRAST: f64 = 4.5;

pub const WHITE: Accent = Accent([255; 3]);
pub const BLACK: Accent = Accent([0; 3]);
/// The stylesheet's `--sunken` in each scheme: of its backgrounds, the hardest to read on.
const DARKEST_LIGHT_BACKGROUND: Accent = Accent([0xf1, 0xf0, 0xec]);
const LIGHTEST_DARK_BACKGROUND: Accent = Accent([0x26, 0x26, 0x2c]);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Accent(pub [u8; 3]);

#[derive(Debug, thiserror::Error)]
#[error("Write the colour as six hex digits, such as #4f46e5.")]
pub struct MalformedColour;

impl Default for Accent {
    fn default() -> Self {
        Self([0x4f, 0x46, 0xe5])
    }
}

impl FromStr for Accent {
    type Err = MalformedColour;

    fn from_str(text: &str) -> Result<Self, MalformedColour> {
        let digits = text.trim().trim_start_matches('#');
        let bytes = HEXLOWER_PERMISSIVE.decode(digits.as_bytes()).map_err(|_| MalformedColour)?;
        bytes.try_into().map(Self).map_err(|_| MalformedColour)
    }
}

impl fmt::Display for Accent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.hex())
    }
}

impl Accent {
    pub fn hex(self) -> String {
        HEXLOWER_PERMISSIVE.encode(&self.0)
    }

    /// Black or white, whichever reads better on this colour.
    pub fn ink(self) -> Self {
        if self.contrast(WHITE) >= MIN_CONTRAST { WHITE } else { BLACK }
    }

    pub fn on_light(self) -> Self {
        self.shifted(BLACK, &[DARKEST_LIGHT_BACKGROUND], MIN_CONTRAST)
    }

    pub fn on_dark(self) -> Self {
        self.shifted(WHITE, &[LIGHTEST_DARK_BACKGROUND], MIN_CONTRAST)
    }

    pub fn mixed(self, other: Self, percent: u32) -> Self {
        Self(std::array::from_fn(|channel| {
            let from = u32::from(self.0[channel]);
            let to = u32::from(other.0[channel]);
            ((from * (100 - percent) + to * percent) / 100) as u8
        }))
    }

    /// Mixes in as little of `towards` as gives the colour this contrast with all of `others`.
    pub fn shifted(self, towards: Self, others: &[Self], contrast: f64) -> Self {
        let mut shades = (0..100).step_by(4).map(|percent| self.mixed(towards, percent));
        shades
            .find(|shade| others.iter().all(|it| shade.contrast(*it) >= contrast))
            .unwrap_or(towards)
    }

    pub fn contrast(self, other: Self) -> f64 {
        let one = self.luminance() + 0.05;
        let other = other.luminance() + 0.05;
        one.max(other) / one.min(other)
    }

    /// Relative luminance, as WCAG 2 defines it.
    fn luminance(self) -> f64 {
        let [red, green, blue] = self.0.map(|channel| match f64::from(channel) / 255.0 {
            dim @ ..=0.04045 => dim / 12.92,
            bright => ((bright + 0.055) / 1.055).powf(2.4),
        });
        0.2126 * red + 0.7152 * green + 0.0722 * blue
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contrast_agrees_with_known_values() {
        assert!((WHITE.contrast(BLACK) - 21.0).abs() < 0.001);
        assert!((WHITE.contrast("#767676".parse().unwrap()) - 4.54).abs() < 0.01);
    }

    #[test]
    fn every_colour_is_kept_readable() {
        for number in (0..1u32 << 24).step_by(4099) {
            let [_, rgb @ ..] = number.to_be_bytes();
            let accent = Accent(rgb);
            assert!(accent.ink().contrast(accent) >= MIN_CONTRAST, "{accent}");
            assert!(accent.on_light().contrast(DARKEST_LIGHT_BACKGROUND) >= MIN_CONTRAST);
            assert!(accent.on_dark().contrast(LIGHTEST_DARK_BACKGROUND) >= MIN_CONTRAST);
        }
    }
}
