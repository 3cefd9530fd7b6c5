//! What every action works with: the shared context, the unit of work, errors and caches.

mod audit;
mod backlog;
mod crowds;
mod error;
mod events;
pub mod heavy_work;
pub mod idempotency;
mod job_waker;
mod jobs;
mod mail_setup;
mod metrics;
pub mod page_cache;
pub mod passwords;
mod product_cache;
pub mod provider_cache;
mod proxies;
mod read_batcher;
mod unit_of_work;
pub mod upload;
pub mod write_queue;

use domain::boxed;
use std::sync::{Arc, Mutex};

use anyhow::Context;
use tokio::sync::{Notify, mpsc};

use self::heavy_work::HeavyWork;
use self::job_waker::JobWaker;
use self::jobs::JobTracker;
use self::mail_setup::MailSetupCache;
use self::metrics::Metrics;
use self::product_cache::ProductCache;
use self::provider_cache::ProviderCache;
use self::read_batcher::ReadBatcher;
use self::write_queue::Write;
use clock::{Clock, Time};
use config::{Config, Rate};
use db::{Db, Tx, settings};
use domain::id::Id;
use domain::keys::{Key, Keys};
use domain::page::own_pictures::OwnPictures;
use domain::referrals::code::ReferralCode;
use domain::team::api_key::Tier;
use domain::token::{Purpose, Token};
use limits::allowance::{Allowance, Usage};
use limits::captcha::Captcha;
use limits::hits::{Hits, Limit};
use limits::memory_counter::MemoryCounter;
use limits::redis_counter::RedisCounter;
use limits::requests::{RequestCounter, RequestLimiter};
use mail::dns::{Dns, RecipientDomains};
use sign_in::SignInClient;
use webhooks::Sender;

pub use self::audit::Actor;
pub use self::backlog::Backlog;
pub use self::error::{Error, Result};
pub use self::mail_setup::MailSetup;
pub use self::unit_of_work::UnitOfWork;

/// The sources of time and chance, which tests replace.
pub struct Injected {
    pub clock: Clock,
    pub referral_codes: Box<dyn Fn() -> ReferralCode + Send + Sync>,
}

impl Default for Injected {
    fn default() -> Self {
        Self { clock: Clock::default(), referral_codes: Box::new(ReferralCode::in_stretches()) }
    }
}

pub struct App {
    pub config: Config,
    pub clock: Clock,
    pub db: Db,
    pub keys: Keys,
    pub metrics: Metrics,
    pub hits: Hits,
    pub heavy_work: HeavyWork,
    pub jobs: JobTracker,
    pub limiter: RequestLimiter,
    pub crowds: crowds::Crowds,
    confirmed_proxies: proxies::ConfirmedProxies,
    pub captcha: Captcha,
    pub sign_in: SignInClient,
    pub sign_in_providers: ProviderCache,
    pub http: reqwest::Client,
    pub https: Arc<https::Shelf>,
    mail_setup: MailSetupCache,
    pub dns: Dns,
    pub recipient_domains: RecipientDomains,
    pub webhook_sender: Sender,
    /// Wakes this node's mail worker.
    pub mail_queued: Notify,
    pub backlog: Mutex<Arc<Backlog>>,
    pub products: ProductCache,
    pub pages: page_cache::PageCache,
    /// The page views that this node has counted and not yet saved.
    pub views: Mutex<db::page::funnel::Changes>,
    pub own_pictures: OwnPictures,
    pub places: Arc<ReadBatcher<Id, Option<db::line::ranks::Place>>>,
    pub status_reads: Arc<ReadBatcher<Id, Option<db::line::status_reads::StatusRead>>>,
    pub api_calls: Arc<ReadBatcher<(Id, Tier), Usage>>,
    pub job_waker: JobWaker,
    pub writes: mpsc::Sender<Write>,
    /// This lock is held while an uploaded import is read through.
    pub reading_upload: tokio::sync::Mutex<()>,
    pub referral_codes: Box<dyn Fn() -> ReferralCode + Send + Sync>,
}

impl App {
    /// Connects and migrates. Joins and confirms wait on the returned queue
    /// until a writer takes them.
    #[boxed]
    pub async fn open(
        config: Config,
        injected: Injected,
    ) -> anyhow::Result<(Arc<Self>, mpsc::Receiver<Write>)> {
        let Injected { clock, referral_codes } = injected;
        tls_provider();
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
        let mail_setup = MailSetupCache::load(&mut *db.read().await?, &config, &http).await?;
        let pictures = db::page::pictures::under_every_slug(&mut *db.read().await?).await?;
        let (writes, queue) = mpsc::channel(write_queue::QUEUE_LENGTH);
        let mut app = Self {
            keys: load_keys(&db, &config).await?,
            metrics: Metrics::default(),
            hits: Hits::default(),
            heavy_work: HeavyWork::default(),
            jobs: JobTracker::new(&clock),
            limiter: RequestLimiter::new(counter, clock.clone()),
            crowds: crowds::Crowds::default(),
            confirmed_proxies: proxies::ConfirmedProxies::default(),
            captcha: Captcha::new(config.captcha.clone(), http.clone()),
            sign_in: SignInClient::new(http.clone()),
            sign_in_providers: ProviderCache::default(),
            mail_setup,
            http,
            https: Arc::default(),
            dns: Dns::new(config.mail.dns_server),
            recipient_domains: RecipientDomains::default(),
            webhook_sender: Sender::new(config.webhooks_may_be_private)?,
            mail_queued: Notify::new(),
            backlog: Mutex::default(),
            products: ProductCache::default(),
            pages: page_cache::PageCache::default(),
            views: Mutex::default(),
            own_pictures: OwnPictures::new(config.base_url.url(""), &pictures),
            places: Arc::default(),
            status_reads: Arc::default(),
            api_calls: Arc::default(),
            job_waker: JobWaker::default(),
            writes,
            reading_upload: tokio::sync::Mutex::default(),
            referral_codes,
            config,
            clock,
            db,
        };

        app.load_confirmed_proxies().await?;
        let forecast = app.mail_forecast(&mut *app.db.read().await?).await?;
        app.backlog = Mutex::new(Arc::new(Backlog {
            measured_at: app.clock.now(),
            forecast,
            ..Backlog::default()
        }));
        Ok((Arc::new(app), queue))
    }

    pub fn verify(&self, token: &str, purpose: Purpose) -> Result<Token> {
        Token::verify(token, purpose, &self.keys, self.clock.now()).ok_or(Error::InvalidToken)
    }

    pub fn count_hit(&self, limit: Limit) {
        self.hits.count(limit);
        self.metrics.count_refusal(limit.into());
    }

    /// Counts a request against one of the request limiter's buckets.
    #[boxed]
    pub async fn limit_requests(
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

    /// Takes one use of an allowance and gives the time of that use. If none is left, the error
    /// carries the allowance's numbers.
    #[boxed]
    pub async fn allow(&self, tx: &mut Tx, allowance: Allowance, subject: &str) -> Result<Time> {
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
    let mut tx = if db.is_read_only { db.snapshot().await? } else { db.write().await? };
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

/// Gives the cryptography for TLS, and installs it as the default that other crates use.
pub fn tls_provider() -> Arc<rustls::crypto::CryptoProvider> {
    #[allow(deprecated, reason = "ring lacks post-quantum TLS, but builds far faster than aws-lc")]
    let provider = rustls::crypto::ring::default_provider();
    // Installing fails only when a default is installed already.
    let _ = provider.clone().install_default();
    Arc::new(provider)
}
