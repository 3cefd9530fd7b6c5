//! Refusals that point at a field.

use i18n::Phrase;

/// What is wrong with one field of a form or request.
#[derive(Debug, Clone, PartialEq)]
pub struct FieldError {
    pub field: String,
    pub message: Phrase,
}

impl FieldError {
    pub fn new(field: &str, message: impl Into<Phrase>) -> Self {
        Self { field: field.into(), message: message.into() }
    }
}
