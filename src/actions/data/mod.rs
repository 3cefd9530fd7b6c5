//! Moving data in and out, checking it, and deleting it on time.

pub mod backup;
pub mod doctor;
pub mod export;
pub mod import;
pub mod jobs;
pub(crate) mod mentions;
pub mod own_data;
pub mod purge;
pub mod webhooks;
