//! Where a join came from.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use url::Url;

use super::site;

/// The source of someone who came by no known way.
pub const DIRECT: &str = "direct";
/// The source of someone who came by a friend's link.
pub const REFERRAL: &str = "referral";

/// The referring site, of which only the host is kept.
pub const REFERRER: &str = "referrer";
pub const UTM_SOURCE: &str = "utm_source";
pub const UTM_CAMPAIGN: &str = "utm_campaign";
pub const FIELDS: [&str; 6] =
    [UTM_SOURCE, "utm_medium", UTM_CAMPAIGN, "utm_term", "utm_content", REFERRER];
const MAX_VALUE_CHARS: usize = 200;

/// Reads the URL of a site, or of an Android app, whose host is its package name.
pub fn referrer_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "android-app"))
}

#[derive(Debug, Clone, Default)]
pub struct Source(BTreeMap<&'static str, String>);

impl Source {
    /// Tidies rather than refuses, since the visitor typed none of this and could not mend it.
    pub fn collect<'a>(lookup: impl Fn(&'static str) -> Option<&'a str>) -> Self {
        let values = FIELDS.into_iter().filter_map(|field| {
            let given = lookup(field)?.trim();
            let url = if field == REFERRER { referrer_url(given) } else { None };
            let value = url.as_ref().and_then(|url| url.host_str()).unwrap_or(given);
            let value: String =
                value.chars().filter(|c| !c.is_control()).take(MAX_VALUE_CHARS).collect();
            (!value.is_empty()).then_some((field, value))
        });
        Self(values.collect())
    }

    /// Takes a `ref` that names no referrer as the source, since launch directories add one. A
    /// `utm_source` has priority.
    pub fn or_named(mut self, name: &str) -> Self {
        self.0.entry(UTM_SOURCE).or_insert_with(|| name.into());
        self
    }

    /// The name that people are counted under. A friend's link goes before the site that it was
    /// posted on.
    pub fn name(&self, is_referred: bool) -> String {
        let name = self.get(UTM_SOURCE).or(is_referred.then_some(REFERRAL)).or(self.get(REFERRER));
        site::merged(&name.unwrap_or(DIRECT).to_lowercase()).to_owned()
    }

    pub fn get(&self, field: &str) -> Option<&str> {
        self.0.get(field).map(String::as_str)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.0.iter().map(|(field, value)| (*field, value.as_str()))
    }

    /// The JSON that is stored, or `None` if nothing is known of the source.
    pub fn to_json(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| serde_json::json!(self.0).to_string())
    }
}

/// Keeps only the fields that are text. Anything else in their place is ignored, and never built.
impl<'de> Deserialize<'de> for Source {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        let json = Box::<RawValue>::deserialize(json)?;
        let members: HashMap<String, &RawValue> =
            serde_json::from_str(json.get()).unwrap_or_default();
        let text = |field| serde_json::from_str::<String>(members.get(field)?.get()).ok();
        let texts: HashMap<_, _> =
            FIELDS.into_iter().filter_map(|it| Some((it, text(it)?))).collect();
        Ok(Self::collect(|field| texts.get(field).map(String::as_str)))
    }
}
