//! Reads a whole file once, into people in the order that they will join.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::columns::Meaning;
use super::dates::DateOrder;
use super::order::{self, Slot};
use super::person::{self, Person, RowReader};
use super::refusals::{LostCells, Refusals};
use super::source::Source;
use super::survey::Survey;
use super::{FileError, Layout, MAX_FILE_BYTES, Options};
use crate::clock::Time;
use crate::domain::product::Product;

const REPEATED_ID: &str = "An earlier row has the same ID. Clear it, if this is someone else.";

pub struct Plan {
    pub layout: Layout,
    /// Set where the file has dates that need one.
    pub date_order: Option<DateOrder>,
    /// The members of `answers` that columns fill.
    pub answer_keys: Vec<String>,
    /// Rows of our own export that belong to another product.
    pub other_products: i64,
    /// Whether this is our own export of a product with this slug.
    pub names_the_product: bool,
    /// Rows whose address another row has too. Each person is in the plan once.
    pub repeats: i64,
    /// The same for the same people, so that a second run can go on where the first stopped.
    pub fingerprint: u64,
    /// The highest turn in our own export. No two of its people have the same one.
    pub last_turn: i64,
    pub refusals: Refusals,
    pub lost_cells: LostCells,
    pub spool: Spool,
}

/// The people, on the disk. Reading it blocks, so a clone can be handed to another thread.
#[derive(Clone)]
pub struct Spool {
    file: Arc<Mutex<BufReader<File>>>,
    slots: Arc<Vec<Slot>>,
}

pub fn understand(
    path: &Path,
    product: &Product,
    options: &Options,
    now: Time,
) -> Result<Plan, FileError> {
    check_file(path)?;
    let source = Source::open(path, options)?;
    let (path, options) = (source.path(), &source.options);
    let mut layout = Layout::find(path, options)?;
    layout.origin = source.origin.clone();
    let survey = Survey::take(path, &mut layout, options)?;
    let slug = product.slug.to_string();
    let unclear = |doubt| FileError::DateOrder(Box::new(layout.clone()), doubt);
    let date_order = survey.date_order(options).map_err(unclear)?;
    let slug = [product.address().to_string()]
        .into_iter()
        .find(|it| survey.products.contains(it))
        .unwrap_or(slug);
    let names_the_product = survey.products.contains(&slug);
    if survey.products.len() > 1 && !names_the_product {
        let products = Vec::from_iter(survey.products).join(", ");
        return Err(FileError::Unreadable(format!(
            "The file holds several products ({products}), and {slug} is not one of them."
        )));
    }

    let questions = &product.settings.questions;
    let mut spool = BufWriter::new(tempfile::tempfile()?);
    let (mut refusals, mut lost_cells) = (Refusals::new(&layout)?, LostCells::default());
    let (mut slots, mut ids) = (Vec::with_capacity(survey.rows), HashSet::new());
    let (mut offset, mut other_products, mut turns) = (0, 0, HashSet::new());
    let mut has_dates = false;
    for row in layout.body(path, options)? {
        let row = &row?;
        let date_order = date_order.unwrap_or(DateOrder::DayFirst);
        let losses = RefCell::default();
        let reader =
            RowReader { layout: &layout, options, date_order, questions, now, row, losses };
        if names_the_product && reader.text(Meaning::Product).is_some_and(|name| name != slug) {
            other_products += 1;
            continue;
        }
        let person = reader.person().and_then(|person| match &person.ours {
            Some(ours) if !ids.insert(order::hash(ours.id)) => Err(REPEATED_ID.into()),
            _ => Ok(person),
        });
        match person {
            Err(reason) => refusals.add(&layout, row, reason)?,
            Ok(mut person) => {
                reader.losses.take().into_iter().for_each(|loss| lost_cells.add(row.line, loss));
                if let Some(ours) = &mut person.ours {
                    ours.turn.take_if(|turn| !turns.insert(*turn as u32));
                }
                has_dates |= person.joined_at.is_some();
                slots.push(Slot::new(&person, offset));
                let json = serde_json::to_vec(&person).map_err(io::Error::from)?;
                spool.write_all(&json).and_then(|()| spool.write_all(b"\n"))?;
                offset += json.len() as u64 + 1;
            }
        }
    }
    let rows = slots.len();
    if let Some(column) = layout
        .column(Meaning::Date)
        .map(|it| &layout.columns[it])
        .filter(|it| !it.is_chosen && !has_dates && lost_cells.count > 0 && !layout.is_ours())
    {
        let first =
            lost_cells.first.iter().map(|(_, loss)| loss).find(|loss| loss.contains(&column.name));
        if let Some(loss) = first {
            let doubt = format!(
                "None of the dates can be read: {loss} Mend them, or keep that column as an answer."
            );
            return Err(FileError::Columns(Box::new(layout), doubt));
        }
    }
    order::arrange(&mut slots);

    let answers = layout.columns.iter().enumerate().filter(|(index, column)| {
        column.meaning == Meaning::Answer
            && (layout.is_ours() || !survey.tallies[*index].is_empty())
    });
    let mut spool = spool.into_inner().map_err(io::Error::from)?;
    spool.rewind()?;
    Ok(Plan {
        date_order,
        answer_keys: answers.map(|(_, it)| person::answer_key(it, questions).0.into()).collect(),
        other_products,
        names_the_product,
        repeats: (rows - slots.len()) as i64,
        fingerprint: order::fingerprint(&slots),
        last_turn: turns.into_iter().max().map_or(0, i64::from),
        refusals,
        lost_cells,
        spool: Spool {
            // Small, since people are read out of order and each read refills it.
            file: Arc::new(Mutex::new(BufReader::with_capacity(1024, spool))),
            slots: Arc::new(slots),
        },
        layout,
    })
}

fn check_file(path: &Path) -> Result<(), FileError> {
    let problem = match std::fs::metadata(path)? {
        file if !file.is_file() => "It is read several times, so it must be an ordinary file.",
        file if file.len() > MAX_FILE_BYTES => {
            "The file is over 1 GiB. Split it, and import the parts in order."
        }
        _ => return Ok(()),
    };
    Err(FileError::Unreadable(problem.into()))
}

impl Plan {
    pub fn people(&self) -> usize {
        self.spool.slots.len()
    }

    /// A sentence on the order of the people, and one on that of days and months if it matters.
    pub fn describe_order(&self) -> String {
        let has = |meaning| self.layout.column(meaning).is_some();
        let key = match (has(Meaning::Position), has(Meaning::Date) || has(Meaning::ConfirmedDate))
        {
            (true, _) => "their positions",
            (_, true) => "their dates",
            _ => "the rows",
        };
        let dates = self.date_order.map(|order| format!(" Dates are read {order}."));
        format!("People keep the order of {key}.{}", dates.unwrap_or_default())
    }
}

impl Spool {
    /// Up to `count` people from the `first` on, or fewer if they are unusually large.
    pub fn read(&self, first: usize, count: usize) -> io::Result<Vec<Person>> {
        const MAX_BYTES: usize = 2 * 1024 * 1024;
        let (mut people, mut bytes, mut line) = (Vec::new(), 0, String::new());
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let mut at = file.stream_position()?;
        for &Slot { offset, standing, .. } in self.slots.iter().skip(first).take(count) {
            file.seek_relative(offset as i64 - at as i64)?;
            line.clear();
            at = offset + file.read_line(&mut line)? as u64;
            people.push(Person { standing, ..serde_json::from_str(&line)? });
            bytes += line.len();
            if bytes > MAX_BYTES {
                break;
            }
        }
        Ok(people)
    }
}
