//! Tells what kind of file was given, and brings a workbook or an archive into the form of CSV.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use tempfile::NamedTempFile;
use zip::ZipArchive;

use super::{FileError, Options, archive, workbook};

/// For all of a workbook or an archive together.
const MAX_UNPACKED_BYTES: u64 = 1024 * 1024 * 1024;
/// For each part of a workbook but its sheets, since those are held in memory.
const MAX_HELD_BYTES: u64 = 96 * 1024 * 1024;
const MAX_MEMBERS: usize = 10_000;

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

pub struct Source<'a> {
    given: &'a Path,
    converted: Option<NamedTempFile>,
    pub origin: Option<String>,
    /// As they apply to [`Self::path`].
    pub options: Options,
}

/// CSV, with words for what it was taken from.
pub(super) struct Converted {
    pub file: NamedTempFile,
    pub origin: String,
    /// Of the sheet or the member.
    pub name: String,
}

pub(super) fn unreadable(why: impl std::fmt::Display) -> FileError {
    FileError::Unreadable(why.to_string())
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> FileError {
    unreadable(format!(
        "The file is damaged or has a password ({cause}). Download or save it again."
    ))
}

fn other_format(name: &str) -> FileError {
    unreadable(format!("This file is {name}. Save it as CSV or as an Excel workbook (.xlsx)."))
}

impl<'a> Source<'a> {
    pub fn open(given: &'a Path, options: &Options) -> Result<Self, FileError> {
        let mut start = Vec::new();
        File::open(given)?.take(64).read_to_end(&mut start)?;
        if !start.starts_with(b"PK\x03\x04") {
            start.retain(|byte| !b"\r\n\t".contains(byte));
            let text =
                start.strip_prefix(crate::domain::csv_cell::BYTE_ORDER_MARK).unwrap_or(&start);
            let squeezed = Vec::from_iter(text.iter().copied().filter(|byte| *byte != b' '));
            let begins = |mark: &[u8]| {
                [text, &squeezed]
                    .iter()
                    .any(|it| it.get(..mark.len()).is_some_and(|it| it.eq_ignore_ascii_case(mark)))
            };
            return match OTHER_FORMATS.iter().find(|(mark, _)| begins(mark)) {
                Some((_, name)) => Err(other_format(name)),
                None => Ok(Self { given, converted: None, origin: None, options: options.clone() }),
            };
        }
        let mut zip = ZipArchive::new(File::open(given)?).map_err(damaged)?;
        if let Some((_, name)) =
            OTHER_PACKAGES.iter().find(|(part, _)| zip.index_for_name(part).is_some())
        {
            return Err(other_format(name));
        }
        let is_workbook = zip.index_for_name("[Content_Types].xml").is_some();
        check_unpacked_size(&mut zip, is_workbook)?;
        let Converted { file, origin, name } = if is_workbook {
            workbook::to_csv(given, options)?
        } else {
            archive::to_csv(&mut zip, options)?
        };
        let options =
            Options { encoding: None, name: format!("{name} {}", options.name), ..options.clone() };
        Ok(Self { given, converted: Some(file), origin: Some(origin), options })
    }

    pub fn path(&self) -> &Path {
        self.converted.as_ref().map_or(self.given, NamedTempFile::path)
    }
}

/// By unpacking it, since the sizes that a file declares can be false.
fn check_unpacked_size(zip: &mut ZipArchive<File>, is_workbook: bool) -> Result<(), FileError> {
    if zip.len() > MAX_MEMBERS {
        return Err(unreadable(
            "The file holds over 10,000 others. Unpack it, and import the CSV files.",
        ));
    }
    let mut room = MAX_UNPACKED_BYTES;
    for index in 0..zip.len() {
        let member = zip.by_index(index).map_err(damaged)?;
        let is_held = is_workbook
            && !member.enclosed_name().is_some_and(|path| path.starts_with("xl/worksheets"));
        let limit = if is_held { room.min(MAX_HELD_BYTES) } else { room };
        let bytes = if member.size() > limit {
            member.size()
        } else {
            io::copy(&mut member.take(limit + 1), &mut io::sink()).map_err(damaged)?
        };
        if bytes > limit {
            return Err(unreadable(
                "Unpacked, the file is over 1 GiB, or a workbook's texts are over 96 MiB. Save it as CSV.",
            ));
        }
        room -= bytes;
    }
    Ok(())
}
