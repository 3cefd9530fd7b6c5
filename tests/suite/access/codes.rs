//! Shared codes, through their link.

use super::*;

#[tokio::test]
async fn a_use_is_spent_at_confirming_and_admits_at_once() {
    let app = TestApp::start().await;
    assert_eq!(app.code("PRESS", 5).await["url"], format!("{BASE_URL}/waitlist/launch?code=PRESS"));
    app.join_through("pre-ss", ANN).await.says("You are almost in").never_says("number");
    let link = app.letter_to(ANN).await.link("/confirm/");
    app.get(&link).await.has("use your code");
    assert_eq!(app.used().await, 0);

    for _ in 0..2 {
        app.post(&link).followed().await.has("You are in");
    }
    let (letter, entry) = (only(app.deliver().await), app.looked_up(ANN).await);
    assert!(letter.text().contains("/invite/") && letter.text().contains("/status?token="));
    assert_eq!(
        json!([entry["status"], entry["tags"], entry["sharedCode"]]),
        json!(["admitted", ["press"], "PRESS"])
    );
    assert_eq!((app.gate(ANN, Some("PRESS")).await, app.used().await), ("+code".into(), 1));
    app.assert_consistent().await;
}

#[tokio::test]
async fn racing_uses_on_two_nodes_never_pass_the_limit() {
    let app = TestApp::start().await;
    let other = app.another_node(&[]).await;
    app.code("PRESS", 7).await;
    for email in addresses(20) {
        app.join_with(json!({"email": email, "accessCode": "PRESS"})).await.is(202);
    }
    let node = |index: usize| if index.is_multiple_of(2) { &app } else { &other };
    let links = Vec::from_iter(app.deliver().await.iter().map(|letter| letter.link("/confirm/")));
    let confirms =
        join_all(links.iter().enumerate().map(|(index, link)| node(index).post(link).followed()));
    let strangers = Vec::from_iter((0..10).map(|index| format!("stranger{index}@example.com")));
    let gates = join_all(
        strangers.iter().enumerate().map(|(index, email)| node(index).gate(email, Some("PRESS"))),
    );
    let (pages, answers) = tokio::join!(confirms, gates);

    let at_gate = answers.iter().filter(|answer| *answer == "+code").count();
    let too_late =
        pages.iter().filter(|page| page.body.contains("That code has been used up")).count();
    assert_eq!((at_gate + 20 - too_late, app.used().await, app.count("admitted").await), (7, 7, 7));
    assert_eq!(app.count("confirmed").await, too_late as i64);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_bad_used_or_ended_code_says_which_and_offers_the_line() {
    let app = TestApp::start().await;
    app.code("SPENT", 1).await;
    app.gate(BOB, Some("SPENT")).await;
    let soon =
        json!({"code": "SOON", "uses": 1, "expiresAt": (app.clock.now() + HOUR).to_string()});
    app.manage("POST", "/products/launch/codes").json(soon).await.is(201);
    let ended = app.code("ENDED", 1).await;
    let older_tab = app.browser().open(ended["url"].as_str().unwrap()).await;
    app.manage("DELETE", &format!("/products/launch/codes/{}", ended["id"].as_str().unwrap()))
        .await
        .is(200);
    app.clock.advance(HOUR);

    for (code, why) in [
        ("WHAT", "do not know"),
        ("SPENT", "used up"),
        ("SOON", "has ended"),
        ("ENDED", "has ended"),
    ] {
        let page = app.browser().open(&format!("/waitlist/launch?code={code}")).await;
        page.says(why).says("You can still join").form("Join the waitlist");
        app.join_with(json!({"email": ANN, "accessCode": code})).await.is(400).has(why);
    }
    let refused = older_tab.form("Let me in").with("email", ANN).submit().await.says("has ended");
    assert_eq!(app.count("pending").await, 0);
    refused.press("Join the waitlist").await.says("You are number").says(ANN);
}

#[tokio::test]
async fn after_ten_wrong_guesses_a_right_one_looks_the_same() {
    let app = TestApp::start().await;
    app.code("PRESS", 5).await;
    let guess = |code: &str| app.get(&format!("/waitlist/launch?code={code}"));
    for number in 0..10 {
        guess(&format!("GUESS{number}")).await.has("do not know");
        assert_eq!(app.gate(ANN, Some("GUESS")).await, "code_unknown");
    }
    guess("PRESS").await.has("Too many wrong codes").lacks("Let me in");
    app.join_with(json!({"email": BOB, "accessCode": "PRESS"})).await.is(429);
    assert_eq!(app.gate("ann+2@example.com", Some("PRESS")).await, "too_many_guesses");
    guess("PRESS").peer("192.0.2.1").await.has("Let me in");
    app.clock.advance(15 * MINUTE);
    guess("PRESS").await.has("Let me in");
}

#[tokio::test]
async fn a_crowds_typos_do_not_lock_it_out_of_the_code_that_it_has_been_using() {
    let app = TestApp::start().await;
    app.code("SLIDE", 5).await;
    app.code("PRESS", 5).await;
    let bring = |code: &str| app.get(&format!("/waitlist/launch?code={code}"));
    bring("SLIDE").await.has("Let me in");
    for number in 0..10 {
        bring(&format!("SLID{number}")).await.has("do not know");
    }
    bring("SLIDE").await.has("Let me in");
    for _ in 0..2 {
        bring("PRESS").await.has("Too many wrong codes");
    }
}

#[tokio::test]
async fn someone_who_waits_can_use_a_code_and_a_stranger_cannot_use_it_for_them() {
    let app = TestApp::start().await;
    app.code("PRESS", 5).await;
    let (_, bob) = (app.member(ANN).await, app.member(BOB).await);
    for _ in 0..2 {
        app.join_through("PRESS", ANN).await.says("You are almost in");
    }
    let link = app.letter_to(ANN).await.link("/confirm/");
    app.get(&link).await.is(200);
    assert_eq!(app.status_of(ANN).await, "confirmed");
    app.post(&link).followed().await.has("You are in");

    let browser = app.browser();
    browser.get(&format!("/status?token={}", bob.token)).await;
    browser
        .open("/waitlist/launch?code=PRESS")
        .await
        .form("Let me in")
        .double_click()
        .await
        .says("You are in");
    assert_eq!(app.used().await, 2);
}

#[tokio::test]
async fn a_codes_link_does_not_invite_someone_who_was_told_of_their_rejection() {
    let app = TestApp::start().await;
    let (token, browser) = (app.member(BOB).await.token, app.browser());
    browser.open(&format!("/status?token={token}")).await;
    app.change_entry(BOB, json!({"action": "reject", "tell": true})).await;
    app.code("PRESS", 5).await;
    app.clock.advance(HOUR);
    browser.open("/waitlist/launch?code=PRESS").await.never_says("You are invited");
}

#[tokio::test]
async fn a_code_opens_a_closed_list_but_not_to_someone_rejected() {
    let app = TestApp::start().await;
    let (token, browser) = (app.member(BOB).await.token, app.browser());
    browser.open(&format!("/status?token={token}")).await;
    app.change_entry(BOB, json!({"action": "reject"})).await;
    app.code("PRESS", 5).await;
    let page = browser.open("/waitlist/launch?code=PRESS").await;
    page.press("Let me in").await.says("We have your application").never_says("You are in");
    app.patch(json!({"open": false})).await.is(200);
    app.join(ANN).await.is(403);
    let (ann, bob) = (app.join_through("PRESS", ANN).await, app.join_through("PRESS", BOB).await);
    assert_eq!(ann.text().replace(ANN, BOB), bob.text());
    app.confirm_by_mail(ANN).await;
    app.confirm_by_mail(BOB).await;
    assert_eq!(
        (app.status_of(ANN).await, app.status_of(BOB).await, app.used().await),
        (json!("admitted"), json!("rejected"), 1)
    );
}

#[tokio::test]
async fn a_code_that_makes_no_sense_is_refused_by_its_field() {
    let app = TestApp::start().await;
    app.code("POLO", 1).await;
    for (body, field) in [
        (json!({"code": "p0l0", "uses": 1}), "code"),
        (json!({"code": "two words", "uses": 1}), "code"),
        (json!({"uses": 0}), "uses"),
        (json!({"uses": 1, "expiresAt": "2001-01-01"}), "expiresAt"),
    ] {
        assert_eq!(
            app.manage("POST", "/products/launch/codes").json(body).await.is(400).json()["errors"]
                [0]["field"],
            field
        );
    }
}
