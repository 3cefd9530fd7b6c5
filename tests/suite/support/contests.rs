//! Contests, and the public randomness that draws them.

use super::*;

/// Really published by drand's quicknet, at [`ROUND_MILLIS`].
pub const ROUND: u32 = 123;
pub const SIGNATURE: &str = "b75c69d0b72a5d906e854e808ba7e2accb1542ac355ae486d591aa9d43765482e26cd02df835d3546d23c4b13e0dfc92";
const ROUND_MILLIS: i64 = (1_692_803_367 + 122 * 3) * 1000;

/// A node at such a time that a list which is published after `span` is drawn with [`ROUND`].
pub async fn before_the_round(span: Duration, relay: &StandIn) -> TestApp {
    TestApp::at(ROUND_MILLIS - (span + HOUR).as_millis() as i64, &[("DRAND_URL", &relay.url)]).await
}

pub async fn relay_of(signature: &'static str) -> StandIn {
    StandIn::start(move |_| respond(200, json!({"round": ROUND, "signature": signature}))).await
}

impl TestApp {
    /// Gives its route in the management API.
    pub async fn contest(&self, lasts: Duration, top: &[&str], drawn: &[&str]) -> String {
        let terms = json!({
            "title": "Spring", "rules": "Be **fair**.", "endsAt": (self.clock.now() + lasts).to_string(),
            "topPrizes": top, "drawPrizes": drawn,
        });
        let created =
            self.manage("POST", "/products/launch/contests").json(terms).await.is(201).json();
        format!("/products/launch/contests/{}", created["id"].as_str().unwrap())
    }

    pub async fn command(&self, contest: &str, order: Value) -> Reply {
        self.manage("POST", &format!("{contest}/command")).json(order).await
    }

    pub async fn public_page(&self, contest: &str) -> String {
        self.read(contest).await["url"].as_str().unwrap().into()
    }

    pub async fn entrants(&self, contest: &str) -> Vec<Value> {
        self.read(&format!("{contest}/entrants?limit=1000")).await["entrants"]
            .as_array()
            .unwrap()
            .clone()
    }
}
