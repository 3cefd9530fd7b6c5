//! What entries can be filtered and counted by.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::entry::{Entry, NO_ANSWERS};
use super::source::REFERRER;
use crate::products::questions::{Question, QuestionKind};
use crate::text;
use i18n::Phrase;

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
        }
    }

    /// The labels that follow from how an entry joined. Free text never becomes one.
    pub fn of_new_entry(entry: &Entry, answers: &str, questions: &[Question]) -> Vec<Self> {
        let parse = |json: &str| serde_json::from_str::<Value>(json).unwrap_or_default();
        let source = entry.person.source.as_deref().map(parse).unwrap_or_default();
        let source = source["utm_source"].as_str().or(source[REFERRER].as_str());
        let mut labels =
            Vec::from_iter(source.map(|name| Self::new(LabelKind::Source, name.to_lowercase())));
        if questions.is_empty() || answers == NO_ANSWERS {
            return labels;
        }
        let answers = parse(answers);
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
