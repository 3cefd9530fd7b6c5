//! The questions, as the fields of their cards send them.

use domain::products::questions::{MAX_QUESTIONS, Question, QuestionKind};
use web::fields::Fields;

/// Questions are numbered from 1, and `up` names one that is to change places with the one above.
pub fn read_all(form: &Fields) -> Vec<Question> {
    let mut numbers: Vec<usize> = (1..=MAX_QUESTIONS + 1).collect();
    if let Ok(number) = form.get("up").parse::<usize>()
        && (2..=numbers.len()).contains(&number)
    {
        numbers.swap(number - 2, number - 1);
    }
    numbers
        .into_iter()
        .map(|number| read_one(form, number))
        .filter(|question| {
            !(question.label.is_empty() && question.key.is_empty() && question.choices.is_empty())
        })
        .collect()
}

pub fn read_one(form: &Fields, number: usize) -> Question {
    let field = |name| form.get(&format!("{name}_{number}")).trim();
    Question {
        key: field("key").into(),
        label: field("label").into(),
        kind: field("kind").parse().unwrap_or(QuestionKind::ShortText),
        required: !field("required").is_empty(),
        choices: field("choices").lines().map(String::from).collect(),
    }
}
