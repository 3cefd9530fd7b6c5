//! The send budget, and the allowances.

use db::mail::outbox::{NewMail, enqueue};
use domain::mail::content::EarnedReward;
use domain::mail::content::MailContent;
use limits::allowance;
use worker::upkeep;

use crate::support::*;

const SLOW: Settings = &[("MAIL_RATE", "1/10s"), ("MAIL_BURST", "8")];

/// Queues mail that nobody is waiting for, and lets the budget fill up again.
async fn queue_bulk(app: &TestApp, count: usize) {
    app.member("ann@example.com").await;
    app.clock.advance(HOUR);
    let id = app.entry_id("ann@example.com").await.parse().unwrap();
    let reward = EarnedReward { id: "0".repeat(26).parse().unwrap(), title: "Tea".into() };
    let mails: Vec<_> =
        (0..count).map(|_| NewMail::to(id, MailContent::Reward(reward.clone()))).collect();
    let mut tx = app.node.db.write().await.unwrap();
    enqueue(&mut tx, &mails, &app.clock).await.unwrap();
    tx.commit().await.unwrap();
}

async fn take(app: &TestApp, allowance: allowance::Allowance) -> (bool, i64, Duration) {
    let mut tx = app.node.db.write().await.unwrap();
    let usage = allowance.take(&mut tx, &app.node.keys, "ann", app.clock.now()).await.unwrap();
    tx.commit().await.unwrap();
    (usage.allowed, usage.used, usage.next_in)
}

#[tokio::test]
async fn the_budget_starts_full_refills_at_its_rate_and_is_shared_by_all_nodes() {
    let app = TestApp::with(SLOW).await;
    let other = app.another_node(&[]).await;
    app.join_all(&addresses(30)).await;
    for (wait, sent) in
        [(Duration::ZERO, 8), (9 * SECOND, 8), (SECOND, 9), (30 * SECOND, 12), (DAY, 20)]
    {
        app.clock.advance(wait);
        tokio::join!(app.deliver(), other.deliver());
        assert_eq!(app.relay.accepted().len(), sent);
    }
}

#[tokio::test]
async fn bulk_mail_leaves_the_reserve_for_mail_that_a_person_waits_for() {
    let app = TestApp::with(SLOW).await;
    queue_bulk(&app, 20).await;
    assert_eq!(app.deliver().await.len(), 3);
    app.join_all(&addresses(6)).await;
    assert_eq!(app.deliver().await.len(), 5);

    app.clock.advance(60 * SECOND);
    assert!(only(app.deliver().await).subject().contains("Confirm your"));
    app.clock.advance(10 * SECOND);
    assert_eq!(recipients(&app.deliver().await), ["ann@example.com"]);
}

#[tokio::test]
async fn the_reserve_is_edited_live_and_never_takes_the_whole_burst() {
    let app = TestApp::with(SLOW).await;
    let owner = app.another_node(&[]).await;
    let console = owner.owner().await;
    queue_bulk(&app, 30).await;
    for (wanted, sent) in [("7", 1), ("0", 8), ("2", 6)] {
        let saved = console.post("/admin/rate-limits").form(&[("reserve", wanted)]).await;
        console.follow(saved).await.has(&format!("value=\"{wanted}\""));
        app.clock.advance(HOUR);
        assert_eq!(app.deliver().await.len(), sent);
    }
    for (wrong, why) in [("many", "whole number"), ("500", "from 0 to 7"), ("-3", "from 0 to 7")] {
        console.post("/admin/rate-limits").form(&[("reserve", wrong)]).await.is(400).has(why);
    }
}

#[tokio::test]
async fn confirmations_go_first_and_a_test_mail_waits_for_the_budget_too() {
    let app = TestApp::with(&[("MAIL_RATE", "1/10s"), ("MAIL_BURST", "1")]).await;
    app.owner().await.post("/admin/outbox").form(&[("email", OWNER)]).await.is(303);
    app.join("ann@example.com").await.is(202);
    assert_eq!(recipients(&app.deliver().await), ["ann@example.com"]);
    app.clock.advance(10 * SECOND);
    assert_eq!(recipients(&app.deliver().await), [OWNER]);
}

#[tokio::test]
async fn a_backlog_shows_as_the_real_delay_to_every_address_and_to_the_owner() {
    let app = TestApp::with(SLOW).await;
    let join = async |email| app.post("/waitlist/launch").form(&[("email", email)]).await.is(200);
    join("ann@example.com").await.lacks("will take about");
    app.join_all(&addresses(37)).await;
    app.deliver().await;
    upkeep::measure(&app.node).await.unwrap();

    let known = join("ann@example.com").await.has("will take about 5 minutes");
    app.owner()
        .await
        .get("/admin/outbox")
        .await
        .has("30 emails are waiting, and the last should be sent in about 5 minutes");
    assert_eq!(
        join("new@example.com").await.fingerprint().2.replace("new@", "ann@"),
        known.fingerprint().2
    );
}

#[tokio::test]
async fn of_ten_uses_racing_over_two_nodes_against_a_limit_of_five_exactly_five_pass() {
    let app = TestApp::start().await;
    let nodes = [&app, &app.another_node(&[]).await];
    for _ in 0..3 {
        let uses = (0..10).map(|number| take(nodes[number % 2], allowance::DATA_REQUESTS));
        let results = join_all(uses).await;
        let mut passed: Vec<_> = results.iter().filter(|use_| use_.0).map(|use_| use_.1).collect();
        passed.sort_unstable();
        assert_eq!(passed, [1, 2, 3, 4, 5]);
        app.clock.advance(HOUR);
    }
}

#[tokio::test]
async fn a_sliding_allowance_gives_the_true_time_until_the_next_use() {
    let app = TestApp::start().await;
    let hourly = allowance::Allowance { uses: 2, ..allowance::DATA_REQUESTS };
    assert_eq!(take(&app, hourly).await, (true, 1, Duration::ZERO));
    app.clock.advance(20 * MINUTE);
    assert_eq!(take(&app, hourly).await, (true, 2, 40 * MINUTE));
    app.clock.advance(40 * MINUTE - SECOND);
    assert_eq!(take(&app, hourly).await, (false, 2, SECOND));
    app.clock.advance(SECOND);
    assert_eq!(take(&app, hourly).await, (true, 2, 20 * MINUTE));
    assert!(!app.texts("SELECT * FROM allowance_uses").await.concat().contains("ann"));
}

#[tokio::test]
async fn a_daily_allowance_renews_at_midnight() {
    let app = TestApp::start().await;
    let daily = allowance::Allowance { uses: 1, ..allowance::TEST_MAILS };
    let midnight = app.clock.now().start_of_day() + 2 * DAY;
    app.clock.advance((midnight - HOUR).since(app.clock.now()));
    assert_eq!(take(&app, daily).await, (true, 1, HOUR));
    assert_eq!(take(&app, daily).await, (false, 1, HOUR));
    app.clock.advance(HOUR);
    assert_eq!(take(&app, daily).await, (true, 1, DAY));
}

#[tokio::test]
async fn one_mailbox_gets_five_unrequested_mails_a_day_whoever_asks_on_whichever_product() {
    let app =
        TestApp::with(&[("WAITLIST_PRODUCTS", "launch,beta"), ("RATE_LIMIT_WRITE", "30/60s")])
            .await;
    for number in 0..50 {
        let (email, product) =
            (format!("victim+{number}@example.com"), ["launch", "beta"][number % 2]);
        let call = app.post("/v1/waitlist").peer(&format!("192.0.2.{number}"));
        let reply = call.json(json!({"email": email, "product": product})).await.is(202);
        assert_eq!(reply.body, r#"{"ok":true}"#);
    }
    let letters = app.deliver().await;
    assert_eq!(letters.len(), 5);
    assert_eq!(app.rows_in("outbox WHERE state = 'capped'").await, 45);

    app.post(&letters[0].link("/confirm/")).await.is(303);
    assert_eq!(app.deliver().await.len(), 1, "mail that the person caused is not capped");
    for (wait, reminders) in [(HOUR, 0), (DAY, 1)] {
        app.clock.advance(wait);
        app.join(&letters[0].to).await.is(202);
        assert_eq!(app.deliver().await.len(), reminders);
    }
}
