//! Builds the context of a node: connects to the database, and loads its keys and caches.

use std::sync::{Arc, Mutex, RwLock};

use anyhow::Context;
use tokio::sync::{Notify, mpsc};

use crate::crowd_state::Crowds;
use crate::heavy_work::HeavyWork;
use crate::job_waker::JobWaker;
use crate::jobs::JobTracker;
use crate::metrics::Metrics;
use crate::page_cache::PageCache;
use crate::product_cache::ProductCache;
use crate::provider_cache::ProviderCache;
use crate::writes::Write;
use crate::{App, Backlog, MailSetup, write_queue};
use cache::Cache;
use clock::Clock;
use config::Config;
use db::mail::state;
use db::page::pictures;
use db::{Db, settings};
use domain::boxed;
use domain::keys::{Key, Keys};
use domain::page::own_pictures::OwnPictures;
use domain::products::MAX_PRODUCTS;
use domain::referrals::code::ReferralCode;
use limits::captcha::Captcha;
use limits::hits::Hits;
use limits::memory_counter::MemoryCounter;
use limits::redis_counter::RedisCounter;
use limits::requests::{RequestCounter, RequestLimiter};
use mail::dns::{Dns, RecipientDomains};
use sign_in::SignInClient;
use webhooks::Sender;

/// The sources of time and chance, which tests replace.
pub struct Injected {
    pub clock: Clock,
    pub referral_codes: Box<dyn Fn() -> ReferralCode + Send + Sync>,
}

impl Default for Injected {
    fn default() -> Self {
        Self {
            clock: Clock::default(),
            referral_codes: Box::new(ReferralCode::clustered_generator()),
        }
    }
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
        let mut conn = db.read().await?;
        let version = state::get(&mut conn).await?.setup_version;
        let mail_setup = MailSetup::read(&mut conn, &config, &http, version, &[]).await?;
        drop(conn);
        let pictures = pictures::under_every_slug(&mut *db.read().await?).await?;
        let (writes, queue) = mpsc::channel(write_queue::QUEUE_LENGTH);
        let mut app = Self {
            keys: load_keys(&db, &config).await?,
            metrics: Metrics::default(),
            hits: Hits::default(),
            heavy_work: HeavyWork::default(),
            jobs: JobTracker::new(&clock),
            limiter: RequestLimiter::new(counter, clock.clone()),
            crowds: Crowds::default(),
            confirmed_proxies: RwLock::default(),
            captcha: Captcha::new(config.captcha.clone(), http.clone()),
            sign_in: SignInClient::new(http.clone()),
            sign_in_providers: ProviderCache::default(),
            mail_setup: Mutex::new(Arc::new(mail_setup)),
            http,
            https: Arc::default(),
            dns: Dns::new(config.mail.dns_server),
            recipient_domains: RecipientDomains::default(),
            webhook_sender: Sender::new(config.webhooks_may_be_private)?,
            mail_queued: Notify::new(),
            backlog: Mutex::default(),
            products: ProductCache::default(),
            pages: PageCache::default(),
            idle_autopilots: Cache::new(MAX_PRODUCTS as u32),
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
