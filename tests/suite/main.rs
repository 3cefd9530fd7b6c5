//! The integration tests, as one binary. They run on SQLite, or on the PostgreSQL server that
//! `TEST_DATABASE_URL` names.

#![recursion_limit = "256"]
#![allow(
    clippy::expect_used,
    clippy::panic,
    clippy::unwrap_used,
    reason = "that is how tests fail"
)]

mod access;
mod backup;
mod campaigns;
mod console;
mod contests;
mod export;
mod forms;
mod hosting;
mod import;
mod limits;
mod line;
mod mail;
mod management;
mod model;
mod navigation;
mod owners_view;
mod page;
mod privacy;
mod products;
mod referrals;
mod releases;
mod schema;
mod support;
mod team;
mod webhooks;
