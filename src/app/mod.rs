//! What every action works with: the shared context, the unit of work, errors and caches.

mod audit;
mod backlog;
mod error;
mod events;
pub mod idempotency;
mod jobs;
pub mod passwords;
pub mod place_reads;
mod product_cache;
mod unit_of_work;
pub mod write_queue;

use std::sync::{Arc, Mutex};

use anyhow::Context;
use tokio::sync::{Notify, mpsc};

use self::jobs::JobBoard;
use self::passwords::Passwords;
use self::place_reads::PlaceReads;
use self::product_cache::ProductCache;
use self::write_queue::Write;
use crate::clock::{Clock, Time};
use crate::config::{Config, Rate};
use crate::db::{self, Db, Tx, settings};
use crate::domain::keys::{Key, Keys};
use crate::domain::referral_code::ReferralCode;
use crate::domain::token::{Purpose, Token};
use crate::limits::allowance::Allowance;
use crate::limits::captcha::Captcha;
use crate::limits::hits::{Hits, Limit};
use crate::limits::memory_counter::MemoryCounter;
use crate::limits::redis_counter::RedisCounter;
use crate::limits::requests::{RequestCounter, RequestLimiter};
use crate::mail::Transport;
use crate::metrics::Metrics;
use crate::webhooks::Sender;

pub use self::audit::Actor;
pub use self::backlog::Backlog;
pub use self::error::{Error, Result};
pub use self::unit_of_work::UnitOfWork;

/// The sources of time and chance, which tests replace.
pub struct Injected {
    pub clock: Clock,
    pub referral_codes: Box<dyn Fn() -> ReferralCode + Send + Sync>,
}

impl Default for Injected {
    fn default() -> Self {
        Self { clock: Clock::default(), referral_codes: Box::new(ReferralCode::generate) }
    }
}

pub struct App {
    pub config: Config,
    pub clock: Clock,
    pub db: Db,
    pub keys: Keys,
    pub(crate) metrics: Metrics,
    pub(crate) hits: Hits,
    pub(crate) jobs: JobBoard,
    pub(crate) limiter: RequestLimiter,
    pub(crate) captcha: Captcha,
    pub(crate) transport: Transport,
    pub(crate) webhook_sender: Sender,
    /// Wakes this node's mail worker.
    pub(crate) mail_queued: Notify,
    pub(crate) backlog: Mutex<Backlog>,
    pub(crate) products: ProductCache,
    pub(crate) passwords: Passwords,
    pub(crate) place_reads: PlaceReads,
    pub(crate) writes: mpsc::Sender<Write>,
    pub(crate) referral_codes: Box<dyn Fn() -> ReferralCode + Send + Sync>,
}

impl App {
    /// Connects and migrates. Joins and confirms wait on the returned queue
    /// until a writer takes them.
    pub async fn open(
        config: Config,
        injected: Injected,
    ) -> anyhow::Result<(Arc<Self>, mpsc::Receiver<Write>)> {
        let Injected { clock, referral_codes } = injected;
        // Fails only when a provider is installed already.
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum TLS, but builds far faster than aws-lc"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::Client::builder()
            .user_agent(concat!("waitlist/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .build()
            .context("cannot set up HTTPS")?;
        let counter: Arc<dyn RequestCounter> = match &config.limits.redis {
            Some(client) => Arc::new(RedisCounter::new(client.clone())),
            None => Arc::new(MemoryCounter::default()),
        };
        let db = Db::open(&config.database_url).await?;
        let (writes, queue) = mpsc::channel(write_queue::QUEUE_LENGTH);
        let app = Self {
            keys: load_keys(&db, &config).await?,
            metrics: Metrics::default(),
            hits: Hits::default(),
            jobs: JobBoard::new(&clock),
            limiter: RequestLimiter::new(counter, clock.clone()),
            captcha: Captcha::new(config.captcha.clone(), http.clone()),
            transport: Transport::new(&config.mail, http)?,
            webhook_sender: Sender::new(config.webhooks_may_be_private)?,
            mail_queued: Notify::new(),
            backlog: Mutex::default(),
            products: ProductCache::default(),
            passwords: Passwords::default(),
            place_reads: PlaceReads::default(),
            writes,
            referral_codes,
            config,
            clock,
            db,
        };

        Ok((Arc::new(app), queue))
    }

    pub(crate) fn verify(&self, token: &str, purpose: Purpose) -> Result<Token> {
        Token::verify(token, purpose, &self.keys, self.clock.now()).ok_or(Error::InvalidToken)
    }

    pub(crate) fn count_hit(&self, limit: Limit) {
        self.hits.count(limit);
        self.metrics.count_refusal(limit.into());
    }

    /// Counts a request against one of the request limiter's buckets.
    pub(crate) async fn limit_requests(
        &self,
        bucket: Limit,
        rate: Option<Rate>,
        subject: &str,
    ) -> Result<()> {
        let Some(rate) = rate else { return Ok(()) };
        match self.limiter.refuses(self.keys.hash(bucket.into(), subject), rate).await {
            None => Ok(()),
            Some(wait) => {
                self.count_hit(bucket);
                Err(Error::TooManyRequests(wait))
            }
        }
    }

    /// Takes one use of an allowance, and says when, or refuses with its real numbers.
    pub(crate) async fn allow(
        &self,
        tx: &mut Tx,
        allowance: Allowance,
        subject: &str,
    ) -> Result<Time> {
        let now = self.clock.now();
        let usage = allowance.take(tx, &self.keys, subject, now).await?;
        if usage.allowed {
            return Ok(now);
        }
        self.count_hit(allowance.name);
        Err(Error::AllowanceUsed(allowance, usage))
    }
}

async fn load_keys(db: &Db, config: &Config) -> db::Result<Keys> {
    let mut tx = db.write().await?;
    let hashing =
        settings::get_or_set(&mut tx, settings::HASHING_KEY, &Key::generate_secret()).await?;
    let (current, generated) = match &config.secret {
        // Setting a secret for the first time must not kill the links already sent.
        Some(secret) => (secret.clone(), settings::get(&mut tx, settings::SIGNING_KEY).await?),
        None => (
            settings::get_or_set(&mut tx, settings::SIGNING_KEY, &Key::generate_secret()).await?,
            None,
        ),
    };
    tx.commit().await?;
    let previous = config.previous_secret.as_deref().or(generated.as_deref());
    Ok(Keys::new(&current, previous, &hashing))
}
