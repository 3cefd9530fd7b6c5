//! Credit for bringing a friend.

pub mod credit;
pub mod referrers;
pub mod review;
