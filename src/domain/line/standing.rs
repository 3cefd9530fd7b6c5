//! Where an entry stands: the part of it that changes in its ordinary life.

use std::time::Duration;

use super::confirming::Way;
use super::life::{Status, Step};
use crate::columns::columns;
use crate::id::Id;
use crate::referrals::code::ReferralCode;
use clock::{HOUR, Time};

/// At most one mail per address and product in this time.
pub const COOLDOWN: Duration = HOUR;

/// The migrations explain the columns.
#[derive(Debug, Clone, PartialEq, row_derive::FromRow)]
pub struct Standing {
    /// Changed by [`Standing::take`] alone.
    status: Status,
    pub generation: i64,
    pub position: Option<i64>,
    /// A pending entry has a turn only if the owner added it. Otherwise its tickets hold its turns.
    pub turn: Option<i64>,
    pub referral_code: Option<ReferralCode>,
    pub referrals: i64,
    pub opening_referrals: i64,
    /// The count of referrals that an import left it with. Rewards up to that are not ours to give.
    pub rewarded: i64,
    pub bump: i64,
    pub unscored_referrals: i64,
    pub score: Option<i64>,
    /// When a link was last queued for it. A pending entry's retention period runs from here.
    #[sqlx(rename = "joined_at")]
    pub last_mailed_at: Time,
    pub cooldown_until: Time,
    pub confirmed_at: Option<Time>,
    pub unsubscribed_at: Option<Time>,
    pub came_back_at: Option<Time>,
    pub removed_at: Option<Time>,
    pub revoked_at: Option<Time>,
    pub told_at: Option<Time>,
    pub agreed_at: Option<Time>,
    pub withdrew_at: Option<Time>,
    pub aged_from: Option<Id>,
    pub confirmed_by: Option<Way>,
    pub disputed_at: Option<Time>,
    pub codes_used_to: Option<Id>,
    pub answered_at: Option<Time>,
    /// When an import first named it while it was pending. It then outlives its last ticket.
    pub imported_at: Option<Time>,
}

columns!(Standing:
    status, generation, position, turn, referral_code, referrals, opening_referrals, rewarded, bump,
    unscored_referrals, score, last_mailed_at as "joined_at", cooldown_until, confirmed_at,
    unsubscribed_at, came_back_at, removed_at, revoked_at, told_at, agreed_at, withdrew_at,
    aged_from, confirmed_by, disputed_at, codes_used_to, answered_at, imported_at
);

/// What confirming takes from the product's two counters.
#[derive(Clone, Copy)]
pub struct Numbers {
    pub position: i64,
    pub turn: i64,
}

impl Standing {
    pub fn pending(now: Time) -> Self {
        Self {
            status: Status::Pending,
            generation: 0,
            position: None,
            referral_code: None,
            referrals: 0,
            opening_referrals: 0,
            rewarded: 0,
            bump: 0,
            turn: None,
            unscored_referrals: 0,
            score: None,
            last_mailed_at: now,
            cooldown_until: Time::LONG_AGO,
            confirmed_at: None,
            unsubscribed_at: None,
            came_back_at: None,
            removed_at: None,
            revoked_at: None,
            told_at: None,
            agreed_at: None,
            withdrew_at: None,
            aged_from: None,
            confirmed_by: None,
            disputed_at: None,
            codes_used_to: None,
            answered_at: None,
            imported_at: None,
        }
    }

    pub fn status(&self) -> Status {
        self.status
    }

    /// Whether the person is rejected and has not been told so yet.
    pub fn is_rejected_in_silence(&self, now: Time) -> bool {
        self.status == Status::Rejected && self.told_at.is_none_or(|told| now < told)
    }

    /// The status that their pages, their mail and the public routes give.
    pub fn shown_status(&self, now: Time) -> Status {
        if !self.is_rejected_in_silence(now) {
            self.status
        } else if self.withdrew_at.is_some() {
            Status::Left
        } else {
            Status::Confirmed
        }
    }

    /// Changes the status by this step. Returns false, and changes nothing, if the status does not
    /// allow it.
    pub fn take(&mut self, step: Step) -> bool {
        let Some(next) = self.status.after(step) else { return false };
        // Undoing a rejection does not undo the person's own withdrawal.
        let has_withdrawn = self.withdrew_at.take().is_some();
        self.status = if step == Step::Reinstate && has_withdrawn { Status::Left } else { next };
        // These times describe the status that has just ended, so they are cleared with it.
        (self.removed_at, self.revoked_at, self.told_at) = (None, None, None);
        if step == Step::Erase && self.position.is_none() {
            self.turn = None;
        }
        if matches!(step, Step::Leave | Step::Erase) {
            self.end_links();
        }
        true
    }

    /// Invalidates the links sent so far. The next generation is random, because counting up after
    /// a restore would reach generations that were given out since the backup.
    pub fn end_links(&mut self) {
        self.generation = rand::random_range(1..=i64::from(u32::MAX));
    }

    pub fn start_cooldown(&mut self, now: Time) {
        self.last_mailed_at = now;
        self.cooldown_until = now + COOLDOWN;
        self.answered_at = None;
    }

    pub fn confirm(&mut self, Numbers { position, turn }: Numbers, code: ReferralCode, now: Time) {
        if self.take(Step::Confirm) {
            self.position = Some(position);
            self.turn = Some(turn);
            self.referral_code = Some(code);
            self.confirmed_at = Some(now);
        }
    }

    /// Puts them at the back, where their earlier referrals and bumps no longer move them.
    pub fn come_back(&mut self, turn: i64, now: Time) {
        if self.take(Step::ComeBack) {
            self.turn = Some(turn);
            self.unscored_referrals = self.referrals;
            self.bump = 0;
            self.came_back_at = Some(now);
        }
    }

    /// The referrals that move them up.
    pub fn scored_referrals(&self) -> i64 {
        self.referrals - self.unscored_referrals
    }

    /// Lower scores go first. Among equals the later turn does, having moved further.
    /// Only those still waiting have a score.
    pub fn score_with(&self, boost: i64) -> Option<i64> {
        if self.status != Status::Confirmed {
            return None;
        }
        Some(self.turn? - boost * self.scored_referrals() - self.bump)
    }
}
