//! Where a join came from.

use std::collections::BTreeMap;

use crate::config::web_url;

/// The referring site, of which only the host is kept.
pub const REFERRER: &str = "referrer";
pub const FIELDS: [&str; 6] =
    ["utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content", REFERRER];
const MAX_VALUE_CHARS: usize = 200;

#[derive(Debug, Clone, Default)]
pub struct Source(BTreeMap<&'static str, String>);

impl Source {
    /// Tidies rather than refuses, since the visitor typed none of this and could not mend it.
    pub fn collect<'a>(lookup: impl Fn(&'static str) -> Option<&'a str>) -> Self {
        let values = FIELDS.into_iter().filter_map(|field| {
            let given = lookup(field)?.trim();
            let url = web_url(given).filter(|_| field == REFERRER);
            let value = url.as_ref().and_then(|url| url.host_str()).unwrap_or(given);
            let value: String =
                value.chars().filter(|c| !c.is_control()).take(MAX_VALUE_CHARS).collect();
            (!value.is_empty()).then_some((field, value))
        });
        Self(values.collect())
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.0.iter().map(|(field, value)| (*field, value.as_str()))
    }

    /// `None` where nothing is known.
    pub fn to_json(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| serde_json::json!(self.0).to_string())
    }
}
