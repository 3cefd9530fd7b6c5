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
mod api_keys;
mod arrivals;
mod autopilot;
mod backup;
mod binary;
mod broadcasts;
mod bulk_changes;
mod captcha;
mod confirm_figures;
mod confirming;
mod consent;
mod console;
mod crowds;
mod dashboard;
mod entries;
mod export;
mod failover;
mod floods;
mod forms;
mod getting_in;
mod hints;
#[cfg(unix)]
mod hosted;
mod hosting;
mod import;
mod invites;
mod jobs;
mod joining;
mod letters;
mod line_upgrade;
mod links;
mod mail;
mod management;
mod model;
mod moves;
mod own_entry;
mod owners_view;
mod page;
mod places;
mod products;
mod ranks;
mod redis;
mod referrals;
mod releases;
mod request_limits;
mod schema;
mod sentences;
mod serving;
mod settings_upgrade;
mod shared_computer;
mod sign_in;
mod sizes;
mod slugs;
mod support;
mod team;
mod tickets;
mod visitor_sign_in;
mod warmth;
mod webhooks;
mod writes;
