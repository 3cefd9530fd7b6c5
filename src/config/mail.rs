//! What the environment says about mail.

use std::net::SocketAddr;
use std::time::Duration;

use data_encoding::BASE64;
use lettre::message::Mailbox;

use crate::source::Source;
use crate::{BaseUrl, ConfigError, MailProvider, web_url};

pub struct MailConfig {
    /// The environment's provider, which is tried before those that are connected in the console.
    pub provider: Option<MailProvider>,
    /// The stand-in provider that prints mail, on a local server that has no other.
    pub terminal: MailProvider,
    /// This sender and `bulk_from` each override the one that is set in the console.
    pub from: Option<Mailbox>,
    pub bulk_from: Option<Mailbox>,
    pub default_from: Mailbox,
    /// How many sends this node has under way at once.
    pub senders: usize,
    /// Our own deadline for one send, from connecting to the last reply.
    pub timeout: Duration,
    pub resend_url: String,
    pub resend_webhook_key: Option<Vec<u8>>,
    pub feedback_secret: Option<String>,
    /// A DNS server to use in place of the system's.
    pub dns_server: Option<SocketAddr>,
}

impl MailConfig {
    pub(super) fn read(source: &Source, base_url: &BaseUrl) -> Result<Self, ConfigError> {
        let a_sender = "a sender such as hello@example.com or Example <hello@example.com>. Quote a name that \
            has a comma or a bracket: \"Example, Inc.\" <hello@example.com>";
        let from = source.parse("MAIL_FROM", a_sender, parse_sender)?;
        let at_our_host =
            lettre::Address::new("waitlist", base_url.host().to_string()).ok().map(Mailbox::from);
        let resend_url =
            source.parse("RESEND_BASE_URL", "a URL such as https://api.resend.com", web_url)?;
        let a_signing_secret = "the signing secret from Resend, which starts with whsec_";
        let dns_server = |text: &str| {
            text.parse().ok().or_else(|| Some(SocketAddr::new(text.parse().ok()?, 53)))
        };
        Ok(Self {
            provider: MailProvider::read(source)?,
            terminal: MailProvider::read_terminal(source)?,
            default_from: from
                .clone()
                .or(at_our_host)
                .ok_or_else(|| ConfigError::new("MAIL_FROM", a_sender))?,
            from,
            bulk_from: source.parse("MAIL_BULK_FROM", a_sender, parse_sender)?,
            senders: source.number("MAIL_SENDERS", 1..=32, 8)? as usize,
            timeout: Duration::from_secs(source.number("MAIL_TIMEOUT_SECONDS", 1..=45, 20)?),
            resend_url: resend_url
                .as_ref()
                .map_or("https://api.resend.com", |url| url.as_str().trim_end_matches('/'))
                .into(),
            resend_webhook_key: source.parse(
                "RESEND_WEBHOOK_SECRET",
                a_signing_secret,
                parse_signing_secret,
            )?,
            feedback_secret: source.text("MAIL_FEEDBACK_SECRET"),
            dns_server: source.parse(
                "DNS_SERVER",
                "an IP address, such as 9.9.9.9 or 127.0.0.1:5353",
                dns_server,
            )?,
        })
    }
}

/// Converts the domain to ASCII, which lettre does not do for us.
pub fn parse_sender(text: &str) -> Option<Mailbox> {
    if text.contains(char::is_control) {
        return None;
    }
    let mut sender: Mailbox = text.parse().ok()?;
    let domain = idna::domain_to_ascii(sender.email.domain()).ok()?;
    sender.email = lettre::Address::new(sender.email.user(), domain).ok()?;
    sender.email.user().is_ascii().then_some(sender)
}

pub fn parse_signing_secret(text: &str) -> Option<Vec<u8>> {
    BASE64.decode(text.strip_prefix("whsec_")?.as_bytes()).ok().filter(|key| !key.is_empty())
}
