//! Referrals: credits and rewards.

pub mod code;
pub mod credit;
pub mod grant;
pub mod lookalikes;
pub mod reward;
