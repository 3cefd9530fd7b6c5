//! The console's first page, which lists the products unless there is only one.

use crate::support::*;

#[tokio::test]
async fn the_only_product_is_opened_at_once_unless_all_are_asked_for() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    assert_eq!(owner.get("/admin").await.location(), "/admin/products/launch");
    assert_eq!(owner.open("/admin?all=1").await.all(".product-row h2"), ["Launch"]);
}

#[tokio::test]
async fn several_products_are_listed_with_their_figures() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,beta")]).await;
    app.members(2).await;
    app.erase(&app.member("gone@example.com").await).await;
    app.join("ann@example.com").await.is(202);
    app.patch(json!({"open": false})).await.is(200);
    let page = app.owner().await.open("/admin").await;
    assert_eq!(page.all(".product-row h2"), ["Beta", "Launch Closed"]);
    assert_eq!(page.all(".product-row:last-child dl div"), ["People3", "Waiting2", "Unconfirmed1"]);
}

#[tokio::test]
async fn deleting_is_reported_once_wherever_it_leads() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,beta")]).await;
    let owner = app.owner().await;
    let delete = async |slug| {
        let page = owner.open(&format!("/admin/products/{slug}/settings/delete")).await;
        page.form("Delete for good").with("confirmation", slug).submit().await
    };
    let overview = delete("beta").await.says("Deleted Beta.");
    assert_eq!(overview.url.path(), "/admin/products/launch");
    overview.reload().await.never_says("Deleted");
    delete("launch").await.says("Deleted Launch.").says("You have no products");
}
