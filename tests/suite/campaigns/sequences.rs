//! A sequence's steps, and digests.

use crate::support::*;

const ANN: &str = "ann@example.com";
const BOB: &str = "bob@example.com";
const PRODUCT: &str = "/admin/products/launch";

#[tokio::test]
async fn a_step_leaves_once_when_it_is_due_and_only_if_it_still_fits() {
    let app = TestApp::start().await;
    app.add_step(
        "Share",
        json!({"after": "confirmed", "delay": "2d", "filter": {"maxReferrals": 0}}),
    )
    .await;
    let people = app.members(5).await;
    app.leave(&people[1]).await;
    app.erase(&people[2]).await;
    app.clock.advance(DAY);
    app.friend_of(&people[3], BOB).await;

    assert!(app.after(DAY - SECOND).await.is_empty());
    let letters = app.after(SECOND).await;
    assert_eq!(recipients(&letters), [&people[0].email, &people[4].email]);
    assert!(
        letters[0].text().contains("Friends: 0.")
            && !letters[0].header("List-Unsubscribe").is_empty()
    );
    for _ in 0..2 {
        app.post(&letters[0].link("/unsubscribe/")).await.is(200);
    }
    assert_eq!(app.figures_of("Share").await, [2, 2, 1]);
    assert_eq!(recipients(&app.after(days(60)).await), [BOB]);
}

#[tokio::test]
async fn each_cause_brings_its_step() {
    let app = TestApp::start().await;
    app.patch(json!({"rewards": [{"referrals": 1, "title": "Tea"}]})).await.is(200);
    app.patch(json!({"severalStepsADay": true})).await.is(200);
    for after in ["friend", "reward", "invited", "admitted"] {
        app.add_step(after, json!({"after": after, "delay": "1h", "reward": 1})).await;
    }
    app.friend_of(&app.member(ANN).await, BOB).await;
    let mut first = subjects(&app.after(HOUR).await);
    first.sort();
    assert_eq!(first, ["friend", "reward"]);

    app.wave(2).await;
    app.settle().await;
    app.redeem(json!({"code": app.looked_up(ANN).await["inviteCode"]})).await.is(200);
    let mut later = Vec::from_iter(
        app.after(HOUR).await.iter().map(|it| format!("{} {}", it.to, it.subject())),
    );
    later.sort();
    assert_eq!(later, [format!("{ANN} admitted"), format!("{BOB} invited")]);
}

#[tokio::test]
async fn many_friends_make_one_mail_and_a_second_step_waits_for_the_next_day() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    app.add_step("Friend", json!({"after": "friend", "delay": "1h", "repeats": true})).await;
    for number in 0..3 {
        app.friend_of(&ann, &plain_address(number)).await;
    }
    assert!(only(app.after(HOUR).await).text().contains("Friends: 3."));
    app.friend_of(&ann, &plain_address(3)).await;
    assert!(app.after(DAY - SECOND).await.is_empty());
    assert!(only(app.after(SECOND).await).text().contains("Friends: 4."));

    for subject in ["One", "Two"] {
        app.add_step(subject, json!({"after": "confirmed", "delay": "0s"})).await;
    }
    app.member(BOB).await;
    assert_eq!(subjects(&app.settle().await), ["One"]);
    assert!(app.after(HOUR).await.is_empty());
    assert_eq!(subjects(&app.after(DAY).await), ["Two"]);
}

#[tokio::test]
async fn earlier_people_get_a_step_only_once_the_owner_has_seen_how_many_they_are() {
    let app = TestApp::start().await;
    let people = app.members(3).await;
    app.leave(&people[0]).await;
    let step = app.add_step("Hello", json!({"after": "confirmed", "delay": "1d"})).await;
    assert!(app.after(days(2)).await.is_empty());

    let page =
        app.owner().await.open(&format!("/admin{step}/earlier")).await.says("2 earlier people");
    let send = page.forms().into_iter().find(|form| form.action.path().ends_with("/command"));
    send.unwrap().double_click().await.is(200);
    assert_eq!(app.settle().await.len(), 2);
    assert_eq!(app.read(&format!("{step}/earlier")).await["count"], 0);
    app.manage("POST", &format!("{step}/earlier")).await.is(202);
    assert!(app.after(days(2)).await.is_empty());
}

#[tokio::test]
async fn a_paused_step_keeps_its_people_and_an_edit_reaches_them() {
    let app = TestApp::start().await;
    let step = app.add_step("Old", json!({"after": "confirmed", "delay": "1d"})).await;
    app.member(ANN).await;
    app.clock.advance(DAY);
    app.catch_up().await;
    app.manage("PATCH", &step).json(json!({"on": false})).await.is(200);
    assert!(app.after(days(3)).await.is_empty());
    app.manage("PATCH", &step)
        .json(json!({"after": "admitted"}))
        .await
        .is(400)
        .has("cannot change");
    app.manage("PATCH", &step).json(json!({"on": true, "subject": "New"})).await.is(200);
    assert_eq!(subjects(&app.settle().await), ["New"]);

    app.member(BOB).await;
    app.manage("DELETE", &step).await.is(204);
    assert!(app.after(days(3)).await.is_empty());
}

#[tokio::test]
async fn the_starting_set_is_off_and_speaks_each_persons_language() {
    let app = TestApp::start().await;
    let page = app.owner().await.open(&format!("{PRODUCT}/sequence")).await;
    assert_eq!(page.all("#sequence .tag"), ["Off"; 3]);
    app.member(BOB).await;
    let page = app.owner().await.open(&format!("{PRODUCT}/sequence/new?starter=nudge")).await;
    page.form("Switch on").double_click().await.is(200);
    let ann = app.member_with(json!({"email": ANN, "locale": "de"})).await;

    let nudge = only(app.after(days(2)).await);
    assert!(nudge.text().contains(&format!("ref={}", ann.code)) && nudge.text().contains("Link"));
    assert!(!nudge.subject().contains("sooner"), "{}", nudge.subject());
}

#[tokio::test]
async fn a_step_that_cannot_work_is_refused_with_the_cause() {
    let app = TestApp::start().await;
    for (name, value, why) in [
        ("delay", json!("2 weeks"), "such as 2d"),
        ("delay", json!("99999999999d"), "two years"),
        ("after", json!("reward"), "rewards"),
        ("markdown", json!("{{ nobody }}"), "nobody"),
        ("filter", json!({"status": "admitted"}), "Nobody could get this"),
    ] {
        let mut step =
            json!({"after": "confirmed", "delay": "2d", "subject": "Hi", "markdown": "Hi."});
        step[name] = value;
        app.manage("POST", "/products/launch/sequence").json(step).await.is(400).has(why);
    }
}
