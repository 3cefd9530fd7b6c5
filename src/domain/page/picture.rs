//! An uploaded picture's name, and the limits on pictures.

use std::fmt;
use std::str::FromStr;

use data_encoding::HEXLOWER;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub const MAX_PICTURES: i64 = 100;
pub const MAX_PICTURE_BYTES: usize = 25 * 1024 * 1024;
/// Phones take pictures of up to 50 million pixels, unless they are told to take more.
pub const MAX_PIXELS: u64 = 64_000_000;
/// The longer side of each of the two sizes that are kept.
pub const LARGE_SIDE: u32 = 1600;
pub const SMALL_SIDE: u32 = 800;

/// A picture's name, such as `3fa1c09be27d5540-1600x900`. The size lets a page make room for the
/// picture without reading it, and the hash lets browsers cache it for good.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct PictureId {
    hash: String,
    pub width: u32,
    pub height: u32,
}

#[derive(Debug, thiserror::Error)]
#[error("There is no such picture. It may have been removed.")]
pub struct UnknownPicture;

impl PictureId {
    pub fn of(bytes: &[u8], width: u32, height: u32) -> Self {
        Self { hash: HEXLOWER.encode(&Sha256::digest(bytes)[..8]), width, height }
    }

    /// The width of the picture at a URL, if that has the form of one of ours.
    pub fn width_at(url: &str) -> Option<u32> {
        let (_, name) = url.split(['?', '#']).next()?.rsplit_once("/pictures/")?;
        match name.strip_suffix("/small") {
            Some(name) => Some(name.parse::<Self>().ok()?.small_width()),
            None => Some(name.parse::<Self>().ok()?.width),
        }
    }

    pub fn small_width(&self) -> u32 {
        (self.width * SMALL_SIDE / self.width.max(self.height)).clamp(1, self.width)
    }
}

impl FromStr for PictureId {
    type Err = UnknownPicture;

    fn from_str(text: &str) -> Result<Self, UnknownPicture> {
        let side = |text: &str| text.parse().ok().filter(|side| (1..=LARGE_SIDE).contains(side));
        let (hash, size) = text.split_once('-').ok_or(UnknownPicture)?;
        let (width, height) = size.split_once('x').ok_or(UnknownPicture)?;
        if !HEXLOWER.decode(hash.as_bytes()).is_ok_and(|bytes| bytes.len() == 8) {
            return Err(UnknownPicture);
        }
        let width = side(width).ok_or(UnknownPicture)?;
        let height = side(height).ok_or(UnknownPicture)?;
        Ok(Self { hash: hash.into(), width, height })
    }
}

impl fmt::Display for PictureId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}x{}", self.hash, self.width, self.height)
    }
}

impl TryFrom<String> for PictureId {
    type Error = UnknownPicture;

    fn try_from(text: String) -> Result<Self, UnknownPicture> {
        text.parse()
    }
}

impl From<PictureId> for String {
    fn from(id: PictureId) -> Self {
        id.to_string()
    }
}
