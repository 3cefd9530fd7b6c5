//! A launch waitlist in one binary. `docs/architecture.md` explains how it fits together.

mod actions;
mod app;
mod cache;
mod cli;
mod clock;
mod config;
mod db;
mod disk;
mod domain;
#[cfg(any(test, feature = "fuzz"))]
#[doc(hidden)]
pub mod fuzz;
mod https;
mod i18n;
mod import;
mod limits;
mod mail;
mod metrics;
mod pictures;
mod sign_in;
mod web;
mod webhooks;
mod worker;

pub use cli::main;

/// What this crate's own integration tests drive. It is not an API.
#[doc(hidden)]
pub mod testing {
    pub use crate::actions::certificate;
    pub use crate::actions::contests::deciding;
    pub use crate::actions::data::{backup, doctor, import, purge};
    pub use crate::actions::entries::{bulk, rerank};
    pub use crate::actions::launch::{admission, autopilot, invites, last_calls, waves};
    pub use crate::actions::mail::suppressions::announce_step;
    pub use crate::actions::mail::{broadcasts, digest, sequence};
    pub use crate::actions::products::{self, demo};
    pub use crate::actions::referrals::{catch_up, review};
    pub use crate::actions::signup::reminders;
    pub use crate::actions::start;
    pub use crate::actions::team::admins;
    pub use crate::actions::tickets::expiry;
    pub use crate::app::write_queue::QUEUE_LENGTH;
    pub use crate::app::{Actor, App, Injected, UnitOfWork};
    pub use crate::clock::{Clock, DAY, HOUR, MINUTE, days};
    pub use crate::config::Config;
    pub use crate::db::outbox::{NewMail, enqueue};
    pub use crate::db::{Db, migrate};
    pub use crate::domain::keys::Keys;
    pub use crate::domain::mail_content::{self, MailContent};
    pub use crate::domain::mail_kind::MailKind;
    pub use crate::domain::token::{Purpose, Token};
    pub use crate::limits::allowance;
    pub use crate::web::{guarded_routes, router};
    pub use crate::worker::jobs::Job;
    pub use crate::worker::{
        mail as mail_worker, step, upkeep, webhooks as webhook_worker, writer,
    };
}
