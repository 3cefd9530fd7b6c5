//! Credit for bringing a friend.

pub mod catch_up;
pub mod credit;
pub mod grants;
pub mod referrers;
pub mod review;
pub mod rewards;
pub mod suspects;
pub mod tally;
