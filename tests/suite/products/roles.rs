//! What each member sees of the products, and may change in their settings.

use crate::support::*;
use crate::team::colleague;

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
