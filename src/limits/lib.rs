//! The limits that keep the list from being used to spam, or from outrunning its mail provider.
//! The cooldown is in the entry's own row, and so belongs to joining.

pub mod allowance;
pub mod budget;
pub mod capacity;
pub mod captcha;
pub mod client;
pub mod forecast;
pub mod hits;
pub mod memory_counter;
mod proof_of_work;
pub mod redis_counter;
pub mod requests;
pub mod stock;
