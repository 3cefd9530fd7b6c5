//! The rows that cannot be imported, as a file that can be mended and imported in its turn.

use std::fs::File;
use std::io::{self, Seek, Write};

use crate::layout::{Layout, REFUSAL_HEADINGS};
use crate::row::Row;
use domain::export::csv_cell::{BYTE_ORDER_MARK, guard, unguard};

const SHOWN: usize = 5;

pub struct Refusals {
    file: csv::Writer<File>,
    pub count: i64,
    /// The first few, as a line and a reason.
    pub first: Vec<(u64, String)>,
}

impl Refusals {
    pub(super) fn new(layout: &Layout) -> io::Result<Self> {
        let mut file = tempfile::tempfile()?;
        file.write_all(BYTE_ORDER_MARK)?;
        let file = csv::WriterBuilder::new().flexible(true).from_writer(file);
        let mut refusals = Self { file, count: 0, first: Vec::new() };
        refusals.write(
            layout,
            REFUSAL_HEADINGS,
            layout.columns.iter().map(|column| &*column.name),
        )?;
        Ok(refusals)
    }

    fn write<'a>(
        &mut self,
        layout: &Layout,
        front: [&'a str; 2],
        cells: impl Iterator<Item = &'a str>,
    ) -> io::Result<()> {
        let cells = cells.skip(if layout.is_of_refusals() { REFUSAL_HEADINGS.len() } else { 0 });
        let cells = front.into_iter().chain(cells);
        Ok(self.file.write_record(cells.map(|cell| guard(cell).into_owned()))?)
    }

    pub(super) fn add(&mut self, layout: &Layout, row: &Row, reason: String) -> io::Result<()> {
        let cells =
            row.cells.iter().map(|cell| if layout.is_guarded() { unguard(cell) } else { cell });
        self.write(layout, [&row.line.to_string(), &reason], cells)?;
        self.count += 1;
        if self.first.len() < SHOWN {
            self.first.push((row.line, reason));
        }
        Ok(())
    }

    /// The CSV, from its start.
    pub fn file(&mut self) -> io::Result<&File> {
        self.file.flush()?;
        let mut file = self.file.get_ref();
        file.rewind()?;
        Ok(file)
    }
}

/// Cells that could not be read, of people who are imported without them.
#[derive(Default)]
pub struct LostCells {
    pub count: i64,
    /// The first few, as a line and a reason.
    pub first: Vec<(u64, String)>,
}

impl LostCells {
    pub(super) fn add(&mut self, line: u64, reason: String) {
        self.count += 1;
        if self.first.len() < SHOWN {
            self.first.push((line, reason));
        }
    }
}
