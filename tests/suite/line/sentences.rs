//! What each of a visitor's pages says, for every status of their entry and state of the product.
//! Read a changed snapshot as its visitor would: each sentence must be true at that moment.

use std::fmt::Write;

use domain::token::{Purpose, Token};

use crate::support::*;

const ANN: &str = "ann@example.com";
const APP: &str = "https://app.example.com/";
const SENTENCES: &str =
    "main :is(h1, h2, p, summary, button, a.button, li):not(:has(p, button, a.button))";

pub const STATUSES: [&str; 14] = [
    "pending",
    "waiting",
    "waiting and unsubscribed",
    "waiting and suppressed",
    "waiting after coming back",
    "invited",
    "invited but not delivered",
    "admitted",
    "expired",
    "left",
    "removed",
    "rejected",
    "rejected and told",
    "erased",
];

/// Brings Ann, who is second on the list, to a status.
pub async fn arrange(app: &TestApp, status: &str) {
    app.owner().await;
    app.member("first@example.com").await;
    bring_to(app, ANN, status).await;
}

/// Joins with an address, and brings it to one of the statuses.
pub async fn bring_to(app: &TestApp, email: &str, status: &str) {
    let link = app.pending(email).await;
    if status == "pending" {
        return;
    }
    let member = app.confirm(email, &link).await;
    let id = app.entry_id(email).await;
    let wave = json!({"size": 1, "filter": {"search": email}});
    let invite =
        async || app.manage("POST", "/products/launch/waves").json(wave.clone()).await.is(201);
    let refuse = |answer| {
        let email = email.to_owned();
        app.relay.script(move |step| {
            if step == Step::Recipient(&email) { Act::Refuse(answer) } else { Act::Accept }
        });
    };
    match status {
        "waiting" => {}
        "waiting and unsubscribed" => drop(app.act(&member, "stop-updates").await),
        "waiting and suppressed" => {
            refuse("550 5.1.1 unknown");
            app.act(&member, "data-link").await;
        }
        "waiting after coming back" => drop(app.act(&app.leave(&member).await, "come-back").await),
        "invited" => drop(invite().await),
        "invited but not delivered" => {
            refuse("552 5.2.2 mailbox full");
            invite().await;
        }
        "admitted" => {
            invite().await;
            app.post(&app.letter_to(email).await.link("/invite/")).await;
        }
        "expired" => {
            invite().await;
            app.deliver().await;
            app.clock.advance(days(8));
        }
        "left" => drop(app.leave(&member).await),
        "removed" => {
            let change = json!({"ids": [id], "action": "remove"});
            app.manage("POST", "/products/launch/entries/changes").json(change).await.is(200);
        }
        "rejected" | "rejected and told" => {
            let change = json!({"ids": [id], "action": "reject", "tell": status != "rejected"});
            app.manage("POST", "/products/launch/entries/changes").json(change).await.is(200);
            app.clock.advance(MINUTE);
        }
        "erased" => app.erase(&member).await,
        other => panic!("{other}"),
    }
    app.settle().await;
    app.relay.accept_everything();
}

async fn enter(app: &TestApp, state: &str) {
    match state {
        "open" => {}
        "applications" => drop(app.patch(json!({"hideRanks": true})).await.is(200)),
        "closed" => drop(app.patch(json!({"open": false})).await.is(200)),
        "launched" => {
            app.patch(json!({"launchUrl": APP})).await.is(200);
            app.manage("PUT", "/products/launch/launch").await.is(200);
            app.settle().await;
        }
        "deleted" => drop(app.manage("DELETE", "/products/launch").await.is(204)),
        other => panic!("{other}"),
    }
}

/// The pages behind the newest link of each kind that the second entry could have been sent.
async fn pages(app: &TestApp) -> Vec<(&'static str, String)> {
    let row = "SELECT id, CAST(generation AS TEXT) FROM entries WHERE email <> 'first@example.com'";
    let [id, generation] = app.texts(row).await.try_into().unwrap();
    let link = |start: &str, purpose| {
        let token = Token::lasting(purpose, id.parse().unwrap(), generation.parse().unwrap());
        format!("{start}{}", token.sign(&app.node.keys))
    };
    let mut links = vec![
        ("confirm", link("/confirm/", Purpose::Confirm)),
        ("status", link("/status?token=", Purpose::Status)),
        ("unsubscribe", link("/unsubscribe/", Purpose::Unsubscribe)),
        ("data", link("/data/", Purpose::Data)),
    ];
    let mut invites = app.relay.accepted();
    invites.retain(|letter| letter.to == ANN && letter.text().contains("/invite/"));
    links.extend(invites.last().map(|letter| ("invite", letter.link("/invite/"))));
    links
}

fn describe(tab: &Tab) -> String {
    let lines = match tab.url.as_str().starts_with(APP) {
        true => vec!["(forwards to the app)".into()],
        false => tab.all(SENTENCES),
    };
    let lines = lines.iter().map(|line| match line.split_once("works once:") {
        Some((start, _)) => format!("    {start}works once: CODE\n"),
        None => format!("    {line}\n"),
    });
    lines.collect()
}

async fn snapshot(state: &str) {
    let (mut text, mut seen) = (String::new(), Vec::<(String, String)>::new());
    for status in STATUSES {
        // 2027-01-01, so that dates read the same on each run.
        let app = TestApp::at(1_798_761_600_000, &[]).await;
        arrange(&app, status).await;
        enter(&app, state).await;
        let mut pages = pages(&app).await;
        if status == "waiting" {
            pages.extend([
                ("join", "/waitlist/launch".into()),
                ("find", "/waitlist/launch/find".into()),
            ]);
        }
        for (page, link) in pages {
            let (name, says) =
                (format!("{status}: {page} link"), describe(&app.browser().open(&link).await));
            match seen.iter().find(|(_, earlier)| *earlier == says) {
                Some((earlier, _)) => writeln!(text, "{name}, as for “{earlier}”").unwrap(),
                None => write!(text, "{name}\n{says}").unwrap(),
            }
            seen.push((name, says));
        }
        text.push('\n');
    }
    insta::assert_snapshot!(state, text, "each page's sentences, by the entry's status");
}

#[tokio::test]
async fn while_the_list_is_open() {
    snapshot("open").await;
}

#[tokio::test]
async fn once_it_is_closed() {
    snapshot("closed").await;
}

#[tokio::test]
async fn once_everyone_is_admitted() {
    snapshot("launched").await;
}

#[tokio::test]
async fn while_it_is_being_deleted() {
    snapshot("deleted").await;
}

#[tokio::test]
async fn where_ranks_are_hidden() {
    snapshot("applications").await;
}
