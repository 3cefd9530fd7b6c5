//! Letting people in: invites, waves, codes, guest passes and the gate.

pub mod admission;
pub mod autopilot;
pub mod code_use;
pub mod codes;
pub mod gate;
pub mod invites;
pub mod last_calls;
pub mod passes;
pub mod redemption;
pub mod review;
mod verdict;
pub mod waves;
