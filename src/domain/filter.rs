//! Which of a product's entries are meant, and in what order.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::address::EmailAddress;
use super::credit::Flag;
use super::entry::Entry;
use super::field_error::FieldError;
use super::id::Id;
use super::label::{Label, LabelKind};
use super::life::Status;
use super::text;
use crate::i18n::Phrase;

const MAX_VALUE_CHARS: usize = 500;
const MAX_LABELS: usize = 10;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filter {
    /// An address, a part of one, or a whole referral code.
    pub search: Option<String>,
    pub status: Option<Status>,
    /// An entry must have them all.
    pub labels: Vec<Label>,
    pub sort: Sort,
    /// Passes over those whose invite the owner revoked. Only the autopilot sets it.
    pub without_revoked: bool,
}

impl Filter {
    pub const NAMES: &[&str] = &["search", "status", "source", "answer", "tag", "flag", "sort"];

    /// Reads [`Filter::NAMES`] from a query or a form, skipping other names and empty values.
    /// A bad value is refused, since leaving it out would widen the filter, and with it a mailing.
    pub fn from_pairs(pairs: &[(String, String)]) -> Result<Self, Vec<FieldError>> {
        let mut filter = Self::default();
        for (name, value) in pairs.iter().filter(|(_, value)| !value.trim().is_empty()) {
            filter.read(name, value).map_err(|problem| vec![FieldError::new(name, problem)])?;
        }
        // Only those who are waiting have a rank.
        if filter.sort == Sort::Rank
            && *filter.status.get_or_insert(Status::Confirmed) != Status::Confirmed
        {
            filter.sort = Sort::Oldest;
        }
        Ok(filter)
    }

    /// In words that hold nothing that could say who someone is: no search, tag, source or answer.
    pub fn discreet(&self) -> String {
        let mut filter = self.clone();
        filter.forget_search();
        for label in filter.labels.iter_mut().filter(|label| label.kind != LabelKind::Flag) {
            label.name = "…".into();
        }
        filter.to_string()
    }

    pub fn searches_for(&self, address: &EmailAddress) -> bool {
        let searched = self.search.as_deref().and_then(|text| text.parse::<EmailAddress>().ok());
        searched.is_some_and(|searched| searched.key() == address.key())
    }

    /// For a filter that is kept after its work is done, where erasing a person would miss it.
    pub fn forget_search(&mut self) {
        self.search.iter_mut().for_each(|search| *search = "…".into());
    }

    fn read(&mut self, name: &str, value: &str) -> Result<(), Phrase> {
        let value = || text::line(value, MAX_VALUE_CHARS);
        match (name, name.parse()) {
            ("search", _) => self.search = Some(value()?),
            ("status", _) => self.status = Some(one_of(&value()?)?),
            ("sort", _) => self.sort = one_of(&value()?)?,
            (_, Ok(LabelKind::Answer)) => self.require(Label::new(LabelKind::Answer, value()?))?,
            (_, Ok(LabelKind::Flag)) => self
                .require(Label::new(LabelKind::Flag, one_of::<Flag>(&value()?.to_lowercase())?))?,
            (_, Ok(kind)) => self.require(Label::new(kind, value()?.to_lowercase()))?,
            (_, Err(_)) => {}
        }
        Ok(())
    }

    fn require(&mut self, label: Label) -> Result<(), Phrase> {
        if !self.labels.contains(&label) {
            self.labels.push(label);
        }
        if self.labels.len() > MAX_LABELS {
            let limit = format!("Filter by at most {MAX_LABELS} sources, answers, tags and flags.");
            return Err(Phrase::english(limit));
        }
        Ok(())
    }

    /// What [`Filter::from_pairs`] reads back as the same filter.
    pub fn to_pairs(&self) -> Vec<(String, String)> {
        let pair = |name: &str, value: &dyn ToString| (name.to_owned(), value.to_string());
        (self.search.iter().map(|search| pair("search", search)))
            .chain(self.status.map(|status| pair("status", &status)))
            .chain(self.labels.iter().map(|label| pair(label.kind.into(), &label.name)))
            .chain((self.sort != Sort::default()).then(|| pair("sort", &self.sort)))
            .collect()
    }
}

fn one_of<T: FromStr + VariantArray + ToString>(value: &str) -> Result<T, Phrase> {
    value.parse().map_err(|_| {
        let names: Vec<_> = T::VARIANTS.iter().map(T::to_string).collect();
        Phrase::english(format!("Use one of {}.", names.join(", ")))
    })
}

/// Like `confirmed entries tagged “vip”`. It quotes the search, which may be an address, so the
/// audit log takes [`Filter::discreet`].
impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let labels = self.labels.iter().map(|Label { kind, name }| match kind {
            LabelKind::Source => format!("from “{name}”"),
            LabelKind::Answer => format!("that answered “{}”", name.replacen('=', ": ", 1)),
            LabelKind::Tag => format!("tagged “{name}”"),
            LabelKind::Flag => format!("flagged as {}", name.replace('_', " ")),
        });
        let search = self.search.iter().map(|search| format!("matching “{search}”"));
        let clauses = search.chain(labels).collect::<Vec<_>>().join(" and ");
        let entries = match self.status {
            Some(status) => format!("{status} entries {clauses}"),
            None if clauses.is_empty() => "all entries".into(),
            None => format!("entries {clauses}"),
        };
        f.write_str(entries.trim_end())
    }
}

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Sort {
    #[default]
    Newest,
    Oldest,
    /// Leaves out those who are not waiting.
    Rank,
}

/// The last entry of a page, by each of the keys that pages are sorted on.
#[derive(Debug, Clone, Copy)]
pub struct Cursor {
    pub created_at: i64,
    pub id: Id,
    pub score: i64,
    pub turn: i64,
}

impl From<&Entry> for Cursor {
    fn from(entry: &Entry) -> Self {
        Self {
            created_at: entry.created_at.millis(),
            id: entry.id,
            score: entry.standing.score.unwrap_or_default(),
            turn: entry.standing.turn.unwrap_or_default(),
        }
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}_{}_{}", self.created_at, self.id, self.score, self.turn)
    }
}

impl FromStr for Cursor {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let mut parts = text.splitn(4, '_');
        let mut next = || parts.next().unwrap_or_default();
        Ok(Self {
            created_at: next().parse()?,
            id: next().parse()?,
            score: next().parse()?,
            turn: next().parse()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(query: &str) -> Result<Filter, Vec<FieldError>> {
        let pairs: Vec<_> = url::form_urlencoded::parse(query.as_bytes()).into_owned().collect();
        Filter::from_pairs(&pairs)
    }

    #[test]
    fn a_filter_survives_a_link_and_reads_as_words() {
        let filter = read("search=+ann+&tag=VIP&answer=role%3DCTO&source=&sort=rank&x=1").unwrap();
        assert_eq!(Filter::from_pairs(&filter.to_pairs()).unwrap(), filter);
        assert_eq!(
            filter.to_string(),
            "confirmed entries matching “ann” and tagged “vip” and that answered “role: CTO”"
        );
        assert_eq!(
            filter.discreet(),
            "confirmed entries matching “…” and tagged “…” and that answered “…”"
        );
        assert_eq!(read("").unwrap().to_string(), "all entries");
    }

    #[test]
    fn a_bad_value_is_refused_rather_than_left_out() {
        assert_eq!(read("status=waiting").unwrap_err()[0].field, "status");
        assert_eq!(read("flag=bursts").unwrap_err()[0].field, "flag");
        let tags: String = (0..=MAX_LABELS).map(|number| format!("tag={number}&")).collect();
        assert_eq!(read(&tags).unwrap_err()[0].field, "tag");
    }
}
