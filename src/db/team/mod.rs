//! The team: admins, roles and API keys.

pub mod admin_products;
pub mod admins;
pub mod api_keys;
pub mod audit;
pub mod sessions;
