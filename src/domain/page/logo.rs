//! What pages and mail need to know of a logo in order to show it well.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::look::LogoName;
use crate::products::Settings;

/// The colour of a logo where it meets the background.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Tone {
    /// It would vanish on a dark background.
    Dark,
    /// It would vanish on a light background.
    Light,
    /// It shows on any background.
    Any,
}

/// These follow the ID in a logo's version, as in `01J9…-400x120-dark`, so that a page can be laid
/// out without reading the logo.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct LogoTraits {
    pub width: u32,
    pub height: u32,
    pub tone: Tone,
}

/// The part of a version that tells one upload from another.
pub fn id_in(version: &str) -> &str {
    version.split_once('-').map_or(version, |(id, _)| id)
}

impl LogoTraits {
    /// `None` for a logo of an older database, until it has been measured.
    pub fn in_version(version: &str) -> Option<Self> {
        let (_id, rest) = version.split_once('-')?;
        let (size, tone) = rest.split_once('-')?;
        let (width, height) = size.split_once('x')?;
        let side = |text: &str| text.parse().ok().filter(|side| *side > 0);
        Some(Self { width: side(width)?, height: side(height)?, tone: tone.parse().ok()? })
    }

    pub fn version(self, id: &str) -> String {
        format!("{id}-{}x{}-{}", self.width, self.height, self.tone)
    }

    /// A logo that is at least twice as wide as it is high nearly always spells the name.
    pub fn is_wordmark(self) -> bool {
        self.width / 2 >= self.height
    }

    /// The largest size of the logo's shape that fits in a box.
    pub fn size_within(self, max_width: u32, max_height: u32) -> (u32, u32) {
        let (width, height) = (f64::from(self.width), f64::from(self.height));
        let scale = (f64::from(max_width) / width).min(f64::from(max_height) / height);
        let side = |length: f64| ((length * scale).round() as u32).max(1);
        (side(width), side(height))
    }
}

impl Settings {
    pub fn logo_traits(&self) -> Option<LogoTraits> {
        LogoTraits::in_version(self.logo_version.as_ref()?)
    }

    /// Whether the logo stands alone, without the name printed beside it.
    pub fn logo_replaces_name(&self) -> bool {
        match self.look.logo_name {
            LogoName::Auto => self.logo_traits().is_some_and(LogoTraits::is_wordmark),
            LogoName::Shown => false,
            LogoName::Hidden => self.logo_version.is_some(),
        }
    }
}
