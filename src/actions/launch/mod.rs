//! Letting people in.

pub mod admission;
pub mod autopilot;
pub mod invites;
pub mod last_calls;
pub mod waves;
