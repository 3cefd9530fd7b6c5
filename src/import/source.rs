//! Tells what kind of file was given, and brings a workbook or an archive into the form of CSV.

use std::fs::File;
use std::io::{Read, Seek};
use std::sync::Arc;

use crate::error::{FileError, unreadable};
use crate::sheet_facts::Sheet;
use crate::zip_file::{Converted, check_unpacked_size, open_zip};
use crate::{Options, archive, workbook};
use domain::export::csv_cell::BYTE_ORDER_MARK;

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

pub struct Source {
    pub csv: File,
    pub origin: Option<String>,
    pub sheet: Option<Arc<Sheet>>,
    /// The owner's options, adjusted to the CSV that a workbook or an archive was converted to.
    pub options: Options,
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
            let text = start.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&start);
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
