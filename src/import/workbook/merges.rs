//! Gives a merged cell's value to every cell that it covers. A workbook stores it in the first only.

use std::fs::File;
use std::io::{self, Seek};
use std::rc::Rc;

use super::csv_writer::CsvWriter;
use crate::FileError;

/// Rows count from 1 and columns from 0. Both ends are included.
pub struct Merge {
    pub top: u32,
    pub left: u32,
    pub bottom: u32,
    pub right: u32,
}

/// Takes and gives CSV with one record for each row, of at most `width` cells.
pub fn spread(mut csv: File, mut merges: Vec<Merge>, width: usize) -> Result<File, FileError> {
    merges.sort_unstable_by_key(|merge| merge.top);
    let mut merges = merges.into_iter().peekable();
    // For each column, the last row of the merged cell that covers it, and that cell's value.
    let mut covers: Vec<Option<(u32, Rc<str>)>> = vec![None; width];
    csv.rewind()?;
    let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(csv);
    let mut out = CsvWriter::new()?;
    for (number, record) in (1..).zip(reader.into_records()) {
        let record = record.map_err(io::Error::from)?;
        let filled = record.iter().filter(|cell| !cell.is_empty()).count();
        while let Some(merge) = merges.next_if(|merge| merge.top <= number) {
            let value: Rc<str> = record.get(merge.left as usize).unwrap_or_default().into();
            // A title across the table stays one cell, or it would pass for a header or a person.
            let is_title = filled == 1 && merge.top == merge.bottom && !value.is_empty();
            let right = if is_title { merge.left } else { merge.right };
            for cover in covers.iter_mut().take(right as usize + 1).skip(merge.left as usize) {
                *cover = Some((merge.bottom, value.clone()));
            }
        }
        for cover in &mut covers {
            cover.take_if(|(bottom, _)| *bottom < number);
        }
        // An empty row stays empty, since it is nobody's.
        let cells = covers.iter().enumerate().map(|(column, cover)| match cover {
            Some((_, value)) if filled > 0 => value,
            _ => record.get(column).unwrap_or_default(),
        });
        out.write(&Vec::from_iter(cells))?;
    }
    out.finish()
}
