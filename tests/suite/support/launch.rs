//! Letting people in, and writing to them.

use actions::access::{admission, autopilot, invites, waves};
use actions::campaigns::broadcasts;
use actions::line::entries::{bulk, rerank};
use actions::line::tickets::expiry;
use actions::products::demo;
use serde_json::{Value, json};

use super::{Letter, Reply, TestApp};

impl TestApp {
    /// Fills the line with sample people, and sends them no mail.
    pub async fn fill(&self, count: u64) {
        demo::fill(&self.node, &"launch".parse().unwrap(), count, |_| ()).await.unwrap();
    }

    /// Does all that the background work would do at this time, short of sending mail.
    pub async fn catch_up(&self) {
        let node = &self.node;
        while invites::step(node).await.unwrap() {}
        autopilot::step(node).await.unwrap();
        while bulk::step(node).await.unwrap() {}
        while actions::import::undo::step(node).await.unwrap() {}
        while expiry::step(node).await.unwrap() {}
        while rerank::step(node).await.unwrap() {}
        while actions::referrals::catch_up::step(node).await.unwrap() {}
        while waves::step(node).await.unwrap() {}
        while admission::step(node).await.unwrap() {}
        while actions::access::last_calls::step(node).await.unwrap() {}
        while actions::mail::suppressions::announce_step(node).await.unwrap() {}
        actions::contests::deciding::step(node).await.unwrap();
        actions::campaigns::digest::step(node).await.unwrap();
        while actions::campaigns::sequence::step(node).await.unwrap() {}
        while broadcasts::step(node).await.unwrap() {}
    }

    /// Works and sends until nothing more can leave, and gives what left.
    pub async fn settle(&self) -> Vec<Letter> {
        let mut letters = Vec::new();
        loop {
            self.catch_up().await;
            let sent = self.deliver().await;
            if sent.is_empty() {
                self.catch_up().await;
                return letters;
            }
            letters.extend(sent);
        }
    }

    pub async fn wave(&self, size: usize) -> Value {
        self.manage("POST", "/products/launch/waves")
            .json(json!({"size": size}))
            .await
            .is(201)
            .json()
    }

    pub async fn redeem(&self, claim: Value) -> Reply {
        self.manage("POST", "/invites/redeem").json(claim).await
    }

    /// Starts it, and gives its route in the management API.
    pub async fn broadcast(&self, body: Value) -> String {
        let created =
            self.manage("POST", "/products/launch/broadcasts").json(body).await.is(201).json();
        format!("/products/launch/broadcasts/{}", created["id"].as_str().unwrap())
    }

    pub async fn read(&self, route: &str) -> Value {
        self.manage("GET", route).await.is(200).json()
    }

    /// Up to a thousand of those that a query such as `status=invited` matches.
    pub async fn listed(&self, query: &str) -> Vec<Value> {
        let page = self.read(&format!("/products/launch/entries?limit=1000&{query}")).await;
        page["entries"].as_array().unwrap().clone()
    }

    pub async fn looked_up(&self, email: &str) -> Value {
        self.manage("POST", "/products/launch/entries/lookup")
            .json(json!({"email": email}))
            .await
            .is(200)
            .json()
    }

    pub async fn count(&self, status: &str) -> i64 {
        self.read("/products/launch").await["counts"][status].as_i64().unwrap()
    }
}
