//! Running a server: its jobs and its health.

pub mod jobs;
