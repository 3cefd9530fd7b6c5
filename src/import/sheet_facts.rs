//! What a workbook's sheet says beyond the text of its cells.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek};

/// What a sheet says that its CSV cannot.
#[derive(Debug)]
pub struct Sheet {
    /// The number of cells in its widest row. A note beside the table is a column without a heading.
    pub width: usize,
    /// Whether each row is hidden, by its number, up to the last hidden one.
    pub hidden: Vec<bool>,
    pub uncalculated: Uncalculated,
    /// The workbook's other sheets whose names say that their people have gone, each with the
    /// number of its addresses.
    pub opt_out_sheets: Vec<(String, usize)>,
    /// Those addresses, one on each line, sheet after sheet.
    pub opt_outs: File,
}

impl Sheet {
    pub fn hides(&self, row: u64) -> bool {
        self.hidden.get(row as usize) == Some(&true)
    }

    pub fn opt_outs(&self) -> io::Result<impl Iterator<Item = io::Result<String>>> {
        (&self.opt_outs).rewind()?;
        Ok(BufReader::new(&self.opt_outs).lines())
    }
}

/// Formulas that no spreadsheet has worked out, so that nobody knows what they would show.
#[derive(Debug, Default)]
pub struct Uncalculated {
    pub count: usize,
    pub first_row: usize,
}
