//! Webhooks, from the console's form to a receiver on loopback.

mod chats;
mod console;
mod events;
mod failures;
mod reach;

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};

use worker::webhooks as webhook_worker;

use crate::support::*;

const ALLOW_PRIVATE: Settings = &[("WEBHOOK_ALLOW_PRIVATE", "true")];

/// A node that may reach loopback, and its signed-in owner.
async fn start() -> (TestApp, Browser) {
    let app = TestApp::with(ALLOW_PRIVATE).await;
    let owner = app.owner().await;
    (app, owner)
}

struct Endpoint {
    /// Its route in the console.
    page: String,
    secret: String,
}

impl Endpoint {
    async fn add(owner: &Browser, url: &str, more: &[(&str, &str)]) -> Self {
        let form = [&[("url", url)], more].concat();
        Self::shown_on(&owner.post("/admin/webhooks").form(&form).followed().await.is(200))
    }

    fn shown_on(page: &Reply) -> Self {
        let find = |name, start| page.attributes(name).into_iter().find(|v| v.starts_with(start));
        Self {
            page: find("href", "/admin/webhooks/").unwrap(),
            secret: find("value", "whsec_").unwrap(),
        }
    }

    fn at(&self, rest: &str) -> String {
        format!("{}/{rest}", self.page)
    }

    /// Asks the Standard Webhooks project's own library.
    fn signed(&self, request: &Received) -> bool {
        let verifier = standardwebhooks::Webhook::new(&self.secret).unwrap();
        verifier.verify(request.body.as_bytes(), &request.headers).is_ok()
    }
}

/// Answers with a status that a test can change, and quotes the request as error pages do.
struct Receiver {
    server: StandIn,
    status: Arc<AtomicU16>,
}

impl Receiver {
    async fn answering(status: u16) -> Self {
        let status = Arc::new(AtomicU16::new(status));
        let current = status.clone();
        let server = StandIn::start(move |request| {
            respond(current.load(Ordering::Relaxed), json!([request.path, request.json()]))
        });
        Self { server: server.await, status }
    }

    fn answer(&self, status: u16) {
        self.status.store(status, Ordering::Relaxed);
    }

    fn url(&self) -> &str {
        &self.server.url
    }

    fn received(&self) -> Vec<Received> {
        self.server.received()
    }

    /// The payloads in the order that they were queued.
    fn payloads(&self) -> Vec<Value> {
        let mut received = self.received();
        received.sort_by_key(|request| request.header("webhook-id").to_owned());
        received.iter().map(Received::json).collect()
    }

    fn types(&self) -> Vec<String> {
        self.payloads().iter().map(|payload| payload["type"].as_str().unwrap().into()).collect()
    }
}

/// Makes every attempt that is due now.
async fn drain(app: &TestApp) {
    while webhook_worker::step(&app.node).await.unwrap() {}
}

async fn states(app: &TestApp) -> Vec<String> {
    app.texts("SELECT state FROM webhook_deliveries ORDER BY id").await
}

async fn purge(app: &TestApp) {
    while webhook_worker::purge_step(&app.node).await.unwrap() {}
}
