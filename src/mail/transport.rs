//! The ways that mail can leave.

use std::io::Write;

use super::Outgoing;
use super::outcome::SendOutcome;
use super::resend::{self, Resend};
use super::smtp::Smtp;
use crate::config::{MailConfig, TransportConfig};
use crate::domain::id::Id;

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

    /// Gives one outcome for each mail, in order, within the configured deadline.
    pub async fn send(&self, parcel_id: Id, mails: &[Outgoing]) -> Vec<SendOutcome> {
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
fn print(mail: &Outgoing) -> SendOutcome {
    let rule = "─".repeat(72);
    let Outgoing { to, subject, text, .. } = mail;
    match writeln!(
        std::io::stdout().lock(),
        "{rule}\nTo: {to}\nSubject: {subject}\n\n{text}\n{rule}"
    ) {
        Ok(()) => SendOutcome::Sent,
        Err(error) => SendOutcome::Fault(format!("cannot print to the terminal: {error}"), None),
    }
}
