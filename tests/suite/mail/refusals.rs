//! Whose fault a refusal is. Nobody is suppressed for ours.

use super::{ANN, at_recipient};
use crate::support::*;

#[tokio::test]
async fn a_relay_that_refuses_everyone_suppresses_nobody_whatever_its_words() {
    for words in [
        "550 5.1.2 Relay not allowed",
        "550 Invalid recipient",
        "550 Administrative prohibition",
        "550 Too many messages this hour",
        "550 5.1.1 User unknown",
        "552 5.2.2 Mailbox full",
    ] {
        let app = TestApp::start().await;
        app.relay.when(at_recipient, Act::Refuse(words));
        app.join_all(&addresses(40)).await;
        app.send_for(60, 30 * SECOND).await;
        assert_eq!(
            (app.rows_in("suppressions").await, app.outbox().await),
            (0, vec!["queued".to_owned(); 40]),
            "{words}"
        );
        assert!(app.read("/outbox").await["paused"].as_str().unwrap().contains(&words[4..]));
        let findings = actions::hosting::doctor::examine(&app.node).await.unwrap();
        assert!(findings.iter().any(|it| it.subject == "outbox" && it.result.is_err()));

        app.relay.accept_everything();
        app.send_for(2, HOUR).await;
        assert_eq!(app.outbox().await, ["sent"; 40], "{words}");
    }
}

#[tokio::test]
async fn dead_addresses_stop_nobody_else_and_are_judged_once_other_mail_gets_through() {
    let app = TestApp::start().await;
    app.relay.when(
        |step| matches!(step, Step::Recipient(to) if to.starts_with("person")),
        Act::Refuse("550 5.1.1 User unknown"),
    );
    app.join_all(&addresses(30)).await;
    app.deliver().await;
    assert_eq!(app.rows_in("suppressions").await, 0);

    app.join(ANN).await.is(202);
    assert_eq!(only(app.deliver().await).to, ANN);
    for email in ["bob@example.com", "cy@example.com", "di@example.com"] {
        app.clock.advance(MINUTE);
        app.deliver().await;
        app.join(email).await.is(202);
        assert_eq!(only(app.deliver().await).to, email);
    }
    app.send_for(2, MINUTE).await;
    assert_eq!(
        (app.rows_in("suppressions").await, app.rows_in("outbox WHERE state = 'failed'").await),
        (30, 30)
    );
    assert!(app.read("/outbox").await["paused"].is_null());
}

#[tokio::test]
async fn nor_do_they_stop_someone_who_was_already_waiting_behind_them() {
    let app = TestApp::start().await;
    app.relay.when(
        |step| matches!(step, Step::Recipient(to) if to != ANN),
        Act::Refuse("550 5.1.1 User unknown"),
    );
    app.join_all(&addresses(60)).await;
    app.join(ANN).await.is(202);
    app.send_for(7, SECOND).await;
    assert_eq!(recipients(&app.relay.accepted()), [ANN]);
}

#[tokio::test]
async fn a_limit_on_the_senders_account_pauses_and_keeps_the_mail() {
    for words in [
        "454 Throttling failure: Daily message quota exceeded",
        "554 5.2.2 mailbox full",
        "550 5.4.5 Daily sending limit exceeded",
    ] {
        let app = TestApp::with(&[("MAIL_SENDERS", "1")]).await;
        app.relay.when(|step| matches!(step, Step::Message(_)), Act::Refuse(words));
        app.join_all(&addresses(12)).await;
        app.send_for(10, MINUTE).await;
        assert_eq!(
            (app.relay.offered().len(), app.outbox().await),
            (1, vec!["queued".to_owned(); 12])
        );
        assert!(app.read("/outbox").await["paused"].as_str().unwrap().contains("quota is used up"));
        app.relay.accept_everything();
        app.clock.advance(5 * MINUTE);
        assert_eq!(app.deliver().await.len(), 12);
    }
}

#[tokio::test]
async fn the_greeting_can_name_another_host() {
    let app = TestApp::with(&[("SMTP_EHLO_NAME", "app.example.net")]).await;
    app.pending(ANN).await;
    let app = app.restart(&[("SMTP_EHLO_NAME", "")]).await;
    app.pending("bob@example.com").await;
    assert_eq!(app.relay.greeted_as(), ["app.example.net", "example.com"]);
}
