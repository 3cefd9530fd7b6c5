//! Reviewing people, rejecting them, and hiding ranks.

use super::*;

#[tokio::test]
async fn a_rejected_person_gets_no_mail_cannot_return_and_keeps_their_data() {
    let app = TestApp::start().await;
    let (ann, bob) = (app.member(ANN).await, app.member(BOB).await);
    app.change_entry(ANN, json!({"action": "reject"})).await;
    assert_eq!(app.status(&bob).await["rank"], 1);

    app.act(&ann, "come-back").await;
    app.friend_of(&ann, CY).await;
    app.broadcast(json!({"subject": "News", "markdown": "Soon."})).await;
    app.wave(5).await;
    app.launch().await;
    assert!(!recipients(&app.settle().await).contains(&ANN));
    assert_eq!(
        (app.status_of(ANN).await, &app.status(&ann).await["referrals"]),
        (json!("rejected"), &json!(1))
    );
    assert_eq!(app.manage("GET", "/export.csv?format=safe-to-mail").await.rows().len(), 2);

    let link = app.data_link(&ann).await;
    assert_eq!(app.get(&format!("{link}/download")).await.json()["status"], "rejected");
    app.post(&format!("{link}/erase")).await.is(303);
    app.assert_consistent().await;
}

#[tokio::test]
async fn rejecting_ends_an_invite_and_reinstating_gives_the_place_back() {
    let app = TestApp::start().await;
    let (ann, _) = (app.member(ANN).await, app.member(BOB).await);
    app.wave(1).await;
    let code = app.looked_up(ANN).await["inviteCode"].take();
    app.change_entry(ANN, json!({"action": "reject", "tell": true})).await;
    app.redeem(json!({"code": code})).await.is(404);
    app.change_entry(ANN, json!({"action": "reinstate"})).await;
    app.clock.advance(HOUR);
    assert!(app.settle().await.is_empty());
    assert_eq!(app.status(&ann).await["rank"], 1);
}

#[tokio::test]
async fn a_rejection_is_told_in_the_owners_words_and_only_then_shows_on_their_page() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    app.patch(
        json!({"wordings": {"rejection": {"subject": "Not this round", "text": "We are full."}}}),
    )
    .await
    .is(200);
    app.change_entry(ANN, json!({"action": "reject", "tell": true})).await;
    app.status_page(&ann).await.has("We have your application").lacks("cannot let you in");
    app.clock.advance(MINUTE);
    let letter = app.letter_to(ANN).await;
    assert!(letter.subject() == "Not this round" && letter.text().contains("We are full."));
    app.status_page(&ann).await.has("cannot let you in").lacks("Your place");
}

#[tokio::test]
async fn a_review_goes_on_by_itself_and_can_be_undone_until_the_mail_leaves() {
    let app = TestApp::start().await;
    for email in [ANN, BOB, CY] {
        app.member(email).await;
    }
    let person = |tab: &Tab| tab.all("h2.large").concat();
    let first = app.owner().await.open(&format!("{PRODUCT}/review")).await;
    let second = first.form("Invite I").double_click().await;
    assert_eq!((person(&first), person(&second)), (ANN.into(), BOB.into()));
    assert!(app.settle().await.is_empty());

    let again = second.press("Undo U").await.says("Undone");
    assert_eq!((person(&again), app.status_of(ANN).await), (ANN.into(), json!("confirmed")));
    let third = again.press("Invite I").await.press("Skip S").await;
    let end = third.form("Reject R").with("tell", "on").submit().await.says("That was the last");
    first.press("Reject R").await.says("that entry is now invited");

    app.clock.advance(MINUTE);
    assert_eq!(recipients(&app.settle().await), [ANN, CY]);
    end.press("Undo U").await.says("Too late").never_says("Undo U");
    assert_eq!(app.status_of(CY).await, "rejected");
    app.assert_consistent().await;
}

#[tokio::test]
async fn with_ranks_hidden_no_page_or_mail_speaks_of_a_line_or_a_number() {
    let app = TestApp::start().await;
    app.fill(40).await;
    app.patch(json!({"hideRanks": true})).await.is(200);
    let browser = app.browser();
    let form = browser.open("/waitlist/launch").await;
    let ticket =
        form.form("Apply").with("email", ANN).submit().await.says("We have your application");
    let link = app.link_for(ANN, "/confirm/").await;
    let button = app.browser().open(&link).await;
    let own = browser.open(&link).await.says("We have your application");
    let again = browser.open("/waitlist/launch").await.says("We have your application");
    let ann =
        Member { email: ANN.into(), token: token_in(own.url.as_str()).into(), code: String::new() };
    assert_eq!(app.status(&ann).await["rank"], Value::Null);
    app.clock.advance(HOUR);
    app.join(ANN).await;
    app.broadcast(json!({"subject": "News", "markdown": "{{ rank }}{{ position }}.", "filter": {"search": ANN}})).await;
    app.settle().await;
    let left = browser.open(&format!("/status?token={}", app.leave(&ann).await.token)).await;

    let pages = [form, ticket, button, own, again, left].map(|tab| tab.all("title, body").concat());
    for text in pages.into_iter().chain(app.relay.accepted().iter().map(Letter::text)) {
        let words = Vec::from_iter(text.split_whitespace().filter(|word| !word.contains("http")));
        let claims = words.iter().filter(|word| {
            ["line", "place", "places", "number", "41"]
                .contains(&word.trim_matches(|c: char| !c.is_alphanumeric()))
        });
        assert_eq!(claims.count(), 0, "{text}");
    }
}

#[tokio::test]
async fn a_rejection_survives_an_export_and_an_import() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    app.code("PRESS", 1).await;
    app.gate(BOB, Some("PRESS")).await;
    app.change_entry(ANN, json!({"action": "reject"})).await;
    let file = app.manage("GET", "/export.csv?format=spreadsheet").await.has(",PRESS,").body;

    let other = TestApp::start().await;
    let upload =
        other.owner().await.open(&format!("{PRODUCT}/import")).await.form("Upload and preview");
    let preview = upload.with_file("file", file.as_bytes()).submit().await;
    preview
        .forms()
        .into_iter()
        .find(|form| form.button.starts_with("Import"))
        .unwrap()
        .submit()
        .await;
    while actions::import::step(&other.node).await.unwrap() {}
    assert_eq!(other.status_of(ANN).await, "rejected");
    assert_eq!(other.looked_up(BOB).await["answers"], json!({}));
}
