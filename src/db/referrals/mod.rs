//! Referrals: credits and rewards.

pub mod aliases;
pub mod coupons;
pub mod credits;
pub mod grants;
pub mod reward_catch_up;
pub mod throwaway_domains;
