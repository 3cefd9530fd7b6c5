//! Guest passes.

use super::*;

impl TestApp {
    /// The codes of this person's unused passes.
    pub(super) async fn passes_of(&self, email: &str) -> Vec<String> {
        let entry = self.read(&format!("/entries/{}", self.entry_id(email).await)).await;
        let unused =
            entry["passes"].as_array().unwrap().iter().filter(|pass| pass["used"] == false);
        unused.map(|pass| pass["code"].as_str().unwrap().into()).collect()
    }
}

/// Starts an app with these settings, and admits Ann.
async fn start(settings: Value) -> (TestApp, Member) {
    let app = TestApp::start().await;
    app.patch(settings).await.is(200);
    let ann = app.member(ANN).await;
    app.wave(1).await;
    assert_eq!(app.gate(ANN, None).await, "+invite");
    (app, ann)
}

#[tokio::test]
async fn passes_come_by_mail_and_never_show_on_the_page() {
    let (app, ann) = start(json!({"guestPasses": 2})).await;
    let (letter, passes) = (app.letter_to(ANN).await, app.passes_of(ANN).await);
    assert!(
        passes.len() == 2
            && passes.iter().all(|pass| letter.text().contains(&format!("?code={pass}")))
    );

    app.join_through(&passes[0], BOB).await;
    app.confirm_by_mail(BOB).await;
    assert_eq!(app.gate(CY, Some(&passes[0])).await, "code_used");
    app.status_page(&ann)
        .await
        .has("Passes left: 1")
        .has("1 guest has come in")
        .lacks(&passes[1])
        .lacks(BOB);
    assert_eq!(
        (app.passes_of(BOB).await.len(), &app.looked_up(BOB).await["guestOf"]),
        (2, &json!(app.entry_id(ANN).await))
    );
    assert_eq!(app.read("/products/launch/guests").await["guests"][0]["hostEmail"], ANN);

    app.act(&ann, "passes-again").await.is(303);
    let again = app.letter_to(ANN).await.text();
    assert!(again.contains(&passes[1]) && !again.contains(&passes[0]));
    app.act(&ann, "passes-again").await.has("nothing was sent");
    app.assert_consistent().await;
}

#[tokio::test]
async fn the_cap_holds_and_taking_passes_back_makes_room() {
    let (app, _) = start(json!({"guestPasses": 2, "maxGuestPasses": 3})).await;
    let passes = app.passes_of(ANN).await;
    assert_eq!(app.gate(BOB, Some(&passes[0])).await, "+pass");
    assert_eq!(app.passes_of(BOB).await.len(), 1);
    let give = json!({"action": "give_passes", "passes": 5});
    assert_eq!(app.change_entry(BOB, give.clone()).await["changed"], 0);

    app.join_through(&passes[1], CY).await;
    app.change_entry(ANN, json!({"action": "take_passes"})).await;
    app.status_page(&app.confirm_by_mail(CY).await).await.has("That code has ended");
    app.change_entry(BOB, give).await;
    assert_eq!(app.passes_of(BOB).await.len(), 2);
    app.assert_consistent().await;
}

#[tokio::test]
async fn guests_hold_the_autopilots_seats_and_need_not_get_passes() {
    let (app, _) = start(json!({"guestPasses": 1, "guestsGetPasses": false})).await;
    app.gate(BOB, Some(&only(app.passes_of(ANN).await))).await;
    assert!(app.passes_of(BOB).await.is_empty());
    app.members(3).await;
    app.manage("PUT", "/products/launch/autopilot")
        .json(json!({"plan": {"kind": "seats", "seats": 3}}))
        .await
        .is(200);
    app.settle().await;
    assert_eq!(app.count("invited").await, 1);
}

#[tokio::test]
async fn passes_end_with_a_corrected_address_or_an_erased_host_and_guests_stay() {
    let (app, _) = start(json!({"guestPasses": 2})).await;
    let (old, host) = (app.passes_of(ANN).await, format!("/entries/{}", app.entry_id(ANN).await));
    app.gate(BOB, Some(&old[0])).await;
    app.manage("PATCH", &host).json(json!({"email": "anne@example.com"})).await.is(200);
    let new = only(app.passes_of("anne@example.com").await);
    assert_eq!(app.gate(CY, Some(&old[1])).await, "code_ended");
    app.manage("DELETE", &host).await.is(204);
    assert_eq!(
        (app.gate(CY, Some(&new)).await, app.gate(BOB, None).await),
        ("code_ended".into(), "+pass".into())
    );
    app.owner().await.open(&format!("{PRODUCT}/passes")).await.says(BOB).says("Erased");
    app.assert_consistent().await;
}
