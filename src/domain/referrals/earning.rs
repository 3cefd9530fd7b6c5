//! Which rewards a person has earned by their referrals.

use super::coupons::Pool;
use super::reward::Reward;
use crate::line::standing::Standing;
use crate::products::Settings;

impl Reward {
    /// Whether a person's referrals have reached this reward. The referrals that an import brought
    /// do not earn it, since they were another tool's to reward.
    pub fn is_reached_by(&self, standing: &Standing) -> bool {
        standing.rewarded < self.referrals && self.referrals <= standing.referrals
    }
}

impl Settings {
    /// The referrals that count towards a reward, given how many of them await review.
    pub fn earning_referrals(&self, standing: &Standing, flagged: i64, pool: Pool) -> i64 {
        let waits_for_review = self.hold_rewards || (self.hold_coupons && pool.exists());
        if waits_for_review { standing.referrals - flagged } else { standing.referrals }
    }
}
