//! Campaigns: broadcasts, sequences and digests.

pub mod broadcasts;
pub mod sequence;
