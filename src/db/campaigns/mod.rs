//! Campaigns: broadcasts, sequences and digests.

pub mod broadcasts;
pub mod digests;
pub mod sequences;
