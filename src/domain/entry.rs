//! One person on one product's list, and the order in which people wait.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::address::EmailAddress;
use super::id::Id;
use super::product::Slug;
use super::referral_code::ReferralCode;
use super::token::{Purpose, Token};
use crate::clock::{HOUR, Time};
use crate::i18n::Language;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Pending,
    /// Waiting in line.
    Confirmed,
    Invited,
    Admitted,
    /// Invited, and did not come in time.
    Expired,
    Left,
    Erased,
}

/// A row of `entries`. The migration explains the columns.
#[derive(Debug, Clone, sqlx::FromRow)]
pub struct Entry {
    pub id: Id,
    pub product: Slug,
    pub email: String,
    pub email_key: Option<String>,
    pub status: Status,
    pub generation: i64,
    pub position: Option<i64>,
    pub referral_code: Option<ReferralCode>,
    pub referred_by: Option<Id>,
    pub referrals: i64,
    pub opening_referrals: i64,
    pub rewarded: i64,
    pub bump: i64,
    pub setback: i64,
    pub score: Option<i64>,
    pub answers: String,
    pub locale: Option<String>,
    pub source: Option<String>,
    pub consent_id: Option<String>,
    pub network_hash: Option<String>,
    pub created_at: Time,
    pub joined_at: Time,
    pub cooldown_until: Time,
    pub confirmed_at: Option<Time>,
    pub unsubscribed_at: Option<Time>,
}

/// At most one mail per address and product in this time.
pub const COOLDOWN: Duration = HOUR;
pub const NO_ANSWERS: &str = "{}";

impl Entry {
    pub fn pending(id: Id, product: Slug, address: &EmailAddress, now: Time) -> Self {
        Self {
            email: address.as_typed().into(),
            email_key: Some(address.key()),
            ..Self::nameless(id, product, now)
        }
    }

    pub fn nameless(id: Id, product: Slug, now: Time) -> Self {
        Self {
            id,
            product,
            email: String::new(),
            email_key: None,
            status: Status::Pending,
            generation: 0,
            position: None,
            referral_code: None,
            referred_by: None,
            referrals: 0,
            opening_referrals: 0,
            rewarded: 0,
            bump: 0,
            setback: 0,
            score: None,
            answers: NO_ANSWERS.into(),
            locale: None,
            source: None,
            consent_id: None,
            network_hash: None,
            // The export shows whole seconds, and must be in order by what it shows.
            created_at: now.start_of_second(),
            joined_at: now,
            cooldown_until: Time::LONG_AGO,
            confirmed_at: None,
            unsubscribed_at: None,
        }
    }

    /// `None` once erased.
    pub fn address(&self) -> Option<EmailAddress> {
        self.email.parse().ok()
    }

    pub fn language(&self) -> Option<Language> {
        self.locale.as_deref().and_then(Language::find)
    }

    pub fn token(&self, purpose: Purpose) -> Token {
        Token::lasting(purpose, self.id, self.generation)
    }

    /// Whether a verified token still opens this entry.
    pub fn honours(&self, token: &Token) -> bool {
        // Unsubscribing must work from any mail ever sent.
        token.purpose == Purpose::Unsubscribe
            || (token.generation == self.generation && self.status != Status::Erased)
    }

    pub fn confirm(&mut self, position: i64, code: ReferralCode, now: Time) {
        self.status = Status::Confirmed;
        self.position = Some(position);
        self.referral_code = Some(code);
        self.confirmed_at = Some(now);
    }

    /// Puts someone who left behind everyone who has confirmed so far.
    pub fn come_back(&mut self, last_position: i64, boost: i64) {
        self.status = Status::Confirmed;
        self.setback += last_position - self.score_with(boost).unwrap_or(last_position);
    }

    pub fn erase(&mut self) {
        self.status = Status::Erased;
        self.generation += 1;
        self.email.clear();
        self.answers = NO_ANSWERS.into();
        for text in [
            &mut self.email_key,
            &mut self.locale,
            &mut self.source,
            &mut self.consent_id,
            &mut self.network_hash,
        ] {
            *text = None;
        }
    }

    /// Lower scores go first. Among equals the later position does, having moved further.
    /// Only those still waiting have a score.
    pub fn score_with(&self, boost: i64) -> Option<i64> {
        let position = self.position.filter(|_| self.status == Status::Confirmed)?;
        Some(position + self.setback - boost * self.referrals - self.bump)
    }
}
