//! Asking before a step that cannot be taken back.

use askama::Template;

use super::Console;
use crate::web::Answer;
use crate::web::fields::Fields;
use crate::web::middleware::FORM_ID;

const SURE: &str = "sure";

/// Routes are given as [`Console::path`] takes them.
pub struct Question<'a> {
    pub title: String,
    pub consequence: String,
    pub button: &'a str,
    /// Where the form is sent again, with the answer.
    pub action: &'a str,
    pub back: &'a str,
}

#[derive(Template)]
#[template(path = "admin/question.html")]
struct Page<'a> {
    console: &'a Console,
    question: Question<'a>,
    form: Fields,
}

pub fn is_sure(form: &Fields) -> bool {
    form.has(SURE)
}

impl Question<'_> {
    pub fn ask(self, console: &Console, form: &Fields) -> Answer {
        console.answer(&Page { console, question: self, form: form.without(FORM_ID) })
    }
}
