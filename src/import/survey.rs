//! A first pass over the whole file, for what a sample of it cannot settle.

use std::collections::BTreeSet;
use std::fs::File;

use crate::cells::address_in;
use crate::columns::{Column, Meaning};
use crate::dates::{self, DateOrder, LocalDate, OrderEvidence};
use crate::doubts::{Assumption, Doubt};
use crate::limits::MAX_ROWS;
use crate::row::Row;
use crate::status_column::first_filled;
use crate::tally::{self, BLANK, Tally};
use crate::{FileError, Layout, Options, detection, hints, verdicts};
use domain::export::columns::plain;
use domain::products::MAX_PRODUCTS;
use domain::products::questions::Question;

const MAX_ZONES: usize = 20;
/// Longer than any slug.
const MAX_PRODUCT_CHARS: usize = 100;

#[derive(Default)]
pub struct Survey {
    pub rows: usize,
    /// How many rows with an address the sheet hides.
    hidden_people: usize,
    pub products: BTreeSet<String>,
    /// One for each column.
    pub tallies: Vec<Tally>,
    opt_ins: Tally,
    /// The first date, with its line, that is only day-first, only month-first, or could be either.
    day_first: Option<String>,
    month_first: Option<String>,
    either: Option<String>,
    /// The time zones in dates that we do not know, or that have several meanings.
    zones: BTreeSet<String>,
}

impl Survey {
    /// Reads the file and completes the layout. Fails with the first thing that the owner must settle.
    pub fn take(
        file: &File,
        layout: &mut Layout,
        questions: &[Question],
        options: &Options,
    ) -> Result<Self, FileError> {
        let survey = Self::read(file, layout, options)?;
        layout.is_surveyed = true;
        layout.doubtful_zones = survey.zones.iter().cloned().collect();
        layout.doubts = find_doubts(layout, survey.hidden_people, &options.assume);
        verdicts::find_status_columns(layout, &survey.tallies, &survey.opt_ins, questions, options);
        let doubt = |kind: fn(_, _) -> FileError, text| Err(kind(Box::new(layout.clone()), text));
        let could_be_date = |(column, tally): &(&Column, &Tally)| {
            column.meaning == Meaning::Answer
                && !column.is_chosen
                && tally.is_mostly_dates()
                && hints::could_be_the_sign_up(&plain(&column.name))
        };
        let has_dates = [Meaning::Date, Meaning::ConfirmedDate]
            .iter()
            .filter_map(|it| layout.column(*it))
            .any(|index| !survey.tallies[index].is_empty());
        if !has_dates
            && let Some((column, _)) =
                layout.columns.iter().zip(&survey.tallies).find(could_be_date)
        {
            return doubt(
                FileError::Columns,
                format!(
                    "{:?} holds dates. Is that when people joined (date), or something else (answer)?",
                    column.name
                ),
            );
        }
        if let Some(open) = layout.doubts.iter().find(|it| it.answer.is_none()) {
            return doubt(FileError::Doubt, open.cause.clone());
        }
        let open = layout
            .status_columns
            .iter()
            .flat_map(|it| it.verdicts.iter().map(move |verdict| (it, verdict)));
        if let Some((status_column, verdict)) =
            open.clone().find(|(_, verdict)| verdict.standing.is_none())
        {
            let what = if verdict.value == BLANK {
                "a blank".into()
            } else {
                format!("{:?}", verdict.value)
            };
            let more = match open.filter(|(_, verdict)| verdict.standing.is_none()).count() {
                1 => String::new(),
                count => format!(" That is one of {count} such values."),
            };
            let place = match status_column.name.as_str() {
                verdicts::FILE_NAME => "in the name of the file or sheet".into(),
                verdicts::OTHER_SHEET => "as the name of another sheet".into(),
                name => format!("under {name:?}"),
            };
            return doubt(
                FileError::Values,
                format!(
                    "We cannot be sure what {what} {place} means for a place in line and for mail.{more}"
                ),
            );
        }
        match survey.zones.iter().find(|name| options.zone_for(name).is_none()) {
            Some(name) => doubt(
                FileError::Zone,
                format!(
                    "Dates are in the time zone {:?}, which has several meanings or is unknown to us.",
                    name.to_uppercase()
                ),
            ),
            None => Ok(survey),
        }
    }

    fn read(file: &File, layout: &Layout, options: &Options) -> Result<Self, FileError> {
        let date_columns = [layout.column(Meaning::Date), layout.column(Meaning::ConfirmedDate)];
        let product_column = layout.column(Meaning::Product);
        let opt_in_columns = verdicts::opt_in_columns(layout);
        let mut survey =
            Self { tallies: vec![Tally::default(); layout.columns.len()], ..Self::default() };
        let mut heading = None;
        for row in detection::body(layout, file, options)? {
            let row = row?;
            survey.rows += 1;
            if survey.rows > MAX_ROWS {
                return Err(FileError::Unreadable(
                    "The file has over ten million rows. Split it.".into(),
                ));
            }
            if layout.sheet.is_none() && swallows_rows(&row, layout) {
                let line = row.line;
                return Err(FileError::Unreadable(format!(
                    "A quote on line {line} is not closed, so the rows after it run together."
                )));
            }
            let product = product_column.map_or("", |column| row.cell(column));
            if !product.is_empty() && survey.products.len() <= MAX_PRODUCTS as usize {
                survey.products.insert(product.chars().take(MAX_PRODUCT_CHARS).collect());
            }
            for cell in date_columns.into_iter().flatten().map(|column| row.cell(column)) {
                survey.note_date(cell, row.line);
            }
            let is_person =
                layout.column(Meaning::Address).is_some_and(|it| row.cell(it).contains('@'));
            if is_person && layout.hides(&row) {
                survey.hidden_people += 1;
            }
            if !is_person {
                heading = heading.or_else(|| detection::refuse_as_heading(layout, &row));
            } else if let Some(refusal) = heading {
                return Err(refusal);
            } else if !layout.is_ours() && row.width() <= layout.columns.len() {
                // A row that will be refused, such as a total or a repeated header, raises no question.
                survey.count_values(&row, layout, &opt_in_columns);
            }
        }
        Ok(survey)
    }

    fn count_values(&mut self, row: &Row, layout: &Layout, opt_in_columns: &[usize]) {
        for (index, (tally, column)) in self.tallies.iter_mut().zip(&layout.columns).enumerate() {
            let cell = row.cell(index);
            // For a column that is not weighed, it matters only whether the cell is filled in.
            let is_weighed = match column.meaning {
                Meaning::ConfirmedDate => true,
                Meaning::Address => false,
                meaning => !meaning.is_single() || tally::is_alarming(cell),
            };
            tally.count(if is_weighed || cell.is_empty() { cell } else { "filled" });
        }
        if !opt_in_columns.is_empty() {
            self.opt_ins.count(first_filled(row, opt_in_columns));
        }
    }

    fn note_date(&mut self, cell: &str, line: u64) {
        if cell.ends_with(|c: char| c.is_ascii_alphabetic() && c != 'Z')
            && self.zones.len() < MAX_ZONES
        {
            let reading = [DateOrder::DayFirst, DateOrder::MonthFirst]
                .into_iter()
                .find_map(|order| LocalDate::of(cell, order));
            self.zones.extend(
                reading
                    .map(|it| it.zone)
                    .filter(|name| !name.is_empty() && dates::zone(name).is_none()),
            );
        }
        let first = match dates::order_evidence(cell) {
            OrderEvidence::Nothing => return,
            OrderEvidence::Only(DateOrder::DayFirst) => &mut self.day_first,
            OrderEvidence::Only(DateOrder::MonthFirst) => &mut self.month_first,
            OrderEvidence::Either => &mut self.either,
        };
        first.get_or_insert_with(|| format!("{cell:?} on line {line}"));
    }

    pub fn date_order(&self, options: &Options) -> Result<Option<DateOrder>, String> {
        if options.date_order.is_some() {
            return Ok(options.date_order);
        }
        match (&self.day_first, &self.month_first, &self.either) {
            (Some(day), Some(month), _) => {
                Err(format!("{day} has its day first, but {month} its month."))
            }
            (Some(_), None, _) => Ok(Some(DateOrder::DayFirst)),
            (None, Some(_), _) => Ok(Some(DateOrder::MonthFirst)),
            (None, None, Some(date)) => {
                Err(format!("The date {date} could have its day or its month first."))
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

/// `hidden_people` are those in a sheet's hidden rows.
fn find_doubts(layout: &Layout, hidden_people: usize, assumed: &[Assumption]) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    let mut doubt = |subject, answers: &'static [Assumption], cause| {
        let answer = answers.iter().copied().find(|answer| assumed.contains(answer));
        doubts.push(Doubt { subject, cause, answers, answer });
    };
    if layout.is_ours() && layout.column(Meaning::Unsubscribed).is_none() {
        let cause = "This is our plain CSV, which does not say who has unsubscribed, so they would \
                     be mailed again. Export the list as a spreadsheet, which does, and import that.";
        doubt("Opt-outs", &[Assumption::AllSubscribed], cause.into());
    }
    if hidden_people > 0 {
        let cause = format!(
            "The sheet has people in rows that are hidden, filtered out or struck through: {hidden_people}."
        );
        doubt("Hidden rows", &[Assumption::SkipHidden, Assumption::KeepHidden], cause);
    }
    if let Some(sheet) = layout.sheet.as_ref().filter(|sheet| sheet.uncalculated.count > 0) {
        let cause = format!(
            "The sheet has formulas with no stored result: {}, the first in row {}. Open it in a \
             spreadsheet program and save it again, which stores them.",
            sheet.uncalculated.count, sheet.uncalculated.first_row
        );
        doubt("Formulas without a result", &[Assumption::BlankFormulas], cause);
    }
    doubts
}
