//! Sends a parcel, which is the leased mail that goes to a provider in one request.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;

use app::App;
use clock::Time;
use db::mail::outbox::Mail;
use domain::boxed;
use domain::id::Id;
use mail::{Outgoing, Provider, SendOutcome};

/// A send that takes longer counts as stalled, and mail goes to another provider if there is one.
pub const STALLED_AFTER: Duration = Duration::from_secs(5);

/// The mails of one request. Over SMTP that is a single mail.
pub struct Parcel {
    /// The request's idempotency key, for a provider that takes one.
    pub id: Id,
    pub attempt: Attempt,
    pub checks_domains: bool,
    pub mails: Vec<Mail>,
    /// The rendered form of each of `mails`, in the same order.
    pub outgoing: Vec<Outgoing>,
}

/// The circumstances of one request, which decide what its outcomes mean.
pub struct Attempt {
    pub provider: Arc<Provider>,
    pub lease: Id,
    pub leased_at: Time,
    /// Whether the request is made during a pause, to see if the provider works again.
    pub is_probe: bool,
    /// Whether it repeats a request that may have arrived. The quotas have counted that mail
    /// already.
    pub is_repeat: bool,
    /// Whether another working provider could carry this mail.
    pub has_fallback: bool,
}

/// What came of a parcel, mail by mail.
#[derive(Default)]
pub struct SendResult {
    /// `None` if the mail ended before it was given to a provider.
    pub attempt: Option<Attempt>,
    pub outcomes: Vec<(Mail, SendOutcome)>,
    /// Mail that has ended without an attempt.
    pub dropped: Vec<Mail>,
}

impl Parcel {
    #[boxed]
    pub async fn send(mut self, app: Arc<App>) -> SendResult {
        let outgoing = std::mem::take(&mut self.outgoing);
        let outcomes = AssertUnwindSafe(self.check_and_send(&app, outgoing))
            .catch_unwind()
            .await
            .unwrap_or_else(|_| {
                tracing::error!("a send panicked, and its mail will be tried again");
                vec![
                    SendOutcome::Deferred("the server met a fault while sending it".into());
                    self.mails.len()
                ]
            });
        SendResult {
            attempt: Some(self.attempt),
            outcomes: self.mails.into_iter().zip(outcomes).collect(),
            dropped: Vec::new(),
        }
    }

    /// Gives one outcome for each mail, in order.
    async fn check_and_send(&self, app: &App, outgoing: Vec<Outgoing>) -> Vec<SendOutcome> {
        let pairs = self.mails.iter().zip(&outgoing);
        let checks = pairs.map(|(mail, outgoing)| self.passes_domain_check(app, mail, outgoing));
        let passed = join_all(checks).await;

        let mut to_send = Vec::with_capacity(outgoing.len());
        for (outgoing, &has_passed) in outgoing.into_iter().zip(&passed) {
            if has_passed {
                to_send.push(outgoing);
            }
        }
        let mut sent = Vec::new();
        if !to_send.is_empty() {
            let failover_after = self.attempt.has_fallback.then_some(STALLED_AFTER);
            sent = self.attempt.provider.send(self.id, &to_send, failover_after).await;
        }

        let mut sent = sent.into_iter();
        let mut outcomes = Vec::with_capacity(passed.len());
        for has_passed in passed {
            if has_passed && let Some(outcome) = sent.next() {
                outcomes.push(outcome);
            } else {
                let reason = "DNS says that its domain takes no mail";
                outcomes.push(SendOutcome::Undeliverable(reason.into()));
            }
        }
        outcomes
    }

    async fn passes_domain_check(&self, app: &App, mail: &Mail, outgoing: &Outgoing) -> bool {
        // Only a first attempt is checked, since a retry must be the same request whatever DNS says.
        if !self.checks_domains || !mail.kind.asks_to_confirm() || mail.attempts != 1 {
            return true;
        }
        let our_domain = outgoing.from.email.domain();
        let now = app.clock.now();
        app.recipient_domains.takes_mail(&app.dns, outgoing.to.domain(), our_domain, now).await
    }
}
