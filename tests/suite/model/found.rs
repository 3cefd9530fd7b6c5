//! Shrunk stories that once broke a truth.
