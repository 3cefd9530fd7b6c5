//! The team: admins, roles and API keys.

pub mod api_key;
pub mod role;
