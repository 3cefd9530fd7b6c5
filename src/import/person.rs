//! A person as a file describes them.

use serde::{Deserialize, Serialize};

use crate::Standing;
use clock::Time;
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::line::entry::NO_ANSWERS;
use domain::line::joined_by::JoinedBy;
use domain::line::label::Label;
use domain::line::life::Status;
use domain::mail::SuppressionReason;
use domain::referrals::code::GivenCode;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Person {
    /// Empty only for an erased entry in our own export.
    pub email: String,
    pub standing: Standing,
    pub joined_at: Option<Time>,
    pub confirmed_at: Option<Time>,
    pub position: Option<i64>,
    pub referrals: i64,
    pub code: Option<GivenCode>,
    pub tags: Vec<Label>,
    pub source: Option<String>,
    pub answers: String,
    pub ours: Option<Box<Ours>>,
}

impl Person {
    /// Makes a person of whom nothing but the address and the standing is kept.
    pub(super) fn with_only(email: String, standing: Standing) -> Self {
        Self { email, standing, answers: NO_ANSWERS.into(), ..Self::default() }
    }

    pub fn address(&self) -> Option<EmailAddress> {
        self.email.parse().ok()
    }
}

/// What only our own export says.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ours {
    pub id: Id,
    pub status: Status,
    pub referred_by: Option<Id>,
    pub referral_in_review: bool,
    pub bump: i64,
    pub turn: Option<i64>,
    pub unscored_referrals: i64,
    pub locale: Option<String>,
    pub consent: Option<String>,
    pub joined_by: Option<JoinedBy>,
    pub unsubscribed_at: Option<Time>,
    pub suppressed: Option<SuppressionReason>,
}

impl Ours {
    pub(super) fn standing(&self) -> Standing {
        match (self.suppressed, self.status) {
            (Some(SuppressionReason::Complaint), _) => Standing::Complained,
            (Some(_), _) => Standing::Bounced,
            (_, status) if status.is_out() => Standing::OptedOut,
            _ if self.unsubscribed_at.is_some() => Standing::OptedOut,
            (_, Status::Pending) => Standing::Unconfirmed,
            (_, Status::Admitted) => Standing::Admitted,
            _ => Standing::Confirmed,
        }
    }
}
