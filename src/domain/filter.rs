//! Which of a product's entries are meant, and in what order.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::address::{EmailAddress, ascii_domain};
use super::credit::Flag;
use super::field_error::FieldError;
use super::flood::FloodBounds;
use super::id::Id;
use super::keys::MAC_BYTES;
use super::label::{Label, LabelKind};
use super::life::Status;
use super::mentions::{self, BLANK};
use super::paging::Sort;
use super::text;
use crate::clock::Time;
use crate::i18n::Phrase;

const MAX_VALUE_CHARS: usize = 500;
const MAX_LABELS: usize = 10;
const MAX_ALTERNATIVES: usize = 50;
pub const MAX_NETWORKS: usize = 100;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filter {
    /// An address, a part of one, or a whole referral code.
    pub search: Option<String>,
    /// Words in any of the answers.
    pub answer_text: Option<String>,
    pub status: Option<Status>,
    /// An entry must have them all.
    pub labels: Vec<Label>,
    /// And one from each of their [groups](Filter::groups).
    pub alternatives: Vec<Label>,
    pub min_referrals: Option<i64>,
    pub max_referrals: Option<i64>,
    /// The address is at this domain, or below it.
    pub domain: Option<String>,
    /// The entry joined from any of these, each as its hash.
    pub networks: Vec<String>,
    pub flood: Option<FloodBounds>,
    pub joined_since: Option<Time>,
    /// Up to and including this second.
    pub joined_until: Option<Time>,
    pub sort: Sort,
    /// Passes over those whose invite the owner revoked. Only the autopilot sets it.
    pub without_revoked: bool,
    /// Passes over those who have had this step, or wait for it. Only a sequence sets it.
    pub without_step: Option<Id>,
}

impl Filter {
    pub const NAMES: &[&str] = &[
        "search",
        "status",
        "source",
        "answer",
        "tag",
        "flag",
        "domain",
        "network",
        "flood",
        "since",
        "until",
        "answerText",
        "anyAnswer",
        "anySource",
        "anyTag",
        "minReferrals",
        "maxReferrals",
        "sort",
    ];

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

    /// In words that hold nothing that could say who someone is.
    pub fn discreet(&self) -> String {
        self.anonymous().to_string()
    }

    /// With a mark in place of each search, domain, network, tag, source and answer.
    pub fn anonymous(&self) -> Self {
        let mut filter = self.clone();
        filter.forget_search();
        filter.domain.iter_mut().chain(&mut filter.networks).for_each(|text| *text = BLANK.into());
        for label in filter
            .labels
            .iter_mut()
            .chain(&mut filter.alternatives)
            .filter(|label| label.kind != LabelKind::Flag)
        {
            label.name = BLANK.into();
        }
        filter
    }

    pub fn searches_for(&self, address: &EmailAddress) -> bool {
        let searched = self.search.as_ref().and_then(|text| text.parse::<EmailAddress>().ok());
        searched.is_some_and(|searched| searched.key() == address.key())
    }

    /// The parts that can hold an address.
    pub fn texts(&self) -> impl Iterator<Item = &String> {
        let labels = self.labels.iter().chain(&self.alternatives).map(|label| &label.name);
        self.search.iter().chain(&self.answer_text).chain(labels)
    }

    /// Blanks the addresses with these keys, and matches nobody by them. False if it names none.
    pub fn forget_addresses(&mut self, keys: &HashSet<String>) -> bool {
        let mut is_changed = false;
        for text in self.search.iter_mut().chain(&mut self.answer_text) {
            is_changed |= mentions::blank(text, keys);
        }
        // Someone's answer may hold the blank's character, but no address does.
        if is_changed {
            self.search = Some(BLANK.into());
        }
        for label in self.labels.iter_mut().chain(&mut self.alternatives) {
            is_changed |= mentions::blank(&mut label.name, keys);
        }
        is_changed
    }

    /// The alternatives by kind, and answers by their question.
    pub fn groups(&self) -> Vec<Vec<&Label>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for label in &self.alternatives {
            let question = label.name.split('=').next().filter(|_| label.kind == LabelKind::Answer);
            groups.entry((label.kind, question)).or_default().push(label);
        }
        groups.into_values().collect()
    }

    /// For a filter that is kept after its work is done. Even a part of an address can name someone.
    pub fn forget_search(&mut self) {
        for text in self.search.iter_mut().chain(&mut self.answer_text) {
            *text = BLANK.into();
        }
    }

    fn read(&mut self, name: &str, value: &str) -> Result<(), Phrase> {
        if name == "network" {
            return self.add_networks(value);
        }
        if name == "flood" {
            let advice = Phrase::english("Use the value that a flood's filter has.");
            self.flood = Some(FloodBounds::parse(value.trim()).ok_or(advice)?);
            return Ok(());
        }
        let value = || text::line(value, MAX_VALUE_CHARS);
        match (name, name.parse()) {
            ("search", _) => self.search = Some(value()?),
            ("status", _) => self.status = Some(one_of(&value()?)?),
            ("domain", _) => {
                let domain = ascii_domain(value()?.trim_start_matches('@'));
                self.domain =
                    Some(domain.ok_or(Phrase::english("Use a domain, such as example.com."))?);
            }
            ("since", _) => self.joined_since = Some(parse_time(&value()?)?),
            ("until", _) => self.joined_until = Some(parse_end(&value()?)?),
            ("answerText", _) => self.answer_text = Some(value()?),
            ("anyAnswer", _) => self.allow(Label::new(LabelKind::Answer, value()?))?,
            ("anySource", _) => {
                self.allow(Label::new(LabelKind::Source, value()?.to_lowercase()))?
            }
            ("anyTag", _) => self.allow(Label::new(LabelKind::Tag, value()?.to_lowercase()))?,
            ("minReferrals", _) => self.min_referrals = Some(count(&value()?)?),
            ("maxReferrals", _) => self.max_referrals = Some(count(&value()?)?),
            ("sort", _) => self.sort = one_of(&value()?)?,
            (_, Ok(LabelKind::Answer)) => self.require(Label::new(LabelKind::Answer, value()?))?,
            (_, Ok(LabelKind::Flag)) => self
                .require(Label::new(LabelKind::Flag, one_of::<Flag>(&value()?.to_lowercase())?))?,
            (_, Ok(kind)) => self.require(Label::new(kind, value()?.to_lowercase()))?,
            (_, Err(_)) => {}
        }
        Ok(())
    }

    /// Dots part them, since a URL can have only so many parameters.
    fn add_networks(&mut self, hashes: &str) -> Result<(), Phrase> {
        self.networks.extend(hashes.trim().split('.').take(MAX_NETWORKS + 1).map(String::from));
        let is_hash = |hash: &String| {
            hash.len() == 2 * MAC_BYTES && hash.bytes().all(|b| b.is_ascii_hexdigit())
        };
        match self.networks.len() <= MAX_NETWORKS && self.networks.iter().all(is_hash) {
            true => Ok(()),
            false => Err(Phrase::english(format!(
                "Use up to {MAX_NETWORKS} networks, as a flood's filter names them."
            ))),
        }
    }

    /// Whether it says something of an entry that no counter keeps track of.
    pub fn needs_a_scan(&self) -> bool {
        let Self {
            search,
            answer_text,
            alternatives,
            min_referrals,
            max_referrals,
            joined_until,
            domain,
            networks,
            joined_since,
            without_revoked,
            flood,
            without_step,
            status: _,
            labels: _,
            sort: _,
        } = self;
        search.is_some()
            || domain.is_some()
            || !networks.is_empty()
            || joined_since.is_some()
            || joined_until.is_some()
            || answer_text.is_some()
            || !alternatives.is_empty()
            || min_referrals.or(*max_referrals).is_some()
            || *without_revoked
            || flood.is_some()
            || without_step.is_some()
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

    fn allow(&mut self, label: Label) -> Result<(), Phrase> {
        if !self.alternatives.contains(&label) {
            self.alternatives.push(label);
        }
        match self.alternatives.len() <= MAX_ALTERNATIVES {
            true => Ok(()),
            false => {
                Err(Phrase::english(format!("Choose at most {MAX_ALTERNATIVES} alternatives.")))
            }
        }
    }

    /// What [`Filter::from_pairs`] reads back as the same filter.
    pub fn to_pairs(&self) -> Vec<(String, String)> {
        let pair = |name: &str, value: &dyn ToString| (name.to_owned(), value.to_string());
        (self.search.iter().map(|search| pair("search", search)))
            .chain(self.status.map(|status| pair("status", &status)))
            .chain(self.labels.iter().map(|label| pair(label.kind.into(), &label.name)))
            .chain(self.domain.iter().map(|domain| pair("domain", domain)))
            .chain((!self.networks.is_empty()).then(|| pair("network", &self.networks.join("."))))
            .chain(self.flood.iter().map(|flood| pair("flood", flood)))
            .chain(self.joined_since.map(|time| pair("since", &time)))
            .chain(self.joined_until.map(|time| pair("until", &time)))
            .chain(self.answer_text.iter().map(|text| pair("answerText", text)))
            .chain(self.alternatives.iter().map(|label| pair(label.kind.any_name(), &label.name)))
            .chain(self.min_referrals.map(|count| pair("minReferrals", &count)))
            .chain(self.max_referrals.map(|count| pair("maxReferrals", &count)))
            .chain((self.sort != Sort::default()).then(|| pair("sort", &self.sort)))
            .collect()
    }
}

/// A moment, or the start of a day in UTC.
pub fn parse_time(text: &str) -> Result<Time, Phrase> {
    let moment = text.parse::<jiff::Timestamp>().or_else(|_| format!("{text}T00:00:00Z").parse());
    let advice = |_| {
        Phrase::english("Use a day such as 2026-03-01, or a time such as 2026-03-01T14:05:00Z.")
    };
    Ok(Time::from_seconds(moment.map_err(advice)?.as_second()))
}

/// A moment, or the last second of a day in UTC.
fn parse_end(text: &str) -> Result<Time, Phrase> {
    parse_time(&format!("{text}T23:59:59Z")).or_else(|_| parse_time(text))
}

fn count(text: &str) -> Result<i64, Phrase> {
    let number = text.parse::<i32>().ok().filter(|number| *number >= 0);
    number
        .map(i64::from)
        .ok_or_else(|| Phrase::english("Use a whole number, from 0 to two billion."))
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
        let any_of = |labels: Vec<&Label>| {
            Vec::from_iter(labels.into_iter().map(Label::in_words)).join(" or ")
        };
        let labels =
            self.labels.iter().map(Label::in_words).chain(self.groups().into_iter().map(any_of));
        let answers = self.answer_text.iter().map(|text| format!("with “{text}” in an answer"));
        let referrals = match (self.min_referrals, self.max_referrals) {
            (Some(min), Some(max)) => Some(format!("with {min} to {max} referrals")),
            (Some(min), None) => Some(format!("with {min} or more referrals")),
            (None, Some(0)) => Some("with no referrals".into()),
            (None, Some(max)) => Some(format!("with {max} or fewer referrals")),
            (None, None) => None,
        };
        let search = self.search.iter().map(|search| format!("matching “{search}”"));
        let domain = self.domain.iter().map(|domain| format!("at {domain}"));
        let networks = match self.networks.len() {
            0 => None,
            1 => Some("from one network".into()),
            count => Some(format!("from {count} networks")),
        };
        let in_utc = |time: Time| time.to_string().replace('T', " ").replace('Z', " UTC");
        let since = self.joined_since.map(|time| format!("that joined since {}", in_utc(time)));
        let until = self.joined_until.map(|time| format!("that joined by {}", in_utc(time)));
        let clauses = search
            .chain(answers)
            .chain(labels)
            .chain(referrals)
            .chain(domain)
            .chain(networks)
            .chain(self.flood.iter().map(|_| "that came with the flood".into()))
            .chain(since)
            .chain(until)
            .collect::<Vec<_>>()
            .join(" and ");
        let entries = match self.status {
            Some(status) => format!("{status} entries {clauses}"),
            None if clauses.is_empty() => "all entries".into(),
            None => format!("entries {clauses}"),
        };
        f.write_str(entries.trim_end())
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
