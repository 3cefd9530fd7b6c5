//! Quotas, and the estimates that know of them.

use std::sync::{Arc, Mutex};

use worker::upkeep;

use super::{ANN, at_recipient, news};
use crate::support::*;

#[tokio::test]
async fn windows_slide_and_hold_across_nodes_and_restarts() {
    let app = TestApp::with(&[("MAIL_QUOTA", "10/1d,25/30d")]).await;
    app.join_all(&addresses(4)).await;
    app.deliver().await;
    app.clock.advance(12 * HOUR);
    app.join_all(&addresses(40)[4..]).await;
    let app = app.restart(&[]).await;
    let other = app.another_node(&[]).await;
    for (wait, sent) in [
        (Duration::ZERO, 10),
        (12 * HOUR - SECOND, 10),
        (SECOND, 14),
        (12 * HOUR, 20),
        (days(5), 25),
        (days(20), 25),
        (days(6), 35),
    ] {
        app.clock.advance(wait);
        tokio::join!(app.deliver(), other.deliver());
        assert_eq!(app.relay.accepted().len(), sent);
    }
}

#[tokio::test]
async fn what_one_provider_has_no_quota_for_goes_to_the_next_and_refusals_use_none() {
    let app = TestApp::with(&[("MAIL_QUOTA", "10/1d")]).await;
    app.relay.when(at_recipient, Act::Refuse("451 Later"));
    app.join_all(&addresses(25)).await;
    app.deliver().await;
    app.relay.accept_everything();
    let (spare, _) = app.connect_relay(json!({"quota": "12/1d"})).await;
    app.send_for(3, MINUTE).await;
    assert_eq!((app.relay.accepted().len(), spare.accepted().len()), (10, 12));
    app.owner()
        .await
        .open("/admin/mail")
        .await
        .says("Your quota is used up")
        .says("3 emails are waiting");
}

#[tokio::test]
async fn bulk_mail_leaves_a_fifth_and_welcomes_leave_what_confirmations_need() {
    let app = TestApp::with(&[("MAIL_QUOTA", "20/1d")]).await;
    app.fill(30).await;
    let broadcast = app.broadcast(news()).await;
    assert_eq!(app.settle().await.len(), 16);
    app.join_all(&addresses(4)).await;
    for letter in app.deliver().await {
        app.post(&letter.link("/confirm/")).await.is(303);
    }
    app.manage("POST", &format!("{broadcast}/command"))
        .json(json!({"order": "cancel"}))
        .await
        .is(200);

    app.join_all(&addresses(24)[4..]).await;
    app.clock.advance(DAY);
    let subjects = Vec::from_iter(app.deliver().await.iter().map(Letter::subject));
    assert!(
        subjects.len() == 20 && subjects.iter().all(|it| it.contains("Confirm your")),
        "{subjects:?}"
    );
    app.clock.advance(DAY);
    assert_eq!(app.deliver().await.len(), 4);
}

#[tokio::test]
async fn resends_batches_fit_what_is_left_whether_we_know_the_quota_or_not() {
    for (quota, most_requests) in [("96/1d", 1), ("", 100)] {
        let taken = Arc::new(Mutex::new(0));
        let count = taken.clone();
        let resend = StandIn::start(move |request| {
            let (mails, mut taken) =
                (request.json().as_array().map_or(1, Vec::len), count.lock().unwrap());
            if *taken + mails > 96 {
                return respond(429, json!({"name": "daily_quota_exceeded"}));
            }
            *taken += mails;
            respond(200, json!({}))
        })
        .await;
        let app = TestApp::with(&[
            ("RESEND_API_KEY", "re_key"),
            ("RESEND_BASE_URL", &resend.url),
            ("MAIL_QUOTA", quota),
        ])
        .await;
        app.join_all(&addresses(150)).await;
        app.send_for(3, SECOND).await;
        assert_eq!(app.rows_in("outbox WHERE state = 'sent'").await, 96);
        assert_eq!(*taken.lock().unwrap(), 96);
        assert!(resend.received().len() <= most_requests, "{}", resend.received().len());
    }
}

#[tokio::test]
async fn the_time_that_the_outbox_gives_is_when_it_does_clear() {
    for (quota, rate, spare) in [
        ("20/1d", "off", None),
        ("20/1d,50/7d", "1/60s", None),
        ("10/1d", "off", Some("15/2d")),
        ("", "1/1h", None),
    ] {
        let app = TestApp::with(&[("MAIL_QUOTA", quota), ("MAIL_RATE", rate)]).await;
        let _spare = match spare {
            Some(quota) => Some(app.connect_relay(json!({"quota": quota})).await),
            None => None,
        };
        assert_eq!(app.clears_in().await, Some(0));
        app.fill(40).await;
        app.join_all(&addresses(25)).await;
        app.broadcast(news()).await;
        let (promised, mut hours) = (app.clears_in().await.unwrap() as f64 / 3600.0, 0.0);
        loop {
            app.settle().await;
            if app.read("/outbox").await["waiting"] == 0 {
                break;
            }
            app.clock.advance(2 * HOUR);
            hours += 2.0;
        }
        assert!(
            (promised - hours).abs() <= 2.0 + hours / 10.0,
            "{quota} at {rate}: {promised} hours, not {hours}"
        );
    }
}

#[tokio::test]
async fn a_send_that_takes_days_says_so_first_and_a_paused_one_gives_no_time() {
    let app = TestApp::with(&[("MAIL_QUOTA", "100/1d")]).await;
    app.fill(800).await;
    let owner = app.owner().await;
    let advice =
        "Sending takes about 9 days. Of such email, 127.0.0.1 takes 80 a day. To shorten it";
    owner.open("/admin/products/launch/invites/wave?people=800").await.says(advice);
    owner.open("/admin/products/launch/invites/launch").await.says(advice);
    let draft = owner.open("/admin/products/launch/broadcasts/new").await.form("Save draft");
    let draft = draft.with("subject", "News").with("markdown", "Soon.").submit().await.says(advice);
    let sending = draft.press("Send…").await.says(advice).press("Send it now").await;
    app.settle().await;
    sending.reload().await.says("About 9 days to go.");

    app.relay.script(|_| Act::Refuse("421 Going down"));
    app.clock.advance(DAY);
    app.settle().await;
    sending.reload().await.says("cannot be sent at present").never_says("to go");
    assert_eq!(app.clears_in().await, None);
}

#[tokio::test]
async fn a_visitor_is_told_the_wait_for_the_quota() {
    let app = TestApp::with(&[("MAIL_QUOTA", "2/1d")]).await;
    app.join_all(&addresses(2)).await;
    app.deliver().await;
    app.clock.advance(4 * HOUR);
    upkeep::measure(&app.node).await.unwrap();
    app.post("/waitlist/launch").form(&[("email", ANN)]).await.has("will take about 20 hours");
}

#[tokio::test]
async fn a_quota_set_below_what_was_sent_frees_up_within_its_window_and_takes_no_test() {
    let app = TestApp::with(&[("SMTP_URL", "")]).await;
    let (_relay, route) = app.connect_relay(json!({})).await;
    app.join_all(&addresses(15)).await;
    app.deliver().await;
    app.manage("PATCH", &route).json(json!({"quota": "3/1d"})).await.is(200);
    app.clock.advance(HOUR);
    app.owner().await.open("/admin/mail").await.says("The next can be sent in about 23 hours");
    let test = json!({"email": ANN, "provider": token_in(&route)});
    app.manage("POST", "/outbox/test").json(test).await.has("quota is used up");
}
