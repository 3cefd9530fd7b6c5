//! Short Markdown cannot make a huge page or mail.

use super::{ANN, EDITOR, PAGE, publish};
use crate::support::*;

const MIB: usize = 1024 * 1024;

/// Each is within a section's 10,000 characters, and ends in words that must not be lost.
fn swelling_texts() -> [String; 3] {
    let url = format!("https://a.example/{}", "a".repeat(4000));
    [
        format!("[a]: {url}\n\n{}", "[a] ".repeat(1400)),
        format!("{}|\n{}|\n{}", "|a".repeat(500), "|-".repeat(500), "a\n".repeat(500)),
        ">".repeat(9000) + " Quoted",
    ]
    .map(|text| text + "\n\nLast words")
}

#[tokio::test]
async fn sections_that_would_swell_keep_their_words_on_a_small_page() {
    let app = TestApp::start().await;
    for text in swelling_texts() {
        let sections = vec![json!({"kind": "text", "text": text}); 16];
        publish(&app, json!({"sections": sections})).await.is(200);
        let page = app.get(PAGE).await.is(200).body;
        assert!(page.len() < MIB, "{}", page.len());
        assert_eq!(page.matches("Last words").count(), 16);
    }
    let preview = app.owner().await.get(&format!("{EDITOR}/preview")).await.is(200);
    assert!(preview.body.len() < MIB);
}

#[tokio::test]
async fn a_mail_that_would_swell_keeps_its_words_and_the_console_says_so() {
    let app = TestApp::start().await;
    let question = json!({"key": "why", "label": "Why?", "kind": "long_text"});
    app.patch(json!({"questions": [question]})).await.is(200);
    app.member_with(json!({"email": ANN, "answers": {"why": "b".repeat(5000)}})).await;
    app.settle().await;
    let [links, table, _] = swelling_texts();
    for markdown in [&links, &table, &("{{answers.why}} ".repeat(500) + "Last words")] {
        app.broadcast(json!({"subject": "News", "markdown": markdown})).await;
        let html = only(app.settle().await).html();
        assert!(html.len() < MIB / 4 && html.contains("Last words"), "{}", html.len());
    }
    let form = app.owner().await.open("/admin/products/launch/page").await.form("Publish");
    form.with("description", &table).submit().await.is(400).says("too many links, table cells");
}

#[tokio::test]
async fn a_long_table_and_a_much_used_link_keep_their_formatting() {
    let app = TestApp::start().await;
    let rows = "| [Plan][p] | 1 | 2 | 3 | 4 |\n".repeat(300);
    let text = format!("|a|b|c|d|e|\n|-|-|-|-|-|\n{rows}\n[p]: https://a.example/plans");
    publish(&app, json!({"sections": [{"kind": "text", "text": text}]})).await.is(200);
    let page = app.get(PAGE).await.body;
    assert_eq!(page.matches(r#"<td><a href="https://a.example/plans">"#).count(), 300);
}
