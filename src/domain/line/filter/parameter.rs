//! A filter as named values, which is how links, forms and the management API all give one.

use serde::Deserialize;
use strum::VariantArray;

use super::{Filter, MAX_NETWORKS, values};
use crate::field_error::FieldError;
use crate::line::device::Device;
use crate::line::label::{Label, LabelKind};
use crate::line::life::Status;
use crate::line::paging::Sort;
use crate::referrals::credit::Flag;
use i18n::{Language, Phrase};

const MAX_LABELS: usize = 10;
const MAX_ALTERNATIVES: usize = 50;

/// The order is given beside the conditions in a query, but is no part of a filter in JSON.
const SORT: &str = "sort";

/// All networks share one value, since a URL can have only so many parameters.
pub const NETWORK_SEPARATOR: &str = ".";

/// The public name of a condition. A variant's doc comment is its description in the OpenAPI
/// document.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Deserialize,
    strum::EnumMessage,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(field_identifier, rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum Parameter {
    /// An address, a part of one, or a referral code.
    Search,
    Status,
    /// A `utm_source` or a site, or else `referral` or `direct`.
    Source,
    /// A `utm_campaign`.
    Campaign,
    /// The tag of the language that they joined in, such as `de`.
    Language,
    /// `phone`, `tablet` or `desktop`.
    Device,
    /// Like `role=CTO`, or a field name alone for a ticked box or any text.
    Answer,
    Tag,
    /// `burst`, `shared_network`, `shared_domain`, `numbered`, `throwaway` or `disputed`.
    Flag,
    /// The address is at this domain, or below it.
    Domain,
    /// Any of these networks, as a flood's filter names them.
    Network,
    /// The joins of one flood, as its filter names them.
    Flood,
    /// Joined at this time or later, such as `2026-03-01` or `2026-03-01T14:05:00Z`.
    Since,
    /// Joined at this time or earlier. A day counts whole.
    Until,
    /// Words in any of the answers.
    AnswerText,
    /// Like `answer`, but any one of those given for a question will do.
    AnyAnswer,
    AnySource,
    AnyTag,
    MinReferrals,
    MaxReferrals,
}

/// The type that a parameter has in JSON and in the OpenAPI document.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ValueKind {
    Text,
    Texts,
    Count,
    Status,
}

impl Parameter {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn value_kind(self) -> ValueKind {
        match self {
            Self::Search
            | Self::Domain
            | Self::Flood
            | Self::Since
            | Self::Until
            | Self::AnswerText => ValueKind::Text,
            Self::Source
            | Self::Campaign
            | Self::Language
            | Self::Device
            | Self::Answer
            | Self::Tag
            | Self::Flag
            | Self::Network
            | Self::AnyAnswer
            | Self::AnySource
            | Self::AnyTag => ValueKind::Texts,
            Self::MinReferrals | Self::MaxReferrals => ValueKind::Count,
            Self::Status => ValueKind::Status,
        }
    }

    fn for_label(kind: LabelKind) -> Self {
        match kind {
            LabelKind::Source => Self::Source,
            LabelKind::Answer => Self::Answer,
            LabelKind::Tag => Self::Tag,
            LabelKind::Flag => Self::Flag,
            LabelKind::Campaign => Self::Campaign,
            LabelKind::Language => Self::Language,
            LabelKind::Device => Self::Device,
        }
    }

    fn for_alternative(kind: LabelKind) -> Self {
        match kind {
            LabelKind::Source => Self::AnySource,
            LabelKind::Answer => Self::AnyAnswer,
            LabelKind::Tag => Self::AnyTag,
            // No parameter makes these alternatives.
            LabelKind::Flag | LabelKind::Campaign | LabelKind::Language | LabelKind::Device => {
                Self::for_label(kind)
            }
        }
    }
}

impl Filter {
    /// Sets the condition that a parameter names.
    fn set(&mut self, parameter: Parameter, value: &str) -> Result<(), Phrase> {
        match parameter {
            Parameter::Search => self.search = Some(values::line(value)?),
            Parameter::Status => self.status = Some(values::one_of(value)?),
            Parameter::Source => self.add_label(LabelKind::Source, values::lower_case(value)?)?,
            Parameter::Campaign => {
                let Label { kind, name } = Label::campaign(&values::line(value)?);
                self.add_label(kind, name)?;
            }
            Parameter::Language => {
                let advice = || Phrase::english("Use the tag of one of our languages, such as de.");
                let language = Language::find(&values::line(value)?).ok_or_else(advice)?;
                self.add_label(LabelKind::Language, language.tag().into())?;
            }
            Parameter::Device => {
                let device: Device = values::one_of(&values::lower_case(value)?)?;
                self.add_label(LabelKind::Device, device.to_string())?;
            }
            Parameter::Answer => self.add_label(LabelKind::Answer, values::line(value)?)?,
            Parameter::Tag => self.add_label(LabelKind::Tag, values::lower_case(value)?)?,
            Parameter::Flag => {
                let flag: Flag = values::one_of(&values::lower_case(value)?)?;
                self.add_label(LabelKind::Flag, flag.to_string())?;
            }
            Parameter::Domain => self.domain = Some(values::domain(value)?),
            Parameter::Network => self.add_networks(value)?,
            Parameter::Flood => self.flood = Some(values::flood(value)?),
            Parameter::Since => self.joined_since = Some(values::first_moment(value)?),
            Parameter::Until => self.joined_until = Some(values::last_moment(value)?),
            Parameter::AnswerText => self.answer_text = Some(values::line(value)?),
            Parameter::AnyAnswer => {
                self.add_alternative(LabelKind::Answer, values::line(value)?)?
            }
            Parameter::AnySource => {
                self.add_alternative(LabelKind::Source, values::lower_case(value)?)?
            }
            Parameter::AnyTag => {
                self.add_alternative(LabelKind::Tag, values::lower_case(value)?)?
            }
            Parameter::MinReferrals => self.min_referrals = Some(values::count(value)?),
            Parameter::MaxReferrals => self.max_referrals = Some(values::count(value)?),
        }
        Ok(())
    }

    /// The conditions that are set, as the parameters that would set them again.
    pub fn parameters(&self) -> Vec<(Parameter, String)> {
        let Self {
            search,
            answer_text,
            status,
            labels,
            alternatives,
            min_referrals,
            max_referrals,
            domain,
            networks,
            flood,
            joined_since,
            joined_until,
            sort: _,
            without_revoked: _,
            without_step: _,
        } = self;
        let mut given = Vec::new();
        let mut add = |parameter: Parameter, value: Option<String>| {
            if let Some(value) = value {
                given.push((parameter, value));
            }
        };
        add(Parameter::Search, search.clone());
        add(Parameter::Status, status.map(|status| status.to_string()));
        for label in labels {
            add(Parameter::for_label(label.kind), Some(label.name.clone()));
        }
        add(Parameter::Domain, domain.clone());
        if !networks.is_empty() {
            add(Parameter::Network, Some(networks.join(NETWORK_SEPARATOR)));
        }
        add(Parameter::Flood, flood.as_ref().map(|flood| flood.to_string()));
        add(Parameter::Since, joined_since.map(|time| time.to_string()));
        add(Parameter::Until, joined_until.map(|time| time.to_string()));
        add(Parameter::AnswerText, answer_text.clone());
        for label in alternatives {
            add(Parameter::for_alternative(label.kind), Some(label.name.clone()));
        }
        add(Parameter::MinReferrals, min_referrals.map(|count| count.to_string()));
        add(Parameter::MaxReferrals, max_referrals.map(|count| count.to_string()));
        given
    }

    /// Every name that [`Filter::from_pairs`] reads.
    pub fn names() -> Vec<&'static str> {
        let mut names: Vec<_> = Parameter::VARIANTS.iter().copied().map(Parameter::name).collect();
        names.push(SORT);
        names
    }

    /// Reads a query or a form, and skips other names and empty values. A bad value is refused,
    /// since leaving it out would widen the filter, and with it a mailing.
    pub fn from_pairs(pairs: &[(String, String)]) -> Result<Self, Vec<FieldError>> {
        let mut filter = Self::default();
        for (name, value) in pairs {
            if value.trim().is_empty() {
                continue;
            }
            let refused = |problem: Phrase| vec![FieldError::new(name, problem)];
            if name == SORT {
                filter.sort = values::one_of(value).map_err(refused)?;
            } else if let Ok(parameter) = name.parse() {
                filter.set(parameter, value).map_err(refused)?;
            }
        }
        // Only those who are waiting have a rank.
        if filter.sort == Sort::Rank {
            match filter.status {
                None | Some(Status::Confirmed) => filter.status = Some(Status::Confirmed),
                Some(_) => filter.sort = Sort::Oldest,
            }
        }
        Ok(filter)
    }

    /// What [`Filter::from_pairs`] reads back as the same filter.
    pub fn to_pairs(&self) -> Vec<(String, String)> {
        let mut pairs = Vec::new();
        for (parameter, value) in self.parameters() {
            pairs.push((parameter.name().to_owned(), value));
        }
        if self.sort != Sort::default() {
            pairs.push((SORT.to_owned(), self.sort.to_string()));
        }
        pairs
    }

    fn add_label(&mut self, kind: LabelKind, name: String) -> Result<(), Phrase> {
        let label = Label { kind, name };
        if !self.labels.contains(&label) {
            self.labels.push(label);
        }
        if self.labels.len() > MAX_LABELS {
            let limit = format!("Filter by at most {MAX_LABELS} sources, answers, tags and flags.");
            return Err(Phrase::english(limit));
        }
        Ok(())
    }

    fn add_alternative(&mut self, kind: LabelKind, name: String) -> Result<(), Phrase> {
        let label = Label { kind, name };
        if !self.alternatives.contains(&label) {
            self.alternatives.push(label);
        }
        if self.alternatives.len() > MAX_ALTERNATIVES {
            let limit = format!("Choose at most {MAX_ALTERNATIVES} alternatives.");
            return Err(Phrase::english(limit));
        }
        Ok(())
    }

    fn add_networks(&mut self, hashes: &str) -> Result<(), Phrase> {
        for hash in hashes.trim().split(NETWORK_SEPARATOR) {
            if self.networks.len() >= MAX_NETWORKS || !values::is_hash(hash) {
                let advice =
                    format!("Use up to {MAX_NETWORKS} networks, as a flood's filter names them.");
                return Err(Phrase::english(advice));
            }
            self.networks.push(hash.to_owned());
        }
        Ok(())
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
            "waiting people matching “ann” and tagged “vip” and that answered “role: CTO”"
        );
        assert_eq!(
            filter.discreet(),
            "waiting people matching “…” and tagged “…” and that answered “…”"
        );
        assert_eq!(read("").unwrap().to_string(), "everyone");
    }

    #[test]
    fn a_bad_value_is_refused_rather_than_left_out() {
        assert_eq!(read("status=waiting").unwrap_err()[0].field, "status");
        assert_eq!(read("flag=bursts").unwrap_err()[0].field, "flag");
        assert_eq!(read("device=watch").unwrap_err()[0].field, "device");
        assert_eq!(read("language=tlh").unwrap_err()[0].field, "language");
        let tags: String = (0..=MAX_LABELS).map(|number| format!("tag={number}&")).collect();
        assert_eq!(read(&tags).unwrap_err()[0].field, "tag");
    }

    #[test]
    fn each_parameter_is_written_back_under_the_name_that_set_it() {
        let id = crate::id::Id::MIN;
        for &parameter in Parameter::VARIANTS {
            let value = match parameter {
                Parameter::Status => "left".to_owned(),
                Parameter::Flag => "burst".to_owned(),
                Parameter::Language => "de".to_owned(),
                Parameter::Device => "phone".to_owned(),
                Parameter::Network => "a".repeat(32),
                Parameter::Flood => format!("{id}-{id}"),
                Parameter::Since | Parameter::Until => "2026-03-01T14:05:00Z".to_owned(),
                _ if parameter.value_kind() == ValueKind::Count => "7".to_owned(),
                _ => "example.com".to_owned(),
            };
            let filter = read(&format!("{}={value}", parameter.name())).unwrap();
            assert_eq!(filter.parameters(), [(parameter, value)]);
        }
    }
}
