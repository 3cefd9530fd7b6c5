//! People's own data: copying it, erasing it, and deleting it on time.

pub mod erasure;
pub mod mentions;
