//! Backups and restores.

pub mod fingerprint;
pub mod revival;
pub mod tables;
