//! Delivery through a relay that refuses, stalls or hangs up.

use std::collections::HashSet;

use worker::upkeep;

use crate::support::*;

const ANN: &str = "ann@example.com";

fn at_message(step: Step) -> bool {
    matches!(step, Step::Message(_))
}

#[tokio::test]
async fn an_unknown_mailbox_fails_its_own_mail_with_the_reason_and_the_rest_are_sent() {
    let app = TestApp::with(&[("MAIL_SENDERS", "1")]).await;
    let refusal = Act::Refuse("550 5.1.1 <person1@example.com> User unknown");
    app.relay.when(|step| step == Step::Recipient("person1@example.com"), refusal);
    for email in addresses(5) {
        app.join(&email).await.is(202);
    }
    assert_eq!(app.deliver().await.len(), 4);
    assert_eq!(app.outbox().await, ["sent", "failed", "sent", "sent", "sent"]);
    let page = app.owner().await.get("/admin/outbox?state=failed").await;
    page.has("person1@example.com").has("User unknown").lacks("person2@");
}

#[tokio::test]
async fn a_bounced_address_gets_nothing_until_the_owner_lifts_its_suppression() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,beta")]).await;
    app.relay.when(|step| step == Step::Recipient(ANN), Act::Refuse("550 No such user"));
    app.join(ANN).await.is(202);
    app.deliver().await;
    app.relay.accept_everything();
    app.join_with(json!({"email": "ANN@example.com", "product": "beta"})).await.is(202);
    assert!(app.deliver().await.is_empty());
    assert_eq!(app.outbox().await, ["failed", "suppressed"]);

    let owner = app.owner().await;
    owner.get("/admin/suppressions").await.has("a•••@example.com").has("Hard bounce");
    owner.post("/admin/suppressions").form(&[("email", "bob@example.com")]).await.is(400);
    owner.post("/admin/suppressions").form(&[("email", ANN)]).await.is(303);
    owner.post("/admin/outbox/retry").form(&[("state", "suppressed")]).await.is(303);
    assert_eq!(recipients(&app.deliver().await), ["ANN@example.com"]);
}

#[tokio::test]
async fn a_full_mailbox_fails_one_mail_but_is_not_suppressed() {
    let app = TestApp::start().await;
    app.relay.when(|step| step == Step::Recipient(ANN), Act::Refuse("552 5.2.2 Mailbox full"));
    app.join(ANN).await.is(202);
    app.deliver().await;
    assert_eq!(app.outbox().await, ["failed"]);

    app.relay.accept_everything();
    let id = only(app.texts("SELECT id FROM outbox").await);
    let retry = app.owner().await.post("/admin/outbox/retry");
    retry.form(&[("state", "failed"), ("id", &id)]).await.is(303);
    assert_eq!(recipients(&app.deliver().await), [ANN]);
}

#[tokio::test]
async fn connections_are_reused_and_one_that_the_relay_closes_costs_nobody_a_mail() {
    let app = TestApp::with(&[("MAIL_SENDERS", "1")]).await;
    let mut messages = 0;
    app.relay.script(move |step| {
        messages += usize::from(at_message(step));
        if at_message(step) && messages % 25 == 0 { Act::AcceptAndHangUp } else { Act::Accept }
    });
    app.join_all(&addresses(60)).await;
    let letters = app.deliver().await;
    assert_eq!((letters.len(), HashSet::<_>::from_iter(recipients(&letters)).len()), (60, 60));
    assert_eq!(app.relay.connections(), 3);
}

#[tokio::test]
async fn our_own_deadline_ends_an_attempt_that_stalls_and_joins_go_on_meanwhile() {
    let never_greets: fn(Step) -> bool = |step| step == Step::Greeting;
    for stalls_at in [never_greets, at_message] {
        let app = TestApp::with(&[("MAIL_TIMEOUT_SECONDS", "2"), ("MAIL_SENDERS", "1")]).await;
        app.relay.when(stalls_at, Act::Stall);
        app.join(ANN).await.is(202);
        let meanwhile = async {
            eventually("the attempt starts", async || app.relay.connections() > 0).await;
            app.join("bob@example.com").await.is(202);
        };
        tokio::join!(app.deliver(), meanwhile);
        assert_eq!(app.outbox().await, ["queued", "queued"]);

        app.relay.accept_everything();
        app.clock.advance(15 * SECOND);
        assert_eq!(recipients(&app.deliver().await), [ANN, "bob@example.com"]);
    }
}

#[tokio::test]
async fn a_mail_deferred_for_ten_minutes_across_a_restart_arrives_once_and_unchanged() {
    let app = TestApp::start().await;
    app.relay.when(at_message, Act::Refuse("451 4.3.0 Try again later"));
    app.join(ANN).await.is(202);
    app.deliver().await;
    app.clock.advance(15 * SECOND);
    app.deliver().await;
    assert_eq!(app.relay.offered().len(), 2, "the first retry comes within 15 seconds");

    app.patch(json!({"name": "Renamed"})).await.is(200);
    let app = app.restart(&[]).await;
    for _ in 0..40 {
        app.clock.advance(15 * SECOND);
        app.deliver().await;
    }
    assert!((5..10).contains(&app.relay.offered().len()), "retries back off");
    app.relay.accept_everything();
    app.clock.advance(10 * MINUTE);
    let letter = app.letter_to(ANN).await;
    assert!(app.relay.offered().iter().all(|attempt| attempt.raw == letter.raw));
    assert_eq!(app.rows_in("suppressions").await, 0);
    assert_eq!(app.rows_in("allowance_uses").await, 1, "retries take no allowance");
    app.confirm(ANN, &letter.link("/confirm/")).await;
}

#[tokio::test]
async fn a_mail_is_retried_for_as_long_as_its_link_lives_and_no_longer() {
    let app = TestApp::start().await;
    app.relay.when(at_message, Act::Refuse("451 Try again later"));
    app.join(ANN).await.is(202);
    for (wait, state) in [(Duration::ZERO, "queued"), (days(7) - HOUR, "queued"), (HOUR, "failed")]
    {
        app.clock.advance(wait);
        app.deliver().await;
        assert_eq!(app.outbox().await, [state]);
    }
    assert_eq!(app.relay.offered().len(), 2);
}

#[tokio::test]
async fn a_backlog_does_not_eat_the_life_of_a_link() {
    let app = TestApp::start().await;
    app.join(ANN).await.is(202);
    app.clock.advance(days(6));
    let link = app.letter_to(ANN).await.link("/confirm/");
    app.clock.advance(days(6));
    app.get(&link).await.is(200).has("One step left");
}

#[tokio::test]
async fn a_mail_given_up_through_no_fault_of_the_recipient_frees_the_cooldown() {
    let app = TestApp::start().await;
    app.relay.script(|step| match step {
        Step::Message(ANN) => Act::Refuse("554 Message refused"),
        Step::Recipient("full@example.com") => Act::Refuse("552 5.2.2 Mailbox full"),
        _ => Act::Accept,
    });
    for email in [ANN, "full@example.com", "bob@example.com"] {
        app.join(email).await.is(202);
        app.deliver().await;
    }
    app.clock.advance(MINUTE);
    app.deliver().await;
    assert_eq!(app.outbox().await, ["failed", "failed", "sent"]);

    app.relay.accept_everything();
    for email in [ANN, "full@example.com", "bob@example.com"] {
        app.join(email).await.is(202);
    }
    assert_eq!(recipients(&app.deliver().await), [ANN]);
}

#[tokio::test]
async fn a_refused_login_pauses_the_queue_keeps_everything_and_tells_everyone() {
    let app = TestApp::start().await;
    let url = format!("smtp://user:hunter2@{}", app.relay.address);
    let app = app.restart(&[("SMTP_URL", &url)]).await;
    app.relay.when(|step| step == Step::Login, Act::Refuse("535 5.7.8 Bad credentials"));
    app.join_all(&addresses(20)).await;
    app.deliver().await;
    let tried = app.relay.connections();
    app.clock.advance(MINUTE);
    app.deliver().await;
    assert_eq!(app.relay.connections(), tried + 1, "one mail probes for all");
    assert_eq!(app.outbox().await, ["queued"; 20]);

    upkeep::measure(&app.node).await.unwrap();
    let owner = app.owner().await;
    owner
        .get("/admin")
        .followed()
        .await
        .has("Email is paused")
        .has("Bad credentials")
        .lacks("hunter2");
    app.post("/waitlist/launch").form(&[("email", ANN)]).await.is(200).has("held up");

    app.relay.accept_everything();
    owner.post("/admin/outbox/retry").form(&[("state", "queued")]).await.is(303);
    let letters = app.deliver().await;
    assert_eq!((letters.len(), HashSet::<_>::from_iter(recipients(&letters)).len()), (21, 21));
    owner.get("/admin/outbox").await.lacks("Email is paused");
}

#[tokio::test]
async fn a_relay_that_refuses_every_recipient_is_our_fault_and_loses_nobody() {
    for count in [1, 12] {
        let app = TestApp::start().await;
        let refusal = Act::Refuse("550 5.7.1 Relay access denied");
        app.relay.when(|step| matches!(step, Step::Recipient(_)), refusal);
        app.join_all(&addresses(count)).await;
        for _ in 0..10 {
            app.deliver().await;
            app.clock.advance(5 * MINUTE);
        }
        app.relay.accept_everything();
        app.clock.advance(HOUR);
        assert_eq!(app.deliver().await.len(), count);
    }
}

#[tokio::test]
async fn mail_that_a_dead_worker_held_is_sent_by_another_node_within_a_minute() {
    let app = TestApp::start().await;
    let other = app.another_node(&[]).await;
    app.relay.when(at_message, Act::Stall);
    app.join(ANN).await.is(202);
    tokio::select! {
        _ = app.deliver() => panic!("the send did not stall"),
        () = eventually("the mail is in flight", async || app.relay.offered().len() == 1) => {}
    }
    app.relay.accept_everything();
    assert!(other.deliver().await.is_empty());
    app.clock.advance(MINUTE);
    assert_eq!(other.letter_to(ANN).await.raw, app.relay.offered()[0].raw);
}

#[tokio::test]
async fn the_owner_sends_a_test_mail_and_sees_what_became_of_it() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    owner.post("/admin/outbox").form(&[("email", "nobody")]).await.is(400).has("needs an @");
    let queued = owner.post("/admin/outbox").form(&[("email", ANN)]).await;
    owner.follow(queued).await.has("The test email is queued");
    owner.get("/admin/outbox").await.has(ANN).has("Next try");
    assert_eq!(app.letter_to(ANN).await.subject(), "A test email from your waitlist");
    owner.get("/admin/outbox?state=sent").await.has(ANN);
    owner.get("/admin/outbox?state=queued").await.has("No email is waiting");
}

#[tokio::test]
async fn the_outbox_pages_through_all_sent_mail() {
    let app = TestApp::start().await;
    app.join_all(&addresses(60)).await;
    app.deliver().await;
    let owner = app.owner().await;
    let first = owner.get("/admin/outbox").await;
    let older = first.attributes("href").into_iter().find(|link| link.contains("cursor=")).unwrap();
    let both = first.body + &owner.get(&format!("/admin/outbox{older}")).await.body;
    assert!(addresses(60).iter().all(|email| both.matches(email).count() == 1));
}
