//! Entries as the bytes of each format.

use std::io::Write;

use super::Format;
use super::record::Record;
use app::{Error, Result};
use clock::Time;
use db::export::Page;
use domain::export::columns::{self, FIXED};
use domain::export::csv_cell::{BYTE_ORDER_MARK, guard};
use domain::line::source;
use domain::products::Product;
use domain::products::questions::answer_as_text;

pub struct Sheet {
    format: Format,
    /// The members of `answers` that get a column.
    answer_keys: Vec<String>,
}

impl Sheet {
    pub fn new(format: Format, products: &[Product]) -> Self {
        let mut answer_keys = Vec::new();
        for Product { settings, .. } in products {
            let questions = settings.questions.iter().map(|question| &question.key);
            for key in questions.chain(&settings.imported_answers) {
                if !answer_keys.contains(key) {
                    answer_keys.push(key.clone());
                }
            }
        }
        Self { format, answer_keys }
    }

    pub fn header(&self) -> Result<Vec<u8>> {
        let mut header = Vec::new();
        if self.format == Format::Spreadsheet {
            header.extend(BYTE_ORDER_MARK);
        }
        let answers = self.answer_keys.iter().map(|key| columns::answer_heading(key));
        let headings: Vec<_> = match self.format {
            Format::Jsonl => return Ok(header),
            Format::Csv => FIXED.map(String::from).into(),
            _ => columns::spreadsheet().map(String::from).chain(answers).collect(),
        };
        write_csv(&mut header, [headings])?;
        Ok(header)
    }

    pub fn write(&self, out: &mut Vec<u8>, mut records: Vec<Record>) -> Result<()> {
        if self.format == Format::SafeToMail {
            records.retain(Record::may_be_mailed);
        }
        let mut records = records.iter();
        match self.format {
            Format::Csv => write_csv(out, records.map(fixed_cells)),
            Format::Jsonl => records
                .try_for_each(|record| writeln!(out, "{}", record.to_json()))
                .map_err(Error::fault),
            _ => write_csv(out, records.map(|record| self.cells(record))),
        }
    }

    /// In the order of [`columns::spreadsheet`], and then the answers.
    fn cells(&self, record: &Record) -> Vec<String> {
        let entry = &record.entry;
        let source = record.source();
        let answers = record.answers();
        let extra = [
            cell(record.rank),
            cell(Some(entry.standing.bump).filter(|bump| *bump != 0)),
            cell(record.share_url.as_ref()),
            record.tags.join(", "),
            cell(entry.person.locale.as_ref()),
            cell(record.consent.as_ref()),
            cell(entry.standing.unsubscribed_at),
            cell(record.suppressed),
        ];
        fixed_cells(record)
            .into_iter()
            .chain(extra)
            .chain(source::FIELDS.map(|field| answer_as_text(&source[field])))
            .chain([
                cell(entry.standing.turn),
                cell(Some(entry.standing.unscored_referrals).filter(|count| *count != 0)),
                cell(record.way_in.shared_code.as_ref()),
                cell(record.way_in.host_id),
                cell(entry.person.joined_by),
                cell(record.referral_in_review.then_some("yes")),
            ])
            .chain(self.answer_keys.iter().map(|key| answer_as_text(&answers[key])))
            .collect()
    }
}

/// Writes the fixed columns straight from the database's text, which is faster than making entries.
pub fn write_page(out: &mut Vec<u8>, page: &Page) -> Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    for [before @ .., created_at, confirmed_at, answers] in page.cells() {
        let [created_at, confirmed_at] = [created_at, confirmed_at]
            .map(|millis| cell(millis.parse().ok().map(Time::from_millis)));
        write_row(&mut csv, before.into_iter().chain([&*created_at, &*confirmed_at, answers]))?;
    }
    csv.flush().map_err(Error::fault)
}

fn fixed_cells(Record { entry, answers, .. }: &Record) -> [String; FIXED.len()] {
    [
        entry.id.to_string(),
        entry.person.email.clone(),
        entry.product.to_string(),
        entry.status().to_string(),
        cell(entry.standing.position),
        cell(entry.standing.referral_code.as_ref()),
        cell(entry.referred_by),
        entry.standing.referrals.to_string(),
        entry.created_at.to_string(),
        cell(entry.standing.confirmed_at),
        answers.clone(),
    ]
}

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn write_csv(
    out: &mut Vec<u8>,
    rows: impl IntoIterator<Item = impl AsRef<[String]>>,
) -> Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    for row in rows {
        write_row(&mut csv, row.as_ref().iter().map(String::as_str))?;
    }
    csv.flush().map_err(Error::fault)
}

fn write_row<'a>(
    csv: &mut csv::Writer<&mut Vec<u8>>,
    cells: impl Iterator<Item = &'a str>,
) -> Result<()> {
    for cell in cells {
        csv.write_field(guard(cell).as_bytes()).map_err(Error::fault)?;
    }
    csv.write_record(None::<&[u8]>).map_err(Error::fault)
}
