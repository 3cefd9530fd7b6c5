//! What the product does. The form, the API and the command line all call these actions, so that a
//! rule cannot hold for one of them and be missing for another.

pub mod access;
pub mod backup;
pub mod campaigns;
mod chunks;
pub mod contests;
pub mod export;
pub mod hosting;
pub mod import;
mod job_steps;
pub mod limits;
pub mod line;
pub mod mail;
pub mod page;
pub mod privacy;
pub mod products;
pub mod referrals;
mod start;
pub mod team;
pub mod webhooks;

use self::job_steps::{group_by_product, step_each};
pub use self::start::start;
