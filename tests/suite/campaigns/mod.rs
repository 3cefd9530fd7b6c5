//! Campaigns: broadcasts, sequences and digests.

mod broadcasts;
mod console;
mod sequence_and_contest;
mod sequences;
