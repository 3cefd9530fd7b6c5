//! Letting people in: invites, waves, codes, guest passes and the gate.

pub mod autopilot;
pub mod code;
pub mod gate;
pub mod hidden_codes;
pub mod invite;
pub mod passes;
