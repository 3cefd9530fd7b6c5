//! When steps and digests leave, and in what order.

use super::*;

async fn subjects_after(app: &TestApp, wait: Duration) -> Vec<String> {
    app.clock.advance(wait);
    app.settle().await.iter().map(Letter::subject).collect()
}

async fn allow_several(app: &TestApp) {
    app.patch(json!({"severalStepsADay": true})).await.is(200);
}

#[tokio::test]
async fn steps_that_are_put_off_leave_in_the_order_that_they_fell_due() {
    let app = TestApp::start().await;
    add_step(&app, "First", "1h", json!({})).await;
    add_step(&app, "Second", "3h", json!({})).await;
    let step = json!({"after": "friend", "delay": "1h", "subject": "Third", "markdown": "Hi."});
    app.manage("POST", "/products/launch/sequence").json(step).await.is(201);
    let ann = app.member(ANN).await;
    assert_eq!(subjects_after(&app, HOUR).await, ["First"]);
    assert!(subjects_after(&app, 3 * HOUR).await.is_empty());
    app.act(&app.friend_of(&ann, BOB).await, "stop-updates").await.is(303);
    assert!(subjects_after(&app, HOUR).await.is_empty());

    assert_eq!(subjects_after(&app, DAY).await, ["Second"]);
    assert_eq!(subjects_after(&app, DAY).await, ["Third"]);
}

#[tokio::test]
async fn with_several_a_day_a_step_waits_until_the_one_before_has_left() {
    let app = TestApp::start().await;
    allow_several(&app).await;
    for (subject, delay) in [("Third", "3h"), ("First", "1h"), ("Second", "2h")] {
        add_step(&app, subject, delay, json!({})).await;
    }
    app.member(ANN).await;
    let mut is_first = true;
    app.relay.script(move |step| {
        if at_recipient(step) && std::mem::take(&mut is_first) {
            Act::Refuse("451 4.7.1 Try again later")
        } else {
            Act::Accept
        }
    });
    assert!(subjects_after(&app, 3 * HOUR).await.is_empty());
    assert_eq!(subjects_after(&app, MINUTE).await, ["First", "Second", "Third"]);
}

#[tokio::test]
async fn a_step_that_is_skipped_holds_up_no_other() {
    let app = TestApp::start().await;
    add_step(&app, "For others", "2h", json!({"minReferrals": 5})).await;
    let step = json!({"after": "friend", "delay": "1h", "subject": "Friend", "markdown": "Hi."});
    app.manage("POST", "/products/launch/sequence").json(step).await.is(201);
    let ann = app.member(ANN).await;
    app.clock.advance(2 * HOUR);
    app.friend_of(&ann, BOB).await;
    assert_eq!(subjects_after(&app, HOUR).await, ["Friend"]);
}

#[tokio::test]
async fn allowing_several_a_day_releases_those_that_were_put_off() {
    let app = TestApp::start().await;
    for (subject, delay) in [("First", "1h"), ("Second", "2h"), ("Third", "3h"), ("Later", "9h")] {
        add_step(&app, subject, delay, json!({})).await;
    }
    app.member(ANN).await;
    assert_eq!(subjects_after(&app, HOUR).await, ["First"]);
    assert!(subjects_after(&app, 2 * HOUR).await.is_empty());
    allow_several(&app).await;
    assert_eq!(subjects_after(&app, Duration::ZERO).await, ["Second", "Third"]);
}

#[tokio::test]
async fn a_longer_wait_counts_from_the_cause_for_someone_who_was_put_off() {
    let app = TestApp::start().await;
    add_step(&app, "First", "1h", json!({})).await;
    let second = add_step(&app, "Second", "2h", json!({})).await;
    app.member(ANN).await;
    assert_eq!(subjects_after(&app, 2 * HOUR).await, ["First"]);
    assert!(subjects_after(&app, HOUR).await.is_empty());
    app.manage("PATCH", &second).json(json!({"delay": "2d"})).await.is(200);
    assert!(subjects_after(&app, 44 * HOUR).await.is_empty());
    assert_eq!(subjects_after(&app, HOUR).await, ["Second"]);
}

#[tokio::test]
async fn the_digest_follows_a_change_of_time_zone() {
    // Noon in UTC on 1 January 2027. The next 08:00 in Tokyo is eleven hours away.
    let app = TestApp::at(1_798_804_800_000, &[]).await;
    let owner = app.owner().await;
    owner
        .open("/admin/notifications")
        .await
        .form("Save")
        .with("digest", "daily")
        .submit()
        .await
        .is(200);
    let page = owner.open("/admin/time-zone").await;
    page.form("Save time zone").with("zone", "Asia/Tokyo").submit().await.is(200);

    assert!(subjects_after(&app, 11 * HOUR - SECOND).await.is_empty());
    assert_eq!(subjects_after(&app, SECOND).await.len(), 1);
    assert!(subjects_after(&app, DAY - SECOND).await.is_empty());
}
