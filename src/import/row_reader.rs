//! One row as a person, or the reason why it cannot be one.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::cells::{address_in, whole_number};
use crate::column_names::source_field;
use crate::columns::{Column, Meaning, answer_key};
use crate::dates::{self, LocalDate};
use crate::row::Row;
use crate::standing::{Standing, yes_or_no};
use crate::tally::{AROUND_ITEMS, LIST_SEPARATORS, is_blank};
use crate::{DateOrder, Layout, Options, Ours, Person};
use clock::{DAY, Time};
use domain::export::columns::plain;
use domain::export::csv_cell::unguard;
use domain::line::entry::NO_ANSWERS;
use domain::line::joined_by::JoinedBy;
use domain::line::label::Label;
use domain::line::life::Status;
use domain::line::source::Source;
use domain::products::questions::{Question, answer_as_text};
use domain::referrals::code::GivenCode;
use i18n::{Language, Phrase};

const MAX_ANSWERS_BYTES: usize = 128 * 1024;

pub struct RowReader<'a> {
    pub layout: &'a Layout,
    pub options: &'a Options,
    pub date_order: DateOrder,
    pub questions: &'a [Question],
    pub now: Time,
    pub row: &'a Row,
    /// Why each cell that was left out could not be read.
    pub losses: RefCell<Vec<String>>,
}

type Read<T> = Result<T, String>;

impl<'a> RowReader<'a> {
    /// The cells that have this meaning, each with its column.
    fn cells(&self, meaning: Meaning) -> impl Iterator<Item = (&'a Column, &'a str)> + use<'a> {
        let layout = self.layout;
        let row = self.row;
        let guarded = layout.is_guarded();
        let columns = layout.columns.iter().enumerate().filter(move |(_, column)| match meaning {
            Meaning::Answer => layout.keeps_as_answer(column),
            _ => column.meaning == meaning,
        });
        columns.map(move |(index, column)| {
            let cell = row.cells.get(index).map_or("", String::as_str);
            (column, if guarded { unguard(cell) } else { cell }.trim())
        })
    }

    pub fn text(&self, meaning: Meaning) -> Option<&'a str> {
        self.cells(meaning).map(|(_, cell)| cell).find(|cell| !cell.is_empty())
    }

    fn parsed<T>(
        &self,
        meaning: Meaning,
        what: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Read<Option<T>> {
        let filled = self.cells(meaning).find(|(_, cell)| !is_blank(cell));
        filled
            .map(|(column, cell)| parse(cell).ok_or_else(|| not_a(what, column, cell)))
            .transpose()
    }

    /// A cell that cannot be read costs only itself. In our own export it would break the round trip.
    fn optional<T>(&self, read: Read<Option<T>>) -> Read<Option<T>> {
        match read {
            Err(loss) if !self.layout.is_ours() => {
                self.losses.borrow_mut().push(loss);
                Ok(None)
            }
            read => read,
        }
    }

    fn date(&self, meaning: Meaning, may_be_future: bool) -> Read<Option<Time>> {
        let Some((column, cell)) = self.cells(meaning).find(|(_, cell)| !is_blank(cell)) else {
            return Ok(None);
        };
        let otherwise = |name: &str| match name {
            "" => Some(dates::zone_in_heading(&column.name).unwrap_or(jiff::tz::TimeZone::UTC)),
            name => self.options.zone_for(name),
        };
        let time = LocalDate::of(cell, self.date_order).and_then(|date| date.in_zone(otherwise));
        let read = match time {
            None => Err(not_a("a date", column, cell)),
            // One day is allowed, since a date without a zone may be from east of UTC.
            Some(time) if time > self.now + DAY && !may_be_future => {
                Err(not_a("in the past", column, cell))
            }
            time => Ok(time),
        };
        self.optional(read)
    }

    fn count(&self, meaning: Meaning) -> Read<Option<i64>> {
        self.parsed(meaning, "a whole number", |cell| {
            whole_number(cell).filter(|count| *count >= 0)
        })
    }

    pub fn person(&self) -> Read<Person> {
        let width = self.row.width();
        let columns = self.layout.columns.len();
        if width > columns {
            return Err(format!(
                "It has {width} cells under {columns} columns. Put quotes around a cell that holds the separator."
            ));
        }
        let ours = if self.layout.is_ours() { self.ours()? } else { None };
        let email = match self.text(Meaning::Address) {
            None if ours.as_ref().is_some_and(|ours| ours.status == Status::Erased) => {
                String::new()
            }
            cell => address_in(cell.unwrap_or_default())
                .map_err(|error| Phrase::from(error).to_string())?
                .as_typed()
                .into(),
        };
        let standing = match &ours {
            Some(ours) => ours.standing(),
            None => self.standing()?,
        };
        // Nothing else of such a row is kept, so no other cell may cost them their opt-out.
        if standing.is_out() && ours.is_none() {
            return Ok(Person::with_only(email, standing));
        }
        let date = |meaning| self.date(meaning, ours.is_some());
        let confirmed_at = date(Meaning::ConfirmedDate)?;
        let tags = self
            .text(Meaning::Tags)
            .into_iter()
            .flat_map(|tags| tags.split(if ours.is_some() { &[','][..] } else { LIST_SEPARATORS }));
        let sources: BTreeMap<_, _> = self
            .cells(Meaning::Source)
            .map(|(column, cell)| (source_field(&column.name).unwrap_or("utm_source"), cell))
            .collect();
        Ok(Person {
            email,
            standing,
            joined_at: date(Meaning::Date)?.or(confirmed_at),
            confirmed_at,
            position: self.optional(self.count(Meaning::Position))?,
            referrals: self.optional(self.count(Meaning::Referrals))?.unwrap_or(0),
            code: self.optional(self.parsed(
                Meaning::ReferralCode,
                "a referral code or link",
                GivenCode::from_code_or_link,
            ))?,
            tags: tags.filter_map(|tag| Label::tag(tag.trim_matches(AROUND_ITEMS)).ok()).collect(),
            source: Source::collect(|field| sources.get(field).copied()).to_json(),
            answers: self.optional(self.answers().map(Some))?.unwrap_or_else(|| NO_ANSWERS.into()),
            ours: ours.map(Box::new),
        })
    }

    fn standing(&self) -> Read<Standing> {
        if self.layout.is_ours() {
            return self.standing_of_added_row();
        }
        let mut standing = Standing::Confirmed;
        for status_column in self.layout.status_columns.iter().filter(|it| !it.is_of_another_sheet)
        {
            let Some(said) = status_column.standing_of(self.row) else {
                return Err(format!("Its {:?} cannot be read.", status_column.name));
            };
            standing = standing.max(said);
        }
        Ok(standing)
    }

    /// For a row that someone added to our export by hand.
    fn standing_of_added_row(&self) -> Read<Standing> {
        let known = |word: &str| Standing::from_status(&plain(word));
        let status =
            self.parsed(Meaning::Status, "a status such as confirmed", known)?.unwrap_or_default();
        let is_out = self.parsed(Meaning::Unsubscribed, "a date, yes or no", yes_or_no)?
            == Some(true)
            || self.text(Meaning::Suppressed).is_some();
        Ok(status.max(if is_out { Standing::OptedOut } else { Standing::Confirmed }))
    }

    /// `None` for a row that someone added to our export by hand.
    fn ours(&self) -> Read<Option<Ours>> {
        let id = |meaning| self.parsed(meaning, "an ID", |cell| cell.parse().ok());
        let Some(own_id) = id(Meaning::Id)? else { return Ok(None) };
        let status =
            self.parsed(Meaning::Status, "a status", |cell| cell.to_lowercase().parse().ok())?;

        let reason = |cell: &str| cell.to_lowercase().parse().ok();
        let since = |cell: &str| {
            let time = dates::parse(cell, self.date_order).unwrap_or(self.now);
            Some(yes_or_no(cell)?.then_some(time))
        };
        Ok(Some(Ours {
            id: own_id,
            status: status.unwrap_or(Status::Confirmed),
            referred_by: id(Meaning::ReferredBy)?,
            referral_in_review: self
                .parsed(Meaning::ReferralInReview, "yes or no", yes_or_no)?
                .unwrap_or(false),
            bump: self.parsed(Meaning::Bump, "a whole number", whole_number)?.unwrap_or(0),
            turn: self.count(Meaning::Turn)?.filter(|turn| *turn > 0),
            unscored_referrals: self.count(Meaning::UnscoredReferrals)?.unwrap_or(0),
            locale: self.text(Meaning::Locale).and_then(Language::find).map(|it| it.tag().into()),
            consent: self.text(Meaning::Consent).map(String::from),
            joined_by: match self.layout.column(Meaning::JoinedBy) {
                Some(_) => self.text(Meaning::JoinedBy).and_then(|cell| cell.parse().ok()),
                None => Some(JoinedBy::Import),
            },
            unsubscribed_at: self
                .parsed(Meaning::Unsubscribed, "a date, yes or no", since)?
                .flatten(),
            suppressed: self.parsed(
                Meaning::Suppressed,
                "bounce, complaint or provider",
                reason,
            )?,
        }))
    }

    fn answers(&self) -> Read<String> {
        // The size is checked before parsing, which can take a hundred times as much memory.
        within_limit(self.text(Meaning::AnswersJson).unwrap_or_default())?;
        let json = self.parsed(Meaning::AnswersJson, "JSON", |cell| {
            // Some tools write Python's spelling, which is then kept as text.
            serde_json::from_str::<Value>(cell).ok().or_else(|| {
                (!self.layout.is_ours()).then(|| Value::from_iter([("metadata", cell)]))
            })
        })?;
        let mut members = Map::new();
        let ours = self.layout.is_ours();
        for (column, cell) in self.cells(Meaning::Answer).filter(|(_, cell)| !cell.is_empty()) {
            let (key, question) = answer_key(column, self.questions);
            // Our spreadsheet shows each answer twice. The JSON has its type, unless it was edited.
            let in_json = json.as_ref().and_then(|json| json.get(key));
            if in_json.is_some_and(|answer| answer_as_text(answer).trim() == cell) {
                continue;
            }
            let answer =
                question.map_or_else(|| cell.into(), |question| question.answer_from_cell(cell));
            // Two columns can name one question, by its key and by its label.
            let key = if members.contains_key(key) { &column.name } else { key };
            members.insert(key.into(), answer);
        }
        let answers = match json {
            // The cell is kept as it stands, so that our own export comes back byte for byte.
            _ if members.is_empty() && ours => {
                self.text(Meaning::AnswersJson).unwrap_or(NO_ANSWERS).into()
            }
            json if members.is_empty() => json.map_or(NO_ANSWERS.into(), |json| json.to_string()),
            Some(Value::Object(more)) => {
                Value::from_iter(more.into_iter().chain(members)).to_string()
            }
            other => Value::from_iter(
                other.map(|value| ("answers".into(), value)).into_iter().chain(members),
            )
            .to_string(),
        };
        within_limit(&answers)?;
        Ok(answers)
    }
}

fn not_a(what: &str, column: &Column, cell: &str) -> String {
    format!(
        "{:?} under {:?} is not {what}.",
        cell.chars().take(60).collect::<String>(),
        column.name
    )
}

fn within_limit(answers: &str) -> Read<()> {
    match answers.len() {
        ..=MAX_ANSWERS_BYTES => Ok(()),
        size => Err(format!(
            "Its answers take {} KiB, and the limit is {} KiB.",
            size / 1024,
            MAX_ANSWERS_BYTES / 1024
        )),
    }
}
