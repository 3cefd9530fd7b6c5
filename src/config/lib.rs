//! Settings from the environment, checked once at start.

mod backup_folder;
mod base_url;
mod bucket;
mod captcha;
pub mod disk;
mod https;
mod lasting_disk;
mod limits;
mod listen;
mod mail;
mod mail_presets;
mod mail_provider;
mod proxy;
mod rate;
mod sign_in;
mod source;
pub mod sqlite_file;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use tracing::Level;
use url::Url;

pub use base_url::{BaseUrl, web_url};
pub use bucket::Bucket;
pub use captcha::{CaptchaConfig, CaptchaProvider};
pub use https::HttpsConfig;
use lasting_disk::LastingDisk;
pub use limits::LimitConfig;
pub use mail::{MailConfig, parse_sender, parse_signing_secret};
pub use mail_presets::{Preset, PresetFacts, User};
pub use mail_provider::{
    AN_SMTP_URL, BROADCAST_STREAM, BURSTS, Carries, Connection, Login, MailProvider, SmtpConfig,
    SmtpSecurity, parse_host, parse_word,
};
pub use proxy::Proxy;
pub use rate::Rate;
pub use sign_in::{ProviderKind, SignInProvider};
pub use source::ConfigError;
use source::Source;
pub use sqlite_file::sqlite_file;

use clock::days;

const MIN_SECRET_BYTES: usize = 32;
const MIN_ADMIN_TOKEN_CHARS: usize = 16;

pub struct Config {
    pub database_url: String,
    pub lasting_disk: LastingDisk,
    pub listen: SocketAddr,
    pub base_url: BaseUrl,
    pub secret: Option<String>,
    pub previous_secret: Option<String>,
    /// Slugs to create at start, or `None` where the setting is absent.
    pub products: Option<Vec<String>>,
    pub create_products_on_join: bool,
    pub confirm_ttl: Duration,
    pub pending_retention: Duration,
    pub status_redirect: Option<Url>,
    pub expired_redirect: Option<Url>,
    pub admin_token: Option<String>,
    pub webhooks_may_be_private: bool,
    /// The folder that automatic backups go to.
    pub backup_folder: Option<PathBuf>,
    pub backup_bucket: Option<Bucket>,
    /// For how many days automatic backups are kept.
    pub backups_kept: usize,
    pub bucket_login: Bucket,
    /// Set where the server gets its own certificate.
    pub https: Option<HttpsConfig>,
    /// The relay that a contest's draw asks for its round.
    pub drand_url: String,
    pub json_logs: bool,
    pub log_level: Level,
    pub mail: MailConfig,
    pub limits: LimitConfig,
    pub captcha: CaptchaConfig,
    pub sign_in_providers: Vec<SignInProvider>,
}

impl Config {
    /// Reads every setting through `lookup`, which gives a variable's value by its name.
    pub fn read(lookup: &dyn Fn(&str) -> Option<String>) -> Result<Self, ConfigError> {
        let source = Source::new(lookup);
        let https = HttpsConfig::read(&source)?;
        let listen = listen::read(&source, https.is_some())?;
        let base_url = BaseUrl::read(&source, listen, https.as_ref().map(|it| &*it.domain))?;

        let life = |name, default| source.number(name, 1..=3650, default).map(days);
        let pending_retention = life("WAITLIST_RETENTION_DAYS_PENDING", 30)?;
        // A link cannot outlive its entry, and the mail must not promise that it will.
        let confirm_ttl = life("WAITLIST_CONFIRM_TTL_DAYS", 7)?.min(pending_retention);

        let secret = |name| {
            let expected = "at least 32 bytes, such as the output of `openssl rand -hex 32`";
            source.parse(name, expected, |text| {
                (text.len() >= MIN_SECRET_BYTES).then(|| text.to_owned())
            })
        };
        let redirect = |name| {
            source.parse(name, "a URL such as https://example.com/thanks", |text| {
                if text.starts_with('/') {
                    web_url(&format!("{}{text}", base_url.origin()))
                } else {
                    web_url(text)
                }
            })
        };

        let mut products = source.list("WAITLIST_PRODUCTS");
        let create_products_on_join = products.iter().flatten().any(|slug| slug == "*");
        if let Some(slugs) = &mut products {
            slugs.retain(|slug| slug != "*");
        }

        Ok(Self {
            database_url: database_url(&source)?,
            lasting_disk: LastingDisk::read(&source, base_url.is_public())?,
            listen,
            secret: secret("WAITLIST_SECRET")?,
            previous_secret: secret("WAITLIST_SECRET_PREVIOUS")?,
            products,
            create_products_on_join,
            confirm_ttl,
            pending_retention,
            status_redirect: redirect("WAITLIST_STATUS_REDIRECT")?,
            expired_redirect: redirect("WAITLIST_EXPIRED_REDIRECT")?,
            admin_token: admin_token(&source)?,
            webhooks_may_be_private: source.choice("WEBHOOK_ALLOW_PRIVATE", &["false", "true"])?
                == Some("true"),
            backup_folder: backup_folder::read(&source, &database_url(&source)?, &base_url),
            backup_bucket: Bucket::read(&source)?,
            bucket_login: Bucket::read_login(&source),
            https,
            backups_kept: source.number("WAITLIST_BACKUP_KEEP", 1..=1000, 7)? as usize,
            drand_url: source
                .parse("DRAND_URL", "a URL such as https://api.drand.sh", web_url)?
                .map_or("https://api.drand.sh".into(), |url| {
                    url.as_str().trim_end_matches('/').into()
                }),
            json_logs: source.choice("LOG_FORMAT", &["text", "json"])? == Some("json"),
            log_level: source
                .parse("LOG_LEVEL", "one of: error, warn, info, debug", |text| text.parse().ok())?
                .unwrap_or(Level::INFO),
            mail: MailConfig::read(&source, &base_url)?,
            limits: LimitConfig::read(&source, base_url.is_public() && listen.ip().is_loopback())?,
            captcha: CaptchaConfig::read(&source, &base_url)?,
            sign_in_providers: SignInProvider::read_all(&source)?,
            base_url,
        })
    }

    /// How far back the automatic backups reach.
    pub fn backup_life(&self) -> Duration {
        days(self.backups_kept as u64)
    }

    /// Settings that are valid, but probably not what the operator wants.
    pub fn warnings(&self) -> Vec<&'static str> {
        let public = self.base_url.is_public();
        let builtin = matches!(self.captcha, CaptchaConfig::Builtin { .. });
        [
            (
                public && matches!(self.captcha, CaptchaConfig::None),
                "This server is public and CAPTCHA=none, so a script can make it mail strangers. \
                 Set CAPTCHA to builtin, turnstile or hcaptcha.",
            ),
            (
                public && builtin && !self.base_url.is_https(),
                "Browsers cannot solve the built-in captcha over plain http, so nobody can join. \
                 Serve WAITLIST_BASE_URL over https, or set CAPTCHA to another value.",
            ),
            (
                self.mail.provider.as_ref().is_some_and(MailProvider::exposes_password),
                "The mail password travels unencrypted, since SMTP_URL says tls=none.",
            ),
            (
                self.limits.redis_wanted && self.limits.redis.is_none(),
                "RATE_LIMIT_BACKEND is redis but REDIS_URL is not set, \
                 so requests are counted in this node's memory.",
            ),
        ]
        .into_iter()
        .filter_map(|(applies, warning)| applies.then_some(warning))
        .collect()
    }
}

fn admin_token(source: &Source) -> Result<Option<String>, ConfigError> {
    let expected = format!(
        "at least {MIN_ADMIN_TOKEN_CHARS} characters, such as the output of `openssl rand -hex \
         32`. In .env, put it in single quotes, or a $ cuts it short"
    );
    source.parse("ADMIN_TOKEN", &expected, |text| {
        (text.chars().count() >= MIN_ADMIN_TOKEN_CHARS).then(|| text.to_owned())
    })
}

fn database_url(source: &Source) -> Result<String, ConfigError> {
    let expected = "a URL such as sqlite://waitlist.db or postgres://user:password@host/waitlist";
    let url = source.parse("DATABASE_URL", expected, |text| {
        let usable = match Url::parse(text).ok()?.scheme() {
            // A database in memory is private to one connection, and gone with it.
            "sqlite" => !text.contains(":memory:") && !text.contains("mode=memory"),
            scheme => matches!(scheme, "postgres" | "postgresql"),
        };
        usable.then(|| text.to_owned())
    })?;
    Ok(url.unwrap_or_else(|| "sqlite://waitlist.db".into()))
}
