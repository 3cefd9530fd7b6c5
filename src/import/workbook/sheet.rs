//! The rows of one sheet, with each cell as it shows.

use super::merges::Merge;
use super::styles::Styles;
use super::texts::{Texts, unescape};
use super::xml::{DOCUMENT, Xml};
use crate::error::{FileError, damaged, unreadable};
use crate::limits::{MAX_COLUMNS, MAX_ROW_BYTES, MAX_ROWS};
use crate::sheet_facts::Uncalculated;

const MAX_MERGES: usize = 500_000;

pub struct SheetRow {
    /// The row's number, counted from 1 as the spreadsheet does.
    pub number: usize,
    pub cells: Vec<String>,
    /// A row also counts as hidden if its address is struck through, as people do in place of deleting.
    pub is_hidden: bool,
}

pub struct SheetReader<'a> {
    xml: Xml<'a>,
    texts: &'a mut Texts,
    styles: &'a Styles,
    awaits_calculation: bool,
    last_row: usize,
    pub uncalculated: Uncalculated,
    /// A sheet lists these after its rows.
    pub merges: Vec<Merge>,
}

impl<'a> SheetReader<'a> {
    pub fn new(
        xml: Xml<'a>,
        texts: &'a mut Texts,
        styles: &'a Styles,
        awaits_calculation: bool,
    ) -> Self {
        Self {
            xml,
            texts,
            styles,
            awaits_calculation,
            last_row: 0,
            uncalculated: Uncalculated::default(),
            merges: Vec::new(),
        }
    }

    /// The next row that has something in it.
    pub fn next_row(&mut self) -> Result<Option<SheetRow>, FileError> {
        while self.xml.next_within(DOCUMENT)? {
            match self.xml.name() {
                "row" => {
                    let row = self.read_row()?;
                    if !row.cells.is_empty() {
                        return Ok(Some(row));
                    }
                }
                "mergeCell" => self.note_merge()?,
                _ => {}
            }
        }
        Ok(None)
    }

    fn note_merge(&mut self) -> Result<(), FileError> {
        let range = self.xml.attribute("ref")?.unwrap_or_default();
        let corners = range.split_once(':').and_then(|(from, to)| place(from).zip(place(to)));
        if let Some(((top, left), (bottom, right))) = corners {
            self.merges.push(Merge { top, left, bottom, right });
        }
        if self.merges.len() > MAX_MERGES {
            return Err(unreadable("The sheet has over 500,000 merged cells. Unmerge them."));
        }
        Ok(())
    }

    fn read_row(&mut self) -> Result<SheetRow, FileError> {
        let number = self.xml.number("r")?.unwrap_or(self.last_row + 1);
        if number <= self.last_row {
            return Err(damaged("its rows are out of order"));
        }
        if number > MAX_ROWS {
            return Err(unreadable("The sheet has over ten million rows."));
        }
        self.last_row = number;
        let is_hidden = self.xml.flag("hidden")? == Some(true);
        let mut row = SheetRow { number, cells: Vec::new(), is_hidden };
        let depth = self.xml.depth();
        let mut next_column = 0;
        let mut bytes = 0;
        while self.xml.next_within(depth)? {
            if self.xml.name() != "c" {
                continue;
            }
            let named = self.xml.attribute("r")?.and_then(|name| place(&name));
            let column = named.map_or(next_column, |(_, column)| column as usize);
            next_column = column + 1;
            let style = self.xml.number("s")?.unwrap_or(0);
            let text = self.read_cell(style)?;
            if text.trim().is_empty() {
                continue;
            }
            bytes += text.len();
            if column >= MAX_COLUMNS || bytes > MAX_ROW_BYTES {
                return Err(unreadable(format!(
                    "Row {number} has over {MAX_COLUMNS} columns or 1 MiB of text."
                )));
            }
            if self.styles.is_struck(style) && text.contains('@') {
                row.is_hidden = true;
            }
            row.cells.resize(row.cells.len().max(column + 1), String::new());
            row.cells[column] = text;
        }
        Ok(row)
    }

    fn read_cell(&mut self, style: usize) -> Result<String, FileError> {
        let kind = self.xml.attribute("t")?.unwrap_or("n".into()).into_owned();
        let depth = self.xml.depth();
        let mut value = String::new();
        let mut has_formula = false;
        let mut has_value = false;
        while self.xml.next_within(depth)? {
            match self.xml.name() {
                "f" => has_formula = true,
                "v" if kind != "inlineStr" => {
                    has_value = true;
                    self.xml.read_text(&mut value)?;
                }
                "is" => {
                    has_value = true;
                    self.xml.read_runs(&mut value)?;
                }
                _ => {}
            }
        }
        // Libraries that cannot calculate leave the result out or empty, or write 0 in its place.
        let is_stand_in =
            kind == "n" && (value.is_empty() || value == "0" && self.awaits_calculation);
        if has_formula && (!has_value || is_stand_in) {
            if self.uncalculated.count == 0 {
                self.uncalculated.first_row = self.last_row;
            }
            self.uncalculated.count += 1;
            return Ok(String::new());
        }
        Ok(match kind.as_str() {
            _ if value.is_empty() => value,
            "s" => self.texts.get(&value)?,
            "b" => matches!(value.trim(), "1" | "true").to_string(),
            "n" => match value.trim().parse() {
                Ok(number) => self.styles.show(number, style),
                Err(_) => unescape(value),
            },
            _ => unescape(value),
        })
    }
}

/// The row, from 1, and the column, from 0, of a name such as `B3`.
fn place(name: &str) -> Option<(u32, u32)> {
    let (letters, digits) = name.split_at(name.find(|c: char| !c.is_ascii_uppercase())?);
    let mut column: u32 = 0;
    for letter in letters.bytes() {
        column = column.checked_mul(26)?.checked_add(u32::from(letter - b'A') + 1)?;
    }
    Some((digits.parse().ok()?, column.checked_sub(1)?))
}
