//! Tickets and cookies that version 0.2.0 gave out, with its backup of their list. There, places
//! are held from joining, a friend gains no place, and these joins came in this order:
//!
//! | Ticket | Address | Through the link of | Confirmed |
//! |---|---|---|---|
//! | `typo`, on our page | Ann's typo | | |
//! | `framed` | Bob | | |
//! | `strangers`, by JSON, answering "Fake" | Cy | | |
//! | `second`, on our page | Cy | | |
//! | `confirmed` | Dee | `typo` | Yes |
//! | | Eve | `second` | Yes |
//! | | Fay | `confirmed` | Yes |
//! | `members_later` | Fay | | |
//! | | Gus | `members_later` | Yes |

use std::collections::HashMap;
use std::path::Path;

use actions::backup;
use serde::Deserialize;

use super::{ANN, BOB, CY, DEE, ELEMENT, FRAME, JOIN, TYPO, addresses_on_the_list, referrals};
use crate::support::*;

const FAY: &str = "fay@example.com";

#[derive(Deserialize)]
struct OldTicket {
    token: String,
    number: i64,
    code: String,
    cookies: Vec<String>,
}

#[derive(Deserialize)]
struct HandedOut {
    millis: i64,
    tickets: HashMap<String, OldTicket>,
    /// Cy's link.
    confirm: String,
    /// Fay's.
    member_cookies: Vec<String>,
}

impl HandedOut {
    fn ticket(&self, name: &str) -> Ticket {
        let OldTicket { token, number, code, .. } = &self.tickets[name];
        Ticket { token: token.clone(), number: *number, code: code.clone() }
    }
}

async fn upgraded() -> (TestApp, HandedOut) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/histories/0.2.0");
    let given = std::fs::read(folder.join("tickets.json")).unwrap();
    let given: HandedOut = serde_json::from_slice(&given).unwrap();
    let app = TestApp::at(given.millis, &[]).await;
    backup::restore(&app.node.config, &app.clock, &folder.join("tickets.jsonl.gz")).await.unwrap();
    let app = crate::backup::resumed(app).await;
    app.settle().await;
    app.assert_consistent().await;
    (app, given)
}

fn browser_with(app: &TestApp, cookies: &[String]) -> Browser {
    let browser = app.browser();
    for line in cookies {
        browser.keep_cookie(line);
    }
    browser
}

#[tokio::test]
async fn each_ticket_shows_and_its_browser_is_remembered() {
    let (app, given) = upgraded().await;
    for (name, old) in &given.tickets {
        let shown = app.read_ticket(&given.ticket(name)).await;
        assert_eq!(shown["number"], old.number, "{name}");
        assert_eq!(token_in(shown["shareUrl"].as_str().unwrap()), old.code);
        assert_eq!(shown["friends"], i64::from(!["framed", "strangers"].contains(&&**name)));
        app.browser().open(&format!("/ticket?token={}", old.token)).await.is(200);
    }
    browser_with(&app, &given.tickets["typo"].cookies).open(JOIN).await.says(TYPO);
    browser_with(&app, &given.member_cookies).open(JOIN).await.says("Your place in line #3");
    assert_eq!(app.ticket("hal@example.com").await.number, 10);
}

#[tokio::test]
async fn one_is_corrected_with_its_turn_answers_and_friend() {
    let (app, given) = upgraded().await;
    let page = browser_with(&app, &given.tickets["typo"].cookies).open(JOIN).await;
    let moved = page.correct_to(ANN).await.says("You are number 1");
    moved.enter_code(&app.code_for(ANN).await).await.says("#1");
    assert_eq!(app.looked_up(ANN).await["answers"]["name"], "Ann");
    assert_eq!(referrals(&app, ANN).await, 1);
    assert!(!addresses_on_the_list(&app).await.contains(&TYPO.into()));
}

#[tokio::test]
async fn one_in_a_frame_takes_a_code_after_send_it_again() {
    let (app, given) = upgraded().await;
    app.clock.advance(HOUR);
    let OldTicket { token, cookies, .. } = &given.tickets["framed"];
    app.browser().open(&format!("{ELEMENT}&ticket={token}")).await.says("You are number 2");
    let page = browser_with(&app, cookies).open(&format!("{FRAME}?ticket={token}")).await;
    let page = page.press("Send it again").await.says("You are number 2");
    page.enter_code(&app.code_for(BOB).await).await.says("#1");
    assert_eq!(app.looked_up(BOB).await["answers"]["name"], "Bob");
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_second_ticket_speaks_when_its_browser_opens_the_link_that_was_mailed() {
    let (app, given) = upgraded().await;
    browser_with(&app, &given.tickets["second"].cookies).open(&given.confirm).await.says("#1");
    assert_eq!(app.looked_up(CY).await["answers"]["name"], "Cy");
    assert_eq!(referrals(&app, CY).await, 1);
    assert_eq!(app.read_ticket(&given.ticket("second")).await["confirmed"], true);
}

#[tokio::test]
async fn one_whose_entry_had_confirmed_gives_its_turn_and_friend_to_nobody_else() {
    let (app, given) = upgraded().await;
    app.confirm_by_code(&app.correct_ticket(&given.ticket("confirmed"), ANN).await, ANN).await;
    assert_eq!(app.looked_up(ANN).await["rank"], 5);
    assert_eq!([referrals(&app, DEE).await, referrals(&app, ANN).await], [1, 0]);

    assert_eq!(referrals(&app, FAY).await, 0);
    app.clock.advance(HOUR);
    app.confirm_by_code(&app.correct_ticket(&given.ticket("members_later"), FAY).await, FAY).await;
    assert_eq!(referrals(&app, FAY).await, 1);
}
