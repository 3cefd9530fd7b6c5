//! Hides shared codes from viewers and read-only keys, since whoever knows one can let people in.
//!
//! A code is also the tag of those who came in with it, and their source if a link repeats it as
//! `utm_source` or `ref`. Either can be a part of a filter.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde_json::value::{RawValue, to_raw_value};

use crate::line::filter::Filter;
use crate::line::label::{Label, LabelKind};
use crate::line::source;

/// What is shown in a code's place.
const MASK: &str = "…";

/// Whether a filter's field, or a member of our JSON, can hold a code.
fn may_hold_a_code(name: &str) -> bool {
    matches!(name, "code" | "sharedCode" | "tag" | "anyTag" | "source" | "anySource" | "campaign")
        || source::FIELDS.contains(&name)
}

/// The codes to hide, in lower case. The default hides nothing.
#[derive(Debug, Clone, Default)]
pub struct HiddenCodes(Arc<HashSet<String>>);

impl HiddenCodes {
    pub fn new(codes: Vec<String>) -> Self {
        Self(Arc::new(codes.iter().map(|code| code.to_lowercase()).collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether this code, tag or source is one of the hidden codes.
    pub fn hides(&self, text: &str) -> bool {
        !self.is_empty() && self.0.contains(&text.to_lowercase())
    }

    pub fn hides_label(&self, label: &Label) -> bool {
        matches!(label.kind, LabelKind::Tag | LabelKind::Source | LabelKind::Campaign)
            && self.hides(&label.name)
    }

    pub fn masked<'a>(&self, code: &'a str) -> &'a str {
        if self.hides(code) { MASK } else { code }
    }

    /// Masks the value of a filter's or a source's field, if it is a hidden code.
    pub fn in_field<'a>(&self, name: &str, value: &'a str) -> &'a str {
        if may_hold_a_code(name) { self.masked(value) } else { value }
    }

    pub fn in_filter(&self, filter: &Filter) -> Filter {
        let mut filter = filter.clone();
        for label in filter.labels.iter_mut().chain(&mut filter.alternatives) {
            if self.hides_label(label) {
                label.name = MASK.into();
            }
        }
        filter
    }

    /// Masks the code in a line of the audit log, which names it after the words "shared code".
    pub fn in_deed(&self, deed: &str) -> String {
        let Some((start, rest)) = deed.split_once("shared code ") else { return deed.into() };
        let (code, end) = rest.split_at(rest.find([' ', ',']).unwrap_or(rest.len()));
        format!("{start}shared code {}{end}", self.masked(code))
    }

    /// Masks the codes in an answer of the API or a webhook's payload. A code is known by the name
    /// of its field, since the same word can be a product's slug or a part of an address.
    pub fn in_json(&self, json: &str) -> serde_json::Result<Box<RawValue>> {
        self.in_member("", serde_json::from_str(json)?)
    }

    fn in_member(&self, name: &str, value: &RawValue) -> serde_json::Result<Box<RawValue>> {
        match (name, value.get().as_bytes().first()) {
            // Answers are a visitor's own JSON, which can take a hundred times its length once it
            // is parsed, so they are copied unread.
            ("answers", _) => Ok(value.to_owned()),
            _ if may_hold_a_code(name) && self.hides_json(value) => to_raw_value(MASK),
            (_, Some(b'[')) => {
                let mut items: Vec<&RawValue> = serde_json::from_str(value.get())?;
                if name == "tags" {
                    items.retain(|tag| !self.hides_json(tag));
                }
                let items = items.into_iter().map(|item| self.in_member(name, item));
                to_raw_value(&items.collect::<serde_json::Result<Vec<_>>>()?)
            }
            (_, Some(b'{')) => self.in_object(serde_json::from_str(value.get())?),
            _ => Ok(value.to_owned()),
        }
    }

    fn in_object(&self, members: BTreeMap<String, &RawValue>) -> serde_json::Result<Box<RawValue>> {
        let describes_a_code = members.get("code").is_some_and(|code| self.hides_json(code));
        let mut shown = BTreeMap::new();
        for (name, value) in members {
            let is_its_link = describes_a_code && name == "url";
            let value = if is_its_link { to_raw_value(MASK) } else { self.in_member(&name, value) };
            shown.insert(name, value?);
        }
        to_raw_value(&shown)
    }

    /// Whether this JSON string is a hidden code. It needs no parsing, since a code has no
    /// character that JSON escapes.
    fn hides_json(&self, value: &RawValue) -> bool {
        value.get().strip_prefix('"').is_some_and(|text| self.hides(text.trim_end_matches('"')))
    }
}
