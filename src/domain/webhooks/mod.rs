//! The types that webhooks share between layers.

pub mod event;
