//! Referrals: credits and rewards.

pub mod rewards;
