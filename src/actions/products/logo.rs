//! Which pictures can be a logo.

use imagesize::ImageType;

use crate::db::products::Logo;
use crate::domain::field_error::FieldError;
use crate::domain::product::MAX_LOGO_BYTES;
use crate::i18n::Phrase;

/// Not SVG, which can hold scripts and which most mail clients do not show.
pub fn check(bytes: Vec<u8>) -> Result<Logo, FieldError> {
    let refuse = |text: &str| Err(FieldError::new("logo", Phrase::english(text)));
    let last = |mark: &[u8]| bytes.windows(mark.len()).rposition(|window| window == mark);
    // Each format marks its end or states its length, which tells a file that was cut short.
    let (media_type, is_whole) = match imagesize::image_type(&bytes) {
        Ok(ImageType::Png) => ("image/png", last(b"IEND\xae\x42\x60\x82").is_some()),
        Ok(ImageType::Jpeg) => ("image/jpeg", last(b"\xff\xd9") > last(b"\xff\xda")),
        Ok(ImageType::Gif) => ("image/gif", bytes.iter().rfind(|byte| **byte != 0) == Some(&b';')),
        Ok(ImageType::Webp) => {
            let stated =
                bytes.get(4..).and_then(<[u8]>::first_chunk).copied().map(u32::from_le_bytes);
            ("image/webp", stated.is_some_and(|length| u64::from(length) + 8 <= bytes.len() as u64))
        }
        _ => return refuse("Use a PNG, JPEG, GIF or WebP picture. Mail clients do not show SVG."),
    };
    if bytes.len() > MAX_LOGO_BYTES {
        return refuse(&format!(
            "The picture is larger than {} MiB. Use a smaller one.",
            MAX_LOGO_BYTES >> 20
        ));
    }
    if !is_whole {
        return refuse("The picture's file is cut short. Save or download it again.");
    }
    Ok(Logo { media_type: media_type.into(), bytes })
}
