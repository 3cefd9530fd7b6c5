//! Page, Form: the questions' cards, consent, languages and the preview.

use crate::support::*;

const FORM: &str = "/admin/products/launch/questions";

fn questions(page: &Tab) -> Vec<String> {
    page.all(".question strong")
}

#[tokio::test]
async fn questions_are_added_moved_and_removed_without_losing_what_was_typed() {
    let app = TestApp::start().await;
    let page = app.owner().await.open(FORM).await;
    let page = page.form("Add question").with("label_1", "Role").submit().await;
    let page = page.form("Add question").with("label_2", "Team").submit().await;
    let page = page.form("Move down").with("consent", "One email.").submit().await;
    assert_eq!(questions(&page), ["1. Team", "2. Role"]);
    let page = page.press("Move up").await;
    assert_eq!(questions(&page), ["1. Role", "2. Team"]);
    let asked = page.form("Remove").with("label_2", "Team size").submit().await;
    let page = asked.says("Remove “Role”?").press("Remove the question").await;
    assert_eq!(questions(&page), ["1. Team size"]);
    assert_eq!(page.value_of("consent"), "One email.");
}

#[tokio::test]
async fn a_refused_form_keeps_its_new_question_and_saves_nothing() {
    let app = TestApp::start().await;
    let form = app.owner().await.open(FORM).await.form("Save form").with("label_1", "Role");
    let refused = form.with("privacy_url", "javascript:alert(1)").submit().await.is(400);
    assert_eq!(questions(&refused.says("Use a whole URL")), ["1. Role"]);
    assert_eq!(app.read("/products/launch").await["questions"], json!([]));
}

#[tokio::test]
async fn an_older_tab_keeps_questions_that_it_did_not_touch() {
    let app = TestApp::start().await;
    let older = app.owner().await.open(FORM).await.form("Save form");
    app.patch(json!({"questions": [{"label": "Role", "kind": "short_text"}]})).await.is(200);
    older.clone().with("label_1", "Team").submit().await.is(409).says("are now: “Role”");
    let saved = older.with("consent", "One email.").submit().await.says("is kept");
    assert_eq!(questions(&saved), ["1. Role"]);
}

#[tokio::test]
async fn the_ticked_languages_are_offered_and_with_none_ticked_all_are() {
    let app = TestApp::start().await;
    let mut page = app.owner().await.open(FORM).await;
    for (ticked, stored) in [("de", json!(["de"])), ("", json!([]))] {
        page = page.form("Save form").with("languages", ticked).submit().await;
        assert_eq!(app.read("/products/launch").await["languages"], stored);
    }
}

#[tokio::test]
async fn the_preview_shows_the_questions_even_of_a_closed_list_and_stores_nothing() {
    let app = TestApp::start().await;
    let settings = json!({"open": false, "questions": [{"label": "Role", "kind": "short_text"}]});
    let before = app.patch(settings).await.is(200).json();
    let owner = app.owner().await;
    let preview = &format!("{FORM}/preview");
    owner.get(preview).await.is(200).has("question-role");
    let typed = [("label_1", "Team <b>"), ("consent", "One email.")];
    let shown = owner.post(preview).form(&typed).await.is(200);
    shown.has("question-team").has("One email.").lacks("Team <b>").lacks("question-role");
    owner.post(preview).form(&[("label_1", "Team"), ("kind_1", "one_choice")]).await.is(204);
    assert_eq!(app.read("/products/launch").await, before);
}
