//! The ways that mail can leave, and what can come of trying.

use std::io::Write;
use std::time::Duration;

use super::Outgoing;
use super::resend::{self, Resend};
use super::smtp::Smtp;
use crate::config::{MailConfig, TransportConfig};
use crate::domain::id::Id;

const MAX_REASON_CHARS: usize = 400;

/// What came of one attempt at one mail. The text is the reason, for the owner.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Sent,
    /// The address does not exist: fail the mail and suppress the address.
    Bounced(String),
    /// The recipient cannot take this mail: fail it.
    Rejected(String),
    /// A refusal that could be about this mail or about us. Whether other mail gets through tells.
    Doubtful(String),
    /// Try this mail again later.
    Deferred(String),
    /// Try again under a new idempotency key.
    Conflict(String),
    /// The provider asks us to slow down. All mail waits, and nobody need be told.
    Throttled(String, Option<Duration>),
    /// No mail can leave: pause the queue, for as long as the provider says if it does.
    Fault(String, Option<Duration>),
    /// We stopped trying, for a reason that is not the recipient's.
    GivenUp(String),
}

/// Servers quote addresses in their replies, and reasons reach the log.
pub(super) fn without_addresses(reason: &str) -> String {
    let words =
        reason.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let words: Vec<_> =
        words.map(|word| if word.contains('@') { "[address]" } else { word }).collect();
    words.join(" ").chars().take(MAX_REASON_CHARS).collect()
}

pub enum Transport {
    Terminal,
    Smtp(Smtp),
    Resend(Resend),
}

impl Transport {
    pub fn new(config: &MailConfig, http: reqwest::Client) -> anyhow::Result<Self> {
        Ok(match &config.transport {
            TransportConfig::Terminal => Self::Terminal,
            TransportConfig::Smtp(smtp) => Self::Smtp(Smtp::new(smtp.clone(), config)?),
            TransportConfig::Resend(resend) => {
                Self::Resend(Resend::new(resend.clone(), config.timeout, http))
            }
        })
    }

    /// How many mails one token of the send budget pays for.
    pub fn parcel_size(&self) -> usize {
        match self {
            Self::Resend(_) => resend::MAX_BATCH,
            _ => 1,
        }
    }

    /// Gives one verdict for each mail, in order, within the configured deadline.
    pub async fn send(&self, parcel_id: Id, mails: &[Outgoing]) -> Vec<Verdict> {
        match self {
            Self::Terminal => mails.iter().map(print).collect(),
            Self::Smtp(smtp) => {
                futures_util::future::join_all(mails.iter().map(|mail| smtp.send(mail))).await
            }
            Self::Resend(resend) => resend.send(parcel_id, mails).await,
        }
    }

    /// Connects and logs in without sending anything. Either way it says what it found.
    pub async fn check(&self) -> Result<String, String> {
        match self {
            Self::Terminal => Ok("no transport is set, so mail is printed to the terminal".into()),
            Self::Smtp(smtp) => smtp.check().await,
            Self::Resend(resend) => resend.check().await,
        }
    }
}

/// To standard output, apart from the log, which must hold no address or token.
fn print(mail: &Outgoing) -> Verdict {
    let rule = "─".repeat(72);
    let Outgoing { to, subject, text, .. } = mail;
    match writeln!(
        std::io::stdout().lock(),
        "{rule}\nTo: {to}\nSubject: {subject}\n\n{text}\n{rule}"
    ) {
        Ok(()) => Verdict::Sent,
        Err(error) => Verdict::Fault(format!("cannot print to the terminal: {error}"), None),
    }
}
