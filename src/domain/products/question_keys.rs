//! Field names for questions that were given none.

use std::collections::HashSet;

use deunicode::deunicode;

use super::form_fields;
use super::questions::Question;

pub const MAX_KEY_BYTES: usize = 40;

/// Gives a key to each question that has none. A question keeps the key that its wording had
/// `before`. A new question never gets a key that is `answered`, or it would take over the answers
/// to a question that was removed.
pub fn fill<'a>(
    questions: &mut [Question],
    before: &[Question],
    answered: impl IntoIterator<Item = &'a str>,
) {
    let mut taken: HashSet<_> = questions.iter().map(|it| it.key.trim().to_owned()).collect();
    for question in questions.iter_mut().filter(|it| it.key.trim().is_empty()) {
        let same = before
            .iter()
            .find(|old| old.label == question.label.trim() && !taken.contains(&old.key));
        question.key = same.map(|old| old.key.clone()).unwrap_or_default();
        taken.insert(question.key.clone());
    }
    taken.extend(answered.into_iter().map(String::from));
    for (index, question) in questions.iter_mut().enumerate().filter(|(_, it)| it.key.is_empty()) {
        let numbered = (index + 1..).map(|number| format!("question_{number}"));
        let mut candidates = std::iter::once(from_wording(&question.label)).chain(numbered);
        let is_free = |key: &String| {
            !key.is_empty() && !taken.contains(key) && !form_fields::is_reserved(key)
        };
        question.key = candidates.find(is_free).unwrap_or_default();
        taken.insert(question.key.clone());
    }
}

/// "What is your role?" becomes `what_is_your_role`.
fn from_wording(label: &str) -> String {
    let label = deunicode(label).to_ascii_lowercase();
    let words = label.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").chars().take(MAX_KEY_BYTES).collect()
}
