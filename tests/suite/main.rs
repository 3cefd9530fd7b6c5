//! The integration tests, as one binary. They run on SQLite, or on the PostgreSQL server that
//! `TEST_DATABASE_URL` names.

#![allow(
    clippy::expect_used,
    clippy::panic,
    clippy::unwrap_used,
    reason = "that is how tests fail"
)]

mod api_keys;
mod arrivals;
mod autopilot;
mod backup;
mod binary;
mod broadcasts;
mod budget;
mod captcha;
mod confirming;
mod console;
mod dashboard;
mod entries;
mod export;
mod failover;
mod forms;
mod getting_in;
mod import;
mod invites;
mod jobs;
mod joining;
mod letters;
mod management;
mod own_entry;
mod owners_view;
mod places;
mod products;
mod ranks;
mod redis;
mod referrals;
mod releases;
mod request_limits;
mod resend;
mod schema;
mod sentences;
mod serving;
mod sign_in;
mod sizes;
mod smtp;
mod support;
mod team;
mod webhooks;
mod writes;
