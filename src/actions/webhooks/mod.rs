//! The owner's webhook endpoints, and what was sent to them.

pub mod endpoints;
pub mod log;
