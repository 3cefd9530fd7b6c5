//! A product's life from creation to deletion, and which pages the console may frame.

use actions::products;
use actions::products::demo;

use crate::support::*;

const LAUNCH: &str = "/admin/products/launch";

#[tokio::test]
async fn a_new_product_takes_joins_and_a_bad_slug_is_explained() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let create = |name, slug| owner.post("/admin/products").form(&[("name", name), ("slug", slug)]);
    owner.follow(create("Field Notes!", "").await).await.is(200).has("Created.");
    app.member_with(json!({"email": "ann@example.com", "product": "field-notes"})).await;

    create("Other", "LAUNCH").await.is(400).has("Another product has this slug").has("Other");
    assert!(create("Café Müller", "").await.location().contains("/cafe-muller/"));
    create("?!", "").await.is(400).has("Choose a slug");
    create(" ", "empty").await.is(400).has("cannot be empty");
    assert_eq!(app.rows_in("products").await, 3);
}

#[tokio::test]
async fn a_deleted_product_goes_at_once_and_its_rows_in_steps() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,beta")]).await;
    let kept = app.member_with(json!({"email": "kept@other.example", "product": "beta"})).await;
    let ann = app.member("ann@example.com").await;
    demo::fill(&app.node, &"launch".parse().unwrap(), 700, |_| ()).await.unwrap();
    let (owner, route) = (app.owner().await, format!("{LAUNCH}/settings/delete"));
    owner.get(&route).await.has("701 people").has("will create it again");
    owner.post(&route).form(&[("confirmation", "beta")]).await.is(400).has("Type “launch”");
    app.join("bob@example.com").await.is(202);

    owner.post(&route).form(&[("confirmation", "launch")]).await.is(303);
    app.join("eve@example.com").await.is_problem(400, "unknown-product");
    owner.get(LAUNCH).await.is(404);
    assert!(app.deliver().await.is_empty());

    assert!(products::removal_step(&app.node).await.unwrap());
    let app = app.restart(&[]).await;
    let owner = app.owner().await;
    let create = || owner.post("/admin/products").form(&[("name", "Launch")]);
    create().await.is(400).has("still being deleted");
    while products::removal_step(&app.node).await.unwrap() {}

    for table in ["labels", "credits", "spent_mailboxes", "figures", "rank_buckets", "entries"] {
        assert_eq!(app.rows_in(&format!("{table} WHERE product = 'launch'")).await, 0, "{table}");
    }
    create().await.is(303);
    app.get(&format!("/v1/waitlist/status?token={}", ann.token)).await.is(400);
    assert_eq!(app.status(&app.member(&ann.email).await).await["position"], 1);
    assert_eq!(app.status(&kept).await["rank"], 1);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_reworded_mail_is_previewed_sent_and_kept_by_the_other_forms() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let (page, preview) =
        (format!("{LAUNCH}/mails?kind=welcome"), format!("{LAUNCH}/mails/preview?kind=welcome"));
    let wording = [("subject", "Seat {{ position }} is yours"), ("text", "Thanks, <b>truly")];
    owner.post(&preview).form(&wording).await.is(200).has("Seat 412 is").lacks("<b>truly");
    owner.get(&preview).await.is(200).lacks("Seat");
    let typo = [("subject", "{{ rnak }}")];
    owner.post(&preview).form(&typo).await.has("no merge field");
    owner.post(&page).form(&typo).await.is(400).has("no merge field").has("rnak");

    owner.post(&page).form(&wording).await.is(303);
    app.patch(json!({"name": "Lantern"})).await.is(200);
    owner.post(&format!("{LAUNCH}/questions")).form(&[("label_1", "Role")]).await.is(303);
    app.member("ann@example.com").await;
    assert_eq!(app.relay.accepted().pop().unwrap().subject(), "Seat 1 is yours");

    owner.post(&page).form(&[("subject", " "), ("text", "")]).await.is(303);
    owner.get(&format!("{LAUNCH}/emails")).await.is(200).lacks("Edited");
    owner.get(&format!("{LAUNCH}/mails?kind=test")).await.is(404);
}

#[tokio::test]
async fn only_previews_may_be_framed_by_the_console_and_hold_inline_styles() {
    let app = TestApp::start().await;
    app.patch(json!({"description": "A reading **light**"})).await.is(200);
    let owner = app.owner().await;
    for route in ["questions", "mails"] {
        let page = owner.get(&format!("{LAUNCH}/{route}?kind=confirmation")).await.is(200);
        assert_eq!(page.header("x-frame-options"), "DENY");
        assert!(!page.header("content-security-policy").contains("unsafe-inline"));
        let preview = owner.get(&format!("{LAUNCH}/{route}/preview")).await.has("A reading");
        assert_eq!(preview.header("x-frame-options"), "SAMEORIGIN");
        let policy = preview.header("content-security-policy");
        assert!(policy.ends_with("form-action 'none'; frame-ancestors 'self'"), "{policy}");
    }
}
