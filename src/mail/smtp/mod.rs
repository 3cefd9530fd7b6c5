//! Sends over SMTP, keeping connections open between mails.
//!
//! This drives lettre's connection itself. Its pooled transport does not say which command was
//! refused, and would reuse a connection that our deadline had cut off in the middle of a mail.

mod connect;
mod replies;
mod tls;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lettre::Address;
use lettre::transport::smtp::client::AsyncSmtpConnection;
use lettre::transport::smtp::commands::{Data, Mail, Rcpt};
use tokio::time::{Instant, timeout, timeout_at};

use self::replies::Stage;
use crate::outcome::without_addresses;
use crate::{Outgoing, SendOutcome};
use config::SmtpConfig;
use domain::boxed;

/// An idle connection is reused for only this long, since relays and firewalls drop them silently.
const MAX_IDLE: Duration = Duration::from_secs(20);

pub struct Smtp {
    config: SmtpConfig,
    deadline: Duration,
    /// The open connections, each with its host and the time that it fell idle.
    idle: Mutex<Vec<(AsyncSmtpConnection, String, Instant)>>,
}

impl Smtp {
    pub fn new(config: SmtpConfig, deadline: Duration) -> Self {
        Self { config, deadline, idle: Mutex::default() }
    }

    #[boxed]
    pub async fn send(&self, mail: &Outgoing, failover_after: Option<Duration>) -> SendOutcome {
        let stream = if mail.is_bulk { self.config.bulk_stream.clone() } else { None };
        let host = match self.config.host.as_str() {
            "smtp.postmarkapp.com" if stream.is_some() => "smtp-broadcasts.postmarkapp.com",
            host => host,
        };
        let mime = match mail.to_mime(stream.map(|id| ("X-PM-Message-Stream", id))) {
            Ok(mime) => mime,
            Err(error) => return SendOutcome::GivenUp(without_addresses(&format!("{error:#}"))),
        };
        let started = Instant::now();
        let failover_after = failover_after.unwrap_or(self.deadline).min(self.deadline);
        let mut connection = match timeout(failover_after, self.begin(host, &mail.from.email)).await
        {
            Ok(Ok(connection)) => connection,
            Ok(Err(outcome)) => return outcome,
            Err(_) => return SendOutcome::Fault(self.no_answer_advice(failover_after), None),
        };
        let stalled = |after: Duration| {
            format!(
                "The mail server stopped answering, and the attempt ended after {} s.",
                after.as_secs()
            )
        };
        let addressed = async {
            connection
                .command(Rcpt::new(mail.to.clone(), Vec::new()))
                .await
                .map_err(|error| (Stage::Recipient, error))?;
            connection.command(Data).await.map_err(|error| (Stage::Content, error))
        };
        match timeout_at(started + failover_after, addressed).await {
            Ok(Ok(_)) => {}
            Ok(Err((stage, error))) => return replies::judge(stage, &error, &self.config),
            Err(_) => return SendOutcome::Unanswered(stalled(failover_after)),
        }
        match timeout_at(started + self.deadline, connection.message(&mime)).await {
            Ok(Ok(_)) => {
                self.idle().push((connection, host.into(), Instant::now()));
                SendOutcome::Sent
            }
            Ok(Err(error)) if error.status().is_some() => {
                replies::judge(Stage::Content, &error, &self.config)
            }
            Ok(Err(error)) => SendOutcome::Unanswered(replies::quote(&error, &self.config)),
            Err(_) => SendOutcome::Unanswered(stalled(self.deadline)),
        }
    }

    #[boxed]
    pub async fn check(&self, sender: &Address, deadline: Duration) -> Result<String, String> {
        let SmtpConfig { host, port, login, .. } = &self.config;
        let checked = async {
            let mut connection = connect::open(&self.config, host, sender).await?;
            let accepted = connection.command(Mail::new(Some(sender.clone()), Vec::new())).await;
            let _ = connection.quit().await;
            accepted.map_err(|error| replies::refused_sender(&error, &self.config))
        };
        timeout(deadline, checked).await.map_err(|_| self.no_answer_advice(deadline))??;
        Ok(format!(
            "{host}:{port}: {}",
            if login.is_some() { "logged in" } else { "connected, with no login set" }
        ))
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(AsyncSmtpConnection, String, Instant)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A connection that has accepted our sender. Nothing up to here depends on the recipient.
    async fn begin(
        &self,
        host: &str,
        sender: &Address,
    ) -> Result<AsyncSmtpConnection, SendOutcome> {
        let from = || Mail::new(Some(sender.clone()), Vec::new());
        let kept = {
            let mut idle = self.idle();
            idle.retain(|(.., since)| since.elapsed() < MAX_IDLE);
            idle.iter().rposition(|(_, to, _)| to == host).map(|index| idle.remove(index))
        };
        // Relays close a connection after so many mails. That is no fault, and only calls for a new
        // connection.
        if let Some((mut connection, ..)) = kept
            && connection.command(from()).await.is_ok()
        {
            return Ok(connection);
        }
        let mut connection = connect::open(&self.config, host, sender)
            .await
            .map_err(|fault| SendOutcome::Fault(fault, None))?;
        match connection.command(from()).await {
            Ok(_) => Ok(connection),
            Err(error) => Err(replies::judge(Stage::Sender, &error, &self.config)),
        }
    }

    fn no_answer_advice(&self, after: Duration) -> String {
        let SmtpConfig { host, port, .. } = &self.config;
        format!(
            "{host}:{port} did not answer within {} s. Port {port} may be blocked: many hosts block 25, 465 and 587, \
             and providers offer 2525 or 2587 instead. Or it expects TLS from the start (smtps://), as 465 does.",
            after.as_secs()
        )
    }
}
