//! Letting people in: invites, waves, codes, guest passes and the gate.

pub mod codes;
pub mod invites;
pub mod passes;
pub mod waves;
