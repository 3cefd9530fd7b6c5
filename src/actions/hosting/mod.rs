//! Running a server: its jobs and its health.

pub mod certificate;
pub mod doctor;
pub mod jobs;
