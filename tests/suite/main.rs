//! The integration tests, as one binary. They run on SQLite, or on the PostgreSQL server that
//! `TEST_DATABASE_URL` names.

#![allow(
    clippy::expect_used,
    clippy::panic,
    clippy::unwrap_used,
    reason = "that is how tests fail"
)]

mod joining;
mod support;
