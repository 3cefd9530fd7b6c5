//! Drafting and publishing in the console.

use image::ImageFormat;

use super::{EDITOR, PAGE, picture};
use crate::support::*;

#[tokio::test]
async fn a_draft_is_previewed_unseen_by_visitors_until_it_is_published() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let form = owner.open(EDITOR).await.says("As published").form("Save draft");
    let form = form.with("headline", "Notes <that> last").with("css", "h1 { color: red } </style>");
    let saved =
        form.with("sections.1.items.0.title", "Quick").submit().await.says("Saved as a draft");
    owner
        .get(&format!("{EDITOR}/preview"))
        .await
        .has("Notes &#60;that&#62; last")
        .has("Quick")
        .has("<\\/style></style>");
    app.get(PAGE).await.has("How it works").lacks("Quick").lacks("/style/");

    // A draft holds only what it changed.
    app.patch(json!({"tagline": "From the API"})).await.is(200);
    saved.reload().await.press("Publish").await.says("Published.").says("As published");
    let page = app
        .get(PAGE)
        .await
        .has("Notes &#60;that&#62; last")
        .has("From the API")
        .has("Quick")
        .lacks("How it works");
    let own_style =
        page.attributes("href").into_iter().find(|href| href.contains("/style/")).unwrap();
    assert!(
        app.get(&own_style).await.has("color: red").header("cache-control").contains("immutable")
    );
    app.another_node(&[]).await.get(PAGE).await.has("Quick");
}

#[tokio::test]
async fn sections_are_added_moved_hidden_and_removed() {
    let app = TestApp::start().await;
    let editor = app.owner().await.open(EDITOR).await;
    let added =
        editor.form("Add section").with("new_section", "text").submit().await.says("Text Empty");
    let moved = added
        .form("Save draft")
        .with("sections.4.text", "Our **story**")
        .with("do", "up:4")
        .submit()
        .await;
    let removed = moved
        .form("Save draft")
        .with("do", "remove:0")
        .with("sections.1.hidden", "on")
        .submit()
        .await;
    removed.press("Publish").await.is(200);
    let parts = app.browser().open(PAGE).await.all(".part");
    assert!(
        parts.len() == 2 && parts[0] == "Our story" && parts[1].starts_with("Good to know"),
        "{parts:?}"
    );
}

#[tokio::test]
async fn a_refused_form_keeps_its_words_and_its_picture() {
    let app = TestApp::start().await;
    let form = app
        .owner()
        .await
        .open(EDITOR)
        .await
        .form("Publish")
        .with("sections.3.items.0.title", "Why?");
    let refused =
        form.with_file("picture.file", &picture(40, 30, ImageFormat::Png)).submit().await.is(400);
    let form = refused.says("This cannot be empty").form("Publish");
    form.with("sections.3.items.0.text", "Because.").submit().await.says("Published.");
    app.get(PAGE).await.has("Why?").has("Because.").has("-40x30");
}

#[tokio::test]
async fn an_older_tab_neither_undoes_nor_publishes_what_it_has_not_seen() {
    let app = TestApp::start().await;
    let older = app.owner().await.open(EDITOR).await;
    older.reload().await.form("Save draft").with("sections.1.title", "Half-written").submit().await;
    older
        .form("Save draft")
        .with("sections.3.title", "Mine")
        .submit()
        .await
        .is(409)
        .says("changed elsewhere");
    let refused = older.form("Publish").with("headline", "Mine").submit().await.is(409);
    app.get(PAGE).await.lacks("Half-written");
    refused.press("Publish").await.says("Published.");
    app.get(PAGE).await.has("Half-written").has("Mine");
}

#[tokio::test]
async fn each_editor_says_once_what_markdown_cannot_show() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    for (route, button, field) in [
        ("/page", "Save draft", "sections.1.text"),
        ("/page", "Save draft", "description"),
        ("/mails?kind=welcome", "Save", "text"),
        ("/broadcasts/new", "Save draft", "markdown"),
    ] {
        let form = owner.open(&format!("/admin/products/launch{route}")).await.form(button);
        let warned =
            form.with("subject", "Hi").with(field, "![Us](team.png)").submit().await.is(400);
        let saved =
            warned.says("The picture “team.png” is left out").press(button).await.says("Saved");
        saved.press(button).await.is(200);
    }
}

#[tokio::test]
async fn the_welcome_takes_markdown_and_answers_and_no_other_reworded_mail_takes_answers() {
    let app = TestApp::start().await;
    let text = "Hi **{{ answers.name | there }}**. [Tell us](www.example.com/?n={{ answers.name }} \"button\")";
    app.patch(json!({"wordings": {"confirmation": {"text": text}}})).await.is(400);
    let questions = json!([{"key": "name", "label": "Name", "kind": "short_text"}]);
    app.patch(json!({"questions": questions, "wordings": {"welcome": {"text": text}}}))
        .await
        .is(200);
    app.member_with(json!({"email": super::ANN, "answers": {"name": "A & B"}})).await;
    let welcome = app.relay.accepted().pop().unwrap();
    assert!(welcome.html().contains("<strong>A &amp; B</strong>"), "{}", welcome.html());
    assert_eq!(welcome.link("example.com/?n="), "https://www.example.com/?n=A%20%26%20B");
    assert!(welcome.text().find("keep that link to yourself") < welcome.text().find("?ref="));
    app.patch(json!({"questions": []})).await.is(200);
}

#[tokio::test]
async fn the_preview_shows_a_light_or_a_dark_device_unless_the_page_is_always_one() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let on = async |device: &str| owner.get(&format!("{EDITOR}/preview?device={device}")).await;
    app.patch(json!({"background": "#ffe9c9"})).await.is(200);
    on("light").await.has("spotlight-light-4f46e5-ffe9c9");
    on("dark").await.has("spotlight-dark-").lacks("ffe9c9");
    app.patch(json!({"scheme": "light"})).await.is(200);
    on("dark").await.has("spotlight-light-4f46e5-ffe9c9");
}

#[tokio::test]
async fn saving_leads_back_only_to_a_place_in_the_editor() {
    let app = TestApp::start().await;
    let editor = app.owner().await.open(EDITOR).await;
    for (place, fragment) in
        [("rewards", Some("rewards")), ("section-2", Some("section-2")), ("\n//x", None)]
    {
        let saved = editor.reload().await.form("Save draft").with("place", place).submit().await;
        assert_eq!((saved.url.path(), saved.url.fragment()), (EDITOR, fragment));
    }
}
