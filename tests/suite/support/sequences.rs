//! A sequence's steps, and the mail that leaves as time passes.

use super::*;

impl TestApp {
    /// Gives its route in the management API.
    pub async fn add_step(&self, subject: &str, mut step: Value) -> String {
        (step["subject"], step["markdown"]) = (subject.into(), "Friends: {{ referrals }}.".into());
        let created =
            self.manage("POST", "/products/launch/sequence").json(step).await.is(201).json();
        format!("/products/launch/sequence/{}", created["id"].as_str().unwrap())
    }

    /// Sent, skipped and unsubscribed.
    pub async fn figures_of(&self, subject: &str) -> [i64; 3] {
        let all = self.read("/products/launch/sequence").await;
        let step =
            all["steps"].as_array().unwrap().iter().find(|it| it["subject"] == subject).unwrap();
        ["sent", "skipped", "unsubscribed"].map(|name| step[name].as_i64().unwrap())
    }

    pub async fn after(&self, wait: Duration) -> Vec<Letter> {
        self.clock.advance(wait);
        self.settle().await
    }
}
