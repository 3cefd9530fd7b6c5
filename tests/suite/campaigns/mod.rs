//! Campaigns: broadcasts, sequences and digests.

mod broadcasts;
mod sequence_and_contest;
mod sequences;
