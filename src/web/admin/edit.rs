//! Saving a form from a page that may be out of date.
//!
//! The page carries a stamp, with a hash of each value that was stored when it was made. A field
//! that was left alone keeps whatever is stored now. One that was changed both here and elsewhere
//! is refused once, and saving again replaces it.
//!
//! The route of such a form holds the edit lock around its handler, so nothing that is stored
//! changes between the comparison and the write. A handler must read what is stored itself.

use std::collections::BTreeSet;

use axum::extract::Request;
use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

use crate::Console;
use app::Error;
use domain::field_error::FieldError;
use domain::markdown::Document;
use i18n::Phrase;
use web::body::Form;
use web::fields::Fields;
use web::problem::{Kind, Problem};

pub const STAMP: &str = "stamp";
/// The field that holds a hash of each Markdown warning that the form's sender has been shown.
pub const WARNED: &str = "warned";
const MOST_CHARS_QUOTED: usize = 80;

pub struct Edit {
    /// The form as it was sent, merged with the changes that were made elsewhere.
    pub form: Fields,
    conflicts: Vec<FieldError>,
    warnings: Vec<FieldError>,
    kept_other_changes: bool,
}

impl Edit {
    /// Merges a form with what is stored now. `stored` must have each of the form's fields, even
    /// one that is empty.
    pub fn new(sent: &Fields, stored: &Fields) -> Self {
        let stamp = Fields::parse(sent.get(STAMP).as_bytes());
        let mut edit = Self {
            form: sent.clone(),
            conflicts: Vec::new(),
            warnings: Vec::new(),
            kept_other_changes: false,
        };
        for name in names(stored) {
            let ours = hash(sent, name);
            let theirs = hash(stored, name);
            if let Some(shown) = stamp.find(name)
                && shown != theirs
                && ours != theirs
            {
                if shown == ours {
                    edit.form = edit.form.without(name);
                    for value in stored.all(name) {
                        edit.form.push(name, value);
                    }
                    edit.kept_other_changes = true;
                } else {
                    edit.conflicts.push(conflict(name, &stored.all(name).join(", ")));
                }
            }
            // An unticked box is not sent, and must not be filled from what is stored.
            edit.form.push(name, "");
        }
        edit
    }

    /// Refuses once to save new Markdown that will not show as it was meant.
    pub fn warn_about(
        &mut self,
        field: &str,
        markdown: &str,
        stored: &str,
        read: fn(&str) -> Document,
    ) {
        let mut new = read(markdown).problems;
        let known = read(stored).problems;
        new.retain(|problem| !known.contains(problem));
        let warning = format!("{} Save again to keep it as it is.", new.join(" "));
        let mark = HEXLOWER.encode(&Sha256::digest(&warning)[..6]);
        // Only a form from our own page has someone to read the warning.
        if !new.is_empty() && self.form.has(STAMP) && !self.form.holds(WARNED, &mark) {
            self.warnings.push(FieldError::new(field, Phrase::english(warning)));
            self.form.push(WARNED, mark);
        }
    }

    /// Like [`Self::warn_about`], for one of the form's own fields.
    pub fn with_markdown(mut self, field: &str, stored: &str, read: fn(&str) -> Document) -> Self {
        let markdown = self.form.get(field).to_owned();
        self.warn_about(field, &markdown, stored, read);
        self
    }

    /// The form to save, unless that would undo a change which its sender has not seen.
    pub fn checked(&self) -> Result<&Fields, Error> {
        let refusals = [&self.conflicts[..], &self.warnings].concat();
        if refusals.is_empty() { Ok(&self.form) } else { Err(refusals.into()) }
    }

    /// Whether saving would bring in something that its sender has not seen.
    pub fn keeps_other_changes(&self) -> bool {
        self.kept_other_changes
    }

    /// Gives the notice for a form that was saved, which mentions any changes that were kept.
    pub fn notice(&self, saved: &str) -> String {
        if self.kept_other_changes {
            format!("{saved} What was changed elsewhere since you opened the page is kept.")
        } else {
            saved.into()
        }
    }

    pub fn refused(self, mut console: Console, error: Error) -> Console {
        let mut problem = Problem::from(error);
        if !self.conflicts.is_empty() {
            problem.kind = Kind::Conflict;
        }
        console.form = self.form;
        console.problem = Some(problem);
        console
    }
}

impl Console {
    /// Stamps the page, and fills its form with what is stored, except for what a refused one held.
    pub fn editing(mut self, stored: &Fields) -> Self {
        self.stamp = stamp(stored);
        let missing = stored.pairs().iter().filter(|(name, _)| self.form.all(name).is_empty());
        let missing: Fields = missing.cloned().collect();
        self.form.extend(&missing);
        self
    }
}

/// Whether a request sends a form that saving would compare with what is stored.
pub fn is_stamped(request: &Request) -> bool {
    request.extensions().get::<Form>().is_some_and(|form| form.0.has(STAMP))
}

pub fn stamp(stored: &Fields) -> String {
    names(stored).into_iter().map(|name| (name, hash(stored, name))).collect::<Fields>().encode()
}

fn names(fields: &Fields) -> BTreeSet<&str> {
    fields.pairs().iter().map(|(name, _)| name.as_str()).collect()
}

/// Hashes a field's values. It ignores order, outer spaces and line endings, which a browser can
/// change in a value that nobody touched.
fn hash(fields: &Fields, name: &str) -> String {
    let values = fields.all(name).into_iter().map(|value| value.trim().replace('\r', ""));
    let values: BTreeSet<_> = values.filter(|value| !value.is_empty()).collect();
    HEXLOWER.encode(&Sha256::digest(Vec::from_iter(values).join("\0"))[..6])
}

fn conflict(name: &str, stored: &str) -> FieldError {
    let now = match stored.trim_matches([',', ' ', '\n']) {
        "" => "It is now empty.".into(),
        value if value.chars().count() <= MOST_CHARS_QUOTED => format!("It is now “{value}”."),
        _ => "Open this page in a new tab to see how.".into(),
    };
    let message = format!(
        "This was changed elsewhere since you opened the page. {now} Save again to replace it."
    );
    FieldError::new(name, Phrase::english(message))
}
