//! Credit for bringing a friend.

pub mod credit;
pub mod referrers;
pub mod review;
pub mod rewards;
pub mod suspects;
