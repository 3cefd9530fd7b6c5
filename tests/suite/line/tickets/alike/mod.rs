//! Nothing that a stranger can see through a ticket depends on what is known of its address.
//!
//! One list has an address in every state. The stranger does the same things to each address, in a
//! copy of that list each time, so that even the numbers must come out the same.

mod probing;
mod watching;

use std::fs;

use tempfile::TempDir;

use super::{HOME, STRANGER};
use crate::line::sentences::{STATUSES, bring_to};
use crate::support::*;

const DATABASE: &str = "waitlist.db";
const RETENTION: (&str, &str) = ("WAITLIST_RETENTION_DAYS_PENDING", "10");
/// The stranger's own entry, which is older than any that they type.
const OWN: &str = "stranger@own.example";

const NEW: &str = "new";
/// Those that an entry's status does not tell apart.
const MORE_STATES: [&str; 3] = ["pending for days", "added by the owner", "corrected away"];

fn states() -> impl Iterator<Item = &'static str> {
    STATUSES.into_iter().chain(MORE_STATES)
}

/// All have one length, and look alike when masked.
fn address_in(state: &str) -> String {
    let index = states().position(|other| other == state).unwrap_or(99);
    format!("ann{index:02}n@example.com")
}

/// A stopped server's database. It is SQLite in every run, since a copy of a file is exact and quick.
struct List {
    folder: TempDir,
    millis: i64,
    own: Member,
}

impl List {
    async fn with_every_state(order: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let app =
            TestApp::with(&[("DATABASE_URL", &sqlite_in(&folder, DATABASE)), RETENTION]).await;
        app.patch(json!({"order": order})).await.is(200);
        app.owner().await;
        let own = app.member(OWN).await;
        // These two need days to pass, which would change the others.
        bring_to(&app, &address_in("expired"), "expired").await;
        app.ticket_from(HOME, json!({"email": address_in("pending for days")})).await;
        app.deliver().await;
        app.clock.advance(days(2));
        for status in STATUSES.into_iter().filter(|status| *status != "expired") {
            bring_to(&app, &address_in(status), status).await;
        }
        let added = json!({"email": address_in("added by the owner")});
        app.manage("POST", "/products/launch/entries").json(added).await.is(201);
        let typo = app.ticket(&address_in("corrected away")).await;
        app.deliver().await;
        app.correct_ticket(&typo, "right@example.com").await;
        app.settle().await;
        app.node.db.close().await;
        Self { folder, millis: app.clock.now().millis(), own }
    }

    async fn copy_for_typing(&self, target: String) -> Stranger {
        let folder = TempDir::new().unwrap();
        fs::copy(self.folder.path().join(DATABASE), folder.path().join(DATABASE)).unwrap();
        let settings = [("DATABASE_URL", &*sqlite_in(&folder, DATABASE)), RETENTION];
        let app = TestApp::at(self.millis, &settings).await;
        let browser = app.browser().at(STRANGER);
        Stranger { app, browser, target, own: self.own.clone(), seen: Vec::new(), _folder: folder }
    }
}

struct Stranger {
    app: TestApp,
    browser: Browser,
    /// Someone else's address.
    target: String,
    own: Member,
    /// What they looked at, and what they saw.
    seen: Vec<(String, String)>,
    _folder: TempDir,
}

impl Stranger {
    fn note(&mut self, what: &str, seen: impl ToString) {
        self.seen.push((what.into(), seen.to_string().replace(&self.target, "ADDRESS")));
    }

    /// With its status and headers, and so its cookies.
    fn note_reply(&mut self, what: &str, mut reply: Reply) {
        if reply.header("content-type").contains("problem") {
            reply.body = reply.body.replace(reply.header("x-request-id"), "");
        }
        reply.body = reply.page();
        let (status, mut headers, body) = reply.fingerprint();
        // This cookie is a MAC of the address, and the addresses differ.
        for header in headers.iter_mut().filter(|it| it.contains("waitlist_joined_")) {
            *header = header.replace(|c: char| c.is_ascii_hexdigit(), "0");
        }
        self.note(what, format!("{status}\n{}\n{body}", headers.join("\n")));
    }

    async fn read(&mut self, what: &str, ticket: &Ticket) {
        let reply = self.browser.get(&format!("/v1/waitlist/ticket?token={}", ticket.token)).await;
        self.note(what, &reply.json()["number"]);
        self.note_reply(what, reply);
    }
}

/// Names the first line that differs, for each thing that was looked at.
fn differences(
    state: &str,
    seen: &[(String, String)],
    when_new: &[(String, String)],
) -> Vec<String> {
    assert_eq!(seen.len(), when_new.len(), "{state}");
    let mut found = Vec::new();
    for ((what, one), (_, other)) in seen.iter().zip(when_new) {
        if one != other {
            let lines = one.lines().zip(other.lines()).find(|(one, other)| one != other);
            let (one, other) = lines.unwrap_or((one, other));
            found.push(format!("{state}, {what}: {one:?}, but for a new address {other:?}"));
        }
    }
    found
}
