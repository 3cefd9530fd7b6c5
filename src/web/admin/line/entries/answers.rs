//! An entry's answers, which are stored as JSON, in words for the console.

use serde_json::Value;

use domain::products::Product;

/// Pairs each answer with its label. Answers to the current questions come first, under the
/// questions' wording.
pub fn labelled(product: &Product, json: &str) -> Vec<(String, String)> {
    let questions = &product.settings.questions;
    let place = |key: &str| questions.iter().position(|question| question.key == key);
    let mut answers = members(json);
    answers.sort_by_key(|(key, _)| place(key).unwrap_or(usize::MAX));
    for (name, _) in &mut answers {
        if let Some(question) = questions.iter().find(|question| question.key == *name) {
            name.clone_from(&question.label);
        }
    }
    answers
}

/// Lists the names and values in the stored answers. A product without questions keeps any JSON,
/// which need not be an object.
pub fn members(json: &str) -> Vec<(String, String)> {
    match serde_json::from_str(json).unwrap_or_else(|_| json.into()) {
        Value::Object(members) => {
            members.into_iter().map(|(name, value)| (name, in_words(&value))).collect()
        }
        Value::Null => Vec::new(),
        other => vec![("Given".into(), in_words(&other))],
    }
}

pub fn in_words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Bool(ticked) => if *ticked { "Yes" } else { "No" }.into(),
        Value::Array(items) => items.iter().map(in_words).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
