//! Getting mail through: providers, their limits, their refusals and their reports.

mod budget;
mod codes;
mod console;
mod counts;
mod digest_readers;
mod dns;
mod erasure;
mod old_queue;
mod opt_outs;
mod postfix;
mod providers;
mod quotas;
mod refusals;
mod reports;
mod resend;
mod smtp;
mod timing;
mod wording;

use crate::support::*;

const ANN: &str = "ann@example.com";
const BOB: &str = "bob@example.com";

fn news() -> Value {
    json!({"subject": "News", "markdown": "Soon."})
}

fn at_recipient(step: Step) -> bool {
    matches!(step, Step::Recipient(_))
}

async fn correct(app: &TestApp, old: &str, new: &str) {
    let route = format!("/entries/{}", app.entry_id(old).await);
    app.manage("PATCH", &route).json(json!({"email": new})).await.is(200);
    app.deliver().await;
}

async fn erase_as_owner(app: &TestApp, email: &str) {
    app.manage("DELETE", &format!("/entries/{}", app.entry_id(email).await)).await.is(204);
}

/// Gives its route in the management API.
async fn add_step(app: &TestApp, subject: &str, delay: &str, filter: Value) -> String {
    let step = json!({
        "after": "confirmed", "delay": delay, "subject": subject, "markdown": "Hi.", "filter": filter,
    });
    let created = app.manage("POST", "/products/launch/sequence").json(step).await.is(201).json();
    format!("/products/launch/sequence/{}", created["id"].as_str().unwrap())
}

impl TestApp {
    /// Connects another relay with no rate, unless `fields` gives one. Also gives its route.
    async fn connect_relay(&self, mut fields: Value) -> (Relay, String) {
        let relay = Relay::start().await;
        for (name, value) in [("name", "Spare"), ("smtpUrl", &relay.url()), ("rate", "off")] {
            fields.as_object_mut().unwrap().entry(name).or_insert(value.into());
        }
        let created = self.manage("POST", "/mail-providers").json(fields).await.is(201).json();
        (relay, format!("/mail-providers/{}", created["id"].as_str().unwrap()))
    }

    /// Sends whatever can leave through any provider, at each of so many steps of time.
    async fn send_for(&self, steps: u32, step: Duration) {
        for _ in 0..steps {
            self.catch_up().await;
            self.deliver().await;
            self.clock.advance(step);
        }
        self.catch_up().await;
    }

    /// Seconds until the API says that the outbox is empty.
    async fn clears_in(&self) -> Option<i64> {
        let time: jiff::Timestamp =
            self.read("/outbox").await["clearsAt"].as_str()?.parse().unwrap();
        Some(time.as_second() - self.clock.now().seconds())
    }
}
