//! What entries can be filtered and counted by.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::device::Device;
use super::entry::{Entry, NO_ANSWERS};
use super::source::{DIRECT, Source, UTM_CAMPAIGN};
use crate::products::questions::{Question, QuestionKind};
use crate::text;
use i18n::{Language, Phrase};

const MAX_TAG_CHARS: usize = 50;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum LabelKind {
    Source,
    /// `key=choice`, or the key alone for a ticked box or any text.
    Answer,
    Tag,
    /// The credit for this entry's confirmation awaits review.
    Flag,
    Campaign,
    /// A language's tag.
    Language,
    Device,
}

impl LabelKind {
    /// Whether labels of this kind say how someone came, so that the funnel counts by them.
    pub fn is_of_origin(self) -> bool {
        match self {
            Self::Source | Self::Campaign | Self::Language | Self::Device => true,
            Self::Answer | Self::Tag | Self::Flag => false,
        }
    }
}

#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, row_derive::FromRow,
)]
pub struct Label {
    pub kind: LabelKind,
    pub name: String,
}

impl Label {
    pub fn new(kind: LabelKind, name: impl ToString) -> Self {
        Self { kind, name: name.to_string() }
    }

    pub fn tag(text: &str) -> Result<Self, Phrase> {
        match text::line(text, MAX_TAG_CHARS)?.to_lowercase() {
            tag if tag.is_empty() || tag.contains(',') => {
                Err(Phrase::english("Write one tag, without commas."))
            }
            tag => Ok(Self::new(LabelKind::Tag, tag)),
        }
    }

    pub fn answer(question: &Question, choice: Option<&str>) -> Self {
        let key = &question.key;
        Self::new(LabelKind::Answer, choice.map_or(key.clone(), |choice| format!("{key}={choice}")))
    }

    /// Folds only ASCII letters, as the SQL that labelled earlier entries did.
    pub fn campaign(name: &str) -> Self {
        Self { kind: LabelKind::Campaign, name: name.to_ascii_lowercase() }
    }

    /// Whether this is the source of those who have no other. It is never stored, which spares most
    /// joins and imports a row.
    pub fn is_direct(&self) -> bool {
        self.kind == LabelKind::Source && self.name == DIRECT
    }

    /// Its name as the console shows it.
    pub fn title(&self) -> String {
        let Self { kind, name } = self;
        let language = if *kind == LabelKind::Language { Language::find(name) } else { None };
        language.map_or_else(|| name.clone(), |it| it.say("language-name").to_string())
    }

    /// For an answer, its question's key.
    pub fn question(&self) -> Option<&str> {
        if self.kind == LabelKind::Answer { self.name.split('=').next() } else { None }
    }

    /// What it says of entries, such as `tagged “vip”`.
    pub fn in_words(&self) -> String {
        let Self { kind, name } = self;
        match kind {
            LabelKind::Source => format!("from “{name}”"),
            LabelKind::Answer => format!("that answered “{}”", name.replacen('=', ": ", 1)),
            LabelKind::Tag => format!("tagged “{name}”"),
            LabelKind::Flag => format!("flagged as {}", name.replace('_', " ")),
            LabelKind::Campaign => format!("from the campaign “{name}”"),
            LabelKind::Language => format!("who read {}", self.title()),
            LabelKind::Device => format!("who joined on a {name}"),
        }
    }

    /// How a visitor came: always a source, and then a campaign, a language and a device where
    /// they are known.
    pub fn of_visit(
        source: &Source,
        is_referred: bool,
        language: Option<&str>,
        device: Option<Device>,
    ) -> Vec<Self> {
        let mut labels = vec![Self { kind: LabelKind::Source, name: source.name(is_referred) }];
        labels.extend(source.get(UTM_CAMPAIGN).map(Self::campaign));
        labels.extend(language.map(|tag| Self::new(LabelKind::Language, tag)));
        labels.extend(device.map(|device| Self::new(LabelKind::Device, device)));
        labels
    }

    /// The labels of the visit on which an entry joined.
    pub fn of_origin(Entry { person, referred_by, .. }: &Entry) -> Vec<Self> {
        let source = person.source.as_deref().and_then(|json| serde_json::from_str(json).ok());
        let language = person.locale.as_deref();
        Self::of_visit(&source.unwrap_or_default(), referred_by.is_some(), language, person.device)
    }

    /// The labels that follow from how an entry joined. Free text never becomes one.
    pub fn of_new_entry(entry: &Entry, answers: &str, questions: &[Question]) -> Vec<Self> {
        let mut labels = Self::of_origin(entry);
        labels.retain(|label| !label.is_direct());
        if questions.is_empty() || answers == NO_ANSWERS {
            return labels;
        }
        let answers = serde_json::from_str::<Value>(answers).unwrap_or_default();
        for question in questions {
            let answer = &answers[&question.key];
            let given = answer.as_array().map_or(std::slice::from_ref(answer), Vec::as_slice);
            let chosen =
                question.choices.iter().filter(|choice| given.iter().any(|item| item == *choice));
            labels.extend(chosen.map(|choice| Self::answer(question, Some(choice))));
            let answered = match question.kind {
                QuestionKind::TickBox => *answer == true,
                QuestionKind::ShortText | QuestionKind::LongText => answer.is_string(),
                QuestionKind::OneChoice | QuestionKind::SeveralChoices => false,
            };
            labels.extend(answered.then(|| Self::answer(question, None)));
        }
        labels
    }
}
