//! Who may run the lists: admins, and keys for the API.

pub mod admins;
pub mod api_keys;
pub mod time_zone;
