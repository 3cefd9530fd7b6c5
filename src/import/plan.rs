//! Reads a whole file once, into people in the order that they will join.

use std::collections::BTreeSet;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::Path;

use super::columns::Meaning;
use super::dates::{self, Clue, DateOrder};
use super::person::{self, Person, RowReader, address_in};
use super::reader::Row;
use super::{FileError, Layout, MAX_FILE_BYTES, Options};
use crate::domain::csv_cell::guard;
use crate::domain::product::Product;

const MAX_ROWS: usize = 10_000_000;
const REFUSALS_SHOWN: usize = 5;

pub struct Plan {
    pub layout: Layout,
    /// What decides the order: `position`, `date` or `rows`.
    pub ordered_by: &'static str,
    /// Set where the file has dates that need one.
    pub date_order: Option<DateOrder>,
    /// The members of `answers` that columns fill.
    pub answer_keys: Vec<String>,
    /// Rows of our own export that belong to another product.
    pub other_products: u64,
    /// Whether this is our own export of a product with this slug.
    pub names_the_product: bool,
    /// Rows whose address an earlier row has too.
    pub repeats: u64,
    /// The same for the same people, so that a second run can go on where the first stopped.
    pub fingerprint: u64,
    pub refused: u64,
    /// The first few, as a line and a reason.
    pub first_refusals: Vec<(u64, String)>,
    /// A CSV of the refused rows, each with its line and reason in front.
    pub refused_file: File,
    spool: BufReader<File>,
    /// Each person's sort keys, the last of which is their offset in the spool.
    order: Vec<(i64, i64, u64)>,
}

pub fn understand(path: &Path, product: &Product, options: &Options) -> Result<Plan, FileError> {
    if std::fs::metadata(path)?.len() > MAX_FILE_BYTES {
        return Err(FileError::Unreadable(
            "The file is over 1 GiB. Split it, and import the parts in order.".into(),
        ));
    }
    let layout = Layout::find(path, options)?;
    let survey = Survey::take(path, &layout, options)?;
    let slug = product.slug.to_string();
    let unclear = |doubt| FileError::Unclear(Box::new(layout.clone()), doubt);
    let date_order = survey.date_order(options).map_err(unclear)?;
    let names_the_product = survey.products.contains(&slug);
    if survey.products.len() > 1 && !names_the_product {
        let products = Vec::from_iter(survey.products).join(", ");
        return Err(FileError::Unreadable(format!(
            "The file holds several products ({products}), and {slug} is not one of them."
        )));
    }

    let questions = &product.settings.questions;
    let mut spool = BufWriter::new(tempfile::tempfile()?);
    let mut refusals = Refusals::new(&layout)?;
    let (mut order, mut hashes) =
        (Vec::with_capacity(survey.rows), Vec::with_capacity(survey.rows));
    let (mut offset, mut other_products) = (0, 0);
    for row in layout.body(path, options)? {
        let row = &row?;
        let reader = RowReader {
            layout: &layout,
            date_order: date_order.unwrap_or(DateOrder::DayFirst),
            questions,
            row,
        };
        if names_the_product && reader.text(Meaning::Product).is_some_and(|name| name != slug) {
            other_products += 1;
            continue;
        }
        match reader.person() {
            Err(reason) => refusals.add(row, reason)?,
            Ok(person) => {
                let joined_at = person.joined_at.map_or(i64::MAX, |time| time.millis());
                order.push((person.position.unwrap_or(i64::MAX), joined_at, offset));
                hashes.extend(address_in(&person.email).map(|address| hash(&address.key())));
                let json = serde_json::to_vec(&person).map_err(io::Error::from)?;
                spool.write_all(&json).and_then(|()| spool.write_all(b"\n"))?;
                offset += json.len() as u64 + 1;
            }
        }
    }
    order.sort_unstable();
    hashes.sort_unstable();

    let answers = layout
        .columns
        .iter()
        .filter(|column| column.meaning == Meaning::Answer && !column.examples.is_empty());
    let mut spool = spool.into_inner().map_err(io::Error::from)?;
    spool.rewind()?;
    Ok(Plan {
        ordered_by: match (layout.column(Meaning::Position), layout.column(Meaning::Date)) {
            (Some(_), _) => "position",
            (_, Some(_)) => "date",
            _ => "rows",
        },
        date_order,
        answer_keys: answers.map(|column| person::answer_key(column, questions).0.into()).collect(),
        other_products,
        names_the_product,
        repeats: hashes.windows(2).filter(|pair| pair[0] == pair[1]).count() as u64,
        fingerprint: hash(&hashes),
        refused: refusals.count,
        first_refusals: refusals.first,
        refused_file: refusals.file.into_inner().map_err(|error| error.into_error())?,
        // Small, since people are read out of order and each read refills it.
        spool: BufReader::with_capacity(1024, spool),
        order,
        layout,
    })
}

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Plan {
    pub fn people(&self) -> usize {
        self.order.len()
    }

    /// Up to `count` people from the `first` on, or fewer if they are unusually large.
    pub fn read(&mut self, first: usize, count: usize) -> io::Result<Vec<Person>> {
        const MAX_BYTES: usize = 4 * 1024 * 1024;
        let (mut people, mut bytes, mut line) = (Vec::new(), 0, String::new());
        let mut at = self.spool.stream_position()?;
        for (.., offset) in self.order.iter().skip(first).take(count) {
            self.spool.seek_relative(*offset as i64 - at as i64)?;
            line.clear();
            at = offset + self.spool.read_line(&mut line)? as u64;
            people.push(serde_json::from_str(&line)?);
            bytes += line.len();
            if bytes > MAX_BYTES {
                break;
            }
        }
        Ok(people)
    }
}

/// What has to be known of the whole file before any row can be read.
#[derive(Default)]
struct Survey {
    rows: usize,
    products: BTreeSet<String>,
    /// The first date, with its line, that is only day-first, only month-first, or could be either.
    day_first: Option<String>,
    month_first: Option<String>,
    either: Option<String>,
}

impl Survey {
    fn take(path: &Path, layout: &Layout, options: &Options) -> Result<Self, FileError> {
        let date_columns = [layout.column(Meaning::Date), layout.column(Meaning::ConfirmedDate)];
        let product_column = layout.column(Meaning::Product);
        let mut survey = Self::default();
        for row in layout.body(path, options)? {
            let row = row?;
            survey.rows += 1;
            if survey.rows > MAX_ROWS {
                return Err(FileError::Unreadable(
                    "The file has over ten million rows. Split it.".into(),
                ));
            }
            if swallows_rows(&row, layout) {
                let line = row.line;
                return Err(FileError::Unreadable(format!(
                    "A quote on line {line} is not closed, so the rows after it run together."
                )));
            }
            let product =
                product_column.map(|column| row.cell(column)).filter(|name| !name.is_empty());
            survey
                .products
                .extend(product.filter(|_| survey.products.len() <= 1000).map(String::from));
            for cell in date_columns.into_iter().flatten().map(|column| row.cell(column)) {
                let first = match dates::clue(cell) {
                    Clue::Nothing => continue,
                    Clue::Only(DateOrder::DayFirst) => &mut survey.day_first,
                    Clue::Only(DateOrder::MonthFirst) => &mut survey.month_first,
                    Clue::Either => &mut survey.either,
                };
                first.get_or_insert_with(|| format!("{cell:?} on line {}", row.line));
            }
        }
        Ok(survey)
    }

    fn date_order(&self, options: &Options) -> Result<Option<DateOrder>, String> {
        const ASK: &str = "Say which, as in --date-order day-first or --date-order month-first.";
        match (&self.day_first, &self.month_first, &self.either) {
            _ if options.date_order.is_some() => Ok(options.date_order),
            (Some(day), Some(month), _) => {
                Err(format!("{day} has its day first, but {month} its month. {ASK}"))
            }
            (Some(_), None, _) => Ok(Some(DateOrder::DayFirst)),
            (None, Some(_), _) => Ok(Some(DateOrder::MonthFirst)),
            (None, None, Some(date)) => {
                Err(format!("The date {date} could have its day or its month first. {ASK}"))
            }
            (None, None, None) => Ok(None),
        }
    }
}

/// Whether a cell holds further lines that are themselves whole rows, address and all.
fn swallows_rows(row: &Row, layout: &Layout) -> bool {
    let address_column = layout.column(Meaning::Address).unwrap_or(0);
    let is_row = |line: &str| {
        let cells: Vec<_> = line.split(char::from(layout.separator)).collect();
        cells.len() >= layout.columns.len().min(2)
            && cells
                .get(address_column)
                .is_some_and(|cell| address_in(cell.trim_matches('"')).is_ok())
    };
    !layout.is_ours() && row.cells.iter().any(|cell| cell.split(['\n', '\r']).skip(1).any(is_row))
}

struct Refusals {
    file: csv::Writer<File>,
    count: u64,
    first: Vec<(u64, String)>,
}

impl Refusals {
    fn new(layout: &Layout) -> io::Result<Self> {
        let mut file = tempfile::tempfile()?;
        // The byte order mark is what makes Excel read it as UTF-8.
        file.write_all("\u{feff}".as_bytes())?;
        let file = csv::WriterBuilder::new().flexible(true).from_writer(file);
        let mut refusals = Self { file, count: 0, first: Vec::new() };
        refusals.write(
            ["line", "reason"]
                .into_iter()
                .chain(layout.columns.iter().map(|column| column.name.as_str())),
        )?;
        Ok(refusals)
    }

    fn write<'a>(&mut self, cells: impl Iterator<Item = &'a str>) -> io::Result<()> {
        Ok(self.file.write_record(cells.map(|cell| guard(cell).into_owned()))?)
    }

    fn add(&mut self, row: &Row, reason: String) -> io::Result<()> {
        self.write(
            [&row.line.to_string(), &reason].into_iter().chain(&row.cells).map(String::as_str),
        )?;
        self.count += 1;
        if self.first.len() < REFUSALS_SHOWN {
            self.first.push((row.line, reason));
        }
        Ok(())
    }
}
