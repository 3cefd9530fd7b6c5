//! Referrals: credits and rewards.

mod console;
mod credits;
mod disputes;
mod grants;
mod rewards;
mod upgrading;
