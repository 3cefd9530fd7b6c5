//! One person's page: its main action and its timeline.

use crate::support::*;

const ANN: &str = "ann@example.com";

async fn open(app: &TestApp, email: &str) -> Tab {
    let page = format!("/admin/products/launch/entries/{}", app.entry_id(email).await);
    app.owner().await.open(&page).await
}

#[tokio::test]
async fn the_one_main_action_follows_the_status_and_leads_back_to_the_person() {
    let app = TestApp::start().await;
    app.pending(ANN).await;
    let mut page = open(&app, ANN).await.says("cannot be invited yet");
    let path = page.url.path().to_owned();
    for (main_action, pressed) in [
        ("Resend confirmation", "Confirm for them"),
        ("Invite", "Invite"),
        ("Resend invite", "Reject"),
        ("Put back in line", "Put back in line"),
    ] {
        assert_eq!(page.all("main .primary"), [main_action]);
        page = page.press(pressed).await.is(200);
        assert_eq!(page.url.path(), path);
    }
    page.says("Number 1 in line.");
}

#[tokio::test]
async fn a_change_that_needs_a_field_asks_for_it_and_keeps_it_when_refused() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let page = open(&app, ANN).await.never_says("Their correct email");
    let asked = app.owner().await.open(&format!("{}?change=correct", page.url)).await;
    let refused = asked.form("Correct").with("email", "ann@").submit().await.is(400);
    assert_eq!(refused.value_of("email"), "ann@");
    let corrected = refused.form("Correct").with("email", "anne@example.com").submit().await;
    assert_eq!(corrected.never_says("Their correct email").all("h1"), ["anne@example.com"]);
}

#[tokio::test]
async fn the_timeline_has_each_event_once_with_the_newest_first() {
    let app = TestApp::start().await;
    app.patch(json!({"rewards": [{"referrals": 1, "title": "Tea"}]})).await.is(200);
    let link = app.pending(ANN).await;
    app.clock.advance(MINUTE);
    let ann = app.confirm(ANN, &link).await;
    app.clock.advance(MINUTE);
    app.friend_of(&ann, "bob@example.com").await;
    app.clock.advance(MINUTE);
    let page = open(&app, ANN).await.form("Add note").with("note", "Met her").submit().await;
    app.clock.advance(MINUTE);
    app.broadcast(json!({"subject": "We open soon", "markdown": "Soon."})).await;
    app.settle().await;
    app.clock.advance(MINUTE);
    let events = page.reload().await.press("Invite").await.all(".timeline li");

    let place = |start: &str| {
        let places = events.iter().enumerate().filter(|(_, event)| event.starts_with(start));
        let places = Vec::from_iter(places.map(|(place, _)| place));
        assert_eq!(places.len(), 1, "{start} in {events:#?}");
        places[0]
    };
    let expected = [
        "Invited",
        "Email: We open soon sent",
        "Note Met her",
        "Earned Tea",
        "Referred bob@example.com",
        "Confirmed",
        "Joined",
    ];
    assert!(expected.map(place).is_sorted(), "{events:#?}");
    assert!(events[place("Note")].ends_with("by owner@example.com"));
    assert!(!events.concat().contains("Added a note"));
}
