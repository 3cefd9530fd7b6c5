//! An opt-out belongs to its address, and only its person lifts it.

use actions::line::signup::reminders;
use actions::privacy::purge;
use domain::token::{Purpose, Token};

use super::*;
use crate::import::import;

const OLD: &str = "old@example.com";

async fn import_opt_out(app: &TestApp, email: &str) {
    import(app, format!("email,status\n{email},unsubscribed")).await;
}

/// Checks that a broadcast, its count, the safe export and the API all mean just these people.
async fn assert_subscribed(app: &TestApp, expected: &[&str]) {
    app.settle().await;
    let broadcast = app.broadcast(news()).await;
    let counted = app.read(&broadcast).await["recipients"].take();
    assert_eq!(recipients(&app.settle().await), expected);
    assert_eq!(counted, expected.len());
    let safe = app.manage("GET", "/export.csv?format=safe-to-mail").await.rows();
    assert_eq!(Vec::from_iter(safe.iter().map(|row| row["email"].as_str())), expected);
    let mut waiting = app.listed("status=confirmed").await;
    waiting.retain(|entry| entry["unsubscribedAt"].is_null());
    assert_eq!(Vec::from_iter(waiting.iter().map(|entry| &entry["email"])), expected);
    app.assert_consistent().await;
}

/// Sends a broadcast, and gives the unsubscribe link that this address got.
async fn link_mailed_to(app: &TestApp, email: &str) -> String {
    app.broadcast(news()).await;
    let letters = app.settle().await;
    letters.iter().find(|letter| letter.to == email).unwrap().link("/unsubscribe/")
}

async fn owner_does(app: &TestApp, action: &str, email: &str) {
    assert_eq!(app.change_entry(email, json!({"action": action})).await["changed"], 1);
}

async fn stranger_joins_and_owner_confirms(app: &TestApp, email: &str) {
    app.pending(email).await;
    owner_does(app, "confirm", email).await;
}

async fn undo_the_import(app: &TestApp) {
    let run = only(app.texts("SELECT id FROM import_runs").await);
    let page = app.owner().await.open(&format!("/admin/products/launch/import/{run}/undo")).await;
    page.press("Undo the import").await.is(200);
    app.catch_up().await;
}

#[tokio::test]
async fn it_holds_for_someone_who_was_removed_and_is_put_back() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    app.member(BOB).await;
    owner_does(&app, "remove", ANN).await;
    import_opt_out(&app, ANN).await;
    owner_does(&app, "reinstate", ANN).await;
    assert_subscribed(&app, &[BOB]).await;
}

#[tokio::test]
async fn one_for_an_address_since_corrected_reaches_its_entry_and_a_bounce_does_not() {
    let app = TestApp::start().await;
    for (old, new) in [(OLD, ANN), ("bob@exmaple.com", BOB)] {
        app.member(old).await;
        correct(&app, old, new).await;
    }
    let file = format!(
        "email,status,referrals\n{OLD},unsubscribed,0\n{ANN},subscribed,2\nbob@exmaple.com,bounced,0"
    );
    import(&app, file).await;
    assert_subscribed(&app, &[BOB]).await;
}

#[tokio::test]
async fn it_holds_for_a_strangers_join_that_the_owner_confirms() {
    let app = TestApp::start().await;
    import_opt_out(&app, ANN).await;
    stranger_joins_and_owner_confirms(&app, ANN).await;
    assert!(app.deliver().await.is_empty());

    import_opt_out(&app, BOB).await;
    app.pending(BOB).await;
    let vouched = json!({"email": BOB, "confirmed": true});
    app.manage("POST", "/products/launch/entries").json(vouched).await;
    assert_eq!(app.count("confirmed").await, 2);
    assert_subscribed(&app, &[]).await;

    // An invite goes only to the one who asked for a place.
    let cy = app.member("cy@example.com").await;
    app.act(&cy, "stop-updates").await.is(303);
    app.wave(3).await;
    assert_eq!(recipients(&app.settle().await), [&cy.email]);
}

#[tokio::test]
async fn it_stays_with_both_addresses_of_a_correction() {
    let app = TestApp::start().await;
    app.act(&app.member(OLD).await, "stop-updates").await.is(303);
    correct(&app, OLD, ANN).await;
    stranger_joins_and_owner_confirms(&app, OLD).await;
    assert_subscribed(&app, &[]).await;
}

#[tokio::test]
async fn it_outlasts_a_purge_and_the_link_works_after_one() {
    let app = TestApp::start().await;
    app.patch(json!({"remindUnconfirmed": true})).await.is(200);
    for email in [ANN, BOB] {
        app.pending(email).await;
    }
    app.clock.advance(days(2));
    while reminders::step(&app.node).await.unwrap() {}
    let links = Vec::from_iter(app.deliver().await.iter().map(|it| it.link("/unsubscribe/")));
    app.post(&links[0]).await.is(200);
    app.clock.advance(days(40));
    purge::step(&app.node).await.unwrap();
    assert_eq!(app.rows_in("entries").await, 0);

    let page = app.browser().open(&links[1]).await.is(200);
    page.press("Stop updates").await.says("You no longer get updates.");
    import(&app, format!("email\n{ANN}\n{BOB}")).await;
    stranger_joins_and_owner_confirms(&app, ANN).await;
    assert_subscribed(&app, &[]).await;
}

#[tokio::test]
async fn after_an_erasure_only_their_own_confirmation_lifts_it() {
    let app = TestApp::start().await;
    for email in [ANN, BOB] {
        let member = app.member(email).await;
        app.act(&member, "stop-updates").await.is(303);
        app.erase(&member).await;
    }
    stranger_joins_and_owner_confirms(&app, ANN).await;
    app.member(BOB).await;
    assert_subscribed(&app, &[BOB]).await;
}

#[tokio::test]
async fn confirming_does_not_lift_one_that_came_after_the_join() {
    let app = TestApp::start().await;
    let link = app.pending(ANN).await;
    app.clock.advance(MINUTE);
    import_opt_out(&app, ANN).await;
    let ann = app.confirm(ANN, &link).await;
    assert_subscribed(&app, &[]).await;

    app.act(&ann, "resume-updates").await.is(303);
    assert_subscribed(&app, &[ANN]).await;
}

#[tokio::test]
async fn a_server_that_says_its_person_has_asked_to_be_back_lifts_it() {
    let app = TestApp::start().await;
    import_opt_out(&app, ANN).await;
    let rejoin = json!({"email": ANN, "confirmed": true, "rejoin": true});
    app.manage("POST", "/products/launch/entries").json(rejoin).await;
    assert_subscribed(&app, &[ANN]).await;
}

#[tokio::test]
async fn a_link_from_before_an_erasure_stops_the_entry_that_has_the_address_now() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    let link = link_mailed_to(&app, ANN).await;
    app.erase(&ann).await;
    app.member(ANN).await;

    app.post(&link).await.is(200).has("You no longer get updates");
    assert_subscribed(&app, &[]).await;
    app.post(&format!("{link}/undo")).await.is(303);
    assert_subscribed(&app, &[ANN]).await;
}

#[tokio::test]
async fn a_link_to_an_earlier_address_stops_both_and_cannot_resume_the_new_one() {
    let app = TestApp::start().await;
    app.member(OLD).await;
    let link = link_mailed_to(&app, OLD).await;
    correct(&app, OLD, ANN).await;

    app.post(&link).await.is(200).lacks("Resume updates");
    app.post(&format!("{link}/undo")).await.is(303);
    // Without the address behind it, the token is none of ours.
    let token = token_in(&link);
    app.post(&format!("/unsubscribe/{}/undo", &token[..71])).await.is(400);
    stranger_joins_and_owner_confirms(&app, OLD).await;
    assert_subscribed(&app, &[]).await;
}

#[tokio::test]
async fn a_link_that_names_only_its_entry_cannot_resume_after_a_correction() {
    let app = TestApp::start().await;
    app.member(OLD).await;
    let token = Token::lasting(Purpose::Unsubscribe, app.entry_id(OLD).await.parse().unwrap(), 0);
    let link = format!("/unsubscribe/{}", token.sign(&app.node.keys));
    correct(&app, OLD, ANN).await;
    app.post(&link).await.is(200).lacks("Resume updates");
    app.post(&format!("{link}/undo")).await.is(303);
    assert_subscribed(&app, &[]).await;
}

#[tokio::test]
async fn a_link_that_names_only_its_entry_stops_that_entrys_address() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let token = Token::lasting(Purpose::Unsubscribe, app.entry_id(ANN).await.parse().unwrap(), 0);
    app.post(&format!("/unsubscribe/{}", token.sign(&app.node.keys))).await.is(200);
    assert_subscribed(&app, &[]).await;
}

#[tokio::test]
async fn undoing_an_import_leaves_entries_and_opt_outs_in_agreement() {
    let app = TestApp::start().await;
    app.member(OLD).await;
    correct(&app, OLD, ANN).await;
    import(&app, format!("email,status\n{OLD},unsubscribed\n{BOB},unsubscribed")).await;
    stranger_joins_and_owner_confirms(&app, BOB).await;
    undo_the_import(&app).await;
    assert_subscribed(&app, &[ANN]).await;
}

#[tokio::test]
async fn it_holds_for_someone_whom_the_gate_adds_even_if_its_import_is_undone() {
    let app = TestApp::start().await;
    import_opt_out(&app, ANN).await;
    let code = json!({"code": "PRESS", "uses": 1});
    app.manage("POST", "/products/launch/codes").json(code).await.is(201);
    let claim = json!({"product": "launch", "email": ANN, "code": "PRESS"});
    assert_eq!(app.manage("POST", "/gate").json(claim).await.is(200).json()["allowed"], true);
    undo_the_import(&app).await;
    assert_subscribed(&app, &[]).await;
}

#[tokio::test]
async fn the_owner_unsubscribes_someone_after_a_question_and_only_they_resume() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    let page = format!("/admin/products/launch/entries/{}", app.entry_id(ANN).await);
    let question = app.owner().await.open(&page).await.press("Unsubscribe").await;
    assert_subscribed(&app, &[ANN]).await;
    question.says("Only they can undo").form("Unsubscribe").double_click().await.is(200);
    assert_subscribed(&app, &[]).await;
    app.act(&ann, "resume-updates").await.is(303);
    assert_subscribed(&app, &[ANN]).await;
}

#[tokio::test]
async fn a_wrong_correction_of_someone_unsubscribed_can_be_taken_back() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    app.act(&ann, "stop-updates").await.is(303);
    let route = format!("/entries/{}", app.entry_id(ANN).await);
    for email in ["wrong@example.com", ANN] {
        app.manage("PATCH", &route).json(json!({"email": email})).await.is(200);
    }
    assert_subscribed(&app, &[]).await;
}

#[tokio::test]
async fn our_own_export_does_not_turn_a_rejection_into_an_opt_out() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    owner_does(&app, "reject", ANN).await;
    import(&app, app.manage("GET", "/export.csv?format=spreadsheet").await.body).await;
    owner_does(&app, "reinstate", ANN).await;
    assert_subscribed(&app, &[ANN]).await;
}

#[tokio::test]
async fn our_own_export_does_not_turn_a_removal_into_an_opt_out() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    owner_does(&app, "remove", ANN).await;
    import(&app, app.manage("GET", "/export.csv?format=spreadsheet").await.body).await;
    owner_does(&app, "reinstate", ANN).await;
    assert_subscribed(&app, &[ANN]).await;
}

#[tokio::test]
async fn mail_and_the_safe_export_ask_the_address_and_doctor_names_an_entry_that_differs() {
    let app = TestApp::start().await;
    app.act(&app.member(ANN).await, "stop-updates").await.is(303);
    app.execute("UPDATE entries SET unsubscribed_at = NULL").await;
    app.broadcast(news()).await;
    assert!(app.settle().await.is_empty());
    assert!(app.manage("GET", "/export.csv?format=safe-to-mail").await.rows().is_empty());
    let found = only(actions::hosting::doctor::violations(&app.node).await.unwrap());
    assert!(found.contains("opt-outs (1 wrong)"), "{found}");
}

#[tokio::test]
async fn upgrading_keeps_every_opt_out_but_those_that_their_people_had_lifted() {
    let app = TestApp::start().await;
    let [rejoined, put_back, pending] = [BOB, "cy@example.com", "di@example.com"];
    for email in [ANN, rejoined, put_back] {
        app.member(email).await;
    }
    let link = app.pending(pending).await;
    owner_does(&app, "remove", put_back).await;
    for email in [rejoined, put_back, pending] {
        import_opt_out(&app, email).await;
    }
    owner_does(&app, "reinstate", put_back).await;
    // As earlier versions stored it: on the entry alone, or for the address alone.
    app.execute(&format!(
        "UPDATE entries SET unsubscribed_at = CASE WHEN email = '{ANN}' THEN created_at END;
         INSERT INTO settings (name, value) VALUES ('opt_outs_to_upgrade', 'yes')"
    ))
    .await;

    let app = app.restart(&[]).await;
    assert_subscribed(&app, &[rejoined]).await;
    assert!(app.looked_up(pending).await["unsubscribedAt"].is_string());
    app.confirm(pending, &link).await;
    assert_subscribed(&app, &[rejoined, pending]).await;
}
