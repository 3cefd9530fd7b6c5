//! What a product's owner can set, with the defaults and the limits.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::questions::Question;
use super::slug::Slug;
use crate::access::autopilot::Autopilot;
use crate::id::Id;
use crate::mail::kind::MailKind;
use crate::mail::wording::Wording;
use crate::markdown;
use crate::page::Edition;
use crate::page::accent::Accent;
use crate::page::look::Look;
use crate::referrals::reward::{Reward, RewardId};
use clock::days;
use i18n::{Language, Phrase};

pub const MAX_NAME_CHARS: usize = 80;
pub const MAX_DESCRIPTION_CHARS: usize = 10_000;
pub const MAX_CONSENT_CHARS: usize = 1000;
pub const MAX_URL_CHARS: usize = 2000;
pub const MAX_SUBJECT_CHARS: usize = 200;
pub const MAX_REWARDS: usize = 20;
pub const MAX_REWARD_CHARS: usize = 200;
pub const MAX_ANALYTICS_CHARS: usize = 5000;
pub const BOOSTS: RangeInclusive<i64> = 0..=1_000_000;
pub const INVITE_DAYS: RangeInclusive<i64> = 1..=3650;
pub const MAX_POSTAL_ADDRESS_CHARS: usize = 500;

/// Who goes first.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = LineOrder)]
pub enum Order {
    /// Whoever confirms first.
    #[default]
    Confirmed,
    /// Whoever joins first, since a ticket holds its place.
    Joined,
}

/// The settings are stored as JSON, in which a missing field takes the default of a new product.
/// Where products that are already stored need another value, a migration writes it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub name: String,
    /// The description, in Markdown.
    pub description: String,
    /// This changes with the logo, so that the logo's URL can be cached for good.
    pub logo_version: Option<String>,
    pub accent: Accent,
    pub look: Look,
    /// The published edition of the page. It is `None` until the page is first published.
    pub edition: Option<Edition>,
    /// Whether its page starts with our sections on how the waitlist works.
    pub starter_page: bool,
    /// The tags of the languages that visitors are offered. An empty list offers all.
    pub languages: Vec<String>,
    /// Whether the product is listed where visitors choose among products.
    pub listed: bool,
    /// Whether its page is also at `/`.
    pub home: bool,
    /// The owner's script tags, for the launch page.
    pub analytics: Option<String>,
    pub privacy_url: Option<String>,
    /// Where share links lead instead of our join page.
    pub site_url: Option<String>,
    pub sender_name: Option<String>,
    pub reply_to: Option<String>,
    /// The owner's wording of what people agree to, in place of ours.
    pub consent: Option<String>,
    pub open: bool,
    pub order: Order,
    /// Whether those who have not confirmed after a day get one reminder.
    pub remind_unconfirmed: bool,
    /// Whether pending entries stay until the launch, to be asked once as people are let in.
    pub keep_unconfirmed: bool,
    pub show_count: bool,
    /// Whether people are treated as applicants, and told of no line and no place in it.
    pub hide_ranks: bool,
    /// Whether the launch page has a link for typing a shared code or a pass.
    pub asks_for_code: bool,
    /// How many guest passes each person gets on being admitted.
    pub guest_passes: i64,
    pub guests_get_passes: bool,
    /// The most passes that there can be, used or not. 0 is no limit.
    pub max_guest_passes: i64,
    /// The keys of the answers that the console's list shows. `None` until the owner picks.
    pub answer_columns: Option<Vec<String>>,
    pub referrals: bool,
    /// Places gained per referral.
    pub boost: i64,
    pub leaderboard: bool,
    pub questions: Vec<Question>,
    /// The rewards on offer, in rising order of referrals.
    pub rewards: Vec<Reward>,
    /// The rewards that were removed, the latest first. They keep their coupons, mail and grants,
    /// in case they come back.
    pub removed_rewards: Vec<Reward>,
    /// Each reward's own mail.
    pub reward_mails: BTreeMap<RewardId, Wording>,
    /// Whether flagged referrals earn no reward until the owner has accepted them.
    pub hold_rewards: bool,
    /// Like `hold_rewards`, for the rewards that have coupons.
    pub hold_coupons: bool,
    /// Whether someone can get more than one step of the sequence in a day.
    pub several_steps_a_day: bool,
    /// The newest contest, which the pages tell of.
    pub contest: Option<Id>,
    /// The slug in links, once the owner has changed it. The field is stored under this name, and
    /// is no email address.
    pub address: Option<Slug>,
    /// The postal address at the foot of bulk mail, which some countries' law asks for.
    pub postal_address: Option<String>,
    /// The owner's app, where an invite leads.
    pub launch_url: Option<String>,
    pub invite_days: i64,
    pub autopilot: Option<Autopilot>,
    /// Whether everyone has been admitted, so that the join page forwards to the app.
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
            look: Look::default(),
            edition: None,
            starter_page: true,
            languages: Vec::new(),
            listed: true,
            home: false,
            analytics: None,
            privacy_url: None,
            site_url: None,
            sender_name: None,
            reply_to: None,
            consent: None,
            open: true,
            order: Order::Joined,
            remind_unconfirmed: true,
            keep_unconfirmed: false,
            show_count: false,
            hide_ranks: false,
            asks_for_code: false,
            guest_passes: 0,
            guests_get_passes: true,
            max_guest_passes: 0,
            answer_columns: None,
            referrals: true,
            boost: 3,
            leaderboard: false,
            questions: Vec::new(),
            rewards: Vec::new(),
            removed_rewards: Vec::new(),
            reward_mails: BTreeMap::new(),
            hold_rewards: false,
            hold_coupons: true,
            several_steps_a_day: false,
            contest: None,
            address: None,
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
    pub fn offers(&self, language: Language) -> bool {
        self.languages.is_empty() || self.languages.iter().any(|tag| tag == language.tag())
    }

    /// The language for someone who wants this one. `None` leaves it at the default.
    pub fn language_for(&self, wanted: Option<Language>) -> Option<Language> {
        wanted.filter(|it| self.offers(*it)).or_else(|| Language::find(self.languages.first()?))
    }

    /// Without a tagline, a description that is short enough takes its place.
    pub fn description_is_tagline(&self) -> bool {
        self.look.tagline.is_none() && markdown::is_short_paragraph(&self.description)
    }

    /// One line about the product, which may be empty.
    pub fn summary(&self) -> String {
        self.look.tagline.clone().unwrap_or_else(|| markdown::summary(&self.description))
    }

    /// One of our messages, as it reads for this product.
    pub fn say(&self, language: Language, key: &'static str) -> Phrase {
        language.say(key).text("product", &self.name).for_applicants(self.hide_ranks)
    }

    /// What a person agrees to by joining and confirming.
    pub fn consent_wording(&self, language: Language) -> String {
        let ours = || self.say(language, "consent").to_string();
        self.consent.clone().unwrap_or_else(ours)
    }

    /// The settings that are not as in `other`, by their stored names.
    pub fn differences(&self, other: &Self) -> Map<String, Value> {
        let Value::Object(mut ours) = json!(self) else { return Map::new() };
        let theirs = json!(other);
        ours.retain(|name, value| theirs[name] != *value);
        ours
    }

    pub fn invite_life(&self) -> Duration {
        days(self.invite_days.unsigned_abs())
    }

    pub fn wording(&self, kind: MailKind) -> Wording {
        self.wordings.get(&kind).cloned().unwrap_or_default()
    }

    /// The wording of a reward's mail: the reward's own where it has one, and else that of all
    /// rewards.
    pub fn reward_wording(&self, reward: RewardId) -> Wording {
        let own = self.reward_mails.get(&reward).cloned().unwrap_or_default();
        let all = self.wording(MailKind::Reward);
        Wording { subject: own.subject.or(all.subject), text: own.text.or(all.text) }
    }

    /// A code opens a list that is closed, so that a beta can be by invitation alone.
    pub fn takes_joins(&self, with_code: bool) -> bool {
        self.open || (with_code && !self.launched)
    }

    pub fn keeps_unconfirmed(&self) -> bool {
        self.keep_unconfirmed && !self.launched
    }

    /// Whether a friend could join through a share link now.
    pub fn invites_sharing(&self) -> bool {
        self.referrals && self.open
    }

    /// The next reward for someone with this many referrals, or `None` if no more friends can join.
    pub fn next_reward(&self, referrals: impl std::borrow::Borrow<i64>) -> Option<&Reward> {
        if !self.invites_sharing() {
            return None;
        }
        self.rewards.iter().find(|it| it.referrals > *referrals.borrow())
    }

    pub fn shows_leaderboard(&self) -> bool {
        self.referrals && self.leaderboard
    }
}
