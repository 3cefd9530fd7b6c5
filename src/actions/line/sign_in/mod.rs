//! Confirming with no mail, by signing in with a provider that vouches for the address.

pub mod attempt;
pub mod providers;
