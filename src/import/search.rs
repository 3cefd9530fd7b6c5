//! Whether a file may hold certain addresses, whatever its format and encoding. It errs towards yes.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use domain::line::address::EmailAddress;

/// An erasure waits for the search, so a file that unpacks to more is not searched.
const MAX_UNPACKED_BYTES: usize = 4 * 1024 * 1024;

pub fn may_hold(file: &[u8], addresses: &[EmailAddress]) -> bool {
    let text = if file.starts_with(b"PK\x03\x04") { unpacked(file) } else { Some(ascii(file)) };
    text.is_none_or(|text| addresses.iter().any(|address| text.contains(&sure_part(address))))
}

/// What is the same in every encoding that can be imported, UTF-16 included, in lower case.
fn ascii(bytes: &[u8]) -> String {
    let kept = bytes.iter().filter(|byte| byte.is_ascii() && **byte != 0);
    kept.map(|byte| char::from(byte.to_ascii_lowercase())).collect()
}

/// The part of an address that every file spells alike. XML escapes an apostrophe, and a domain
/// that is not ASCII has two spellings.
fn sure_part(address: &EmailAddress) -> String {
    let key = address.key();
    let end = key.rsplit(['\'', '&']).next().unwrap_or_default();
    match end.split_once('@') {
        Some((name, domain)) if domain.contains("xn--") => format!("{name}@"),
        _ => end.into(),
    }
}

/// All of a ZIP file's names and members. `None` if they are too large, or cannot be read.
fn unpacked(file: &[u8]) -> Option<String> {
    let mut zip = ZipArchive::new(Cursor::new(file)).ok()?;
    let mut text = String::new();
    let mut room = MAX_UNPACKED_BYTES;
    for index in 0..zip.len() {
        let member = zip.by_index(index).ok()?;
        let mut bytes = Vec::new();
        text += &ascii(member.name_raw());
        member.take(room as u64 + 1).read_to_end(&mut bytes).ok()?;
        room = room.checked_sub(bytes.len())?;
        let content = ascii(&bytes);
        text += &content;
        // The text is added again without its tags, since formatting can split an address in a workbook.
        text.extend(content.split('<').filter_map(|tagged| Some(tagged.split_once('>')?.1)));
    }
    Some(text)
}
