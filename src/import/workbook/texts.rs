//! A workbook's shared texts, which its cells name by number. They are kept on the disk, since a
//! small file can unpack to any amount of them.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::num::NonZeroUsize;

use lru::LruCache;

use super::xml::{DOCUMENT, Xml};
use crate::error::{FileError, damaged};
use crate::zip_file::Zip;

const TEXTS_CACHED: NonZeroUsize = NonZeroUsize::MIN.saturating_add(16_383);
const MAX_CACHED_BYTES: usize = 100;
/// The buffer is small, since texts can be read in any order and each jump refills it.
const BUFFER_BYTES: usize = 1024;
const OFFSET_BYTES: usize = size_of::<u32>();

pub struct Texts {
    count: usize,
    bytes: Spooled,
    /// Where each text starts in `bytes`, and then where the last one ends.
    offsets: Spooled,
    /// Excel numbers texts as they first appear, so only repeats, such as "yes", are out of order.
    recent: LruCache<usize, String>,
}

impl Texts {
    pub fn read(zip: &mut Zip, path: Option<&str>) -> Result<Self, FileError> {
        let mut bytes = BufWriter::new(tempfile::tempfile()?);
        let mut offsets = BufWriter::new(tempfile::tempfile()?);
        let mut count = 0;
        let mut offset = 0_u32;
        offsets.write_all(&offset.to_le_bytes())?;
        if let Some(path) = path {
            let mut xml = Xml::open(zip, path)?;
            while xml.next_within(DOCUMENT)? {
                if xml.name() != "si" {
                    continue;
                }
                let mut text = String::new();
                xml.read_runs(&mut text)?;
                let text = unescape(text);
                bytes.write_all(text.as_bytes())?;
                // The whole workbook is at most 1 GiB.
                offset += text.len() as u32;
                offsets.write_all(&offset.to_le_bytes())?;
                count += 1;
            }
        }
        let bytes = Spooled::new(bytes)?;
        let offsets = Spooled::new(offsets)?;
        Ok(Self { count, bytes, offsets, recent: LruCache::new(TEXTS_CACHED) })
    }

    pub fn get(&mut self, number: &str) -> Result<String, FileError> {
        let Some(index) = number.trim().parse().ok().filter(|index| *index < self.count) else {
            return Err(damaged("a cell names a text that it lacks"));
        };
        if let Some(text) = self.recent.get(&index) {
            return Ok(text.clone());
        }
        let start = self.offset(index)?;
        let end = self.offset(index + 1)?;
        let mut bytes = vec![0; end - start];
        self.bytes.read_at(start, &mut bytes)?;
        let text = String::from_utf8(bytes).map_err(io::Error::other)?;
        if text.len() <= MAX_CACHED_BYTES {
            self.recent.put(index, text.clone());
        }
        Ok(text)
    }

    fn offset(&mut self, index: usize) -> io::Result<usize> {
        let mut bytes = [0; OFFSET_BYTES];
        self.offsets.read_at(index * OFFSET_BYTES, &mut bytes)?;
        Ok(u32::from_le_bytes(bytes) as usize)
    }
}

struct Spooled {
    file: BufReader<File>,
    position: usize,
}

impl Spooled {
    fn new(written: BufWriter<File>) -> io::Result<Self> {
        let mut file = written.into_inner()?;
        file.rewind()?;
        Ok(Self { file: BufReader::with_capacity(BUFFER_BYTES, file), position: 0 })
    }

    fn read_at(&mut self, start: usize, bytes: &mut [u8]) -> io::Result<()> {
        self.file.seek_relative(start as i64 - self.position as i64)?;
        self.position = start + bytes.len();
        self.file.read_exact(bytes)
    }
}

/// A workbook writes what XML cannot hold as UTF-16 units, such as `_x000D_` for a carriage return.
/// A NUL shows as nothing, and is dropped.
pub fn unescape(text: String) -> String {
    if !text.contains("_x") && !text.contains('\0') {
        return text;
    }
    let mut units = Vec::new();
    let mut rest = text.as_str();
    while let Some(character) = rest.chars().next() {
        if let Some((unit, after)) = escape_at_start(rest) {
            units.push(unit);
            rest = after;
        } else {
            units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
            rest = &rest[character.len_utf8()..];
        }
    }
    units.retain(|unit| *unit != 0);
    String::from_utf16_lossy(&units)
}

fn escape_at_start(text: &str) -> Option<(u16, &str)> {
    let (digits, rest) = text.strip_prefix("_x")?.split_at_checked(4)?;
    Some((u16::from_str_radix(digits, 16).ok()?, rest.strip_prefix('_')?))
}
