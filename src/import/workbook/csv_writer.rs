//! Writes a sheet's rows to a temporary CSV file.

use std::fs::File;
use std::io;

use crate::error::{FileError, unreadable};
use crate::limits::{MAX_FILE_BYTES, MAX_ROW_BYTES};

/// Holds what it writes to the limits of a CSV file, since one text can fill any number of cells.
pub struct CsvWriter {
    csv: csv::Writer<File>,
    pub records: usize,
    bytes: u64,
}

impl CsvWriter {
    pub fn new() -> io::Result<Self> {
        let mut builder = csv::WriterBuilder::new();
        builder.flexible(true).quote_style(csv::QuoteStyle::Always);
        Ok(Self { csv: builder.from_writer(tempfile::tempfile()?), records: 0, bytes: 0 })
    }

    pub fn write(&mut self, cells: &[impl AsRef<[u8]>]) -> Result<(), FileError> {
        // Each cell takes three more bytes, for its quotes and its comma.
        let bytes: usize = cells.iter().map(|cell| cell.as_ref().len() + 3).sum();
        self.records += 1;
        self.bytes += bytes as u64;
        if bytes > MAX_ROW_BYTES || self.bytes > MAX_FILE_BYTES {
            return Err(unreadable("The sheet has over 1 GiB of text, or over 1 MiB in one row."));
        }
        Ok(self.csv.write_record(cells).map_err(io::Error::from)?)
    }

    pub fn finish(self) -> Result<File, FileError> {
        Ok(self.csv.into_inner().map_err(|error| error.into_error())?)
    }
}
