//! A launch waitlist in one binary. `docs/architecture.md` explains how it fits together.

mod actions;
mod cli;
mod clock;
mod config;
mod db;
mod domain;
#[cfg(any(test, feature = "fuzz"))]
#[doc(hidden)]
pub mod fuzz;
mod i18n;
mod import;
mod limits;
mod mail;
mod metrics;
mod web;
mod worker;

pub use cli::main;

/// What this crate's own integration tests drive. It is not an API.
#[doc(hidden)]
pub mod testing {
    pub use crate::actions::{
        Actor, App, Seams, Work, admins, backup, batch, broadcasts, credit, demo, doctor, import,
        invites, launch, products, purge, rerank, waves,
    };
    pub use crate::clock::{Clock, DAY, HOUR, MINUTE, days};
    pub use crate::config::Config;
    pub use crate::db::outbox::{NewMail, enqueue};
    pub use crate::domain::keys::Keys;
    pub use crate::domain::mail::MailKind;
    pub use crate::domain::token::{Purpose, Token};
    pub use crate::limits::allowance;
    pub use crate::web::{guarded_routes, router};
    pub use crate::worker::{mail as mail_worker, upkeep, webhooks as webhook_worker, writer};
}
