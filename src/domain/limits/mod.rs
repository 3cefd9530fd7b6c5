//! Limits on floods and crowds.

pub mod crowd;
pub mod domain_list;
pub mod flood;
pub mod flood_bounds;
