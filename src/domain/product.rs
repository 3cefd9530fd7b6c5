//! One waitlist, and what its owner can set.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::accent::Accent;
use super::autopilot::Autopilot;
use super::mail_kind::MailKind;
use super::merge;
use super::questions::Question;
use crate::clock::days;
use crate::i18n::Language;

pub const MAX_PRODUCTS: i64 = 100;
pub const MAX_NAME_CHARS: usize = 80;
pub const MAX_DESCRIPTION_CHARS: usize = 10_000;
pub const MAX_CONSENT_CHARS: usize = 1000;
pub const MAX_URL_CHARS: usize = 2000;
pub const MAX_SUBJECT_CHARS: usize = 200;
pub const MAX_REWARDS: usize = 20;
pub const MAX_REWARD_CHARS: usize = 200;
pub const MAX_LOGO_BYTES: usize = 1024 * 1024;
pub const BOOSTS: RangeInclusive<i64> = 0..=1_000_000;
pub const INVITE_DAYS: RangeInclusive<i64> = 1..=3650;
pub const MAX_POSTAL_ADDRESS_CHARS: usize = 500;
const MAX_SLUG_BYTES: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Slug(String);

#[derive(Debug, thiserror::Error)]
#[error("a slug is 1 to 64 letters, digits, hyphens or underscores, such as my-app")]
pub struct MalformedSlug;

impl FromStr for Slug {
    type Err = MalformedSlug;

    fn from_str(text: &str) -> Result<Self, MalformedSlug> {
        let valid = text.len() <= MAX_SLUG_BYTES
            && text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        valid.then(|| Self(text.to_ascii_lowercase())).ok_or(MalformedSlug)
    }
}

impl fmt::Display for Slug {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, Clone)]
pub struct Product {
    pub slug: Slug,
    pub settings: Settings,
    pub last_position: i64,
    pub last_turn: i64,
    /// While a new boost is being applied: the position up to which that is done.
    pub reranked_to: Option<i64>,
}

impl Product {
    /// A product as it is before anyone has edited it. `my-app` is named "My app".
    pub fn new(slug: Slug) -> Self {
        let mut name = slug.0.replace(['-', '_'], " ");
        if let Some(initial) = name.get_mut(..1) {
            initial.make_ascii_uppercase();
        }
        let settings = Settings { name, ..Settings::default() };
        Self { slug, settings, last_position: 0, last_turn: 0, reranked_to: None }
    }
}

/// Stored as JSON, in which a missing field takes its default.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub name: String,
    /// Markdown.
    pub description: String,
    /// Changes with the picture, so that its URL can be cached for good.
    pub logo_version: Option<String>,
    pub accent: Accent,
    pub privacy_url: Option<String>,
    /// Where share links lead instead of our join page.
    pub site_url: Option<String>,
    pub sender_name: Option<String>,
    pub reply_to: Option<String>,
    /// The owner's wording of what people agree to, in place of ours.
    pub consent: Option<String>,
    pub open: bool,
    pub show_count: bool,
    pub referrals: bool,
    /// Places gained per referral.
    pub boost: i64,
    pub leaderboard: bool,
    pub questions: Vec<Question>,
    /// In rising order of referrals.
    pub rewards: Vec<Reward>,
    /// For the foot of bulk mail, as some countries' law asks.
    pub postal_address: Option<String>,
    /// The owner's app, where an invite leads.
    pub launch_url: Option<String>,
    pub invite_days: i64,
    pub autopilot: Option<Autopilot>,
    /// Everyone is admitted, and the join page forwards to the app.
    pub launched: bool,
    pub wordings: BTreeMap<MailKind, Wording>,
    /// Answers that came from an import's columns, which exports give a column again.
    pub imported_answers: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: String::new(),
            description: String::new(),
            logo_version: None,
            accent: Accent::default(),
            privacy_url: None,
            site_url: None,
            sender_name: None,
            reply_to: None,
            consent: None,
            open: true,
            show_count: false,
            referrals: true,
            boost: 3,
            leaderboard: false,
            questions: Vec::new(),
            rewards: Vec::new(),
            postal_address: None,
            launch_url: None,
            invite_days: 7,
            autopilot: None,
            launched: false,
            wordings: BTreeMap::new(),
            imported_answers: Vec::new(),
        }
    }
}

impl Settings {
    /// What a person agrees to by joining and confirming.
    pub fn consent_wording(&self, language: Language) -> String {
        let ours = || language.say("consent").text("product", &self.name).to_string();
        self.consent.clone().unwrap_or_else(ours)
    }

    /// The settings that are not as in `other`, by their stored names.
    pub fn differences(&self, other: &Self) -> Map<String, Value> {
        let (Value::Object(mut ours), theirs) = (json!(self), json!(other)) else {
            return Map::new();
        };
        ours.retain(|name, value| theirs[name] != *value);
        ours
    }

    pub fn invite_life(&self) -> Duration {
        days(self.invite_days.unsigned_abs())
    }

    pub fn wording(&self, kind: MailKind) -> Wording {
        self.wordings.get(&kind).cloned().unwrap_or_default()
    }

    /// Whether a friend could join through a share link now.
    pub fn invites_sharing(&self) -> bool {
        self.referrals && self.open
    }

    pub fn shows_leaderboard(&self) -> bool {
        self.referrals && self.leaderboard
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Reward {
    pub referrals: i64,
    pub title: String,
}

/// The owner's words for a mail, in place of ours in every language.
#[derive(Debug, Clone, Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Wording {
    pub subject: Option<String>,
    pub text: Option<String>,
}

impl Wording {
    pub fn merge_fields(&self) -> Vec<String> {
        self.subject.iter().chain(&self.text).flat_map(|text| merge::names(text)).collect()
    }
}
