//! Campaigns: broadcasts, sequences and digests.

pub mod broadcasts;
pub mod digest;
pub mod sequence;
