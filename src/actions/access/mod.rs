//! Choosing who gets in: review, shared codes, guest passes, and the gate that the owner's app asks.

pub mod codes;
pub mod gate;
pub mod passes;
pub mod redemption;
pub mod review;
pub mod skipping;
mod verdict;
