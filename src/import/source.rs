//! Tells what kind of file was given, and brings a workbook or an archive into the form of CSV.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use zip::ZipArchive;

use crate::workbook::{self, Sheet};
use crate::{FileError, Options, archive};

/// For all of a workbook or an archive together.
const MAX_UNPACKED_BYTES: u64 = 1024 * 1024 * 1024;
const MAX_MEMBERS: usize = 10_000;
/// For a ZIP file's list of its members, which is in memory before they can be counted.
const MAX_LISTING_BYTES: usize = 2 * 1024 * 1024;

const OTHER_FORMATS: [(&[u8], &str); 16] = [
    (b"\xD0\xCF\x11\xE0", "an old Excel file (.xls), or a workbook with a password"),
    (b"%PDF", "a PDF"),
    (b"\x1f\x8b", "packed with gzip (a backup is for `waitlist restore`)"),
    (b"7z\xBC\xAF", "a 7-Zip archive"),
    (b"Rar!", "a RAR archive"),
    (b"SQLite format", "a SQLite database"),
    (b"\x89PNG", "a picture"),
    (b"\xFF\xD8\xFF", "a picture"),
    (b"{\\rtf", "rich text (.rtf)"),
    (b"BEGIN:VCARD", "a vCard"),
    (b"<?xml", "XML"),
    (b"<!DOCTYPE", "a web page"),
    (b"<html", "a web page"),
    (b"<table", "a web page"),
    (b"{\"", "JSON"),
    (b"[{", "JSON"),
];
const OTHER_PACKAGES: [(&str, &str); 4] = [
    ("content.xml", "an OpenDocument file (.ods)"),
    ("Index/Document.iwa", "a Numbers file"),
    ("xl/workbook.bin", "a binary workbook (.xlsb)"),
    ("word/document.xml", "a Word document"),
];

pub type Zip = ZipArchive<File>;

pub struct Source {
    pub csv: File,
    pub origin: Option<String>,
    pub sheet: Option<Arc<Sheet>>,
    /// As they apply to the CSV.
    pub options: Options,
}

/// CSV, with words for what it was taken from.
pub struct Converted {
    pub file: File,
    pub sheet: Option<Sheet>,
    pub origin: String,
    /// Of the sheet or the member.
    pub name: String,
}

pub fn unreadable(why: impl std::fmt::Display) -> FileError {
    FileError::Unreadable(why.to_string())
}

pub fn damaged(cause: impl std::fmt::Display) -> FileError {
    unreadable(format!(
        "The file is damaged or has a password ({cause}). Download or save it again."
    ))
}

fn other_format(name: &str) -> FileError {
    unreadable(format!("This file is {name}. Save it as CSV or as an Excel workbook (.xlsx)."))
}

impl Source {
    pub fn open(mut given: File, options: &Options) -> Result<Self, FileError> {
        let mut start = Vec::new();
        given.rewind()?;
        (&given).take(64).read_to_end(&mut start)?;
        if !start.starts_with(b"PK\x03\x04") {
            start.retain(|byte| !b"\r\n\t".contains(byte));
            let text =
                start.strip_prefix(domain::export::csv_cell::BYTE_ORDER_MARK).unwrap_or(&start);
            let squeezed = Vec::from_iter(text.iter().copied().filter(|byte| *byte != b' '));
            let begins = |mark: &[u8]| {
                [text, &squeezed]
                    .iter()
                    .any(|it| it.get(..mark.len()).is_some_and(|it| it.eq_ignore_ascii_case(mark)))
            };
            return match OTHER_FORMATS.iter().find(|(mark, _)| begins(mark)) {
                Some((_, name)) => Err(other_format(name)),
                None => {
                    Ok(Self { csv: given, origin: None, sheet: None, options: options.clone() })
                }
            };
        }
        let mut zip = open_zip(given)?;
        if let Some((_, name)) =
            OTHER_PACKAGES.iter().find(|(part, _)| zip.index_for_name(part).is_some())
        {
            return Err(other_format(name));
        }
        let is_workbook = zip.index_for_name("[Content_Types].xml").is_some();
        check_unpacked_size(&mut zip)?;
        let Converted { file, sheet, origin, name } = if is_workbook {
            workbook::to_csv(zip, options)?
        } else {
            archive::to_csv(&mut zip, options)?
        };
        let options =
            Options { encoding: None, name: format!("{name} {}", options.name), ..options.clone() };
        Ok(Self { csv: file, origin: Some(origin), sheet: sheet.map(Arc::new), options })
    }
}

fn open_zip(file: File) -> Result<Zip, FileError> {
    let mut rationed = Rationed { file: &file, bytes_left: MAX_LISTING_BYTES };
    match ZipArchive::new(&mut rationed).map(|zip| zip.len()) {
        Ok(..=MAX_MEMBERS) => ZipArchive::new(file).map_err(damaged),
        Err(cause) if rationed.bytes_left > 0 => Err(damaged(cause)),
        _ => Err(unreadable(
            "The file holds over 10,000 others, or is cut short. Unpack it, and import the CSV files.",
        )),
    }
}

/// Fails once it has read so much, wherever in the file.
struct Rationed<'a> {
    file: &'a File,
    bytes_left: usize,
}

impl Read for Rationed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.bytes_left == 0 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let count = self.file.read(buffer)?;
        self.bytes_left = self.bytes_left.saturating_sub(count);
        Ok(count)
    }
}

impl Seek for Rationed<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

/// By unpacking it, since the sizes that a file declares can be false.
fn check_unpacked_size(zip: &mut Zip) -> Result<(), FileError> {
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
