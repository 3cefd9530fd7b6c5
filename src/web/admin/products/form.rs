//! A product's join form: its questions, its consent and its languages.

use askama::Template;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::json;
use strum::VariantArray;

use super::question_fields::{read_all, read_one};
use crate::page::preview::framed;
use crate::paths::route;
use crate::settings_form::{Setting, SettingsForm};
use crate::{Console, question};
use actions::products;
use app::Error;
use domain::products::questions::{MAX_QUESTIONS, Question, QuestionKind};
use domain::products::{Product, Settings};
use i18n::{Language, Phrase};
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

/// All questions are compared as this one field, since they are moved and removed as well as changed.
const QUESTIONS: &str = "questions";
const LANGUAGES: &str = "languages";

const FORM: SettingsForm = SettingsForm(&[
    Setting::Other {
        name: QUESTIONS,
        show: |settings| vec![json!(settings.questions).to_string()],
        read: |form, settings| {
            settings.questions =
                serde_json::from_str(form.get(QUESTIONS)).map_err(|error| error.to_string())?;
            Ok(())
        },
    },
    Setting::OptionalText("consent", |it| &mut it.consent),
    Setting::OptionalText("privacy_url", |it| &mut it.privacy_url),
    Setting::Other {
        name: LANGUAGES,
        show: |settings| tags(|language| settings.offers(language)),
        read: |form, settings| {
            settings.languages = chosen_languages(form);
            Ok(())
        },
    },
]);

#[derive(Template)]
#[template(path = "admin/products/form.html")]
struct FormPage<'a> {
    console: &'a Console,
    product: &'a Product,
    questions: Vec<Question>,
    /// The fields for adding a question, while there is room for one.
    blank: Option<Question>,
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

fn tags(is_wanted: impl Fn(Language) -> bool) -> Vec<String> {
    Language::all().filter(|it| is_wanted(*it)).map(|it| it.tag().into()).collect()
}

/// With all of them ticked the list is empty, so that a language that is added later is offered too.
fn chosen_languages(form: &Fields) -> Vec<String> {
    let chosen = tags(|language| form.holds(LANGUAGES, language.tag()));
    if chosen.len() == Language::all().count() { Vec::new() } else { chosen }
}

fn render(console: Console, product: &Product, questions: Vec<Question>) -> Answer {
    let console = &console.editing(&FORM.stored(product));
    let has_room = console.may_change() && questions.len() < MAX_QUESTIONS;
    let blank = has_room.then(|| read_one(&Fields::default(), 0));
    console.answer(&FormPage { console, product, questions, blank })
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    render(console, product, product.settings.questions.clone())
}

/// "Remove" saves the page first, so that nothing typed on it is lost while it asks.
pub async fn save(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let mut sent = form.without(QUESTIONS);
    sent.push(QUESTIONS, json!(read_all(&form)).to_string());
    let edit = FORM.edit(&sent, product);
    let saved = match edit.checked() {
        Ok(_) => FORM.save(&console, product, &edit).await,
        Err(conflict) => Err(name_stored_questions(conflict, &product.settings.questions)),
    };
    if let Err(error) = saved {
        let merged = serde_json::from_str(edit.form.get(QUESTIONS)).map_err(Error::fault)?;
        return render(edit.refused(console, error), product, merged);
    }
    if let Ok(number) = form.get("remove").parse() {
        let key = Fields::from_iter([("key", read_one(&form, number).key)]);
        return console.redirect_with(&route(product.address(), "/questions/remove"), &key);
    }
    console.done(&route(product.address(), "/questions"), &edit.notice("Saved."))
}

/// Words a conflict about the questions, which would otherwise quote their JSON.
fn name_stored_questions(error: Error, stored: &[Question]) -> Error {
    let Error::Invalid(mut conflicts) = error else { return error };
    let labels: Vec<_> = stored.iter().map(|question| format!("“{}”", question.label)).collect();
    let now = if labels.is_empty() { "none".into() } else { labels.join(", ") };
    for conflict in conflicts.iter_mut().filter(|it| it.field == QUESTIONS) {
        conflict.message = Phrase::english(format!(
            "The questions were changed elsewhere since you opened the page, and are now: {now}. \
             Save again to replace them with those below."
        ));
    }
    Error::Invalid(conflicts)
}

pub async fn preview_saved(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = console.product(&slug).await?;
    Ok(framed(&visitor::form_preview(&console.app, product).await?))
}

/// Gives nothing for a form that could not be saved, as one that is half typed often cannot.
pub async fn preview_typed(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let mut product = console.product(&slug).await?;
    let settings = &mut product.settings;
    settings.questions = read_all(&form);
    settings.consent = form.find("consent").map(String::from);
    settings.privacy_url = form.find("privacy_url").map(String::from);
    settings.languages = chosen_languages(&form);
    if settings.tidy().is_err() {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    Ok(framed(&visitor::form_preview(&console.app, product).await?))
}

pub async fn ask_to_remove(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = console.product(&slug).await?;
    let page = &route(product.address(), "/questions");
    let key = console.query.get("key");
    let Some(asked) = product.settings.questions.iter().find(|it| it.key == key) else {
        return console.redirect(page);
    };
    let question = question::Question {
        title: format!("Remove “{}”?", asked.label),
        consequence:
            "It is no longer asked, and leaves the Overview. People keep the answers that \
            they gave."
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
    let product = console.product(&slug).await?;
    let remove =
        |settings: &mut Settings| settings.questions.retain(|it| it.key != form.get("key"));
    products::change(&console.app, &console.actor(), &product.slug, remove).await?;
    console.done(&route(product.address(), "/questions"), "The question is removed.")
}
