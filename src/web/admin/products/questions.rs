//! The questions on a product's join form.

use askama::Template;
use serde_json::json;
use strum::VariantArray;

use crate::edit::{Edit, STAMP};
use crate::paths::route;
use crate::{Console, question};
use actions::products;
use app::Error;
use domain::products::questions::{MAX_QUESTIONS, Question, QuestionKind};
use domain::products::{Product, Settings};
use i18n::Phrase;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

const QUESTIONS: &str = "questions";

#[derive(Template)]
#[template(path = "admin/products/questions.html")]
struct Questions<'a> {
    console: &'a Console,
    product: &'a Product,
    /// The list ends with a blank question, for adding one.
    questions: Vec<Question>,
}

fn kind_name(kind: &QuestionKind) -> &'static str {
    match kind {
        QuestionKind::ShortText => "Short text",
        QuestionKind::LongText => "Long text",
        QuestionKind::OneChoice => "One choice",
        QuestionKind::SeveralChoices => "Several choices",
        QuestionKind::TickBox => "Tick box",
    }
}

/// Puts all questions in one field, since they are moved and removed as well as changed.
fn as_field(questions: &[Question]) -> Fields {
    Fields::from_iter([(QUESTIONS, json!(questions).to_string())])
}

fn render(console: Console, product: &Product, mut questions: Vec<Question>) -> Answer {
    let console = &console.editing(&as_field(&product.settings.questions));
    questions.push(read_one(&Fields::default(), 0));
    console.answer(&Questions { console, product, questions })
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    render(console, product, product.settings.questions.clone())
}

/// "Remove" saves the page first, so that nothing typed on it is lost while it asks.
pub async fn save(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let questions = read_all(&form);
    let stored = &product.settings.questions;
    let mut sent = as_field(&questions);
    sent.push(STAMP, form.get(STAMP));
    let edit = Edit::new(&sent, &as_field(stored));
    let saved = async {
        let merged = edit.checked().map_err(|_| changed_elsewhere(stored))?.get(QUESTIONS);
        let merged = serde_json::from_str(merged).map_err(Error::fault)?;
        products::change(&console.app, &console.actor(), &product.slug, |it| it.questions = merged)
            .await
    };
    if let Err(error) = saved.await {
        return render(edit.refused(console, error), product, questions);
    }
    if let Ok(number) = form.get("remove").parse() {
        let key = Fields::from_iter([("key", read_one(&form, number).key)]);
        return console.redirect_with(&route(&product.slug, "/questions/remove"), &key);
    }
    console.done(&route(&product.slug, "/questions"), &edit.notice("Saved."))
}

fn changed_elsewhere(stored: &[Question]) -> Error {
    let labels: Vec<_> = stored.iter().map(|question| format!("“{}”", question.label)).collect();
    let now = if labels.is_empty() { "none".into() } else { labels.join(", ") };
    let message = format!(
        "The questions were changed elsewhere since you opened the page, and are now: {now}. Save \
         again to replace them with those below."
    );
    Error::invalid(QUESTIONS, Phrase::english(message))
}

pub async fn ask_to_remove(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = console.product(&slug).await?;
    let page = &route(&product.slug, "/questions");
    let key = console.query.get("key");
    let Some(asked) = product.settings.questions.iter().find(|it| it.key == key) else {
        return console.redirect(page);
    };
    let question = question::Question {
        title: format!("Remove “{}”?", asked.label),
        consequence: "It is no longer asked, and leaves the dashboard. The answers so far stay \
            with each entry."
            .into(),
        button: "Remove the question",
        action: &format!("{page}/remove"),
        form: &Fields::from_iter([("key", key)]),
        back: page,
    };
    question.ask(&console)
}

pub async fn remove(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let slug = console.product(&slug).await?.slug;
    let remove =
        |settings: &mut Settings| settings.questions.retain(|it| it.key != form.get("key"));
    products::change(&console.app, &console.actor(), &slug, remove).await?;
    console.done(&route(&slug, "/questions"), "The question is removed.")
}

/// Questions are numbered from 1, and `up` names one that is to change places with the one above.
fn read_all(form: &Fields) -> Vec<Question> {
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

fn read_one(form: &Fields, number: usize) -> Question {
    let field = |name| form.get(&format!("{name}_{number}")).trim();
    Question {
        key: field("key").into(),
        label: field("label").into(),
        kind: field("kind").parse().unwrap_or(QuestionKind::ShortText),
        required: !field("required").is_empty(),
        choices: field("choices").lines().map(String::from).collect(),
    }
}
