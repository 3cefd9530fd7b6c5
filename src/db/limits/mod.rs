//! Limits on floods and crowds.

pub mod allowances;
pub mod captchas;
pub mod floods;
