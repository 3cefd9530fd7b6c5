//! Reads a backup a batch at a time, and says what is wrong with a file that is not a good one.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

use flate2::bufread::GzDecoder;
use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error as _, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::format::{self, Header, Marker};
use db::backup::tables::Row;
use db::engine::migrate;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// This exceeds the largest row, which is a product with every question that it can have.
const MAX_ROW_BYTES: usize = 16 * 1024 * 1024;
/// The header and the markers have a lower limit, since they grow far more when they are parsed.
const MAX_MARKER_BYTES: usize = 16 * 1024;
const MAX_CELLS: usize = 100;
const BATCH_BYTES: usize = 256 * 1024;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("the file cannot be read: {0}")]
    Unreadable(io::Error),
    #[error("the file is not a backup as `waitlist backup` writes them")]
    Foreign,
    #[error("the file is cut short. Copy it again, or use another backup")]
    Truncated,
    #[error("the file is damaged ({0}). Copy it again, or use another backup")]
    Damaged(String),
    #[error("the backup has format {0}, which is newer than this program. Upgrade waitlist")]
    NewerFormat(i64),
    #[error("the backup has migration {0}, which is newer than this program. Upgrade waitlist")]
    NewerSchema(i64),
}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            _ if error.raw_os_error().is_some() => Self::Unreadable(error),
            ErrorKind::UnexpectedEof => Self::Truncated,
            _ => Self::Damaged(error.to_string()),
        }
    }
}

pub struct Reader {
    text: Box<dyn BufRead + Send + Sync>,
    line: Vec<u8>,
    /// Whether the file ended within the line.
    is_line_cut_off: bool,
    lines: usize,
    rows: usize,
}

impl Reader {
    pub fn open(path: &Path) -> Result<(Header, Self), FileError> {
        let mut file = BufReader::new(File::open(path)?);
        // Some browsers unpack a download without being asked.
        let text: Box<dyn BufRead + Send + Sync> = if file.fill_buf()?.starts_with(&GZIP_MAGIC) {
            Box::new(BufReader::new(GzDecoder::new(file)))
        } else {
            Box::new(file)
        };
        let mut reader = Self { text, line: Vec::new(), is_line_cut_off: false, lines: 0, rows: 0 };
        reader.read_line(MAX_MARKER_BYTES)?;

        // A later format need keep only these two fields.
        let first: Value = reader.parse().map_err(|_| FileError::Foreign)?;
        if first["format"] != format::NAME {
            return Err(FileError::Foreign);
        }
        if let Some(version) = first["version"].as_i64().filter(|found| *found > format::VERSION) {
            return Err(FileError::NewerFormat(version));
        }
        let header: Header = reader.parse()?;
        if header.migration > migrate::latest() {
            return Err(FileError::NewerSchema(header.migration));
        }
        Ok((header, reader))
    }

    /// Reads to the end, where gzip has its checksum.
    pub fn verify(mut self) -> Result<(), FileError> {
        while self.next_table()?.is_some() {
            while self.next_rows()?.is_some() {}
        }
        Ok(())
    }

    pub fn holds_anyone(mut self) -> Result<bool, FileError> {
        while let Some((name, _)) = self.next_table()? {
            while self.next_rows()?.is_some() {
                if matches!(&*name, "entries" | "admins") {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Moves to the next table, and returns its name and its columns.
    pub fn next_table(&mut self) -> Result<Option<(String, Vec<String>)>, FileError> {
        self.read_line(MAX_MARKER_BYTES)?;
        if self.line.is_empty() {
            return Err(FileError::Truncated);
        }
        match self.parse()? {
            Marker::Table { name, columns } => Ok(Some((name, columns))),
            Marker::End { rows } if rows != self.rows => {
                Err(FileError::Damaged(format!("it has {} of its {rows} rows", self.rows)))
            }
            Marker::End { .. } if self.text.fill_buf()?.is_empty() => Ok(None),
            Marker::End { .. } => Err(FileError::Damaged("it goes on after its end".into())),
        }
    }

    /// Reads a batch of the current table's rows. Returns `None` when it has no more.
    pub fn next_rows(&mut self) -> Result<Option<Vec<Row>>, FileError> {
        let mut batch = Vec::new();
        let mut bytes = 0;
        while bytes < BATCH_BYTES && self.text.fill_buf()?.starts_with(b"[") {
            self.read_line(MAX_ROW_BYTES)?;
            bytes += self.line.len();
            batch.push(self.parse::<Cells>()?.0);
        }
        self.rows += batch.len();
        Ok((!batch.is_empty()).then_some(batch))
    }

    fn read_line(&mut self, limit: usize) -> io::Result<()> {
        self.line.clear();
        self.lines += 1;
        let length = (&mut self.text).take(limit as u64).read_until(b'\n', &mut self.line)?;
        self.is_line_cut_off = length < limit && !self.line.ends_with(b"\n");
        Ok(())
    }

    /// Parses the current line. serde's own message is dropped, since it could quote an address.
    fn parse<T: DeserializeOwned>(&self) -> Result<T, FileError> {
        serde_json::from_slice(&self.line).map_err(|_| {
            if self.is_line_cut_off {
                return FileError::Truncated;
            }
            FileError::Damaged(format!("line {} makes no sense", self.lines))
        })
    }
}

/// A row, read so that it takes little more memory than its line, whatever the line holds.
struct Cells(Row);

impl<'de> Deserialize<'de> for Cells {
    fn deserialize<D: Deserializer<'de>>(line: D) -> Result<Self, D::Error> {
        line.deserialize_seq(Self(Row::new()))
    }
}

impl<'de> Visitor<'de> for Cells {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a row")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut cells: A) -> Result<Self, A::Error> {
        while let Some(cell) = cells.next_element::<&RawValue>()? {
            if self.0.len() == MAX_CELLS || cell.get().starts_with(['[', '{']) {
                return Err(A::Error::custom("not a row"));
            }
            self.0.push(serde_json::from_str(cell.get()).map_err(A::Error::custom)?);
        }
        Ok(self)
    }
}
