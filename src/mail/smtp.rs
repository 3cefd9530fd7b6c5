//! Sends over SMTP, keeping connections open between mails.
//!
//! This drives lettre's connection itself. Its pooled transport does not say which command was
//! refused, and would reuse a connection that our deadline had cut off in the middle of a mail.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Context;
use lettre::transport::smtp::Error;
use lettre::transport::smtp::authentication::DEFAULT_MECHANISMS;
use lettre::transport::smtp::client::{AsyncSmtpConnection, TlsParameters};
use lettre::transport::smtp::commands::{Data, Mail, Rcpt};
use lettre::transport::smtp::extension::ClientId;
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout, timeout_at};

use super::outcome::without_addresses;
use super::smtp_replies::{self, Stage};
use super::{Outgoing, SendOutcome};
use crate::config::{MailConfig, SmtpConfig, SmtpSecurity};

/// Relays and firewalls drop idle connections, not always with a word.
const MAX_IDLE: Duration = Duration::from_secs(20);

pub struct Smtp {
    config: SmtpConfig,
    hello: ClientId,
    tls: Option<TlsParameters>,
    deadline: Duration,
    idle: Mutex<Vec<(AsyncSmtpConnection, Instant)>>,
}

impl Smtp {
    pub fn new(config: SmtpConfig, mail: &MailConfig) -> anyhow::Result<Self> {
        let tls = (config.security != SmtpSecurity::Plain)
            .then(|| TlsParameters::new(config.host.clone()));
        let domain = mail.from.email.domain();
        Ok(Self {
            hello: domain.parse().map_or_else(|_| ClientId::Domain(domain.into()), ClientId::Ipv4),
            tls: tls.transpose().context("cannot set up TLS for SMTP_URL")?,
            config,
            deadline: mail.timeout,
            idle: Mutex::default(),
        })
    }

    pub async fn send(&self, mail: &Outgoing) -> SendOutcome {
        let mime = match mail.to_mime() {
            Ok(mime) => mime,
            Err(error) => return SendOutcome::GivenUp(without_addresses(&format!("{error:#}"))),
        };
        let deadline = Instant::now() + self.deadline;
        let mut connection = match timeout_at(deadline, self.begin(mail)).await {
            Ok(Ok(connection)) => connection,
            Ok(Err(fault)) => return SendOutcome::Fault(without_addresses(&fault), None),
            Err(_) => return SendOutcome::Fault(self.silence(), None),
        };
        match timeout_at(deadline, finish(&mut connection, mail, &mime)).await {
            Ok(Ok(())) => {
                self.idle().push((connection, Instant::now()));
                SendOutcome::Sent
            }
            Ok(Err((stage, error))) => smtp_replies::judge(stage, &error),
            Err(_) => SendOutcome::Deferred(format!(
                "the mail server stopped answering, and the attempt ended after {} s",
                self.deadline.as_secs()
            )),
        }
    }

    pub async fn check(&self) -> Result<String, String> {
        let mut connection =
            timeout(self.deadline, self.connect()).await.map_err(|_| self.silence())??;
        let _ = timeout(self.deadline, connection.quit()).await;
        let done = if self.config.credentials.is_some() {
            "logged in"
        } else {
            "connected, with no login set"
        };
        Ok(format!("{}:{}: {done}", self.config.host, self.config.port))
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(AsyncSmtpConnection, Instant)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A connection that has accepted our sender. Nothing up to here depends on the recipient.
    async fn begin(&self, mail: &Outgoing) -> Result<AsyncSmtpConnection, String> {
        let sender = || Mail::new(Some(mail.from.email.clone()), Vec::new());
        let kept = {
            let mut idle = self.idle();
            idle.retain(|(_, since)| since.elapsed() < MAX_IDLE);
            idle.pop()
        };
        // Relays close a connection after so many mails, which calls for a new one and no more.
        if let Some((mut connection, _)) = kept
            && connection.command(sender()).await.is_ok()
        {
            return Ok(connection);
        }
        let mut connection = self.connect().await?;
        match connection.command(sender()).await {
            Ok(_) => Ok(connection),
            Err(error) => Err(format!("the mail server refused the sender (MAIL_FROM): {error}")),
        }
    }

    async fn connect(&self) -> Result<AsyncSmtpConnection, String> {
        let SmtpConfig { host, port, security, credentials } = &self.config;
        let unreachable = |error: &dyn std::fmt::Display| {
            format!("cannot connect to {host}:{port} (SMTP_URL): {error}")
        };
        let server = (host.as_str(), *port);
        let connected = if *security == SmtpSecurity::Tls {
            AsyncSmtpConnection::connect_tokio1(server, None, &self.hello, self.tls.clone(), None)
                .await
        } else {
            let stream = TcpStream::connect(server).await.map_err(|error| unreachable(&error))?;
            // lettre writes a mail's final dot apart, which Nagle's algorithm would hold for 40 ms.
            stream.set_nodelay(true).map_err(|error| unreachable(&error))?;
            AsyncSmtpConnection::connect_with_transport(Box::new(stream), &self.hello).await
        };
        let mut connection = connected.map_err(|error| unreachable(&error))?;
        if let (SmtpSecurity::StartTls, Some(tls)) = (security, &self.tls) {
            let secured = connection.starttls(tls.clone(), &self.hello).await;
            secured.map_err(|error| format!("cannot start TLS with {host}:{port}: {error}"))?;
        }
        if let Some(credentials) = credentials {
            let login = connection.auth(DEFAULT_MECHANISMS, credentials).await;
            login.map_err(|error| {
                format!("the mail server refused the login in SMTP_URL: {error}. If the password has a $, \
                     put the URL in single quotes in .env, or it is cut short there")
            })?;
        }
        Ok(connection)
    }

    fn silence(&self) -> String {
        let SmtpConfig { host, port, .. } = &self.config;
        format!(
            "{host}:{port} did not answer within {} s. Port {port} may be blocked: many hosts \
             block 25, 465 and 587, and providers offer 2525 or 2587 instead. A port that expects \
             TLS from the start needs smtps://",
            self.deadline.as_secs()
        )
    }
}

async fn finish(
    connection: &mut AsyncSmtpConnection,
    mail: &Outgoing,
    mime: &[u8],
) -> Result<(), (Stage, Error)> {
    let recipient = Rcpt::new(mail.to.clone(), Vec::new());
    connection.command(recipient).await.map_err(|error| (Stage::Recipient, error))?;
    connection.command(Data).await.map_err(|error| (Stage::Content, error))?;
    connection.message(mime).await.map(drop).map_err(|error| (Stage::Content, error))
}
