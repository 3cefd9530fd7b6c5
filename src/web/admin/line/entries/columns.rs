//! The answers that the list shows as columns.

use serde_json::Value;

use super::answers::in_words;
use super::list_query;
use crate::console::Console;
use crate::paths::route;
use actions::products;
use domain::products::Settings;
use web::Answer;
use web::body::Form;
use web::extract::Segments;

/// How many columns are shown until the owner picks their own.
const USUAL_COLUMNS: usize = 2;
const MOST_CHARS_SHOWN: usize = 140;

pub struct Column<'a> {
    pub key: &'a str,
    pub heading: &'a str,
    pub is_shown: bool,
}

/// The columns to pick from: one for each question, and one for each answer that an import has
/// brought.
pub fn offered(settings: &Settings) -> Vec<Column<'_>> {
    let questions = settings.questions.iter().map(|question| (&question.key, &question.label));
    let imported = settings
        .imported_answers
        .iter()
        .filter(|key| settings.questions.iter().all(|it| it.key != **key));
    let is_shown = |index, key| {
        settings.answer_columns.as_ref().map_or(index < USUAL_COLUMNS, |keys| keys.contains(key))
    };
    let all = questions.chain(imported.map(|key| (key, key))).enumerate();
    all.map(|(index, (key, heading))| Column { key, heading, is_shown: is_shown(index, key) })
        .collect()
}

/// The start of each answer that is shown.
pub fn cells(columns: &[Column<'_>], answers: &str) -> Vec<String> {
    let answers: Value = serde_json::from_str(answers).unwrap_or_default();
    let cell = |column: &Column<'_>| {
        let text = answers.get(column.key).map(in_words).unwrap_or_default();
        match text.char_indices().nth(MOST_CHARS_SHOWN) {
            Some((end, _)) => format!("{}…", text[..end].trim_end()),
            None => text,
        }
    };
    columns.iter().filter(|column| column.is_shown).map(cell).collect()
}

pub async fn pick_columns(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    let pick = |settings: &mut Settings| {
        let picked =
            offered(settings).into_iter().filter(|column| form.holds("column", column.key));
        settings.answer_columns = Some(picked.map(|column| column.key.into()).collect());
    };
    products::change(&console.app, &console.actor(), &product.slug, pick).await?;
    console.done(
        &route(product.address(), list_query::same_page(&console)?),
        "The columns are saved, for everyone on the team.",
    )
}
