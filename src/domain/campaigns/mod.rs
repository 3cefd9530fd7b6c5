//! Campaigns: broadcasts, sequences and digests.

pub mod broadcast;
pub mod digest;
pub mod sequence;
