//! Asking before a step that cannot be taken back. A form that lacks the answer is redirected to the
//! question, so that Back and a reload meet an ordinary page, which looks again at how things are.

use askama::Template;

use crate::Console;
use web::Answer;
use web::fields::Fields;

const SURE: &str = "sure";

/// A page that asks whether the admin is sure. Its routes are given as [`Console::path`] takes them.
pub struct Question<'a> {
    pub title: String,
    pub consequence: String,
    pub button: &'a str,
    /// The route that the answer is posted to.
    pub action: &'a str,
    /// The fields that are posted with the answer.
    pub form: &'a Fields,
    pub back: &'a str,
}

#[derive(Template)]
#[template(path = "admin/question.html")]
struct Page<'a> {
    console: &'a Console,
    question: Question<'a>,
    /// The class of the button that answers.
    look: &'static str,
}

pub fn is_sure(form: &Fields) -> bool {
    form.has(SURE)
}

impl Question<'_> {
    /// Asks before something is ended or deleted.
    pub fn ask(self, console: &Console) -> Answer {
        console.answer(&Page { console, question: self, look: "danger" })
    }

    /// Asks before the step that the admin came to take, such as sending.
    pub fn ask_to_go_ahead(self, console: &Console) -> Answer {
        console.answer(&Page { console, question: self, look: "primary" })
    }
}
