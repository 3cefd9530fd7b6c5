//! Suppressions are the whole server's. People's pages, imports and exports tell a member with
//! chosen products nothing of them, and let no editor change them.

use crate::support::*;
use crate::team::{client, colleague};

const PRODUCT: &str = "/admin/products/launch";
const ANN: &str = "ann@example.com";
const COMPLAINT: &str = "email,status\nann@example.com,complained\n";

async fn preview(member: &Browser, product: &str, file: &str) -> Tab {
    let page = member.open(&format!("/admin/products/{product}/import")).await;
    page.form("Upload and preview").with_file("file", file.as_bytes()).submit().await
}

/// Gives the import's page.
async fn import(app: &TestApp, member: &Browser, product: &str, file: &str) -> Tab {
    let page = preview(member, product, file).await.press("Import").await;
    while actions::import::step(&app.node).await.unwrap() {}
    app.assert_consistent().await;
    page.reload().await
}

/// A server with two products, its owner, and an editor of `launch` alone.
async fn start() -> (TestApp, Browser, Browser) {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,other")]).await;
    let owner = app.owner().await;
    let editor = client(&app, &owner, "ed@example.com", "editor", &["launch"]).await;
    (app, owner, editor)
}

#[tokio::test]
async fn a_complaint_about_another_product_shows_on_no_page_and_in_no_file() {
    let (app, owner, editor) = start().await;
    app.member(ANN).await;
    import(&app, &owner, "other", COMPLAINT).await;
    let person = format!("{PRODUCT}/entries/{}", app.entry_id(ANN).await);
    owner.open(&person).await.says("marked an email as spam");

    let mut pages = vec![editor.open(&format!("{PRODUCT}/review")).await];
    for button in ["Resend their link", "Invite", "Resend invite"] {
        pages.push(editor.open(&person).await.press(button).await);
    }
    app.settle().await;
    pages.push(editor.open(&person).await.says("not delivered"));
    for page in pages {
        page.is(200).reply.lacks("suppress").lacks("spam").lacks("complain");
    }

    let file = |format| format!("{PRODUCT}/export/download?format={format}");
    owner.get(&file("spreadsheet")).await.has("complaint");
    for format in ["spreadsheet", "jsonl"] {
        editor.get(&file(format)).await.has(ANN).lacks("complaint");
    }
    editor.get(&file("safe-to-mail")).await.is(200).lacks(ANN);
}

#[tokio::test]
async fn an_export_holds_only_the_members_own_product() {
    let (app, _, editor) = start().await;
    app.member(ANN).await;
    app.member_with(json!({"email": "bob@example.com", "product": "other"})).await;
    for query in ["", "?product=other", "?product=none"] {
        editor.get(&format!("/admin/export.csv{query}")).await.is(403).lacks("bob@");
        let file = editor.get(&format!("{PRODUCT}/export/download{query}")).await;
        assert_eq!(only(file.rows())["email"], ANN);
    }
    editor.get("/admin/products/other/export/download").await.is(404);
}

#[tokio::test]
async fn an_import_counts_a_suppressed_address_as_any_other() {
    let (app, owner, editor) = start().await;
    import(&app, &owner, "other", COMPLAINT).await;
    let file = "email\nann@example.com\n";
    let owners = preview(&owner, "launch", file).await.says("Skipped");
    editor.open(owners.url.as_str()).await.never_says("Skipped");
    import(&app, &editor, "launch", file).await.never_says("Skipped");

    assert_eq!(app.looked_up(ANN).await["status"], "confirmed");
    app.broadcast(json!({"subject": "News", "markdown": "Soon."})).await;
    assert!(app.settle().await.iter().all(|letter| letter.to != ANN));
}

#[tokio::test]
async fn an_editors_import_opts_out_where_an_owners_suppresses() {
    let (app, owner, _) = start().await;
    let editor = colleague(&app, &owner, "all@example.com", "editor").await;
    app.member(ANN).await;
    import(&app, &editor, "launch", &format!("{COMPLAINT}bob@example.com,bounced\n")).await;
    assert_eq!((app.rows_in("suppressions").await, app.rows_in("opt_outs").await), (0, 2));
    assert_eq!(app.rows_in("entries WHERE unsubscribed_at IS NOT NULL").await, 1);

    let owners = import(&app, &owner, "other", COMPLAINT).await;
    let undo = format!("{}/undo", owners.url);
    editor.post(&undo).form(&[("sure", "yes")]).await.is(409).has("Only an owner");
    assert_eq!(app.rows_in("suppressions").await, 1);
    owner.post(&undo).form(&[("sure", "yes")]).await.is(303);
}

#[tokio::test]
async fn an_editors_import_of_our_own_export_unsubscribes_those_whom_it_marks_as_suppressed() {
    let (old, old_owner, _) = start().await;
    old.member(ANN).await;
    import(&old, &old_owner, "other", COMPLAINT).await;
    let file = old_owner.get(&format!("{PRODUCT}/export/download?format=spreadsheet")).await.body;

    let (app, _, editor) = start().await;
    import(&app, &editor, "launch", &file).await;
    assert_eq!(app.rows_in("suppressions").await, 0);
    assert_eq!(app.rows_in("entries WHERE unsubscribed_at IS NOT NULL").await, 1);
}
