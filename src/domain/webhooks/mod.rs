//! Webhooks.

pub mod event;
