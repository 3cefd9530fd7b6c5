//! Campaigns: broadcasts, sequences and digests.

mod broadcasts;
mod month;
mod sequences;
