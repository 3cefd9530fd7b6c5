//! The code in a share link.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::str::FromStr;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};
use ulid::Ulid;

use crate::export::columns::plain;
use crate::products::form_fields::REFERRAL;

/// Crockford's base32, in lower case.
pub const ALPHABET: &str = "0123456789abcdefghjkmnpqrstvwxyz";
const LENGTH: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ReferralCode(String);

#[derive(Debug, thiserror::Error)]
#[error("a referral code is 8 letters and digits")]
pub struct MalformedCode;

impl ReferralCode {
    /// Gives a generator of random codes, of which each 256 in a row share their first 12 bits. The
    /// codes of one batch then go into a few pages of their index, and not into one page each. They
    /// lie no closer together than a million codes do anyway, so one does not help to guess the
    /// next.
    pub fn clustered_generator() -> impl Fn() -> Self {
        const TAIL_BITS: usize = 5 * LENGTH - 12;
        let drawn = AtomicU64::new(0);
        let heads = RandomState::new();
        move || {
            let head = u128::from(heads.hash_one(drawn.fetch_add(1, Ordering::Relaxed) / 256));
            Self::tail_of(Ulid::from((head << TAIL_BITS) | rand::random_range(0..1 << TAIL_BITS)))
        }
    }

    /// A random code about `share` of the way through all codes. Many that are made at once are
    /// much quicker to index when they are near each other.
    pub fn near(share: f64) -> Self {
        const HALF_BITS: u32 = 5 * LENGTH as u32 / 2;
        let head = (share * f64::from(1 << HALF_BITS)) as u128;
        Self::tail_of(Ulid::from((head << HALF_BITS) | rand::random_range(0..1 << HALF_BITS)))
    }

    fn tail_of(ulid: Ulid) -> Self {
        Self(ulid.to_string().to_ascii_lowercase().split_off(ulid::ULID_LEN - LENGTH))
    }
}

impl FromStr for ReferralCode {
    type Err = MalformedCode;

    /// Forgives what copying by hand does: letter case, look-alike letters, trailing punctuation.
    fn from_str(text: &str) -> Result<Self, MalformedCode> {
        let text = text.trim_matches(|c: char| !c.is_alphanumeric());
        parse_base32(text, LENGTH).map(Self).ok_or(MalformedCode)
    }
}

/// A code of `length` symbols, read the way that Crockford's base32 asks.
pub fn parse_base32(text: &str, length: usize) -> Option<String> {
    if text.len() != length {
        return None;
    }
    let code = text.to_ascii_lowercase().replace('o', "0").replace(['i', 'l'], "1");
    code.chars().all(|c| ALPHABET.contains(c)).then_some(code)
}

impl fmt::Display for ReferralCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A `ref` as it arrives: one of our codes, or one that an imported entry had elsewhere.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct GivenCode(String);

impl GivenCode {
    const MAX_BYTES: usize = 64;

    pub fn parse(text: &str) -> Option<Self> {
        // Other sites add `?utm_source=x` to a link that has its query already.
        let code = text.split(['?', '&', '#']).next()?.trim_matches(|c: char| !c.is_alphanumeric());
        let valid = (1..=Self::MAX_BYTES).contains(&code.len())
            && code.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'));
        valid.then(|| Self(code.to_ascii_lowercase()))
    }

    /// In a link, the code is the parameter that is named like one, or else the end of the path.
    pub fn from_code_or_link(text: &str) -> Option<Self> {
        let Some(url) = config::web_url(text) else { return Self::parse(text) };
        let names_code =
            |name: &str| ["ref", "code", "kid", "via"].iter().any(|word| name.contains(word));
        match url.query_pairs().find(|(name, _)| name == "r" || names_code(name)) {
            Some((_, code)) => Self::parse(&code),
            None => Self::parse(url.path_segments()?.rfind(|segment| !segment.is_empty())?),
        }
    }

    pub fn as_ours(&self) -> Option<ReferralCode> {
        self.0.parse().ok()
    }
}

impl fmt::Display for GivenCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The codes that someone arrived with, the latest first. The first that names a person counts.
#[derive(Debug, Clone, Default)]
pub struct Referrals {
    pub codes: Vec<GivenCode>,
    /// The latest `ref` of a link. It becomes the entry's source if it names nobody.
    pub source: Option<GivenCode>,
}

impl Referrals {
    const MAX_CODES: usize = 8;
    /// What links call the code: our own name, and those of tools that lists are imported from.
    const NAMES: [&str; 8] =
        ["ref", "refid", "refcode", "referral", "referralcode", "kid", "r", "via"];

    /// Reads the one code that the API takes. An unknown code is ignored, and never becomes the
    /// source.
    pub fn one(code: &str) -> Self {
        Self { codes: Vec::from_iter(GivenCode::parse(code)), source: None }
    }

    pub fn is_name(name: &str) -> bool {
        Self::NAMES.contains(&plain(name).as_str())
    }

    /// Collects the codes among the fields of a link or a form.
    pub fn among<'a>(fields: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut found = Self::default();
        for (name, value) in fields.into_iter().filter(|(name, _)| Self::is_name(name)) {
            let Some(code) = GivenCode::parse(value) else { continue };
            if found.codes.len() < Self::MAX_CODES && !found.codes.contains(&code) {
                if plain(name) == REFERRAL {
                    found.source.get_or_insert(code.clone());
                }
                found.codes.push(code);
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_made_together_differ_and_parse() {
        let codes: std::collections::HashSet<_> =
            std::iter::repeat_with(ReferralCode::clustered_generator()).take(100).collect();
        assert_eq!(codes.len(), 100);
        assert!(codes.iter().all(|code| code.0.parse::<ReferralCode>().unwrap() == *code));
    }

    #[test]
    fn a_code_copied_by_hand_is_understood() {
        assert_eq!(" AB3OLK9Z).".parse::<ReferralCode>().unwrap().0, "ab301k9z");
        assert!("ab3u1k9z".parse::<ReferralCode>().is_err());
    }
}
