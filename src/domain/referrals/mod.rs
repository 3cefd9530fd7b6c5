//! Referrals: credits and rewards.

pub mod boost;
pub mod code;
pub mod coupons;
pub mod credit;
mod earning;
pub mod grant;
pub mod lookalikes;
pub mod reward;
mod reward_list;
