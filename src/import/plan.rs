//! Reads a whole file into people, in the order that they will join.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs::File;
use std::path::Path;

use crate::columns::{Meaning, answer_key};
use crate::dates::DateOrder;
use crate::limits::MAX_FILE_BYTES;
use crate::person::Person;
use crate::refusals::{LostCells, Refusals};
use crate::row_reader::RowReader;
use crate::source::Source;
use crate::spool::{Spool, SpoolWriter};
use crate::survey::Survey;
use crate::{Assumption, FileError, Layout, Options, detection, order};
use clock::Time;
use domain::products::Product;

const REPEATED_ID: &str = "An earlier row has the same ID. Clear it, if this is someone else.";

pub struct Plan {
    pub layout: Layout,
    /// This is set only where the file has dates whose order of day and month matters.
    pub date_order: Option<DateOrder>,
    /// The members of `answers` that columns fill.
    pub answer_keys: Vec<String>,
    /// Rows of our own export that belong to another product.
    pub other_products: i64,
    /// Rows that a sheet hides, and that the owner leaves out.
    pub hidden: i64,
    /// Whether this is our own export of a product with this slug.
    pub names_the_product: bool,
    /// Rows whose address another row has too. Each person is in the plan once.
    pub repeats: i64,
    /// A hash of the people and their order, so that a second run can go on where the first stopped.
    pub fingerprint: u64,
    /// The highest turn in our own export. No two of its people have the same one.
    pub last_turn: i64,
    pub refusals: Refusals,
    pub lost_cells: LostCells,
    pub spool: Spool,
}

pub fn understand(
    path: &Path,
    product: &Product,
    options: &Options,
    now: Time,
) -> Result<Plan, FileError> {
    check_file(path)?;
    Surveyed::read(File::open(path)?, product, options)?.plan(product, now)
}

/// A file that has been read through once, and leaves the owner nothing to settle. Only then is it
/// known how much memory its plan will take.
pub struct Surveyed {
    source: Source,
    layout: Layout,
    survey: Survey,
    date_order: Option<DateOrder>,
}

impl Surveyed {
    /// The most memory that [`Self::read`] takes, whatever the file.
    pub const BYTES_TO_READ: usize = 40 * 1024 * 1024;

    pub fn read(file: File, product: &Product, options: &Options) -> Result<Self, FileError> {
        let source = Source::open(file, options)?;
        let options = &source.options;
        let mut layout = detection::find_layout(&source.csv, source.sheet.clone(), options)?;
        layout.origin = source.origin.clone();
        let survey = Survey::take(&source.csv, &mut layout, &product.settings.questions, options)?;
        let unclear = |doubt| FileError::DateOrder(Box::new(layout.clone()), doubt);
        let date_order = survey.date_order(options).map_err(unclear)?;
        Ok(Self { source, layout, survey, date_order })
    }

    /// Counts the rows, including the addresses on a workbook's sheets of opt-outs.
    pub fn rows(&self) -> usize {
        let others = self.layout.sheet.iter().flat_map(|sheet| &sheet.opt_out_sheets);
        self.survey.rows + others.map(|(_, addresses)| addresses).sum::<usize>()
    }

    /// The most memory that [`Self::plan`] takes: enough for the largest row, and a slot for each.
    /// Our own export adds a set of IDs and one of turns.
    pub fn bytes_to_plan(&self) -> usize {
        28 * 1024 * 1024 + self.rows() * if self.layout.is_ours() { 60 } else { 32 }
    }

    pub fn plan(self, product: &Product, now: Time) -> Result<Plan, FileError> {
        let own_slug = self.own_slug(product)?;
        let mut spool = SpoolWriter::new(self.rows())?;
        let Self { source: Source { csv, options, .. }, layout, survey, date_order } = self;
        let options = &options;
        let questions = &product.settings.questions;
        let skips_hidden = options.assume.contains(&Assumption::SkipHidden);
        let mut refusals = Refusals::new(&layout)?;
        let mut lost_cells = LostCells::default();
        let mut ids = HashSet::new();
        let mut turns = HashSet::new();
        let mut other_products = 0;
        let mut hidden = 0;
        let mut has_dates = false;
        for row in detection::body(&layout, &csv, options)? {
            let row = &row?;
            let date_order = date_order.unwrap_or(DateOrder::DayFirst);
            let losses = RefCell::default();
            let reader =
                RowReader { layout: &layout, options, date_order, questions, now, row, losses };
            if let Some(slug) = &own_slug
                && reader.text(Meaning::Product).is_some_and(|name| name != slug)
            {
                other_products += 1;
                continue;
            }
            if skips_hidden && layout.hides(row) {
                // Those who have opted out are the likeliest to be filtered away.
                match reader.person() {
                    Ok(Person { email, standing, .. })
                        if standing.is_out() && !email.is_empty() =>
                    {
                        spool.add(&Person::with_only(email, standing))?
                    }
                    _ => hidden += 1,
                }
                continue;
            }
            let person = reader.person().and_then(|person| match &person.ours {
                Some(ours) if !ids.insert(order::hash(ours.id)) => Err(REPEATED_ID.into()),
                _ => Ok(person),
            });
            match person {
                Err(reason) => refusals.add(&layout, row, reason)?,
                Ok(mut person) => {
                    for loss in reader.losses.take() {
                        lost_cells.add(row.line, loss);
                    }
                    // Where a turn repeats, only the first row keeps it.
                    if let Some(ours) = &mut person.ours
                        && let Some(turn) = ours.turn
                        && !turns.insert(turn as u32)
                    {
                        ours.turn = None;
                    }
                    if person.joined_at.is_some() {
                        has_dates = true;
                    }
                    spool.add(&person)?;
                }
            }
        }
        if !has_dates && let Some(doubt) = unreadable_dates(&layout, &lost_cells) {
            return Err(FileError::Columns(Box::new(layout), doubt));
        }
        add_other_sheets(&layout, &mut spool)?;

        let rows = spool.rows();
        let (spool, fingerprint) = spool.finish()?;
        let answers = layout.columns.iter().enumerate().filter(|(index, column)| {
            layout.keeps_as_answer(column)
                && (layout.is_ours() || !survey.tallies[*index].is_empty())
        });
        Ok(Plan {
            date_order,
            answer_keys: answers.map(|(_, it)| answer_key(it, questions).0.into()).collect(),
            other_products,
            hidden,
            names_the_product: own_slug.is_some(),
            repeats: (rows - spool.people) as i64,
            fingerprint,
            last_turn: turns.into_iter().max().map_or(0, i64::from),
            refusals,
            lost_cells,
            spool,
            layout,
        })
    }

    /// What our own export calls this product, if it has it.
    fn own_slug(&self, product: &Product) -> Result<Option<String>, FileError> {
        let products = &self.survey.products;
        let slugs = [product.address().to_string(), product.slug.to_string()];
        let slug = slugs.into_iter().find(|slug| products.contains(slug));
        if slug.is_none() && products.len() > 1 {
            return Err(FileError::Unreadable(format!(
                "The file holds several products ({}), and {} is not one of them.",
                Vec::from_iter(products.iter().cloned()).join(", "),
                product.slug
            )));
        }
        Ok(slug)
    }
}

/// For a file in which nobody has a date: whether that is because its dates cannot be read.
fn unreadable_dates(layout: &Layout, lost_cells: &LostCells) -> Option<String> {
    let column = &layout.columns[layout.column(Meaning::Date)?];
    if column.is_chosen || layout.is_ours() {
        return None;
    }
    let (_, loss) = lost_cells.first.iter().find(|(_, loss)| loss.contains(&column.name))?;
    Some(format!(
        "None of the dates can be read: {loss} Mend them, or keep that column as an answer."
    ))
}

/// Adds the other sheets' opt-outs as further rows, so that each overrides its person's own row.
fn add_other_sheets(layout: &Layout, spool: &mut SpoolWriter) -> Result<(), FileError> {
    let Some(sheet) = &layout.sheet else { return Ok(()) };
    let mut addresses = sheet.opt_outs()?;
    let status_columns =
        layout.status_columns.iter().filter(|status_column| status_column.is_of_another_sheet);
    for verdict in status_columns.flat_map(|status_column| &status_column.verdicts) {
        for address in addresses.by_ref().take(verdict.rows as usize) {
            if let Some(standing) = verdict.standing {
                spool.add(&Person::with_only(address?, standing))?;
            }
        }
    }
    Ok(())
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
        self.spool.people
    }

    /// A sentence on the order of the people, and one on that of days and months if it matters.
    pub fn describe_order(&self) -> String {
        let has = |meaning| self.layout.column(meaning).is_some();
        let key = if has(Meaning::Position) {
            "their positions"
        } else if has(Meaning::Date) || has(Meaning::ConfirmedDate) {
            "their dates"
        } else {
            "the rows"
        };
        let dates = self.date_order.map(|order| format!(" Dates are read {order}."));
        format!("People keep the order of {key}.{}", dates.unwrap_or_default())
    }
}
