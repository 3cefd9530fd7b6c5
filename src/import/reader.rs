//! Rows of text from a file's bytes.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::rc::Rc;

use csv::{ByteRecord, ReaderBuilder};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::FileError;
use crate::limits::{MAX_COLUMNS, MAX_ROW_BYTES};
use crate::row::Row;

/// This is far above the limit on columns, so that a row with stray separators is refused alone. A
/// spreadsheet has no more cells than this, even when it saves its empty columns.
const MAX_CELLS: usize = 16_384;

/// How rows are numbered, so that their owner finds them. A cell can hold several lines.
#[derive(Clone, Copy, PartialEq)]
pub enum Numbering {
    AsAnEditor,
    AsASpreadsheet,
}

/// Ends the read when one row grows too long, as the rest of a file does after a stray quote.
struct Bounded<R> {
    inner: R,
    row_bytes: Rc<Cell<usize>>,
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.row_bytes.get() > MAX_ROW_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let count = self.inner.read(buffer)?;
        self.row_bytes.set(self.row_bytes.get() + count);
        Ok(count)
    }
}

/// Decodes a file from its start. Its readers share one position, so it can have only one at a time.
pub fn text(file: &File, encoding: Option<&str>) -> Result<impl Read + use<>, FileError> {
    let mut file = file.try_clone()?;
    file.rewind()?;
    let unknown = |label| FileError::Encoding(format!("There is no encoding {label:?}."));
    let encoding =
        encoding.map(|label| Encoding::for_label(label.as_bytes()).ok_or_else(|| unknown(label)));
    // UTF-8 passes through unchecked, so that a bad byte is an error below rather than replaced.
    Ok(DecodeReaderBytesBuilder::new()
        .encoding(encoding.transpose()?.filter(|encoding| *encoding != encoding_rs::UTF_8))
        .bom_override(true)
        .strip_bom(true)
        .utf8_passthru(true)
        .build(file))
}

/// The rows that have something in them.
pub fn rows(
    file: &File,
    encoding: Option<&str>,
    separator: u8,
    numbering: Numbering,
) -> Result<impl Iterator<Item = Result<Row, FileError>> + use<>, FileError> {
    let text = text(file, encoding)?;
    let row_bytes = Rc::new(Cell::new(0));
    let mut reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(LineEnds::new(Bounded { inner: text, row_bytes: row_bytes.clone() }));

    let mut record = ByteRecord::new();
    let rows = std::iter::from_fn(move || {
        row_bytes.set(0);
        let start = reader.position().clone();
        let read = reader.read_byte_record(&mut record);
        let line = reader.get_mut().line_of_text_from(start.byte());
        let line = if numbering == Numbering::AsAnEditor { line } else { start.record() + 1 };
        match read {
            Ok(more) => more.then(|| to_row(&record, line)),
            Err(error) => Some(Err(broken(error, line))),
        }
    });
    Ok(rows.filter(|row| !row.as_ref().is_ok_and(|row| row.width() == 0)))
}

fn broken(error: csv::Error, line: u64) -> FileError {
    match error.kind() {
        csv::ErrorKind::Io(cause) if cause.kind() == io::ErrorKind::FileTooLarge => {
            FileError::Unreadable(format!(
                "Line {line} starts a row of over 1 MiB. Look there for a quote that is never closed."
            ))
        }
        _ => io::Error::from(error).into(),
    }
}

fn to_row(record: &ByteRecord, line: u64) -> Result<Row, FileError> {
    // This is checked before any cell is copied, since an empty one takes 24 bytes in memory.
    if record.len() > MAX_CELLS {
        let cells = record.len();
        return Err(FileError::Unreadable(format!(
            "Line {line} has {cells} cells, and the limit is {MAX_COLUMNS} columns."
        )));
    }
    if record.as_slice().contains(&0) {
        return Err(FileError::Encoding(format!(
            "Line {line} holds a NUL byte, which is no text. Remove it, or name the encoding as \
             utf-16le if the file is UTF-16 without a byte order mark."
        )));
    }
    let text = |cell| str::from_utf8(cell).ok().map(String::from);
    let cells = record.iter().map(text).collect::<Option<_>>().ok_or_else(|| {
        FileError::Encoding(format!(
            "Line {line} is not UTF-8 text. Save the file as \"CSV UTF-8\", or name its encoding."
        ))
    })?;
    Ok(Row { line, cells })
}

/// Numbers lines as an editor does. The csv crate's own count is from before the empty lines that
/// it skips, and before the second half of a CRLF.
struct LineEnds<R> {
    inner: R,
    /// Where each line with text starts, and its number, for those not yet asked about.
    starts: std::collections::VecDeque<(u64, u64)>,
    offset: u64,
    line: u64,
    previous: u8,
}

impl<R> LineEnds<R> {
    fn new(inner: R) -> Self {
        Self { inner, starts: Default::default(), offset: 0, line: 0, previous: b'\n' }
    }

    fn line_of_text_from(&mut self, offset: u64) -> u64 {
        while self.starts.pop_front_if(|(start, _)| *start < offset).is_some() {}
        self.starts.front().map_or(self.line, |(_, line)| *line)
    }
}

impl<R: Read> Read for LineEnds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        for &byte in &buffer[..count] {
            if self.previous == b'\n' || (self.previous == b'\r' && byte != b'\n') {
                self.line += 1;
                if !matches!(byte, b'\r' | b'\n') {
                    self.starts.push_back((self.offset, self.line));
                }
            }
            self.previous = byte;
            self.offset += 1;
        }
        Ok(count)
    }
}
