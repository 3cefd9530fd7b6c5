//! Joining for a ticket, and the work that follows on those who do not confirm.

use serde_json::{Value, json};
use waitlist::testing::{purge, reminders};

use super::{Browser, Form, Letter, TestApp, token_in};

#[derive(Debug, Clone)]
pub struct Ticket {
    pub token: String,
    pub number: i64,
    pub code: String,
}

impl Ticket {
    /// From the answer to a join.
    pub fn of(answer: &Value) -> Self {
        let text = |name: &str| answer["ticket"][name].as_str().unwrap();
        let number = answer["ticket"]["number"].as_i64().unwrap();
        Self { token: text("token").into(), number, code: token_in(text("shareUrl")).into() }
    }
}

/// Our own form, filled in. `query` is that of the link that led to it.
pub async fn join_form(browser: &Browser, query: &str, email: &str) -> Form {
    browser
        .open(&format!("/waitlist/launch{query}"))
        .await
        .form("Join the waitlist")
        .with("email", email)
}

impl TestApp {
    pub async fn ticket(&self, email: &str) -> Ticket {
        Ticket::of(&self.join_with(json!({"email": email, "ticket": true})).await.is(202).json())
    }

    pub async fn ticket_through(&self, friends: &Ticket, email: &str) -> Ticket {
        let body = json!({"email": email, "ticket": true, "ref": friends.code});
        Ticket::of(&self.join_with(body).await.is(202).json())
    }

    pub async fn read_ticket(&self, ticket: &Ticket) -> Value {
        self.get(&format!("/v1/waitlist/ticket?token={}", ticket.token)).await.is(200).json()
    }

    /// The newest link of this kind that the address has been sent.
    pub async fn link_for(&self, email: &str, part: &str) -> String {
        self.deliver().await;
        let mut letters = self.relay.accepted().into_iter();
        letters
            .rfind(|letter| letter.to == email && letter.text().contains(part))
            .expect(email)
            .link(part)
    }

    /// Confirms in a browser that has never been here.
    pub async fn confirm_by_mail(&self, email: &str) -> super::Member {
        self.confirm(email, &self.link_for(email, "/confirm/").await).await
    }

    /// Queues the reminders that are due, and gives what then leaves.
    pub async fn remind(&self) -> Vec<Letter> {
        while reminders::step(&self.node).await.unwrap() {}
        self.deliver().await
    }

    pub async fn purge(&self) {
        while purge::step(&self.node).await.unwrap() {}
    }

    /// Makes a change to all that match, and sees it through.
    pub async fn change_all(&self, filter: Value, mut change: Value) -> Value {
        change["filter"] = filter;
        let started =
            self.manage("POST", "/products/launch/entries/changes").json(change).await.json();
        self.catch_up().await;
        let id = started["id"].as_str().unwrap_or_else(|| panic!("{started}"));
        self.read(&format!("/products/launch/entries/changes/{id}")).await
    }

    /// The addresses of those who wait, from the front.
    pub async fn line(&self) -> Vec<String> {
        self.listed("sort=rank")
            .await
            .iter()
            .map(|entry| entry["email"].as_str().unwrap().into())
            .collect()
    }
}
