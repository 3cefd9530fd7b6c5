//! Referrals: credits and rewards.

mod credits;
mod disputes;
mod grants;
mod rewards;
mod upgrading;
