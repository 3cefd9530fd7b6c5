//! The sheet of an Excel workbook that holds the people, as CSV of what its cells show.
//!
//! The workbook's XML is read here as a stream, so that its size does not affect memory.

mod csv_writer;
mod merges;
mod parts;
mod sheet;
mod styles;
mod texts;
mod xml;

use std::io::{self, BufWriter, Write};

use self::csv_writer::CsvWriter;
use self::parts::Parts;
use self::sheet::SheetReader;
use self::styles::Styles;
use self::texts::Texts;
use self::xml::Xml;
use crate::cells::address_in;
use crate::column_names::names_address;
use crate::error::{FileError, unreadable};
use crate::sheet_facts::Sheet;
use crate::zip_file::{Converted, Zip};
use crate::{Options, hints};
use domain::export::columns::plain;

/// How far into a sheet an address is looked for.
const CELLS_SAMPLED: usize = 20_000;

struct Workbook {
    zip: Zip,
    texts: Texts,
    styles: Styles,
    awaits_calculation: bool,
}

pub fn to_csv(mut zip: Zip, options: &Options) -> Result<Converted, FileError> {
    let parts = Parts::find(&mut zip)?;
    let mut workbook = Workbook {
        texts: Texts::read(&mut zip, parts.texts.as_deref())?,
        styles: Styles::read(&mut zip, &parts)?,
        awaits_calculation: parts.awaits_calculation,
        zip,
    };
    let with_people = workbook.sheets_with_people(parts.sheets)?;
    let (name, path) = choose(&with_people, options)?;

    let mut opt_outs = BufWriter::new(tempfile::tempfile()?);
    let mut opt_out_sheets = Vec::new();
    for (other, path) in &with_people {
        if other != name && lists_opt_outs(other) {
            opt_out_sheets.push((other.clone(), workbook.write_addresses(path, &mut opt_outs)?));
        }
    }

    let mut rows = workbook.open(path)?;
    let mut csv = CsvWriter::new()?;
    let mut width = 0;
    let mut hidden = Vec::new();
    while let Some(row) = rows.next_row()? {
        // Empty rows are kept, so that a record's number is its row's.
        while csv.records + 1 < row.number {
            csv.write(&[""])?;
        }
        csv.write(&row.cells)?;
        width = width.max(row.cells.len());
        if row.is_hidden {
            hidden.resize(row.number, false);
            hidden.push(true);
        }
    }
    let mut file = csv.finish()?;
    if !rows.merges.is_empty() {
        file = merges::spread(file, rows.merges, width)?;
    }
    let opt_outs = opt_outs.into_inner().map_err(io::Error::from)?;
    let sheet = Sheet { width, hidden, uncalculated: rows.uncalculated, opt_out_sheets, opt_outs };
    let origin = format!("the sheet {name:?}");
    Ok(Converted { file, origin, name: name.clone(), sheet: Some(sheet) })
}

fn lists_opt_outs(sheet: &str) -> bool {
    hints::opt_out_list_word(&plain(sheet)).is_some()
}

/// The sheet that the owner names, or else the only one that is no list of opt-outs.
fn choose<'a>(
    sheets: &'a [(String, String)],
    options: &Options,
) -> Result<&'a (String, String), FileError> {
    let mut candidates = Vec::from_iter(sheets);
    if let Some(wanted) = &options.sheet {
        candidates.retain(|(name, _)| name.trim().to_lowercase() == wanted.trim().to_lowercase());
    } else if sheets.len() > 1 {
        candidates.retain(|(name, _)| !lists_opt_outs(name));
    }
    match candidates[..] {
        [only] => Ok(only),
        _ => Err(FileError::Sheets(sheets.iter().map(|(name, _)| name.clone()).collect())),
    }
}

impl Workbook {
    fn open(&mut self, path: &str) -> Result<SheetReader<'_>, FileError> {
        let xml = Xml::open(&mut self.zip, path)?;
        Ok(SheetReader::new(xml, &mut self.texts, &self.styles, self.awaits_calculation))
    }

    /// Keeps the sheets that hold addresses, each as its name and path. Fails where there are none.
    fn sheets_with_people(
        &mut self,
        sheets: Vec<(String, String)>,
    ) -> Result<Vec<(String, String)>, FileError> {
        let mut with_people = Vec::new();
        let mut uncalculated = 0;
        for (name, path) in sheets {
            let mut rows = self.open(&path)?;
            let mut cells_seen = 0;
            while cells_seen < CELLS_SAMPLED
                && let Some(row) = rows.next_row()?
            {
                if row.cells.iter().any(|cell| address_in(cell).is_ok()) {
                    with_people.push((name, path));
                    break;
                }
                cells_seen += row.cells.iter().filter(|cell| !cell.is_empty()).count();
            }
            uncalculated += rows.uncalculated.count;
        }
        if !with_people.is_empty() {
            return Ok(with_people);
        }
        if uncalculated == 0 {
            return Err(unreadable("No sheet of the workbook holds email addresses."));
        }
        Err(unreadable(
            "No sheet of the workbook holds email addresses, and its formulas have no stored \
             results. Open it in a spreadsheet program, and save it again.",
        ))
    }

    /// Writes each row's address under a heading such as "Email", or else all of the row's
    /// addresses. Returns how many it wrote.
    fn write_addresses(&mut self, path: &str, out: &mut impl Write) -> Result<usize, FileError> {
        let mut rows = self.open(path)?;
        let mut address_column = None;
        let mut count = 0;
        while let Some(row) = rows.next_row()? {
            if count == 0 && address_column.is_none() {
                address_column = row.cells.iter().position(|cell| names_address(cell));
            }
            let own = address_column.and_then(|column| address_in(row.cells.get(column)?).ok());
            let addresses = match own {
                Some(address) => vec![address],
                None => row.cells.iter().filter_map(|cell| address_in(cell).ok()).collect(),
            };
            for address in addresses {
                writeln!(out, "{}", address.as_typed())?;
                count += 1;
            }
        }
        Ok(count)
    }
}
