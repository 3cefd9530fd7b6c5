//! Background loops. Each is made of one step that a test can call by itself.

pub mod jobs;
pub mod mail;
mod small_steps;
pub mod step;
pub mod upkeep;
pub mod webhooks;
pub mod writer;
