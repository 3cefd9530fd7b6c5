//! The parts of a page below its hero.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use utoipa::ToSchema;

use super::icon::Icon;
use super::picture::PictureId;
use crate::field_error::FieldError;
use crate::line::filter::parse_time;
use crate::products::{MAX_DESCRIPTION_CHARS, MAX_URL_CHARS, Settings};
use crate::{markdown, text};
use clock::Time;
use i18n::Phrase;

pub const MAX_SECTIONS: usize = 16;
pub const MAX_ITEMS: usize = 12;
const MAX_TITLE_CHARS: usize = 200;
const MAX_ITEM_CHARS: usize = 2000;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantArray,
    ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SectionKind {
    Features,
    Pictures,
    Quotes,
    Questions,
    Rewards,
    Countdown,
    Waiting,
    Text,
    /// The product's description.
    About,
    Footer,
}

impl SectionKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Features => "Features",
            Self::Pictures => "Pictures",
            Self::Quotes => "Quotes",
            Self::Questions => "Questions and answers",
            Self::Rewards => "Rewards",
            Self::Countdown => "Countdown",
            Self::Waiting => "How many are waiting",
            Self::Text => "Text",
            Self::About => "Description",
            Self::Footer => "Footer",
        }
    }

    pub fn is_single(self) -> bool {
        matches!(self, Self::About | Self::Rewards | Self::Waiting | Self::Footer)
    }

    pub fn has_items(self) -> bool {
        matches!(
            self,
            Self::Features | Self::Pictures | Self::Quotes | Self::Questions | Self::Footer
        )
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Section {
    pub kind: SectionKind,
    #[serde(default)]
    pub hidden: bool,
    #[serde(default)]
    pub title: String,
    /// Markdown, below the title.
    #[serde(default)]
    pub text: String,
    /// When a countdown ends, in RFC 3339.
    #[serde(default)]
    pub at: String,
    /// Features and questions that have none show ours, in the visitor's language.
    #[serde(default)]
    pub items: Vec<Item>,
}

/// A feature, a picture, a quote, a question or a link.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[schema(as = SectionItem)]
pub struct Item {
    /// A feature's name, a caption, who is quoted, a question, or a link's words.
    pub title: String,
    /// Markdown.
    pub text: String,
    pub url: String,
    pub icon: Option<Icon>,
    #[schema(value_type = Option<String>)]
    pub picture: Option<PictureId>,
}

impl Item {
    pub fn is_empty(&self) -> bool {
        [&self.title, &self.text, &self.url].iter().all(|text| text.trim().is_empty())
            && self.picture.is_none()
    }
}

/// How forms and refusals name a section's field, or that of one of its items.
pub fn field_name(section: usize, item: Option<usize>, name: &str) -> String {
    match item {
        Some(item) => format!("sections.{section}.items.{item}.{name}"),
        None => format!("sections.{section}.{name}"),
    }
}

impl Section {
    pub fn new(kind: SectionKind) -> Self {
        Self {
            kind,
            hidden: false,
            title: String::new(),
            text: String::new(),
            at: String::new(),
            items: Vec::new(),
        }
    }

    pub fn ends_at(&self) -> Option<Time> {
        parse_time(&self.at).ok()
    }

    /// Why visitors do not see it, if they do not.
    pub fn why_unseen(&self, settings: &Settings, waiting: i64, now: Time) -> Option<&'static str> {
        use SectionKind::*;
        let is_ours = self.items.is_empty() && matches!(self.kind, Features | Questions);
        Some(match self.kind {
            _ if self.hidden => "Hidden",
            About if settings.description.is_empty() => "Empty",
            About if settings.description_is_tagline() => "Shown as the tagline",
            Text if self.text.is_empty() => "Empty",
            Pictures | Quotes if self.items.is_empty() => "Empty",
            Footer if self.items.is_empty() && self.text.is_empty() => "Empty",
            Rewards if settings.rewards.is_empty() => "No rewards yet",
            Rewards if !settings.referrals => "Referrals are off",
            _ if !settings.open && (is_ours || self.kind == Rewards) => "The list is closed",
            Countdown if self.at.is_empty() => "No date yet",
            Countdown if self.ends_at() <= Some(now) => "Its time has passed",
            Waiting if waiting == 0 => "Nobody is waiting yet",
            _ => return None,
        })
    }

    /// Each field that holds Markdown, by name.
    pub fn markdown(&self, index: usize) -> impl Iterator<Item = (String, &str)> {
        let items = self.items.iter().enumerate().map(|(item, it)| (Some(item), &it.text));
        [(None, &self.text)]
            .into_iter()
            .chain(items)
            .map(move |(item, text)| (field_name(index, item, "text"), text.as_str()))
    }

    pub(super) fn tidy(&mut self, index: usize) -> Vec<FieldError> {
        let kind = self.kind;
        self.items.retain(|item| !item.is_empty() && kind.has_items());
        if self.items.len() > MAX_ITEMS {
            let advice = Phrase::english(format!("A section holds at most {MAX_ITEMS} items."));
            return vec![FieldError::new(&field_name(index, None, "title"), advice)];
        }
        let mut errors = Vec::new();
        let mut refuse = |item, name, advice: Phrase| {
            errors.push(FieldError::new(&field_name(index, item, name), advice));
        };
        match text::line(&self.title, MAX_TITLE_CHARS) {
            Ok(title) => self.title = title,
            Err(advice) => refuse(None, "title", advice),
        }
        match text::paragraphs(&self.text, MAX_DESCRIPTION_CHARS) {
            Ok(text) => self.text = text,
            Err(advice) => refuse(None, "text", advice),
        }
        if self.at.trim().is_empty() {
            self.at.clear();
        } else {
            match parse_time(self.at.trim()) {
                Ok(time) => self.at = time.to_string(),
                Err(advice) => refuse(None, "at", advice),
            }
        }
        for (number, item) in self.items.iter_mut().enumerate() {
            for (name, advice) in item.tidy(kind) {
                refuse(Some(number), name, advice);
            }
        }
        errors
    }
}

impl Item {
    /// Trims the item's texts, and gives the name of each wrong field with advice on it.
    fn tidy(&mut self, kind: SectionKind) -> Vec<(&'static str, Phrase)> {
        use SectionKind::*;
        let mut errors = Vec::new();
        match text::line(&self.title, MAX_TITLE_CHARS) {
            Ok(title) => self.title = title,
            Err(advice) => errors.push(("title", advice)),
        }
        match text::paragraphs(&self.text, MAX_ITEM_CHARS) {
            Ok(text) => self.text = text,
            Err(advice) => errors.push(("text", advice)),
        }
        match text::line(&self.url, MAX_URL_CHARS) {
            Ok(url) => self.url = url,
            Err(advice) => errors.push(("url", advice)),
        }
        let (field, advice) = match kind {
            Pictures if self.picture.is_none() => {
                ("picture", "Choose a picture, or empty its caption.")
            }
            Features | Questions | Footer if self.title.is_empty() => {
                ("title", "This cannot be empty.")
            }
            Quotes | Questions if self.text.is_empty() => ("text", "This cannot be empty."),
            Footer if markdown::link_target(&self.url).is_none() => {
                ("url", "Use a web or mail address, such as example.com/about.")
            }
            _ => return errors,
        };
        errors.push((field, Phrase::english(advice)));
        errors
    }
}
