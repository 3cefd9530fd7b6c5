//! Campaigns: broadcasts and sequences.

pub mod broadcasts;
pub mod sequence;
