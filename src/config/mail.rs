//! How mail leaves, from whom, and how fast.

use std::time::Duration;

use data_encoding::BASE64;
use lettre::message::Mailbox;
use lettre::transport::smtp::authentication::Credentials;
use percent_encoding::percent_decode_str;
use url::{Host, Url};

use super::source::{ConfigError, Source};
use super::{BaseUrl, Rate, web_url};

pub struct MailConfig {
    pub transport: TransportConfig,
    pub from: Mailbox,
    pub rate: Option<Rate>,
    pub burst: u32,
    /// How many sends this node has under way at once.
    pub senders: usize,
    /// Our own deadline for one send, from connecting to the last reply.
    pub timeout: Duration,
    pub resend_webhook_key: Option<Vec<u8>>,
}

pub enum TransportConfig {
    Terminal,
    Smtp(SmtpConfig),
    Resend(ResendConfig),
}

#[derive(Clone)]
pub struct SmtpConfig {
    pub host: String,
    pub port: u16,
    pub security: SmtpSecurity,
    pub credentials: Option<Credentials>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SmtpSecurity {
    Plain,
    StartTls,
    Tls,
}

#[derive(Clone)]
pub struct ResendConfig {
    pub api_key: String,
    pub base_url: String,
}

impl MailConfig {
    pub(super) fn read(source: &Source, base_url: &BaseUrl) -> Result<Self, ConfigError> {
        let transport = TransportConfig::read(source)?;
        let (per_second, burst) = match transport {
            TransportConfig::Resend(_) => (2, 2),
            _ => (10, 20),
        };

        let example = "a sender such as hello@example.com or \"Example <hello@example.com>\"";
        let from = source
            .parse("MAIL_FROM", example, sender)?
            .or_else(|| default_sender(base_url))
            .ok_or_else(|| ConfigError::new("MAIL_FROM", example))?;

        let signing_secret = "the signing secret from Resend, which starts with whsec_";
        Ok(Self {
            transport,
            from,
            rate: Rate::read(source, "MAIL_RATE", Rate::new(per_second, Duration::from_secs(1)))?,
            burst: match source.text("MAIL_BURST") {
                Some(text) if text.eq_ignore_ascii_case("off") => burst as u32,
                _ => source.number("MAIL_BURST", 1..=1_000_000, burst)? as u32,
            },
            senders: source.number("MAIL_SENDERS", 1..=32, 8)? as usize,
            timeout: Duration::from_secs(source.number("MAIL_TIMEOUT_SECONDS", 1..=45, 20)?),
            resend_webhook_key: source.parse("RESEND_WEBHOOK_SECRET", signing_secret, |text| {
                let key = BASE64.decode(text.strip_prefix("whsec_")?.as_bytes()).ok()?;
                (!key.is_empty()).then_some(key)
            })?,
        })
    }
}

/// Converts the domain to ASCII, which lettre does not do for us.
fn sender(text: &str) -> Option<Mailbox> {
    let mut sender: Mailbox = text.parse().ok().filter(|_| !text.contains(char::is_control))?;
    let domain = idna::domain_to_ascii(sender.email.domain()).ok()?;
    sender.email = lettre::Address::new(sender.email.user(), domain).ok()?;
    sender.email.user().is_ascii().then_some(sender)
}

fn default_sender(base_url: &BaseUrl) -> Option<Mailbox> {
    let address = lettre::Address::new("waitlist", base_url.host().to_string()).ok()?;
    Some(Mailbox::new(None, address))
}

impl TransportConfig {
    fn read(source: &Source) -> Result<Self, ConfigError> {
        let expected = "like smtps://user:password@smtp.example.com, \
                        smtp://user:password@smtp.example.com:587?tls=required or, without TLS, \
                        smtp://127.0.0.1:1025. Percent-encode any / ? # % in the password";
        let smtp = source.parse("SMTP_URL", expected, SmtpConfig::parse)?;

        let api_key = source.parse("RESEND_API_KEY", "a key such as re_123456789", |key| {
            key.chars().all(|c| c.is_ascii_graphic()).then(|| key.to_owned())
        })?;
        let Some(api_key) = api_key else {
            return Ok(smtp.map_or(Self::Terminal, Self::Smtp));
        };
        let base_url = source
            .parse("RESEND_BASE_URL", "a URL such as https://api.resend.com", web_url)?
            .map_or_else(|| "https://api.resend.com".into(), String::from);
        let base_url = base_url.trim_end_matches('/').to_owned();
        Ok(Self::Resend(ResendConfig { api_key, base_url }))
    }

    pub const NAMES: [&str; 3] = ["terminal", "smtp", "resend"];

    /// The key of the transport's send budget.
    pub fn name(&self) -> &'static str {
        let [terminal, smtp, resend] = Self::NAMES;
        match self {
            Self::Terminal => terminal,
            Self::Smtp(_) => smtp,
            Self::Resend(_) => resend,
        }
    }
}

impl SmtpConfig {
    /// Stricter than lettre's own parser, where a misspelt `tls` parameter means no TLS.
    fn parse(text: &str) -> Option<Self> {
        let url = Url::parse(text).ok()?;
        let (security, default_port) = match (url.scheme(), url.query()) {
            ("smtp", None) => (SmtpSecurity::Plain, 25),
            ("smtp", Some("tls=required")) => (SmtpSecurity::StartTls, 587),
            ("smtps", None | Some("tls=required")) => (SmtpSecurity::Tls, 465),
            _ => return None,
        };
        if url.fragment().is_some() || url.path().len() > 1 {
            return None;
        }
        let decode = |text| Some(percent_decode_str(text).decode_utf8().ok()?.into_owned());
        let credentials = match (url.username(), url.password()) {
            ("", None) => None,
            (user, password) => Some(Credentials::new(decode(user)?, decode(password?)?)),
        };
        let host = match url.host()? {
            Host::Ipv6(address) => address.to_string(),
            host => host.to_string(),
        };
        Some(Self { host, port: url.port().unwrap_or(default_port), security, credentials })
    }
}
