//! What the public side keeps to itself: numbers where ranks are hidden, and a rejection that was not told.

use super::*;

#[tokio::test]
async fn with_ranks_hidden_the_public_api_gives_no_number() {
    let app = TestApp::start().await;
    app.patch(json!({"hideRanks": true})).await.is(200);
    let ticket = app.join_with(json!({"email": ANN, "ticket": true})).await.json()["ticket"].take();
    let token = ticket["token"].as_str().unwrap();
    let again = app.get(&format!("/v1/waitlist/ticket?token={token}")).await.is(200).json();
    let ann = app.confirm(ANN, &app.link_for(ANN, "/confirm/").await).await;
    let status = app.status(&ann).await;
    for number in
        [ticket.get("number"), again.get("number"), status.get("position"), status.get("rank")]
    {
        assert_eq!(number, Some(&Value::Null));
    }
    let download = app.get(&format!("{}/download", app.data_link(&ann).await)).await.json();
    assert_eq!(download["position"], 1);
}

#[tokio::test]
async fn a_silent_rejection_changes_no_page_and_no_mail() {
    let app = TestApp::start().await;
    let rewards = json!([{"referrals": 3, "title": "Tea"}]);
    app.patch(json!({"hideRanks": true, "leaderboard": true, "rewards": rewards})).await.is(200);
    let (ann, bob) = (app.member(ANN).await, app.member(BOB).await);
    app.friend_of(&ann, "al@gmail.com").await;
    app.friend_of(&ann, "bo@gmail.com").await;
    app.friend_of(&bob, "cy@gmail.com").await;
    app.broadcast(json!({"subject": "News", "markdown": "Soon."})).await;
    app.settle().await;
    let pages = [
        format!("/status?token={}", ann.token),
        "/waitlist/launch".into(),
        "/waitlist/launch/leaderboard".into(),
        app.link_for(ANN, "/unsubscribe/").await,
    ];
    let browser = app.browser();
    let all_that_she_sees = async || {
        let mut seen = vec![app.status(&ann).await["status"].to_string()];
        for page in &pages {
            seen.push(browser.open(page).await.is(200).all("title, body").concat());
        }
        app.clock.advance(DAY);
        app.join(ANN).await.is(202);
        let letter = app.letter_to(ANN).await;
        seen.push(letter.text().replace(&letter.code().unwrap(), "CODE"));
        seen
    };

    let before = all_that_she_sees().await;
    app.change_entry(ANN, json!({"action": "reject"})).await;
    assert_eq!(all_that_she_sees().await, before);
    app.friend_of(&ann, "di@gmail.com").await;
    assert_eq!(app.status(&ann).await["referrals"], 3);
    app.status_page(&ann).await.has("d•••@");
    let download = app.get(&format!("{}/download", app.data_link(&ann).await)).await.json();
    assert_eq!(download["status"], "rejected");
}

#[tokio::test]
async fn someone_rejected_in_silence_can_withdraw_and_stays_rejected_on_applying_again() {
    let app = TestApp::start().await;
    app.patch(json!({"hideRanks": true})).await.is(200);
    let ann = app.member(ANN).await;
    app.change_entry(ANN, json!({"action": "reject"})).await;
    let page = app.browser().open(&format!("/status?token={}", ann.token)).await;
    page.press("Withdraw my application").await.says("You have withdrawn your application");
    app.status_page(&ann).await.lacks("We have your application");

    let token = token_in(&app.letter_to(ANN).await.link("/status")).into();
    let ann = Member { token, ..ann };
    assert_eq!(app.status(&ann).await["status"], "left");
    let put_back = json!({"ids": [app.entry_id(ANN).await], "action": "reinstate"});
    app.manage("POST", "/products/launch/entries/changes").json(put_back).await;
    assert_eq!(app.status(&ann).await["status"], "left");

    let page = app.browser().open(&format!("/status?token={}", ann.token)).await;
    page.press("Apply again").await.says("We have your application");
    assert_eq!(app.status(&ann).await["status"], "confirmed");
    assert_eq!(app.status_of(ANN).await, "rejected");
    assert_eq!(app.wave(5).await["invited"], 0);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_rejection_shows_in_public_once_it_is_told() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    app.change_entry(ANN, json!({"action": "reject", "tell": true})).await;
    assert_eq!(app.status(&ann).await["status"], "confirmed");
    app.clock.advance(MINUTE);
    assert_eq!(app.status(&ann).await["status"], "rejected");
    app.act(&ann, "leave").await.is(409);
}
