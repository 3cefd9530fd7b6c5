//! One way for mail to leave, with its limits. Those from the console are stored as JSON.

use std::net::IpAddr;
use std::ops::RangeInclusive;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::source::Source;
use crate::{ConfigError, Preset, Rate};
use clock::SECOND;

pub const BURSTS: RangeInclusive<u64> = 1..=1_000_000;
pub const AN_SMTP_URL: &str = "like smtps://user:password@smtp.example.com, \
    smtp://user:password@smtp.example.com:587?tls=required or, without TLS, \
    smtp://127.0.0.1:1025. Percent-encode any / ? # % in the password";
/// The ID of the stream that Postmark makes for each server.
pub const BROADCAST_STREAM: &str = "broadcast";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct MailProvider {
    pub name: String,
    pub preset: Preset,
    pub connection: Connection,
    pub carries: Carries,
    /// The rate of requests, each of which is one mail over SMTP and a batch to Resend.
    pub rate: Option<Rate>,
    pub burst: u32,
    /// Limits on the number of mails.
    pub quotas: Vec<Rate>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Connection {
    Terminal,
    Smtp(SmtpConfig),
    Resend { api_key: String },
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SmtpConfig {
    pub host: String,
    pub port: u16,
    pub security: SmtpSecurity,
    pub login: Option<Login>,
    /// What to greet the server as, in place of the sender's domain.
    pub ehlo_name: Option<String>,
    /// Postmark's stream for bulk mail.
    pub bulk_stream: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Login {
    pub user: String,
    pub password: String,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SmtpSecurity {
    /// No TLS, unless a login would leave the machine. That takes STARTTLS.
    Plain,
    /// No TLS, even for a login.
    Unencrypted,
    StartTls,
    Tls,
}

/// Which mail a provider is for.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Carries {
    #[default]
    All,
    /// Only mail that someone waits for.
    Awaited,
    Bulk,
}

impl Carries {
    pub fn includes(self, is_bulk: bool) -> bool {
        self == Self::All || (self == Self::Bulk) == is_bulk
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::All => "All email",
            Self::Awaited => "Only email that someone waits for, such as confirmations",
            Self::Bulk => "Only bulk email, such as invites and broadcasts",
        }
    }
}

impl MailProvider {
    /// Makes a provider with the default rate, and no quota.
    pub fn new(connection: Connection) -> Self {
        let (preset, name, per_second, burst) = match &connection {
            Connection::Terminal => (Preset::Smtp, "The terminal", 10, 20),
            Connection::Resend { .. } => (Preset::Resend, "Resend", 2, 2),
            Connection::Smtp(smtp) => match Preset::of_host(&smtp.host) {
                Preset::Smtp => (Preset::Smtp, smtp.host.as_str(), 10, 20),
                known => (known, known.facts().name, 10, 20),
            },
        };
        let name = name.into();
        let rate = Some(Rate::new(per_second, SECOND));
        Self { name, preset, connection, carries: Carries::All, rate, burst, quotas: Vec::new() }
    }

    pub fn smtp(&self) -> Option<&SmtpConfig> {
        match &self.connection {
            Connection::Smtp(smtp) => Some(smtp),
            Connection::Terminal | Connection::Resend { .. } => None,
        }
    }

    pub fn exposes_password(&self) -> bool {
        self.smtp().is_some_and(|smtp| {
            smtp.security == SmtpSecurity::Unencrypted && smtp.logs_in_remotely()
        })
    }

    pub(super) fn read(source: &Source) -> Result<Option<Self>, ConfigError> {
        let mut smtp = source.parse("SMTP_URL", AN_SMTP_URL, SmtpConfig::parse)?;
        let ehlo_name =
            source.parse("SMTP_EHLO_NAME", "a host name such as app.example.com", parse_host)?;
        let stream = source.parse(
            "MAIL_BULK_STREAM",
            "the ID of a Postmark stream, such as broadcast",
            parse_word,
        )?;
        if let Some(smtp) = &mut smtp {
            smtp.ehlo_name = ehlo_name;
            if stream.is_some() {
                smtp.bulk_stream = stream;
            }
        }
        let api_key = source.parse("RESEND_API_KEY", "a key such as re_123456789", parse_word)?;
        let connection =
            api_key.map(|api_key| Connection::Resend { api_key }).or(smtp.map(Connection::Smtp));
        connection.map(|connection| Self::new(connection).read_limits(source)).transpose()
    }

    pub(super) fn read_terminal(source: &Source) -> Result<Self, ConfigError> {
        Self::new(Connection::Terminal).read_limits(source)
    }

    fn read_limits(mut self, source: &Source) -> Result<Self, ConfigError> {
        if let Some(default) = self.rate {
            self.rate = Rate::read(source, "MAIL_RATE", default)?;
        }
        if !source.text("MAIL_BURST").is_some_and(|text| text.eq_ignore_ascii_case("off")) {
            self.burst = source.number("MAIL_BURST", BURSTS, self.burst.into())? as u32;
        }
        let expected =
            "up to four rates separated by commas, such as 100/1d,3000/30d (units: s, m, h, d)";
        self.quotas = source.parse("MAIL_QUOTA", expected, Rate::parse_quotas)?.unwrap_or_default();
        Ok(self)
    }
}

impl SmtpConfig {
    /// Stricter than lettre's own parser, where a misspelt `tls` parameter means no TLS.
    pub fn parse(text: &str) -> Option<Self> {
        let url = Url::parse(text).ok()?;
        let (security, default_port) = match (url.scheme(), url.query()) {
            ("smtp", None) => (SmtpSecurity::Plain, 25),
            ("smtp", Some("tls=none")) => (SmtpSecurity::Unencrypted, 25),
            ("smtp", Some("tls=required")) => (SmtpSecurity::StartTls, 587),
            ("smtps", None | Some("tls=required")) => (SmtpSecurity::Tls, 465),
            _ => return None,
        };
        if url.fragment().is_some() || url.path().len() > 1 {
            return None;
        }
        let decode = |text| Some(percent_decode_str(text).decode_utf8().ok()?.into_owned());
        let login = match (url.username(), url.password()) {
            ("", None) => None,
            (user, password) => Some(Login { user: decode(user)?, password: decode(password?)? }),
        };
        let host = match url.host()? {
            Host::Ipv6(address) => address.to_string(),
            host => host.to_string(),
        };
        // Postmark's other kind of login is tied to one stream.
        let is_server_token = Preset::of_host(&host) == Preset::Postmark
            && login.as_ref().is_some_and(|it| it.user == it.password);
        let bulk_stream = is_server_token.then(|| BROADCAST_STREAM.into());
        Some(Self {
            host,
            port: url.port().unwrap_or(default_port),
            security,
            login,
            ehlo_name: None,
            bulk_stream,
        })
    }

    pub fn uses_starttls(&self) -> bool {
        match self.security {
            SmtpSecurity::StartTls => true,
            SmtpSecurity::Plain => self.logs_in_remotely(),
            SmtpSecurity::Unencrypted | SmtpSecurity::Tls => false,
        }
    }

    fn logs_in_remotely(&self) -> bool {
        self.login.is_some() && !self.is_loopback()
    }

    fn is_loopback(&self) -> bool {
        self.host.eq_ignore_ascii_case("localhost")
            || self.host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    }
}

/// A name in its ASCII form, or an IP address.
pub fn parse_host(text: &str) -> Option<String> {
    let name = || idna::domain_to_ascii(text.trim_end_matches('.')).ok();
    let is_plain = |name: &String| {
        (1..=253).contains(&name.len())
            && name.bytes().all(|c| c.is_ascii_alphanumeric() || b".-_".contains(&c))
    };
    text.parse().ok().map(|address: IpAddr| address.to_string()).or_else(|| name().filter(is_plain))
}

/// Something that can stand in a header as it is.
pub fn parse_word(text: &str) -> Option<String> {
    ((1..=500).contains(&text.len()) && text.chars().all(|c| c.is_ascii_graphic()))
        .then(|| text.into())
}
