//! People's own data: copying it, erasing it, and deleting it on time.

pub mod mentions;
pub mod own_data;
pub mod purge;
