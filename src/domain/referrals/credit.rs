//! Whether a friend's confirmation counts for the person who referred them.

use std::time::Duration;

use serde::Serialize;

use crate::id::Id;
use crate::products::Slug;
use clock::Time;

/// This many joins through one link, within the window around a friend's, are a burst.
pub const BURST_JOINS: i64 = 10;
pub const BURST_WINDOW: Duration = Duration::from_secs(10 * 60);
/// How many earlier joins through the same link a friend's network is compared with.
pub const NETWORKS_COMPARED: i64 = 50;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    strum::Display,
    strum::EnumString,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CreditState {
    Counted,
    /// It will count, or go to review, once the referrer has confirmed.
    Waiting,
    /// It will count once the owner accepts it. Its flag is `disputed`.
    InReview,
    /// Taken back by the owner, who can restore it.
    Withdrawn,
    OwnMailbox,
    MailboxCounted,
    /// The friend's mailbox had left, or been erased, before.
    Rejoined,
    ReferrerAway,
    ReferralsOff,
}

impl CreditState {
    /// The states in which a flagged credit awaits the owner's decision.
    pub const REVIEWABLE: &[Self] = &[Self::Counted, Self::InReview];

    /// Whether it counts, or may yet come to.
    pub fn can_count(self) -> bool {
        matches!(self, Self::Counted | Self::Waiting | Self::InReview | Self::Withdrawn)
    }

    /// The message that explains this state to the referrer.
    pub fn explanation(self) -> &'static str {
        match self {
            // Only someone who has confirmed has a page, and by then no credit waits.
            Self::Counted | Self::Waiting => "credit-counted",
            Self::InReview => "credit-in-review",
            Self::Withdrawn => "credit-withdrawn",
            Self::OwnMailbox => "credit-own-mailbox",
            Self::MailboxCounted => "credit-mailbox-counted",
            Self::Rejoined => "credit-rejoined",
            Self::ReferrerAway => "credit-referrer-away",
            Self::ReferralsOff => "credit-referrals-off",
        }
    }
}

/// Why the owner may want to look at a credit. Unless it is disputed, it counts all the same.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Flag {
    Burst,
    SharedNetwork,
    /// Several of the referrer's friends are at one domain that is no big provider's.
    SharedDomain,
    /// Several of the referrer's friends have addresses that differ only by a number.
    Numbered,
    /// The friend's domain is on the owner's list of throwaway domains.
    Throwaway,
    /// Someone other than the friend may have named the referrer. It counts only once accepted.
    Disputed,
}

#[derive(Debug, Clone, Serialize, row_derive::FromRow)]
pub struct Credit {
    pub friend_id: Id,
    pub referrer_id: Id,
    pub product: Slug,
    pub state: CreditState,
    pub flag: Option<Flag>,
    pub created_at: Time,
}

impl Credit {
    /// Whether it is disputed, and the owner has yet to decide.
    pub fn awaits_acceptance(&self) -> bool {
        self.flag == Some(Flag::Disputed) && self.state != CreditState::Withdrawn
    }
}
