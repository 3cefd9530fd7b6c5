//! What each member sees of the products, and may change in their settings.

use crate::support::*;
use crate::team::{client, colleague};

const SETTINGS: &str = "/admin/products/launch/settings";

#[tokio::test]
async fn an_editor_neither_sets_nor_clears_what_reaches_beyond_the_product() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let form = owner.open(SETTINGS).await.form("Save settings");
    form.with("analytics", "<script>ours</script>").submit().await.says("Saved.");

    let editor = colleague(&app, &owner, "ed@example.com", "editor").await;
    let page = editor.open(SETTINGS).await.never_says("Copy product").never_says("Delete product");
    let form = page.form("Save settings").with("name", "Lantern").with("home", "on");
    form.with("listed", "").with("analytics", "<script>theirs</script>").submit().await.is(200);
    let product = app.read("/products/launch").await;
    assert_eq!(
        json!([product["name"], product["home"], product["listed"]]),
        json!(["Lantern", false, true])
    );
    assert_eq!(owner.open(SETTINGS).await.value_of("analytics"), "<script>ours</script>");
    editor.post(&format!("{SETTINGS}/copy")).form(&[("name", "Mine")]).await.is(403);
}

#[tokio::test]
async fn an_editor_of_one_product_cannot_tell_a_taken_slug_from_a_free_one() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,secret")]).await;
    let editor = client(&app, &app.owner().await, "ed@example.com", "editor", &["launch"]).await;
    let form = editor.open(SETTINGS).await.never_says("Home page").form("Save settings");
    for slug in ["secret", "free"] {
        let saved = form.clone().with("slug", slug).submit().await.says("Saved.");
        assert_eq!(saved.value_of("slug"), "launch");
    }
    editor.open("/admin/products/launch/questions").await.never_says("Visitor sign-in");
}

#[tokio::test]
async fn the_list_has_only_a_members_own_products_and_nothing_of_the_server() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,beta,secret")]).await;
    app.member("ann@example.com").await;
    let owner = app.owner().await;
    let member = client(&app, &owner, "rae@example.com", "reports", &["launch", "beta"]).await;
    let page = member.open("/admin").await.never_says("Export").never_says("New product");
    assert_eq!(page.all(".product-row h2"), ["Beta", "Launch"]);
    page.never_says("you would lose");
    owner.open("/admin").await.says("you would lose");

    app.manage("DELETE", "/products/beta").await.is(204);
    assert_eq!(member.get("/admin").await.location(), "/admin/products/launch");
    app.manage("DELETE", "/products/launch").await.is(204);
    member.open("/admin").await.says("You have no products").says("Ask an owner");
}
