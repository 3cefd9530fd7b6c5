//! What was given out after a backup is not given out again once that backup is restored.

use std::collections::BTreeSet;

use actions::hosting::doctor;

use super::*;

const BOB: &str = "bob@example.com";

/// A new server from the backup, at the time that the old one has.
async fn restore(saved: &Saved, old: &TestApp) -> TestApp {
    let new = TestApp::at(old.clock.now().millis(), &[]).await;
    saved.restore_into(&new).await.unwrap();
    new.restart(&[]).await
}

#[tokio::test]
async fn no_share_link_is_given_again_however_often_one_backup_is_restored() {
    let old = TestApp::start().await;
    let ann = old.ticket(ANN).await;
    let saved = Saved::of(&old).await;
    let mut lost = vec![old.ticket("lost@example.com").await];
    for _ in 0..2 {
        let new = restore(&saved, &old).await;
        let bob = new.ticket(BOB).await;
        assert_eq!(bob.number, 2);
        assert!(lost.iter().all(|ticket| ticket.code != bob.code));
        for (ticket, email) in lost.iter().chain([&ann, &bob]).zip(addresses(4)) {
            new.ticket_through(ticket, &email).await;
        }
        for ticket in [&ann, &bob] {
            assert_eq!(new.read_ticket(ticket).await["friends"], 1);
        }
        new.assert_consistent().await;
        lost.push(bob);
    }
}

#[tokio::test]
async fn a_link_that_was_sent_after_the_backup_does_not_come_to_life() {
    let old = TestApp::start().await;
    let ann = old.member(ANN).await;
    let saved = Saved::of(&old).await;
    old.act(&ann, "replace-links").await.is(303);
    let leaked = old.letter_to(ANN).await.link("/status");

    let new = restore(&saved, &old).await;
    new.act(&ann, "replace-links").await.is(303);
    new.get(&new.letter_to(ANN).await.link("/status")).await.is(200);
    assert_ne!(new.get(&leaked).await.status, 200);
}

#[tokio::test]
async fn a_cursor_from_before_a_restore_is_refused_and_a_new_one_works() {
    let changes_since_now = async |app: &TestApp| {
        let cursor = app.read("/products/launch/entries").await["changeCursor"].take();
        format!("/products/launch/entries?changedSince={}", cursor.as_str().unwrap())
    };
    let old = TestApp::start().await;
    old.join(ANN).await.is(202);
    let saved = Saved::of(&old).await;
    old.join("lost@example.com").await.is(202);
    let mut earlier = vec![changes_since_now(&old).await];
    for _ in 0..2 {
        let new = restore(&saved, &old).await;
        let fresh = changes_since_now(&new).await;
        new.members(2).await;
        for route in &earlier {
            new.manage("GET", route).await.is(409).has("whole list");
        }
        new.manage("GET", &fresh).await.is(200).has("person1@example.com").lacks(ANN);
        earlier.push(fresh);
    }
}

#[tokio::test]
async fn the_coupons_that_may_be_gone_are_not_the_next_to_be_given() {
    let old = TestApp::start().await;
    old.patch(json!({"rewards": [{"referrals": 1, "title": "Mug"}]})).await.is(200);
    let codes = Vec::from_iter((0..40).map(|number| format!("MUG{number:02}")));
    let upload = old.manage("POST", "/products/launch/rewards/1/coupons");
    assert!(upload.json(json!({"codes": codes})).await.status < 300);
    let people = old.members(3).await;
    let saved = Saved::of(&old).await;
    let give = async |app: &TestApp| {
        for (member, friend) in people.iter().zip(["kim", "lee", "max"]) {
            app.friend_of(member, &format!("{friend}@gmail.com")).await;
        }
        app.accept_flags().await;
        BTreeSet::from_iter(app.texts("SELECT code FROM coupons WHERE entry_id IS NOT NULL").await)
    };
    let lost = give(&old).await;
    let new = restore(&saved, &old).await;
    let given = give(&new).await;
    assert_eq!((lost.len(), given.len(), given.intersection(&lost).count()), (3, 3, 0));
    assert_eq!(new.rows_in("coupons").await, 40);
    new.assert_consistent().await;
}

#[tokio::test]
async fn after_any_restore_mail_that_could_repeat_waits_for_the_owner() {
    let old = TestApp::start().await;
    old.members(2).await;
    let account = old.owner().await.open("/admin/notifications").await;
    account.form("Save").with("digest", "daily").submit().await.is(200);
    old.clock.advance(DAY);
    old.catch_up().await;
    old.wave(1).await;
    old.broadcast(json!({"subject": "News", "markdown": "Soon."})).await;
    let saved = Saved::of(&old).await;
    let first_time = old.settle().await;
    assert!(recipients(&first_time).contains(&OWNER) && first_time.len() >= 3);

    let new = restore(&saved, &old).await;
    assert!(new.settle().await.is_empty());
    let outbox = async || {
        let findings = doctor::examine(&new.node).await.unwrap();
        findings.into_iter().find(|it| it.subject == "outbox").unwrap().result
    };
    assert!(outbox().await.unwrap().contains("until you resume it"));
    // The next digest falls due, and people are still let into the line.
    new.clock.advance(DAY);
    assert!(new.settle().await.is_empty());
    new.member(ANN).await;
    assert!(outbox().await.unwrap_err().contains("until you resume it"));

    let page = new.owner().await.open("/admin").await;
    let banner = "Bulk email is paused after a restore";
    page.says(banner).press("Resume").await.never_says(banner);
    let letters = new.settle().await;
    assert!(recipients(&first_time).iter().all(|to| recipients(&letters).contains(to)));
}
