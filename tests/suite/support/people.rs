//! What visitors and the owner do on the way to the point of a test. The product is `launch`.

use actions::team::admins;
use serde_json::{Value, json};

use super::{Browser, Letter, Reply, TestApp, only, token_in};

pub const OWNER: &str = "owner@example.com";
pub const PASSWORD: &str = "a long enough password";

/// Someone who has confirmed.
#[derive(Debug, Clone)]
pub struct Member {
    pub email: String,
    /// Opens their status page.
    pub token: String,
    pub code: String,
}

impl TestApp {
    pub async fn join(&self, email: &str) -> Reply {
        self.join_with(json!({"email": email})).await
    }

    pub async fn join_with(&self, mut body: Value) -> Reply {
        body.as_object_mut().unwrap().entry("product").or_insert("launch".into());
        self.post("/v1/waitlist").json(body).await
    }

    /// Joins them all at once, and sends no mail yet.
    pub async fn join_all(&self, emails: &[String]) {
        for reply in super::join_all(emails.iter().map(|email| self.join(email))).await {
            reply.is(202);
        }
    }

    /// Delivers, and gives the one mail that went to this address.
    pub async fn letter_to(&self, email: &str) -> Letter {
        only(self.deliver().await.into_iter().filter(|letter| letter.to == email).collect())
    }

    /// Joins, and gives the link in the confirmation mail.
    pub async fn pending(&self, email: &str) -> String {
        self.join(email).await.is(202);
        self.letter_to(email).await.link("/confirm/")
    }

    /// Presses the button behind a confirm link, and delivers the mail that follows.
    pub async fn confirm(&self, email: &str, link: &str) -> Member {
        let reply = self.post(link).await;
        assert!(reply.location().contains("token="), "{}", reply.location());
        let token = token_in(reply.location()).to_owned();
        self.deliver().await;
        let mut member = Member { email: email.into(), token, code: String::new() };
        member.code = self.status(&member).await["referralCode"].as_str().unwrap().into();
        member
    }

    pub async fn member(&self, email: &str) -> Member {
        self.member_with(json!({"email": email})).await
    }

    pub async fn member_with(&self, body: Value) -> Member {
        let email = body["email"].as_str().unwrap().to_owned();
        self.join_with(body).await.is(202);
        self.confirm(&email, &self.letter_to(&email).await.link("/confirm/")).await
    }

    /// In this order.
    pub async fn members(&self, count: usize) -> Vec<Member> {
        let mut members = Vec::new();
        for email in super::addresses(count) {
            members.push(self.member(&email).await);
        }
        members
    }

    pub async fn friend_of(&self, referrer: &Member, email: &str) -> Member {
        self.member_with(json!({"email": email, "ref": referrer.code})).await
    }

    pub async fn status(&self, member: &Member) -> Value {
        self.get(&format!("/v1/waitlist/status?token={}", member.token)).await.is(200).json()
    }

    pub async fn status_page(&self, member: &Member) -> Reply {
        self.get(&format!("/status?token={}", member.token)).await
    }

    /// Presses a button on the status page.
    pub async fn act(&self, member: &Member, action: &str) -> Reply {
        self.post(&format!("/status/{action}")).form(&[("token", &member.token)]).await
    }

    /// Leaves the line, and gives the member with the link that leads back.
    pub async fn leave(&self, member: &Member) -> Member {
        self.act(member, "leave").await.is(303);
        let link = self.letter_to(&member.email).await.link("/status");
        Member { token: token_in(&link).into(), ..member.clone() }
    }

    pub async fn data_link(&self, member: &Member) -> String {
        self.act(member, "data-link").await.is(303);
        self.letter_to(&member.email).await.link("/data/")
    }

    pub async fn erase(&self, member: &Member) {
        self.post(&format!("{}/erase", self.data_link(member).await)).await.is(303);
    }

    pub async fn entry_id(&self, email: &str) -> String {
        only(self.texts(&format!("SELECT id FROM entries WHERE email = '{email}'")).await)
    }

    /// A signed-in browser. The first call creates the admin.
    pub async fn owner(&self) -> Browser {
        let door = admins::set_up_link(&self.node).await.unwrap();
        let browser = self.browser();
        let call = browser.post(door.as_deref().unwrap_or("/admin/sign-in"));
        call.form(&[("email", OWNER), ("password", PASSWORD)]).await.is(303);
        browser
    }

    /// Friends of a test share its one network, and so are all flagged.
    pub async fn accept_flags(&self) {
        let mut page = self.owner().await.open("/admin/products/launch/referrals").await;
        while let Some(form) = page.forms().into_iter().find(|it| it.button.starts_with("Accept")) {
            page = form.submit().await;
        }
    }

    pub async fn patch(&self, changes: Value) -> Reply {
        self.manage("PATCH", "/products/launch").json(changes).await
    }
}
