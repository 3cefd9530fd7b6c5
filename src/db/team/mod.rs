//! The team: admins, roles and API keys.

pub mod admins;
pub mod api_keys;
pub mod audit;
pub mod sessions;
