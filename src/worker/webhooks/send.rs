//! Sends one leased delivery.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;

use app::App;
use db::webhooks::deliveries::Delivery;
use db::webhooks::endpoints::Endpoint;
use webhooks::Attempt;

/// A delivery that this node has leased, and the endpoint that it goes to.
pub struct Leased {
    pub endpoint: Endpoint,
    pub delivery: Delivery,
}

pub struct SendResult {
    pub leased: Leased,
    pub attempt: Attempt,
}

impl Leased {
    pub async fn send(self, app: Arc<App>) -> SendResult {
        let sending = app.webhook_sender.send(&self.endpoint, &self.delivery, app.clock.now());
        // A panic must give a result too, since only a result frees the endpoint's sender.
        let attempt = match AssertUnwindSafe(sending).catch_unwind().await {
            Ok(attempt) => attempt,
            Err(_) => Attempt::unanswered("The server met a fault while sending it.".into()),
        };
        app.metrics.count_webhook(attempt.verdict.into());
        SendResult { leased: self, attempt }
    }
}
