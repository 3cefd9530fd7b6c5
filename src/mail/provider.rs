//! A provider that is ready to send.

use std::io::Write;
use std::time::Duration;

use crate::resend::{self, Resend};
use crate::smtp::Smtp;
use crate::{Outgoing, SendOutcome, Senders};
use config::{Connection, MailConfig, MailProvider};
use domain::boxed;
use domain::id::Id;

pub struct Provider {
    /// A ULID, or for the environment's provider the name of its kind.
    pub id: String,
    pub config: MailProvider,
    transport: Transport,
}

enum Transport {
    Terminal,
    Smtp(Box<Smtp>),
    Resend(Resend),
}

impl Provider {
    pub fn new(
        id: String,
        config: MailProvider,
        mail: &MailConfig,
        http: &reqwest::Client,
    ) -> Self {
        let transport = match &config.connection {
            Connection::Terminal => Transport::Terminal,
            Connection::Smtp(smtp) => Transport::Smtp(Smtp::new(smtp.clone(), mail.timeout).into()),
            Connection::Resend { api_key } => {
                Transport::Resend(Resend::new(api_key.clone(), mail, http.clone()))
            }
        };
        Self { id, config, transport }
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self.transport, Transport::Terminal)
    }

    pub fn is_from_environment(&self) -> bool {
        self.id.parse::<Id>().is_err()
    }

    /// How many mails one request can hold.
    pub fn parcel_size(&self) -> usize {
        if self.idempotency_key_life().is_some() { resend::MAX_BATCH } else { 1 }
    }

    /// How long the provider recognises a repeated request, and does not send its mail again.
    /// `None` if it has no idempotency keys.
    pub fn idempotency_key_life(&self) -> Option<Duration> {
        matches!(self.transport, Transport::Resend(_)).then_some(resend::KEY_LIFE)
    }

    /// Gives one outcome for each mail, in order, within the configured deadline. `failover_after`
    /// is a shorter deadline that holds until a mail's content is handed over, for when another
    /// provider could carry it.
    #[boxed]
    pub async fn send(
        &self,
        parcel_id: Id,
        mails: &[Outgoing],
        failover_after: Option<Duration>,
    ) -> Vec<SendOutcome> {
        match &self.transport {
            Transport::Terminal => mails.iter().map(print).collect(),
            Transport::Smtp(smtp) => {
                futures_util::future::join_all(
                    mails.iter().map(|mail| smtp.send(mail, failover_after)),
                )
                .await
            }
            Transport::Resend(resend) => resend.send(parcel_id, mails).await,
        }
    }

    /// Connects and logs in without sending anything. Either way it says what it found.
    #[boxed]
    pub async fn check(&self, senders: &Senders, deadline: Duration) -> Result<String, String> {
        match &self.transport {
            Transport::Terminal => {
                Ok("no provider is connected, so mail is printed to the terminal".into())
            }
            Transport::Smtp(smtp) => smtp.check(&senders.usual.email, deadline).await,
            Transport::Resend(resend) => resend.check(deadline).await,
        }
    }
}

/// Prints to standard output and not to the log, which must hold no address or token.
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
