//! The questions on a product's join form.

use askama::Template;
use strum::VariantArray;

use crate::actions::products::{self, LogoChange};
use crate::domain::product::{Product, Settings};
use crate::domain::questions::{MAX_QUESTIONS, Question, QuestionKind};
use crate::web::Answer;
use crate::web::admin::Console;
use crate::web::extract::Segments;
use crate::web::fields::{Fields, Form};

#[derive(Template)]
#[template(path = "admin/questions.html")]
struct Questions<'a> {
    console: &'a Console,
    product: &'a Product,
    /// Ends with a blank one, for adding a question.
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

fn render(console: &Console, product: &Product, mut questions: Vec<Question>) -> Answer {
    questions.push(read_one(&Fields::default(), 0));
    console.answer(&Questions { console, product, questions })
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    render(&console, product, product.settings.questions.clone())
}

pub async fn save(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let questions = read_all(&form);
    let edit = |settings: &mut Settings| {
        settings.questions = questions.clone();
        Vec::new()
    };
    match products::update(&console.app, &console.actor(), &product.slug, LogoChange::Keep, edit)
        .await
    {
        Ok(_) => console.done(&format!("/products/{}/questions", product.slug), "Saved."),
        Err(error) => render(&console.refusing(form, error), product, questions),
    }
}

/// Questions are numbered from 1, and `up` names one that is to change places with the one above.
fn read_all(form: &Fields) -> Vec<Question> {
    let mut numbers: Vec<usize> = (1..=MAX_QUESTIONS + 1).collect();
    if let Some(number) =
        form.get("up").parse().ok().filter(|number| (2..=numbers.len()).contains(number))
    {
        numbers.swap(number - 2, number - 1);
    }
    (numbers.into_iter().filter(|number| !form.holds("remove", &number.to_string())))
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
