//! What a person can do about their own entry and their data, with no account.

use crate::support::*;

const ANN: &str = "ann@example.com";

/// Gives Ann, and the link in the header of an update that she was sent.
async fn ann_with_an_update(app: &TestApp) -> (Member, String) {
    app.patch(json!({"rewards": [{"referrals": 1, "title": "Stickers"}, {"referrals": 2, "title": "A mug"}, {"referrals": 3, "title": "A hoodie"}]})).await.is(200);
    let ann = app.member(ANN).await;
    app.friend_of(&ann, "bob@example.com").await;
    let update = app.relay.accepted().into_iter().rfind(|letter| letter.to == ANN).unwrap();
    assert_eq!(update.header("List-Unsubscribe-Post"), "List-Unsubscribe=One-Click");
    let link = update.link("/unsubscribe/");
    assert!(update.raw.contains(&format!("\r\nList-Unsubscribe: <{link}>\r\n")));
    (ann, link)
}

async fn unsubscribed(app: &TestApp) -> bool {
    app.rows_in("entries WHERE unsubscribed_at IS NOT NULL").await == 1
}

#[tokio::test]
async fn find_my_place_mails_the_right_link_and_creates_nothing() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    app.pending("pat@example.com").await;
    app.clock.advance(HOUR);
    for email in [ANN, ANN, "pat@example.com", "new@example.com"] {
        app.post("/waitlist/launch/find")
            .form(&[("email", email)])
            .await
            .is(200)
            .has("If that address");
    }
    let letters = app.deliver().await;
    assert_eq!(recipients(&letters), [ANN, "pat@example.com"]);
    app.get(&letters[0].link("/status")).await.has("<strong>#1</strong>");
    app.get(&letters[1].link("/confirm/")).await.has("One step left");
    assert_eq!(app.rows_in("entries").await, 2);
}

#[tokio::test]
async fn one_click_unsubscribes_with_any_body_or_none_and_no_cookie() {
    let app = TestApp::start().await;
    let (ann, link) = ann_with_an_update(&app).await;
    app.get(&link).await.is(200).has("Stop updates");
    app.post(&format!("/unsubscribe/{}", ann.token)).await.is(400);
    app.post(&format!("{link}0")).await.is(400);
    assert!(!unsubscribed(&app).await);

    let one_click = [("List-Unsubscribe", "One-Click")];
    for call in [
        app.post(&link).form(&one_click),
        app.post(&link).multipart(&one_click, &[]),
        app.post(&link),
    ] {
        call.await.is(200);
        assert!(unsubscribed(&app).await);
        app.post(&format!("{link}/undo")).await.is(303);
        assert!(!unsubscribed(&app).await);
    }
}

#[tokio::test]
async fn an_unsubscribe_link_works_for_ever_whatever_became_of_the_other_links() {
    let app = TestApp::start().await;
    let (ann, link) = ann_with_an_update(&app).await;
    app.act(&ann, "replace-links").await.is(303);
    app.clock.advance(days(3650));
    app.post(&link).await.is(200);
    assert!(unsubscribed(&app).await);

    let token = token_in(&app.letter_to(ANN).await.link("/status")).into();
    app.erase(&Member { token, ..ann }).await;
    app.post(&link).await.is(200);
}

#[tokio::test]
async fn stopping_updates_keeps_the_place_and_resuming_brings_them_back() {
    let app = TestApp::start().await;
    let (ann, _) = ann_with_an_update(&app).await;
    let mailed = |title| app.relay.accepted().iter().any(|letter| letter.text().contains(title));
    app.browser()
        .follow(app.act(&ann, "stop-updates").await)
        .await
        .has("You no longer get updates");
    app.friend_of(&ann, "eve@example.com").await;
    assert_eq!(app.status(&ann).await["rank"], 1);
    app.act(&ann, "resume-updates").await.is(303);
    app.friend_of(&ann, "joe@example.com").await;
    assert_eq!([mailed("A mug"), mailed("A hoodie")], [false, true]);
}

#[tokio::test]
async fn someone_who_leaves_and_comes_back_keeps_their_position_at_the_back_of_the_line() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    let bob = app.friend_of(&ann, "bob@example.com").await;
    let away = app.leave(&ann).await;
    app.status_page(&ann).await.is(400);
    let status = app.status(&away).await;
    assert_eq!(
        json!([status["status"], status["rank"], status["waiting"]]),
        json!(["left", null, 1])
    );
    assert_eq!(app.status(&bob).await["rank"], 1);

    app.clock.advance(HOUR);
    app.join(ANN).await.is(202);
    app.get(&app.letter_to(ANN).await.link("/status")).await.has("Get back in line");
    app.friend_of(&ann, "eve@example.com").await;
    assert_eq!(app.status(&away).await["status"], "left");

    app.act(&away, "come-back").await.is(303);
    let status = app.status(&away).await;
    assert_eq!(json!([status["position"], status["rank"], status["referrals"]]), json!([1, 3, 1]));
    app.status_page(&away)
        .await
        .has("You later came back")
        .has("you had left the line at the time");
    app.assert_consistent().await;
}

#[tokio::test]
async fn replacing_links_kills_every_earlier_one_and_gives_the_new_one_by_mail_only() {
    let app = TestApp::start().await;
    let confirm_link = app.pending(ANN).await;
    let ann = app.confirm(ANN, &confirm_link).await;
    let data_link = app.data_link(&ann).await;
    app.browser().follow(app.act(&ann, "replace-links").await).await.is(200).lacks("token=");

    app.status_page(&ann).await.is(400);
    app.act(&ann, "leave").await.is(400);
    app.get(&format!("/v1/waitlist/status?token={}", ann.token))
        .await
        .is_problem(400, "invalid-token");
    app.get(&data_link).await.is(400);
    assert!(app.get(&confirm_link).await.location().ends_with("/expired?product=launch"));
    assert!(app.post(&confirm_link).await.location().ends_with("/expired?product=launch"));
    app.get(&app.letter_to(ANN).await.link("/status")).await.is(200).has(&ann.code);
}

#[tokio::test]
async fn a_download_needs_a_fresh_link_and_holds_the_wording_that_was_agreed_to() {
    let app = TestApp::start().await;
    app.patch(json!({"consent": "I want in."})).await.is(200);
    let joined_at = app.clock.now().to_string();
    app.join_with(json!({"email": ANN, "answers": {"role": "Pilot"}})).await.is(202);
    app.patch(json!({"consent": "Other words."})).await.is(200);
    app.clock.advance(MINUTE);
    let ann = app.confirm(ANN, &app.letter_to(ANN).await.link("/confirm/")).await;
    app.friend_of(&ann, "bob@example.com").await;
    app.status_page(&ann).await.has("I want in.").lacks(ANN).lacks("Pilot");

    let download = format!("{}/download", app.data_link(&ann).await);
    let data = app.get(&download).await.is(200).lacks("bob").json();
    assert_eq!(
        json!([
            data["email"],
            data["answers"],
            data["agreedTo"],
            data["joinedAt"],
            data["confirmedAt"]
        ]),
        json!([ANN, {"role": "Pilot"}, "I want in.", joined_at, app.clock.now().to_string()])
    );
    app.clock.advance(15 * MINUTE);
    app.get(&download).await.is(400);
}

#[tokio::test]
async fn erasure_leaves_nothing_that_names_the_person_and_keeps_what_others_earned() {
    let app = TestApp::start().await;
    app.owner().await;
    let bob = app.member("bob@example.com").await;
    let email = "zelda@hyrule.example";
    let body = json!({"email": email, "ref": bob.code, "answers": "zelda", "source": {"utm_term": "zelda"}});
    let zelda = app.member_with(body).await;
    let link = app.data_link(&zelda).await;
    app.post("/status/message")
        .form(&[("token", &zelda.token), ("message", "I am Zelda")])
        .await
        .is(303);
    app.relay.when(
        |step| step == Step::Recipient("zelda@hyrule.example"),
        Act::Refuse("550 5.1.1 zelda@hyrule.example"),
    );
    app.act(&zelda, "data-link").await.is(303);
    app.deliver().await;

    app.get(&link).await.is(200).has(email);
    assert!(link.ends_with(app.get(&format!("{link}/erase")).await.location()));
    assert!(app.everything_stored().await.contains(email));
    app.post(&format!("{link}/erase")).followed().await.is(200).has("Your data is erased");
    let stored = app.everything_stored().await;
    assert!(!stored.contains("zelda") && !stored.contains("hyrule"), "{stored}");

    let row = &app.export().await[1];
    assert_eq!([&row["status"], &row["position"], &row["email"]], ["erased", "2", ""]);
    assert_eq!(app.status(&bob).await["referrals"], 1);
    app.status_page(&zelda).await.is(400);
    app.get(&link).await.is(400);
    app.relay.accept_everything();
    app.join(email).await.is(202);
    assert!(app.deliver().await.is_empty(), "the suppression outlives the entry");
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_message_reaches_the_owner_with_the_person_as_reply_to_and_is_not_kept() {
    let app = TestApp::start().await;
    app.owner().await;
    let ann = app.member(ANN).await;
    let write =
        |message| app.post("/status/message").form(&[("token", &ann.token), ("message", message)]);
    write(" ").await.is(400).has("Please write a message first");
    let too_long = "é".repeat(5001);
    write(&too_long).await.is(400).has(&too_long).has("the limit is 5,000");

    write("When <b>exactly</b>?\r\n.\r\nThanks").await.is(303);
    let letter = app.letter_to(OWNER).await;
    assert_eq!(letter.header("Reply-To"), ANN);
    assert!(letter.text().contains("> When <b>exactly</b>?\n> .\n> Thanks"));
    assert!(!letter.html().contains("<b>") && !letter.text().contains(&ann.token));
    assert!(!app.everything_stored().await.contains("exactly"));

    app.patch(json!({"replyTo": "help@example.com"})).await.is(200);
    write("Hello").await.is(303);
    assert_eq!(recipients(&app.deliver().await), ["help@example.com"]);
}

#[tokio::test]
async fn messages_and_data_requests_are_each_limited_to_five_an_hour() {
    let app = TestApp::start().await;
    app.owner().await;
    let (ann, bob) = (app.member(ANN).await, app.member("bob@example.com").await);
    for action in ["/status/message", "/status/data-link"] {
        let ask =
            |who: &Member| app.post(action).form(&[("token", &who.token), ("message", "My words")]);
        for _ in 0..5 {
            ask(&ann).await.is(303);
            app.clock.advance(MINUTE);
        }
        let refused = ask(&ann).await.is(429).has("5 of 5 allowed in 1 hour").has("in 55 minutes");
        assert_eq!(refused.has("My words").header("retry-after"), "3300");
        ask(&bob).await.is(303);
        app.clock.advance(55 * MINUTE);
        ask(&ann).await.is(303);
    }
    assert_eq!(app.rows_in("outbox WHERE state = 'queued'").await, 14);
}
