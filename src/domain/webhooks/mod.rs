//! The types that webhooks share between layers.

pub mod chat;
pub mod event;
