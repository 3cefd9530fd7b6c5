//! Google names an account by its own spelling, which need not be the one that joined.

use super::*;
use crate::import::import;

const PLAIN: &str = "annlee@gmail.com";
const DOTTED: &str = "ann.lee@gmail.com";
const TAGGED: &str = "annlee+beta@gmail.com";
const BRITISH: &str = "annlee@googlemail.com";

#[tokio::test]
async fn the_first_spelling_that_is_let_in_takes_the_one_account() {
    for (joined, first) in [(PLAIN, DOTTED), (DOTTED, PLAIN), (TAGGED, BRITISH), (BRITISH, BRITISH)]
    {
        let app = TestApp::start().await;
        app.invitee(joined).await;
        app.code("PRESS", 5).await;
        for stranger in ["annlee1@gmail.com", "annle@gmail.com", "annlee@example.com"] {
            assert_eq!(app.gate(stranger, None).await, "not_invited");
        }
        assert_eq!(app.gate(first, None).await, "+invite");
        for spelling in [PLAIN, DOTTED, TAGGED, BRITISH] {
            let answer = if spelling == first { "+invite" } else { "code_used" };
            assert_eq!(app.gate(spelling, Some("PRESS")).await, answer, "{joined} {spelling}");
        }
        assert_eq!((app.rows_in("entries").await, app.used().await), (1, 0));
        assert_eq!(app.status_of(joined).await, "admitted");
        app.launch().await;
        assert_eq!(app.gate("a.n.n.lee@gmail.com", None).await, "+launched");
        app.settle().await;
        app.assert_consistent().await;
    }
}

#[tokio::test]
async fn two_spellings_at_once_get_one_yes() {
    let app = TestApp::start().await;
    app.invitee(PLAIN).await;
    let mut answers = join_all([DOTTED, TAGGED].map(|email| app.gate(email, None))).await;
    answers.sort();
    assert_eq!(answers, ["+invite", "code_used"]);
}

#[tokio::test]
async fn the_person_is_the_oldest_entry_that_has_confirmed_and_only_at_gmail() {
    let app = TestApp::start().await;
    app.invitee("ann.lee@example.com").await;
    assert_eq!(app.gate("annlee@example.com", None).await, "not_invited");
    assert_eq!(app.gate("ann.lee+1@example.com", None).await, "not_invited");

    app.pending(BRITISH).await;
    assert_eq!(app.gate(DOTTED, None).await, "not_invited");
    app.clock.advance(HOUR);
    app.member(TAGGED).await;
    app.clock.advance(HOUR);
    app.invitee(PLAIN).await;
    assert_eq!(app.gate(DOTTED, None).await, "waiting");
    app.change_entry(TAGGED, json!({"action": "erase"})).await;
    assert_eq!(app.gate(DOTTED, None).await, "+invite");
}

#[tokio::test]
async fn a_later_entry_of_that_spelling_takes_away_neither_the_invite_nor_the_yes() {
    let app = TestApp::start().await;
    app.invitee(PLAIN).await;
    let link = app.pending(DOTTED).await;
    assert_eq!(app.gate(DOTTED, None).await, "+invite");
    app.confirm(DOTTED, &link).await;
    assert_eq!(app.gate(DOTTED, None).await, "+invite");
}

#[tokio::test]
async fn a_spelling_follows_an_import_a_correction_and_an_erasure() {
    let app = TestApp::start().await;
    import(&app, format!("email\n{TAGGED}\n")).await;
    assert_eq!(app.gate(DOTTED, None).await, "waiting");
    app.wave(1).await;
    assert_eq!(app.gate(DOTTED, None).await, "+invite");

    app.correct_entry(TAGGED, "bo.b@gmail.com").await;
    let answers = async || {
        join_all([DOTTED, "bo.b@gmail.com", "bob@gmail.com"].map(|email| app.gate(email, None)))
            .await
    };
    assert_eq!(answers().await, ["not_invited", "+invite", "code_used"]);
    app.change_entry("bo.b@gmail.com", json!({"action": "erase"})).await;
    assert_eq!(answers().await, ["not_invited"; 3]);
}
