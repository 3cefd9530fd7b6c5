//! Choosing who gets in: applications, shared codes, guest passes and the gate.

mod applications;
mod autopilot;
mod codes;
mod console;
mod counting;
mod filters;
mod gate;
mod getting_in;
mod given_away;
mod invites;
mod inviting_again;
mod last_calls;
mod other_products;
mod passes;
mod redeeming;
mod saved_filters;
mod silent_rejection;
mod spellings;
mod syncing;
mod typed_codes;
mod upgrading;

use crate::support::*;

const ANN: &str = "ann@example.com";
const BOB: &str = "bob@example.com";
const CY: &str = "cy@example.com";
const PRODUCT: &str = "/admin/products/launch";

impl TestApp {
    /// The gate's reason, with a `+` before it for a yes.
    async fn gate(&self, email: &str, code: Option<&str>) -> String {
        let question = json!({"product": "launch", "email": email, "code": code});
        let answer = self.manage("POST", "/gate").json(question).await.is(200).json();
        format!(
            "{}{}",
            if answer["allowed"] == true { "+" } else { "" },
            answer["reason"].as_str().unwrap()
        )
    }

    pub async fn code(&self, code: &str, uses: i64) -> Value {
        self.manage("POST", "/products/launch/codes")
            .json(json!({"code": code, "uses": uses}))
            .await
            .is(201)
            .json()
    }

    async fn used(&self) -> i64 {
        self.read("/products/launch/codes").await["codes"][0]["used"].as_i64().unwrap()
    }

    pub async fn change_entry(&self, email: &str, mut change: Value) -> Value {
        change["ids"] = json!([self.entry_id(email).await]);
        self.manage("POST", "/products/launch/entries/changes").json(change).await.is(200).json()
    }

    async fn status_of(&self, email: &str) -> Value {
        self.looked_up(email).await["status"].take()
    }

    /// Sends the form behind a code's link, in a new browser.
    async fn join_through(&self, code: &str, email: &str) -> Tab {
        let page = self.browser().open(&format!("/waitlist/launch?code={code}")).await;
        page.form("Let me in").with("email", email).submit().await
    }

    /// Puts them on the list and invites them. Gives their invite's code and link too.
    async fn invitee(&self, email: &str) -> (Member, String, String) {
        let member = self.member(email).await;
        let wave = json!({"entries": [self.entry_id(email).await]});
        self.manage("POST", "/products/launch/waves").json(wave).await.is(201);
        let link = self.letter_to(email).await.link("/invite/");
        (member, self.invite_code(email).await, link)
    }

    async fn invite_code(&self, email: &str) -> String {
        self.looked_up(email).await["inviteCode"].as_str().unwrap().into()
    }

    async fn correct_entry(&self, email: &str, to: &str) {
        let route = format!("/entries/{}", self.entry_id(email).await);
        self.manage("PATCH", &route).json(json!({"email": to})).await.is(200);
    }

    async fn keep_seats_filled(&self, seats: i64) {
        let plan = json!({"plan": {"kind": "seats", "seats": seats}});
        self.manage("PUT", "/products/launch/autopilot").json(plan).await.is(200);
        self.catch_up().await;
    }

    async fn launch(&self) {
        self.patch(json!({"launchUrl": "https://app.example.com/"})).await.is(200);
        self.manage("PUT", "/products/launch/launch").await.is(200);
    }
}
