//! The parts of a letter, and the templates that lay them out.

use askama::Template;

use crate::facts::Brand;
use crate::prose::Prose;
use i18n::{Language, Phrase};

/// The subject, which is also the heading, and what follows it.
pub type Words = (Phrase, Vec<Block>);

pub enum Block {
    Text(Phrase),
    /// Somebody else's words, set apart from ours.
    Quote(String),
    Button(Phrase, String),
    /// A URL to copy rather than to follow.
    Url(String),
    Code(String),
    /// The code that a ticket takes.
    Digits(String),
    Note(Phrase),
    Prose(Prose),
}

pub struct Letter<'a> {
    pub t: Language,
    pub brand: &'a Brand,
    pub logo_url: Option<String>,
    pub heading: Phrase,
    /// A line with the six-digit code. It comes first in both parts, so that a notification shows
    /// it.
    pub preview: Option<Phrase>,
    pub blocks: Vec<Block>,
    pub unsubscribe_url: Option<String>,
    pub postal_address: Option<&'a str>,
}

impl Letter<'_> {
    pub fn first_line(&self) -> String {
        match &self.preview {
            Some(preview) => format!("{preview} {}", self.heading),
            None => self.heading.to_string(),
        }
    }
}

#[derive(Template)]
#[template(path = "mail/letter.html")]
pub struct Html<'a> {
    pub letter: &'a Letter<'a>,
}

#[derive(Template)]
#[template(path = "mail/letter.txt")]
pub struct Text<'a> {
    pub letter: &'a Letter<'a>,
}
