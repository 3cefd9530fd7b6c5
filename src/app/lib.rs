//! What every action works with: the shared context, the unit of work, errors and caches.

mod actor;
mod audit;
mod backlog;
mod context;
mod crowd_state;
mod crowds;
mod error;
mod events;
pub mod heavy_work;
pub mod idempotency;
mod job_waker;
mod jobs;
mod limiting;
mod mail_setup;
mod mail_setup_cache;
mod metrics;
mod open;
pub mod page_cache;
pub mod passwords;
mod product_cache;
pub mod provider_cache;
mod proxies;
mod read_batcher;
mod unit_of_work;
pub mod upload;
pub mod write_queue;
mod writes;

pub use self::actor::Actor;
pub use self::backlog::Backlog;
pub use self::context::App;
pub use self::error::{Error, Result};
pub use self::mail_setup::MailSetup;
pub use self::open::{Injected, tls_provider};
pub use self::unit_of_work::UnitOfWork;
