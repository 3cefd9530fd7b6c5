//! Leased mail on its way to a provider, and what came of it.

use domain::boxed;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;

use app::App;
use clock::Time;
use db::mail::outbox::Mail;
use domain::id::Id;
use mail::{Outgoing, Provider, SendOutcome};

/// How long a provider may keep mail waiting that another could have.
pub const PATIENCE: Duration = Duration::from_secs(5);

/// Mails that leave in one request.
pub struct Parcel {
    pub id: Id,
    pub attempt: Attempt,
    pub checks_domains: bool,
    pub mails: Vec<Mail>,
    pub outgoing: Vec<Outgoing>,
}

pub struct Attempt {
    pub provider: Arc<Provider>,
    pub lease: Id,
    pub leased_at: Time,
    /// Made during a pause, to see whether the provider works again.
    pub is_probe: bool,
    /// Of a request that may have arrived, and whose mail the quotas have counted.
    pub is_repeat: bool,
    pub has_fallback: bool,
}

/// What came of a parcel, mail by mail.
#[derive(Default)]
pub struct Report {
    /// `None` for mail that got as far as no provider.
    pub attempt: Option<Attempt>,
    pub outcomes: Vec<(Mail, SendOutcome)>,
    /// Mail that has ended without an attempt.
    pub dropped: Vec<Mail>,
}

impl Parcel {
    #[boxed]
    pub async fn send(mut self, app: Arc<App>) -> Report {
        let outgoing = std::mem::take(&mut self.outgoing);
        let outcomes = AssertUnwindSafe(self.hand_over(&app, outgoing))
            .catch_unwind()
            .await
            .unwrap_or_else(|_| {
                tracing::error!("a send panicked, and its mail will be tried again");
                vec![
                    SendOutcome::Deferred("the server met a fault while sending it".into());
                    self.mails.len()
                ]
            });
        Report {
            attempt: Some(self.attempt),
            outcomes: self.mails.into_iter().zip(outcomes).collect(),
            dropped: Vec::new(),
        }
    }

    async fn hand_over(&self, app: &App, mut outgoing: Vec<Outgoing>) -> Vec<SendOutcome> {
        let is_deliverable = async |(mail, Outgoing { to, from, .. }): (&Mail, &Outgoing)| {
            // A retry must be the same request, whatever DNS says by then.
            let is_checked =
                self.checks_domains && mail.kind.asks_to_confirm() && mail.attempts == 1;
            !is_checked
                || app
                    .recipient_domains
                    .takes_mail(&app.dns, to.domain(), from.email.domain(), app.clock.now())
                    .await
        };
        let deliverable = join_all(self.mails.iter().zip(&outgoing).map(is_deliverable)).await;
        let mut verdicts = deliverable.iter();
        outgoing.retain(|_| verdicts.next() == Some(&true));
        let mut sent = match outgoing.is_empty() {
            true => Vec::new(),
            false => {
                self.attempt
                    .provider
                    .send(self.id, &outgoing, self.attempt.has_fallback.then_some(PATIENCE))
                    .await
            }
        }
        .into_iter();
        let undeliverable =
            || SendOutcome::Undeliverable("DNS says that its domain takes no mail".into());
        deliverable
            .iter()
            .map(|was_sent| was_sent.then(|| sent.next()).flatten().unwrap_or_else(undeliverable))
            .collect()
    }
}
