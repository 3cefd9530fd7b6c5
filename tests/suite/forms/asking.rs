//! What is asked before a step that cannot be taken back.

use super::*;

#[tokio::test]
async fn the_autopilot_asks_before_it_invites_anyone_at_once() {
    let app = TestApp::start().await;
    app.fill(30).await;
    let form = tab(&app.owner().await, "/invites/autopilot").await.form("Switch on");
    let question = form.with("plan", "seats").submit().await.says("Invite 30 people now?");
    assert_eq!(app.count("invited").await, 0);
    question.press("Invite them and switch it on").await.says("The autopilot is on.");
    app.catch_up().await;
    assert_eq!(app.count("invited").await, 30);
}

#[tokio::test]
async fn a_broadcast_asks_with_a_fresh_count_and_is_not_sent_to_nobody() {
    let app = TestApp::start().await;
    let page = draft(&app.owner().await).await;
    page.press("Send…").await.says("nobody would get it");
    app.members(2).await;
    let question = page.reload().await.press("Send…").await.says("Send to 2 people now?");
    assert!(app.settle().await.is_empty());
    let sending = question.press("Send it now").await;
    sending.press("Cancel").await.says("The rest will never get it");
    assert_eq!(app.settle().await.len(), 2);
}

#[tokio::test]
async fn nothing_is_revoked_removed_or_given_up_on_one_click() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    owner.post("/admin/api-keys").form(&[("name", "App"), ("scope", "read")]).await;
    app.patch(json!({"questions": [{"label": "Role", "kind": "short_text"}]})).await.is(200);
    crate::team::colleague(&app, &owner, "val@example.com", "owner").await;
    let endpoint = app.manage("POST", "/webhooks").json(json!({"url": "https://example.com/"}));
    let id = endpoint.await.is(201).json()["id"].as_str().unwrap().to_owned();
    app.manage("POST", &format!("/webhooks/{id}/secret")).await.is(200);
    let stored = async || {
        join_all(
            ["api_keys", "admins", "webhook_endpoints", "audit_log"]
                .map(|table| app.rows_of(table)),
        )
        .await
    };
    let before = stored().await;
    for (page, button, question) in [
        ("/admin/api-keys", "Revoke", "Revoke the key “App”?"),
        (&format!("{PRODUCT}/questions"), "Remove", "Remove “Role”?"),
        (&format!("/admin/webhooks/{id}/settings"), "Replace the secret", "secret again?"),
    ] {
        owner.open(page).await.press(button).await.reload().await.is(200).says(question);
    }
    let own = owner.open(&crate::team::member_page(&app, OWNER).await).await.form("Save");
    own.with("role", "viewer").submit().await.reload().await.says("Make yourself a viewer?");
    assert_eq!(stored().await, before);
}
