//! Letting people in: invites, waves, codes, guest passes and the gate.

pub mod code_claims;
pub mod codes;
pub mod gate;
pub mod invites;
pub mod last_calls;
pub mod passes;
pub mod waves;
