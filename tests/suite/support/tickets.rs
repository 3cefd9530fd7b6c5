//! Joining for a ticket, confirming or correcting it, and the work that follows on those who do not.

use actions::line::signup::reminders;
use actions::privacy::purge;
use serde_json::{Value, json};

use super::{Browser, Form, Letter, Member, Reply, Tab, TestApp, only, token_in};

#[derive(Debug, Clone)]
pub struct Ticket {
    pub token: String,
    pub number: i64,
    /// The one in its share link.
    pub code: String,
}

impl Ticket {
    /// From the answer to a join.
    pub fn of(answer: &Value) -> Self {
        let text = |name: &str| answer["ticket"][name].as_str().unwrap();
        let number = answer["ticket"]["number"].as_i64().unwrap();
        Self { token: text("token").into(), number, code: token_in(text("shareUrl")).into() }
    }

    /// From a page that shows one which is not confirmed.
    pub fn on(page: &Tab) -> Self {
        let token = token_in(&only(page.reply.attributes("data-watch"))).into();
        let number = only(page.all(".ticket h1 strong")).parse().unwrap();
        Self { token, number, code: token_in(&page.value_of("share-url")).into() }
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

/// Six digits that are not these.
pub fn other_than(code: &str) -> String {
    format!("{:06}", (code.parse::<u32>().unwrap() + 1) % 1_000_000)
}

impl Tab {
    /// Types a mailed code into the ticket that this page shows.
    pub async fn enter_code(&self, code: &str) -> Tab {
        self.form("Confirm").with("ticket-code", code).submit().await
    }

    /// "Correct it", on the ticket that this page shows.
    pub async fn correct_to(&self, email: &str) -> Tab {
        self.form("Send it there").with("email", email).submit().await
    }
}

impl TestApp {
    /// A join from this network address. `body` has the address, and whatever else the join brings.
    pub async fn ticket_from(&self, network: &str, mut body: Value) -> Ticket {
        body["product"] = "launch".into();
        body["ticket"] = true.into();
        Ticket::of(&self.post("/v1/waitlist").peer(network).json(body).await.is(202).json())
    }

    /// The code in the newest subject that has one, among the mails to this address.
    pub async fn code_for(&self, email: &str) -> String {
        self.deliver().await;
        let letters = self.relay.accepted().into_iter().rev();
        letters.filter(|letter| letter.to == email).find_map(|letter| letter.code()).expect(email)
    }

    pub async fn enter_code(&self, ticket: &Ticket, code: &str) -> Reply {
        let body = json!({"token": ticket.token, "code": code});
        self.post("/v1/waitlist/ticket/confirm").json(body).await
    }

    /// Types the address's newest code into the ticket, and delivers the mail that follows.
    pub async fn confirm_by_code(&self, ticket: &Ticket, email: &str) -> Member {
        let answer = self.enter_code(ticket, &self.code_for(email).await).await.is(200).json();
        let token = token_in(answer["statusUrl"].as_str().unwrap()).into();
        self.deliver().await;
        let mut member = Member { email: email.into(), token, code: String::new() };
        member.code = self.status(&member).await["referralCode"].as_str().unwrap().into();
        member
    }

    /// With the address that the ticket has, this is "Send it again".
    pub async fn correct_ticket(&self, ticket: &Ticket, email: &str) -> Ticket {
        let body = json!({"token": ticket.token, "email": email});
        Ticket::of(&self.post("/v1/waitlist/ticket/correct").json(body).await.is(202).json())
    }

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
    pub async fn confirm_by_mail(&self, email: &str) -> Member {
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
