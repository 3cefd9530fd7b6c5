//! The sheet of an Excel workbook that holds the people, as CSV.

use std::fs::File;
use std::io::{self, BufReader, Seek};
use std::path::Path;

use calamine::{DataRef, Reader, SheetType, Xlsx};
use tempfile::NamedTempFile;

use super::person::address_in;
use super::reader::MAX_COLUMNS;
use super::source::{Converted, damaged, unreadable};
use super::survey::MAX_ROWS;
use super::{FileError, MAX_FILE_BYTES, Options};

/// How far into a sheet an address is looked for.
const CELLS_SAMPLED: usize = 20_000;

type Workbook = Xlsx<BufReader<File>>;

pub fn to_csv(path: &Path, options: &Options) -> Result<Converted, FileError> {
    let mut workbook = Workbook::new(BufReader::new(File::open(path)?)).map_err(damaged)?;
    let sheets =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let mut with_people = Vec::new();
    for name in Vec::from_iter(sheets.map(|sheet| sheet.name.clone())) {
        with_people.extend(has_address(&mut workbook, &name)?.then_some(name));
    }
    let is_chosen = |name: &&String| {
        options
            .sheet
            .as_ref()
            .is_some_and(|it| it.trim().to_lowercase() == name.trim().to_lowercase())
    };
    let name = match (with_people.iter().find(is_chosen), &with_people[..]) {
        (Some(name), _) => name.clone(),
        (_, []) => return Err(unreadable("No sheet of the workbook holds email addresses.")),
        (_, [only]) if options.sheet.is_none() => only.clone(),
        _ => return Err(FileError::Sheets(with_people)),
    };
    let file = write(&mut workbook, &name)?;
    Ok(Converted { file, origin: format!("the sheet {name:?}"), name })
}

fn has_address(workbook: &mut Workbook, sheet: &str) -> Result<bool, FileError> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    for _ in 0..CELLS_SAMPLED {
        match cells.next_cell().map_err(damaged)? {
            Some(cell) if address_in(&text(cell.get_value())).is_ok() => return Ok(true),
            Some(_) => {}
            None => break,
        }
    }
    Ok(false)
}

/// Empty rows are kept, so that a line's number is its row's.
fn write(workbook: &mut Workbook, sheet: &str) -> Result<NamedTempFile, FileError> {
    let file = NamedTempFile::new()?;
    let mut csv = csv::WriterBuilder::new()
        .flexible(true)
        .quote_style(csv::QuoteStyle::Always)
        .from_writer(file.as_file());
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let (mut row, mut number) = (vec![String::new()], 0);
    while let Some(cell) = cells.next_cell().map_err(damaged)? {
        let ((line, column), text) = (cell.get_position(), text(cell.get_value()));
        let (line, column) = (line as usize, column as usize);
        if text.is_empty() {
            continue;
        }
        if line < number {
            return Err(damaged("its rows are out of order"));
        }
        if line > MAX_ROWS
            || column >= MAX_COLUMNS
            || (line % 1000 == 0 && file.as_file().stream_position()? > MAX_FILE_BYTES)
        {
            return Err(unreadable(
                "The sheet has over ten million rows, 500 columns or 1 GiB of text.",
            ));
        }
        while number < line {
            csv.write_record(std::mem::replace(&mut row, vec![String::new()]))
                .map_err(io::Error::from)?;
            number += 1;
        }
        row.resize(row.len().max(column + 1), String::new());
        row[column] = text;
    }
    csv.write_record(row).map_err(io::Error::from)?;
    csv.flush()?;
    drop(csv);
    Ok(file)
}

fn text(cell: &DataRef) -> String {
    match cell {
        DataRef::Empty => String::new(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(answer) => answer.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(time) if time.is_duration() || !(1.0..3e6).contains(&time.as_f64()) => {
            time.as_f64().to_string()
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}
