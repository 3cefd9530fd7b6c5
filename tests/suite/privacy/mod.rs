//! People's consent, and their own data.

mod consent;
mod own_entry;
