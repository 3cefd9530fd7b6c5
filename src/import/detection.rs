//! Finds a file's separator, its header and what each column holds, from its first rows.

use std::collections::HashSet;
use std::fs::File;
use std::sync::Arc;

use crate::cells::address_in;
use crate::column_names::names_address;
use crate::columns::Meaning;
use crate::layout::{Layout, REFUSAL_HEADINGS};
use crate::limits::MAX_COLUMNS;
use crate::reader::{self, Numbering};
use crate::recognition::recognise;
use crate::row::Row;
use crate::sheet_facts::Sheet;
use crate::{FileError, Options, Standing, dates, hints};
use domain::export::columns::plain;

const SEPARATORS: [u8; 4] = *b",;\t|";
const SAMPLE_ROWS: usize = 300;
/// A sample ends early at this size, since one is held for each separator.
const SAMPLE_BYTES: usize = 4 * 1024 * 1024;
const MAX_TITLE_ROWS: usize = 50;
pub const NO_PEOPLE: &str = "The file has no rows of people.";

/// The file's first rows as one separator splits them.
struct Sample {
    separator: u8,
    header: Option<Row>,
    /// The rows above the header.
    titles: Vec<Row>,
    body: Vec<Row>,
}

fn has_address(row: &Row) -> bool {
    row.cells.iter().any(|cell| address_in(cell).is_ok())
}

fn numbering(sheet: Option<&Sheet>) -> Numbering {
    if sheet.is_some() { Numbering::AsASpreadsheet } else { Numbering::AsAnEditor }
}

impl Sample {
    fn new(
        file: &File,
        options: &Options,
        separator: u8,
        numbering: Numbering,
    ) -> Result<Self, FileError> {
        let rows = reader::rows(file, options.encoding.as_deref(), separator, numbering)?;
        let mut body = Vec::new();
        let mut bytes = 0;
        for row in rows.take(SAMPLE_ROWS) {
            let row = row?;
            bytes += row.bytes();
            body.push(row);
            if bytes > SAMPLE_BYTES {
                break;
            }
        }
        let mut titles =
            header_index(&body).map_or(Vec::new(), |index| body.drain(..=index).collect());
        Ok(Self { separator, header: titles.pop(), titles, body })
    }

    /// The right separator frees the most addresses, and after that gives rows their header's width.
    fn score(&self) -> (usize, usize, usize) {
        let width = self.header.as_ref().or(self.body.first()).map_or(0, |row| row.cells.len());
        let regular = self.body.iter().filter(|row| width > 1 && row.cells.len() == width).count();
        (self.body.iter().filter(|row| has_address(row)).count(), regular, width)
    }
}

/// The row that names an address column, or else the fullest row above the first address.
fn header_index(rows: &[Row]) -> Option<usize> {
    let top = || rows.iter().enumerate().take(MAX_TITLE_ROWS);
    // Equal cells count once, since a merged heading fills several.
    let filled = |row: &Row| {
        let cells = row.cells.iter().filter(|cell| !cell.trim().is_empty());
        cells.collect::<HashSet<_>>().len()
    };
    let names_address =
        |row: &Row| !has_address(row) && row.cells.iter().any(|cell| names_address(cell));
    let named =
        top().filter(|(_, row)| names_address(row)).rev().max_by_key(|(_, row)| filled(row));
    let above_people = || {
        let first_person = rows.iter().position(has_address).unwrap_or(1);
        let candidates = top()
            .take(first_person)
            .filter(|(_, row)| !is_a_mistyped_person(row, rows.get(first_person)));
        candidates.rev().max_by_key(|(_, row)| filled(row))
    };
    named.or_else(above_people).map(|(index, _)| index)
}

/// Whether a row with no address is more like the first person's than like a header.
fn is_a_mistyped_person(row: &Row, first_person: Option<&Row>) -> bool {
    let ends_like_a_domain = |cell: &str| {
        cell.rsplit_once(['.', ',']).is_some_and(|(start, end)| {
            start.len() > 2
                && (2..=3).contains(&end.len())
                && end.chars().all(char::is_alphabetic)
                && !["csv", "txt", "tsv"].contains(&end)
        })
    };
    let is_alike = |(index, theirs): (usize, &String)| match (row.cell(index), theirs.trim()) {
        (ours, theirs) if address_in(theirs).is_ok() => {
            ends_like_a_domain(ours) || ["gmail", "(at)", "[at]"].iter().any(|it| ours.contains(it))
        }
        (ours, theirs) => {
            (dates::is_date(ours) && dates::is_date(theirs) && !row.cell(0).contains(' '))
                || (ours.parse::<f64>().is_ok() && theirs.parse::<f64>().is_ok())
        }
    };
    row.cells.iter().any(|cell| cell.contains('@'))
        || first_person.is_some_and(|person| person.cells.iter().enumerate().any(is_alike))
}

/// `sheet` is what the file was made from, if that is a workbook.
pub fn find_layout(
    file: &File,
    sheet: Option<Arc<Sheet>>,
    options: &Options,
) -> Result<Layout, FileError> {
    let separators: &[u8] = if sheet.is_some() { b"," } else { &SEPARATORS };
    let (samples, errors): (Vec<_>, Vec<_>) = separators
        .iter()
        .map(|separator| Sample::new(file, options, *separator, numbering(sheet.as_deref())))
        .partition(Result::is_ok);
    let best = samples.into_iter().flatten().rev().max_by_key(Sample::score);
    // A separator that finds nobody must not hide the error that the right one met.
    let is_usable = |best: &Sample| {
        !best.body.is_empty() && (errors.is_empty() || best.body.iter().any(has_address))
    };
    let Some(Sample { separator, header, titles, body }) = best.filter(is_usable) else {
        let empty = FileError::Unreadable(NO_PEOPLE.into());
        return Err(errors.into_iter().find_map(Result::err).unwrap_or(empty));
    };

    let width = header
        .as_ref()
        .map_or_else(|| body.iter().map(Row::width).max().unwrap_or(0), |row| row.cells.len());
    let width = sheet.as_ref().map_or(width, |sheet| sheet.width);
    if width > MAX_COLUMNS {
        return Err(FileError::Unreadable(format!(
            "The file has {width} columns, and the limit is {MAX_COLUMNS}."
        )));
    }
    let (tool, columns) = recognise(header.as_ref(), &body, width);
    let mut layout = Layout {
        separator,
        header_line: header.map(|row| row.line),
        tool,
        columns,
        origin: None,
        sheet,
        is_surveyed: false,
        status_columns: Vec::new(),
        doubts: Vec::new(),
        doubtful_zones: Vec::new(),
    };
    if layout.is_of_refusals() {
        for column in layout.columns.iter_mut().take(REFUSAL_HEADINGS.len()) {
            column.meaning = Meaning::Ignore;
        }
    }
    let checked = apply_corrections(&mut layout, options)
        .and_then(|()| check_columns(&layout, &body, options));
    if let Err(problem) = checked {
        return Err(FileError::Columns(Box::new(layout), problem));
    }
    check_titles(&layout, &titles)?;
    Ok(layout)
}

fn apply_corrections(layout: &mut Layout, options: &Options) -> Result<(), String> {
    let mut corrected = Vec::new();
    for (name, meaning) in &options.columns {
        let by_number =
            name.strip_prefix('#').and_then(|number| number.parse::<usize>().ok()?.checked_sub(1));
        let by_name = || {
            layout.columns.iter().position(|column| column.name.eq_ignore_ascii_case(name.trim()))
        };
        let index = by_number.filter(|index| *index < layout.columns.len()).or_else(by_name);
        corrected.push((index.ok_or(format!("The file has no column {name:?}."))?, *meaning));
    }
    for (index, column) in layout.columns.iter_mut().enumerate() {
        let displaced = column.meaning.is_single()
            && corrected.iter().any(|(_, meaning)| *meaning == column.meaning);
        match corrected.iter().find(|(corrected, _)| *corrected == index) {
            Some((_, meaning)) => {
                column.meaning = *meaning;
                column.is_chosen = true;
            }
            None if displaced => column.meaning = Meaning::Answer,
            None => {}
        }
    }
    Ok(())
}

fn check_columns(layout: &Layout, body: &[Row], options: &Options) -> Result<(), String> {
    for (index, column) in layout.columns.iter().enumerate() {
        if column.meaning.is_single() && layout.column(column.meaning) != Some(index) {
            return Err(format!("Only one column can be the {}.", column.meaning));
        }
        if !layout.allows(column.meaning) {
            return Err(format!("Only our own exports have a column for {}.", column.meaning));
        }
    }
    if layout.column(Meaning::Address).is_none() {
        return Err("No column holds email addresses.".into());
    }
    let addresses = |row: &Row| row.cells.iter().filter(|cell| address_in(cell).is_ok()).count();
    match body.iter().find(|row| addresses(row) > 1) {
        Some(row) if layout.header_line.is_none() && options.columns.is_empty() => Err(format!(
            "Line {} has several addresses, and no header says which is the person's. \
             Put one on each line, or choose a column.",
            row.line
        )),
        _ => Ok(()),
    }
}

/// Sorting a sheet can move its header in among the people, and those above would be lost.
fn check_titles(layout: &Layout, titles: &[Row]) -> Result<(), FileError> {
    if let Some(refusal) = titles.iter().find_map(|row| refuse_as_heading(layout, row)) {
        return Err(refusal);
    }
    let column = layout.column(Meaning::Address).unwrap_or(0);
    let is_person =
        |row: &&Row| address_in(row.cell(column)).is_ok() && row.width() * 2 > layout.columns.len();
    match titles.iter().find(is_person).zip(layout.header_line) {
        Some((Row { line, .. }, header)) => Err(FileError::Unreadable(format!(
            "Line {line} has an address, but the header is on line {header}. Move the header \
             to the top, or delete the lines above it."
        ))),
        None => Ok(()),
    }
}

/// Gives a refusal if the row holds only a word such as `Unsubscribed`, as a subheading would.
pub fn refuse_as_heading(layout: &Layout, row: &Row) -> Option<FileError> {
    let index = row.width().checked_sub(1)?;
    let column = layout.columns.get(index)?;
    let is_in_front = index == 0 && !hints::names_a_status(&plain(&column.name));
    let is_alone = (0..index).all(|before| row.cell(before).is_empty());
    let is_in_heading_column = is_in_front || column.meaning == Meaning::Address;
    let line = row.line;
    let word = row.cell(index);
    if !is_in_heading_column || !is_alone || Standing::from_alarming_word(word).is_none() {
        return None;
    }
    Some(FileError::Unreadable(format!(
        "Line {line} says only {word:?}, which may be meant for the people below it. \
         Delete that line, and put each person's status in a column of its own."
    )))
}

/// The rows below the header.
pub fn body(
    layout: &Layout,
    file: &File,
    options: &Options,
) -> Result<impl Iterator<Item = Result<Row, FileError>> + use<>, FileError> {
    let header_line = layout.header_line.unwrap_or(0);
    let numbering = numbering(layout.sheet.as_deref());
    let rows = reader::rows(file, options.encoding.as_deref(), layout.separator, numbering)?;
    Ok(rows.filter(move |row| !row.as_ref().is_ok_and(|row| row.line <= header_line)))
}
