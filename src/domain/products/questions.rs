//! The owner's questions, and the one check that answers pass, from the form or the API.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::field_error::FieldError;
use crate::text;
use i18n::Phrase;

pub const MAX_QUESTIONS: usize = 30;
pub const MAX_CHOICES: usize = 300;
pub const MAX_LABEL_CHARS: usize = 300;
pub const MAX_SHORT_ANSWER_CHARS: usize = 500;
pub const MAX_LONG_ANSWER_CHARS: usize = 5000;
/// All of one person's answers together, as JSON.
pub const MAX_ANSWERS_BYTES: usize = 64 * 1024;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum QuestionKind {
    ShortText,
    LongText,
    OneChoice,
    SeveralChoices,
    TickBox,
}

impl QuestionKind {
    pub fn has_choices(self) -> bool {
        matches!(self, Self::OneChoice | Self::SeveralChoices)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Question {
    /// The name of its form field, and of its member in `answers`.
    #[serde(default)]
    pub key: String,
    pub label: String,
    pub kind: QuestionKind,
    #[serde(default)]
    pub required: bool,
    #[serde(default)]
    pub choices: Vec<String>,
}

/// The answers as they are stored, without members that no question asks for.
pub fn check_answers(questions: &[Question], given: &Value) -> Result<Value, Vec<FieldError>> {
    if !given.is_object() && !given.is_null() {
        return Err(vec![FieldError::new("answers", Phrase::new("answers-not-object"))]);
    }
    let mut answers = Map::new();
    let mut errors = Vec::new();
    for question in questions {
        match question.check(given.get(&question.key).unwrap_or(&Value::Null)) {
            Ok(Value::Null) => {}
            Ok(answer) => {
                answers.insert(question.key.clone(), answer);
            }
            Err(message) => errors.push(FieldError::new(&question.key, message)),
        }
    }
    if errors.is_empty() { Ok(answers.into()) } else { Err(errors) }
}

/// An answer as one cell of a spreadsheet.
pub fn answer_as_text(answer: &Value) -> String {
    match answer {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(answer_as_text).collect::<Vec<_>>().join("; "),
        other => other.to_string(),
    }
}

impl Question {
    /// The reverse of [`answer_as_text`]. A cell that does not fit the question is kept as text.
    pub fn answer_from_cell(&self, cell: &str) -> Value {
        let split = |separator| cell.split(separator).collect::<Value>();
        let readings = [cell.into(), split(';'), split(',')];
        readings.iter().find_map(|given| self.check(given).ok()).unwrap_or_else(|| cell.into())
    }

    /// The answer in its stored form, or null for none.
    fn check(&self, given: &Value) -> Result<Value, Phrase> {
        let answer: Value = match (self.kind, given) {
            (QuestionKind::TickBox, _) => is_ticked(given)?.into(),
            (_, Value::Null) => Value::Null,
            (QuestionKind::ShortText, _) => {
                text::line(&as_text(given)?, MAX_SHORT_ANSWER_CHARS)?.into()
            }
            (QuestionKind::LongText, _) => {
                text::paragraphs(&as_text(given)?, MAX_LONG_ANSWER_CHARS)?.into()
            }
            (QuestionKind::OneChoice, _) => self.choice(given)?.into(),
            (QuestionKind::SeveralChoices, _) => {
                let items = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
                let picked: Vec<_> =
                    items.iter().map(|item| self.choice(item)).collect::<Result<_, _>>()?;
                let in_order = self.choices.iter().map(String::as_str);
                in_order.filter(|choice| picked.contains(&Some(choice))).collect()
            }
        };
        let blank =
            answer.is_null() || answer == "" || answer.as_array().is_some_and(Vec::is_empty);
        if self.required && answer == false {
            return Err(Phrase::new("answer-must-tick"));
        }
        if self.required && blank {
            return Err(Phrase::new("answer-required"));
        }
        Ok(if blank { Value::Null } else { answer })
    }

    /// The choice that `given` names, in the owner's spelling.
    fn choice(&self, given: &Value) -> Result<Option<&str>, Phrase> {
        let given = as_text(given)?.trim().to_lowercase();
        if given.is_empty() {
            return Ok(None);
        }
        match self.choices.iter().find(|choice| choice.to_lowercase() == given) {
            Some(choice) => Ok(Some(choice)),
            None => Err(Phrase::new("answer-unknown-choice")),
        }
    }
}

fn as_text(given: &Value) -> Result<String, Phrase> {
    match given {
        Value::String(text) => Ok(text.clone()),
        Value::Number(number) => Ok(number.to_string()),
        _ => Err(Phrase::new("answer-not-text")),
    }
}

/// Takes JSON's booleans, and the words that forms send for a ticked box.
fn is_ticked(given: &Value) -> Result<bool, Phrase> {
    match given {
        Value::Null => Ok(false),
        Value::Bool(ticked) => Ok(*ticked),
        _ => match as_text(given).map(|text| text.trim().to_lowercase()).as_deref() {
            Ok("on" | "yes" | "true" | "1") => Ok(true),
            Ok("off" | "no" | "false" | "0" | "") => Ok(false),
            _ => Err(Phrase::new("answer-not-boolean")),
        },
    }
}
