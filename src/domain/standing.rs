//! Where an entry stands: the part of it that changes in its ordinary life.

use std::time::Duration;

use super::columns::columns;
use super::life::{Status, Step};
use super::referral_code::ReferralCode;
use crate::clock::{HOUR, Time};

/// At most one mail per address and product in this time.
pub const COOLDOWN: Duration = HOUR;

/// The migrations explain the columns.
#[derive(Debug, Clone, PartialEq, sqlx::FromRow)]
pub struct Standing {
    /// Changed by [`Standing::take`] alone.
    status: Status,
    pub generation: i64,
    pub position: Option<i64>,
    pub referral_code: Option<ReferralCode>,
    pub referrals: i64,
    pub opening_referrals: i64,
    pub rewarded: i64,
    pub bump: i64,
    pub setback: i64,
    pub score: Option<i64>,
    /// When a link was last queued for it. A pending entry's retention period runs from here.
    #[sqlx(rename = "joined_at")]
    pub last_mailed_at: Time,
    pub cooldown_until: Time,
    pub confirmed_at: Option<Time>,
    pub unsubscribed_at: Option<Time>,
}

columns!(Standing:
    status, generation, position, referral_code, referrals, opening_referrals, rewarded, bump,
    setback, score, last_mailed_at as "joined_at", cooldown_until, confirmed_at, unsubscribed_at
);

impl Standing {
    pub(super) fn pending(now: Time) -> Self {
        Self {
            status: Status::Pending,
            generation: 0,
            position: None,
            referral_code: None,
            referrals: 0,
            opening_referrals: 0,
            rewarded: 0,
            bump: 0,
            setback: 0,
            score: None,
            last_mailed_at: now,
            cooldown_until: Time::LONG_AGO,
            confirmed_at: None,
            unsubscribed_at: None,
        }
    }

    pub fn status(&self) -> Status {
        self.status
    }

    /// False, with nothing changed, where the status does not allow the step.
    pub fn take(&mut self, step: Step) -> bool {
        let Some(next) = self.status.after(step) else { return false };
        self.status = next;
        if matches!(step, Step::Leave | Step::Erase) {
            self.end_links();
        }
        true
    }

    /// Kills the links sent so far.
    pub fn end_links(&mut self) {
        self.generation += 1;
    }

    pub fn start_cooldown(&mut self, now: Time) {
        self.last_mailed_at = now;
        self.cooldown_until = now + COOLDOWN;
    }

    pub fn confirm(&mut self, position: i64, code: ReferralCode, now: Time) {
        if self.take(Step::Confirm) {
            self.position = Some(position);
            self.referral_code = Some(code);
            self.confirmed_at = Some(now);
        }
    }

    /// Puts someone who left behind everyone who has confirmed so far.
    pub fn come_back(&mut self, last_position: i64, boost: i64) {
        if self.take(Step::ComeBack) {
            self.setback += last_position - self.score_with(boost).unwrap_or(last_position);
        }
    }

    /// Lower scores go first. Among equals the later position does, having moved further.
    /// Only those still waiting have a score.
    pub fn score_with(&self, boost: i64) -> Option<i64> {
        let position = self.position.filter(|_| self.status == Status::Confirmed)?;
        Some(position + self.setback - boost * self.referrals - self.bump)
    }
}
