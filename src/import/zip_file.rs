//! Opens a ZIP file, which a workbook also is, within limits on its size.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use zip::ZipArchive;

use crate::error::{FileError, damaged, unreadable};
use crate::sheet_facts::Sheet;

/// This limits all members of a workbook or an archive together.
const MAX_UNPACKED_BYTES: u64 = 1024 * 1024 * 1024;

const MAX_MEMBERS: usize = 10_000;

/// This limits a ZIP file's list of members, which is in memory before they can be counted.
const MAX_LISTING_BYTES: usize = 2 * 1024 * 1024;

pub type Zip = ZipArchive<File>;

/// CSV, with words for what it was taken from.
pub struct Converted {
    pub file: File,
    pub sheet: Option<Sheet>,
    pub origin: String,
    /// The name of the sheet, or of the archive's member.
    pub name: String,
}

pub fn open_zip(file: File) -> Result<Zip, FileError> {
    let mut limited = LimitedReader { file: &file, bytes_left: MAX_LISTING_BYTES };
    match ZipArchive::new(&mut limited).map(|zip| zip.len()) {
        Ok(..=MAX_MEMBERS) => ZipArchive::new(file).map_err(damaged),
        Err(cause) if limited.bytes_left > 0 => Err(damaged(cause)),
        _ => Err(unreadable(
            "The file holds over 10,000 others, or is cut short. Unpack it, and import the CSV files.",
        )),
    }
}

/// A reader that fails once it has read a number of bytes, wherever in the file.
struct LimitedReader<'a> {
    file: &'a File,
    bytes_left: usize,
}

impl Read for LimitedReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.bytes_left == 0 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let count = self.file.read(buffer)?;
        self.bytes_left = self.bytes_left.saturating_sub(count);
        Ok(count)
    }
}

impl Seek for LimitedReader<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

/// Measures the file by unpacking it, since the sizes that it declares can be false.
pub fn check_unpacked_size(zip: &mut Zip) -> Result<(), FileError> {
    let mut room = MAX_UNPACKED_BYTES;
    for index in 0..zip.len() {
        let member = zip.by_index(index).map_err(damaged)?;
        let bytes = if member.size() > room {
            member.size()
        } else {
            io::copy(&mut member.take(room + 1), &mut io::sink()).map_err(damaged)?
        };
        if bytes > room {
            return Err(unreadable("Unpacked, the file is over 1 GiB. Split it."));
        }
        room -= bytes;
    }
    Ok(())
}
