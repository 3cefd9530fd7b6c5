//! Importing people from a file, for the command and for uploads alike.
//!
//! A [`Job`] goes through the file's people a batch at a time. `treatment` looks a batch up and decides
//! each person's treatment, which is all that a dry run does. `batch` carries the treatments out.

mod batch;
mod counts;
pub mod erasure;
mod job;
mod journal;
pub mod reading;
mod stored_upload;
mod treatment;
pub mod undo;
pub mod upload;

pub use counts::Counts;
pub use job::{DEED, Job};
pub use upload::{hand_over, step};
