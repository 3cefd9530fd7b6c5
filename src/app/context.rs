//! The context that all requests and jobs of a node share.

use std::sync::{Arc, Mutex, RwLock};

use tokio::sync::{Notify, mpsc};

use crate::crowd_state::Crowds;
use crate::heavy_work::HeavyWork;
use crate::job_waker::JobWaker;
use crate::jobs::JobTracker;
use crate::metrics::Metrics;
use crate::page_cache::PageCache;
use crate::product_cache::ProductCache;
use crate::provider_cache::ProviderCache;
use crate::read_batcher::ReadBatcher;
use crate::writes::Write;
use crate::{Backlog, Error, MailSetup, Result};
use cache::Cache;
use clock::Clock;
use config::Config;
use config::Proxy;
use db::Db;
use db::line::ranks::Place;
use db::line::status_reads::StatusRead;
use db::page::funnel;
use domain::id::Id;
use domain::keys::Keys;
use domain::page::own_pictures::OwnPictures;
use domain::products::Slug;
use domain::referrals::code::ReferralCode;
use domain::team::api_key::Tier;
use domain::token::{Purpose, Token};
use limits::allowance::Usage;
use limits::captcha::Captcha;
use limits::hits::Hits;
use limits::requests::RequestLimiter;
use mail::dns::{Dns, RecipientDomains};
use sign_in::SignInClient;
use webhooks::Sender;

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
    pub crowds: Crowds,
    /// The proxies that are confirmed, by the settings or in the console.
    pub(crate) confirmed_proxies: RwLock<Vec<Proxy>>,
    pub captcha: Captcha,
    pub sign_in: SignInClient,
    pub sign_in_providers: ProviderCache,
    pub http: reqwest::Client,
    pub https: Arc<https::CertificateCache>,
    pub(crate) mail_setup: Mutex<Arc<MailSetup>>,
    pub dns: Dns,
    pub recipient_domains: RecipientDomains,
    pub webhook_sender: Sender,
    /// Wakes this node's mail worker.
    pub mail_queued: Notify,
    pub backlog: Mutex<Arc<Backlog>>,
    pub products: ProductCache,
    pub pages: PageCache,
    /// The products whose autopilot has lately found nobody in its saved filter.
    pub idle_autopilots: Cache<Slug>,
    /// The page views that this node has counted and not yet saved.
    pub views: Mutex<funnel::FunnelDeltas>,
    pub own_pictures: OwnPictures,
    pub places: Arc<ReadBatcher<Id, Option<Place>>>,
    pub status_reads: Arc<ReadBatcher<Id, Option<StatusRead>>>,
    pub api_calls: Arc<ReadBatcher<(Id, Tier), Usage>>,
    pub job_waker: JobWaker,
    pub writes: mpsc::Sender<Write>,
    /// This lock is held while an uploaded import is read through.
    pub reading_upload: tokio::sync::Mutex<()>,
    pub referral_codes: Box<dyn Fn() -> ReferralCode + Send + Sync>,
}

impl App {
    pub fn verify(&self, token: &str, purpose: Purpose) -> Result<Token> {
        Token::verify(token, purpose, &self.keys, self.clock.now()).ok_or(Error::InvalidToken)
    }
}
