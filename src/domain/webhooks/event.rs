//! The events that webhooks deliver.

use serde_json::{Map, Value};
use strum::VariantArray;

use crate::campaigns::digest::Period;
use crate::id::Id;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, VariantArray)]
pub enum EventKind {
    #[strum(serialize = "waitlist.joined")]
    Joined,
    #[strum(serialize = "waitlist.confirmed")]
    Confirmed,
    #[strum(serialize = "waitlist.referral_credited")]
    ReferralCredited,
    #[strum(serialize = "waitlist.reward_reached")]
    RewardReached,
    #[strum(serialize = "waitlist.invited")]
    Invited,
    #[strum(serialize = "waitlist.admitted")]
    Admitted,
    #[strum(serialize = "waitlist.left")]
    Left,
    #[strum(serialize = "waitlist.rejected")]
    Rejected,
    #[strum(serialize = "waitlist.returned")]
    Returned,
    #[strum(serialize = "waitlist.unsubscribed")]
    Unsubscribed,
    #[strum(serialize = "waitlist.resubscribed")]
    Resubscribed,
    #[strum(serialize = "waitlist.suppressed")]
    Suppressed,
    #[strum(serialize = "waitlist.erased")]
    Erased,
    #[strum(serialize = "waitlist.step_queued")]
    StepQueued,
    #[strum(serialize = "waitlist.prize_won")]
    PrizeWon,
    #[strum(serialize = "coupons.low")]
    CouponsLow,
    #[strum(serialize = "contest.ended")]
    ContestEnded,
    #[strum(serialize = "contest.published")]
    ContestPublished,
    #[strum(serialize = "contest.decided")]
    ContestDecided,
    #[strum(serialize = "contest.cancelled")]
    ContestCancelled,
    #[strum(serialize = "mail.paused")]
    MailPaused,
    #[strum(serialize = "mail.backed_up")]
    MailBackedUp,
    #[strum(serialize = "disk.low")]
    DiskLow,
    #[strum(serialize = "digest.daily")]
    DailyDigest,
    #[strum(serialize = "digest.weekly")]
    WeeklyDigest,
    #[strum(serialize = "webhook.test")]
    Test,
}

impl EventKind {
    /// What an endpoint can ask for. A test goes to the endpoint that is being tested.
    pub fn offered() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied().filter(|kind| *kind != Self::Test)
    }

    pub fn digest(period: Period) -> Self {
        match period {
            Period::Daily => Self::DailyDigest,
            Period::Weekly => Self::WeeklyDigest,
        }
    }

    /// How often it is sent, if it is a digest.
    pub fn digest_period(self) -> Option<Period> {
        [Period::Daily, Period::Weekly].into_iter().find(|period| Self::digest(*period) == self)
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Joined => "Someone joined, and has yet to confirm",
            Self::Confirmed => "Someone confirmed their email",
            Self::ReferralCredited => "A referral was credited",
            Self::RewardReached => "Someone reached a reward",
            Self::Invited => "Someone was invited",
            Self::Admitted => "Someone was admitted",
            Self::Left => "Someone left the line",
            Self::Rejected => "Someone was rejected",
            Self::Returned => "Someone is back in line",
            Self::Unsubscribed => "Someone stopped updates",
            Self::Resubscribed => "Someone resumed updates",
            Self::Suppressed => "Someone's email was suppressed",
            Self::Erased => "Someone was erased",
            Self::StepQueued => "Someone is being sent a step of the sequence",
            Self::PrizeWon => "Someone won a prize",
            Self::CouponsLow => "A reward is running out of coupons",
            Self::ContestEnded => "A contest has ended, and awaits your review",
            Self::ContestPublished => "A contest's list is published",
            Self::ContestDecided => "A contest has its winners",
            Self::ContestCancelled => "A contest is cancelled",
            Self::MailPaused => "Email is paused",
            Self::MailBackedUp => "Email is delayed",
            Self::DiskLow => "The server is short of disk space",
            Self::DailyDigest => "The daily digest",
            Self::WeeklyDigest => "The weekly digest",
            Self::Test => "This is a test from your waitlist",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Event {
    pub kind: EventKind,
    /// `None` for an alert.
    pub entry_id: Option<Id>,
    /// The payload's fields besides those that come from the entry. It never holds an address.
    pub detail: Map<String, Value>,
}

impl Event {
    pub fn about(entry_id: Id, kind: EventKind) -> Self {
        Self { kind, entry_id: Some(entry_id), detail: Map::new() }
    }

    pub fn alert(kind: EventKind) -> Self {
        Self { kind, entry_id: None, detail: Map::new() }
    }

    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.detail.insert(name.into(), value.into());
        self
    }
}
