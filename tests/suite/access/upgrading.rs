//! The gate's answers in a backup that version 0.2.0 made, which stored them by address.
//!
//! | Who | Before the backup |
//! |---|---|
//! | `own`, `coded`, `redeemed` | Came in by their invite, by a shared code, and after a redemption |
//! | `typo` | Came in, and was corrected to `right` |
//! | `slip` | Came in, was corrected to `erased`, and was erased |
//! | `taker` | Came in by the invite of `giver`, with no entry |
//! | `listed` | Was waiting, and came in by the invite of `returner`, who then used the shared code |
//! | `a@junk.example` | Was blocked, and came in by the invite of `careless` |
//! | `newcomer` | Came in by the launch of the product `reopened` |

use std::path::Path;

use actions::backup;

use super::*;

const MADE_AT: i64 = 1_798_882_132_000;

async fn upgraded() -> TestApp {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/histories/0.2.0/gate.jsonl.gz");
    let app = TestApp::at(MADE_AT, &[]).await;
    backup::restore(&app.node.config, &app.clock, &file).await.unwrap();
    app.restart(&[]).await
}

async fn ask(app: &TestApp, name: &str) -> String {
    app.gate(&format!("{name}@example.com"), None).await
}

#[tokio::test]
async fn those_rightly_let_in_keep_their_yes_and_nobody_else_does() {
    let app = upgraded().await;
    app.assert_consistent().await;
    for (name, answer) in [
        ("own", "+invite"),
        ("coded", "+code"),
        ("redeemed", "+admitted"),
        ("right", "+invite"),
        ("taker", "+invite"),
        ("listed", "+invite"),
        ("returner", "+code"),
        ("typo", "not_invited"),
        ("slip", "not_invited"),
        ("erased", "not_invited"),
        ("giver", "code_used"),
    ] {
        assert_eq!([ask(&app, name).await, ask(&app, name).await], [answer; 2], "{name}");
    }
    assert_eq!(app.gate("a@junk.example", None).await, "domain_blocked");
    let newcomer = json!({"product": "reopened", "email": "newcomer@example.com"});
    assert_eq!(app.manage("POST", "/gate").json(newcomer).await.json()["reason"], "not_invited");
    for email in ["taker@example.com", "listed@example.com"] {
        assert_eq!(app.status_of(email).await, "admitted");
    }
    app.assert_consistent().await;
}

#[tokio::test]
async fn an_upgraded_yes_follows_a_correction_and_ends_with_an_erasure() {
    let app = upgraded().await;
    ask(&app, "taker").await;
    for name in ["own", "listed", "taker"] {
        app.correct_entry(&format!("{name}@example.com"), &format!("{name}2@example.com")).await;
        let answers = async || [ask(&app, name).await, ask(&app, &format!("{name}2")).await];
        assert_eq!(answers().await, ["not_invited", "+invite"], "{name}");
        app.change_entry(&format!("{name}2@example.com"), json!({"action": "erase"})).await;
        assert_eq!(answers().await, ["not_invited"; 2], "{name}");
    }
}

#[tokio::test]
async fn the_eight_accounts_hold_eight_seats_before_and_after_their_people_have_entries() {
    let app = upgraded().await;
    app.fill(5).await;
    let seats_free = async || {
        let question = format!("{PRODUCT}/invites/autopilot?seats=10");
        app.owner().await.open(&question).await.says("Invite 2 people now?");
    };
    seats_free().await;
    for name in ["taker", "listed"] {
        ask(&app, name).await;
        assert_eq!(app.status_of(&format!("{name}@example.com")).await, "admitted");
    }
    seats_free().await;
}
