//! Limits on floods and crowds.

pub mod floods;
pub mod proxies;
