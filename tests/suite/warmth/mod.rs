//! Keeping the line warm: sequences, rewards, digests and contests.

mod contests;
mod disputes;
mod grants;
mod month;
mod old_rewards;
mod rewards;
mod sequences;

use crate::support::*;

const ANN: &str = "ann@example.com";
const BOB: &str = "bob@example.com";
const PRODUCT: &str = "/admin/products/launch";

/// Really published by drand's quicknet, at [`ROUND_MILLIS`].
const ROUND: u32 = 123;
const SIGNATURE: &str = "b75c69d0b72a5d906e854e808ba7e2accb1542ac355ae486d591aa9d43765482e26cd02df835d3546d23c4b13e0dfc92";
const ROUND_MILLIS: i64 = (1_692_803_367 + 122 * 3) * 1000;

/// A node at such a time that a list which is published after `span` is drawn with [`ROUND`].
async fn before_the_round(span: Duration, relay: &StandIn) -> TestApp {
    TestApp::at(ROUND_MILLIS - (span + HOUR).as_millis() as i64, &[("DRAND_URL", &relay.url)]).await
}

async fn relay_of(signature: &'static str) -> StandIn {
    StandIn::start(move |_| respond(200, json!({"round": ROUND, "signature": signature}))).await
}

/// At a large provider and with no digit, so that it raises no flag.
fn plain_address(number: usize) -> String {
    let letters =
        number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect::<String>();
    format!("{letters}@gmail.com")
}

fn subjects(letters: &[Letter]) -> Vec<String> {
    letters.iter().map(Letter::subject).collect()
}

impl TestApp {
    /// Gives its route in the management API.
    async fn add_step(&self, subject: &str, mut step: Value) -> String {
        (step["subject"], step["markdown"]) = (subject.into(), "Friends: {{ referrals }}.".into());
        let created =
            self.manage("POST", "/products/launch/sequence").json(step).await.is(201).json();
        format!("/products/launch/sequence/{}", created["id"].as_str().unwrap())
    }

    /// Sent, skipped and unsubscribed.
    async fn figures_of(&self, subject: &str) -> [i64; 3] {
        let all = self.read("/products/launch/sequence").await;
        let step =
            all["steps"].as_array().unwrap().iter().find(|it| it["subject"] == subject).unwrap();
        ["sent", "skipped", "unsubscribed"].map(|name| step[name].as_i64().unwrap())
    }

    async fn after(&self, wait: Duration) -> Vec<Letter> {
        self.clock.advance(wait);
        self.settle().await
    }

    /// Gives its route in the management API.
    async fn contest(&self, lasts: Duration, top: &[&str], drawn: &[&str]) -> String {
        let terms = json!({
            "title": "Spring", "rules": "Be **fair**.", "endsAt": (self.clock.now() + lasts).to_string(),
            "topPrizes": top, "drawPrizes": drawn,
        });
        let created =
            self.manage("POST", "/products/launch/contests").json(terms).await.is(201).json();
        format!("/products/launch/contests/{}", created["id"].as_str().unwrap())
    }

    async fn command(&self, contest: &str, order: Value) -> Reply {
        self.manage("POST", &format!("{contest}/command")).json(order).await
    }

    async fn public_page(&self, contest: &str) -> String {
        self.read(contest).await["url"].as_str().unwrap().into()
    }

    async fn entrants(&self, contest: &str) -> Vec<Value> {
        self.read(&format!("{contest}/entrants?limit=1000")).await["entrants"]
            .as_array()
            .unwrap()
            .clone()
    }
}
