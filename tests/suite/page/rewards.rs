//! The editor's rows of rewards.

use super::{ANN, EDITOR, PAGE};
use crate::support::*;

async fn offering(rewards: Value) -> (TestApp, Browser) {
    let app = TestApp::start().await;
    app.patch(json!({"rewards": rewards})).await.is(200);
    let owner = app.owner().await;
    (app, owner)
}

async fn offered(app: &TestApp) -> Vec<String> {
    let product = app.read("/products/launch").await;
    let line = |it: &Value| format!("{} {}", it["referrals"], it["title"].as_str().unwrap());
    product["rewards"].as_array().unwrap().iter().map(line).collect()
}

fn with_row(form: Form, row: usize, friends: &str, title: &str) -> Form {
    form.with(&format!("rewards.{row}.referrals"), friends)
        .with(&format!("rewards.{row}.title"), title)
}

async fn mails_with(app: &TestApp, text: &str) -> usize {
    app.settle().await;
    app.relay.accepted().iter().filter(|letter| letter.text().contains(text)).count()
}

#[tokio::test]
async fn a_drafted_reward_is_neither_shown_nor_mailed_until_it_is_published() {
    let (app, owner) = offering(json!([])).await;
    app.friend_of(&app.member(ANN).await, "bob@example.org").await;
    let form = owner.open(EDITOR).await.form("Save draft").with("show_count", "on");
    let saved = with_row(form, 0, "1", "A <mug>").submit().await.says("Draft, not published");
    owner.get(&format!("{EDITOR}/preview")).await.has("A &#60;mug&#62;");
    app.get(PAGE).await.lacks("mug");
    assert_eq!(app.read("/products/launch").await["showCount"], false);
    assert_eq!(mails_with(&app, "A <mug>").await, 0);

    let published = saved.press("Publish").await.says("Published.").says("As published");
    app.get(PAGE).await.has("A &#60;mug&#62;");
    assert_eq!(app.read("/products/launch").await["showCount"], true);
    assert_eq!(mails_with(&app, "A <mug>").await, 1);

    // A row stays the same reward, whatever is typed into it.
    with_row(published.form("Publish"), 0, "1", "A cup").submit().await.says("earned by 1 person");
    assert_eq!(mails_with(&app, "A cup").await, 0);
}

#[tokio::test]
async fn rows_are_added_sorted_and_removed_and_enter_only_saves() {
    let (app, owner) = offering(json!([{"referrals": 5, "title": "Cap"}])).await;
    let adding = owner.open(EDITOR).await.press("Add reward").await;
    assert_eq!(adding.value_of(r"rewards\.1\.title"), "");
    let enter = adding.forms().into_iter().find(|it| it.action.path() == EDITOR).unwrap();
    let saved = with_row(enter, 1, "2", "Pin").submit().await.says("Saved as a draft");
    assert_eq!(offered(&app).await, ["5 Cap"]);
    saved.press("Remove reward 2").await.press("Publish").await.says("Published.");
    assert_eq!(offered(&app).await, ["2 Pin"]);
}

#[tokio::test]
async fn a_wrong_row_is_refused_with_what_was_typed() {
    let (app, owner) = offering(json!([{"referrals": 5, "title": "Cap"}])).await;
    let form = owner.open(EDITOR).await.form("Publish");
    for (friends, title, advice) in [
        ("three", "Pin", "whole number"),
        ("0", "Pin", "whole number"),
        ("5", "Pin", "Another reward needs this many"),
        ("2", "", "Say what the reward is"),
        ("2", &"x".repeat(201), "200"),
    ] {
        let refused = with_row(form.clone(), 1, friends, title).submit().await.is(400).says(advice);
        assert_eq!(refused.value_of(r"rewards\.1\.title"), title);
    }
    form.with("rewards.0.id", &"7".repeat(26)).submit().await.is(404);
    assert_eq!(offered(&app).await, ["5 Cap"]);
}

#[tokio::test]
async fn removing_a_reward_that_was_earned_is_refused_once_and_can_be_taken_back() {
    let (app, owner) = offering(json!([{"referrals": 1, "title": "Mug"}])).await;
    app.friend_of(&app.member(ANN).await, "bob@example.org").await;
    let warning = "Publishing removes “Mug” (earned by 1 person)";
    let removed = owner.open(EDITOR).await.press("Remove reward 1").await.says(warning);
    let kept = removed.press("Keep the reward").await.never_says(warning).says("As published");

    let asked = kept.press("Remove reward 1").await.press("Publish").await.is(400);
    assert_eq!(offered(&app).await, ["1 Mug"]);
    let gone = asked.says("Publish again").press("Publish").await.says("Published.");
    assert!(offered(&app).await.is_empty());

    // Typed again, it is the reward that she has already.
    with_row(gone.form("Publish"), 0, "1", "Mug").submit().await.says("earned by 1 person");
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_draft_does_not_undo_what_the_api_has_changed_since() {
    let row = |friends: i64, title: &str| json!({"referrals": friends, "title": title});
    let (app, owner) = offering(json!([row(1, "Pin"), row(2, "Mug"), row(3, "Cap")])).await;
    let form = owner.open(EDITOR).await.form("Save draft");
    let form = with_row(with_row(form, 0, "1", "Badge"), 1, "2", "Drafted cup");
    let form = form.with("headline", "Drafted").with("tagline", "Kept").with("css", "h1 {}");
    let saved = with_row(form, 3, "7", "Hat").with("sections.1.title", "Drafted").submit().await;

    let rewards = json!([row(1, "Pin"), row(2, "Glass"), row(9, "Coat")]);
    app.patch(json!({"rewards": rewards, "headline": "Later"})).await.is(200);
    super::publish(&app, json!({"sections": [{"kind": "text", "text": "Newer"}]})).await.is(200);
    saved.reload().await.press("Publish").await.says("Published.");
    assert_eq!(offered(&app).await, ["1 Badge", "2 Glass", "7 Hat", "9 Coat"]);
    app.get(PAGE).await.has("Later").has("Kept").has("Newer").has("/style/").lacks("Drafted");
}

#[tokio::test]
async fn an_older_tab_is_told_before_it_replaces_the_rewards() {
    let (app, owner) = offering(json!([])).await;
    let older = owner.open(EDITOR).await.form("Publish");
    app.patch(json!({"rewards": [{"referrals": 1, "title": "Pin"}]})).await.is(200);
    let refused = with_row(older, 0, "2", "Mug").submit().await.is(409);
    refused.says("The rewards were changed elsewhere").never_says("\"id\"");
    assert_eq!(offered(&app).await, ["1 Pin"]);
}
