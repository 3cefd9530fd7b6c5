//! The products that a member has.

use actions::hosting::doctor;
use actions::products::removal_step;

use super::*;

async fn with_two_products() -> (TestApp, Browser) {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,other")]).await;
    let owner = app.owner().await;
    (app, owner)
}

async fn opens(browser: &Browser, slug: &str) -> bool {
    browser.open(&format!("/admin/products/{slug}")).await.reply.status == 200
}

#[tokio::test]
async fn a_change_of_products_holds_from_the_next_request() {
    let (app, owner) = with_two_products().await;
    let val = client(&app, &owner, VAL, "viewer", &["launch"]).await;
    let has = async || [opens(&val, "launch").await, opens(&val, "other").await];
    assert_eq!(has().await, [true, false]);
    val.get("/admin/team").await.is(403).has("members who have all products");

    let form = async || owner.open(&member_page(&app, VAL).await).await.form("Save");
    form().await.with("product", "other").submit().await.says("is now a viewer: Other.");
    assert_eq!(has().await, [false, true]);
    form().await.with("all_products", "on").submit().await.says("All products");
    assert_eq!(has().await, [true, true]);
    val.get("/admin/team").await.is(200);
    assert_eq!(app.rows_in("admin_products").await, 0);

    let deeds = deeds(&app).await;
    assert!(deeds[0].ends_with("Invited val@example.com as a viewer for launch"), "{deeds:?}");
    assert!(deeds[2].ends_with("Made val@example.com a viewer for other"), "{deeds:?}");
}

#[tokio::test]
async fn a_page_that_is_out_of_date_gives_no_product_back() {
    let (app, owner) = with_two_products().await;
    let val = client(&app, &owner, VAL, "viewer", &["launch", "other"]).await;
    let old = owner.open(&member_page(&app, VAL).await).await.form("Save");
    old.clone().with("product", "launch").submit().await.is(200);
    old.with("role", "editor").submit().await.says("is now an editor: Launch.");
    assert!(!opens(&val, "other").await);
}

#[tokio::test]
async fn an_invitation_needs_a_product_that_exists_unless_it_makes_an_owner() {
    let (app, owner) = with_two_products().await;
    let form = owner.open("/admin/team/invite").await.form("Send invitation").with("email", VAL);
    form.submit().await.is(400).says("Choose at least one product");
    form.clone().with("product", "gone").submit().await.is(400).says("has been deleted");
    form.clone().with("product", "no slug").submit().await.is(400).says("Choose from the list");
    assert_eq!(app.rows_in("admins").await, 1);

    let val = client(&app, &owner, VAL, "owner", &["launch"]).await;
    assert!(opens(&val, "other").await);
    assert_eq!(app.rows_in("admin_products").await, 0);
}

#[tokio::test]
async fn an_invitation_names_who_sent_it_and_only_the_products_that_it_gives() {
    let (app, owner) = with_two_products().await;
    let form = owner.open("/admin/team/invite").await.form("Send invitation").with("email", VAL);
    form.with("role", "viewer").with("product", "launch").submit().await.is(200);
    // The mistake is corrected while the mail waits.
    let member = owner.open(&member_page(&app, VAL).await).await;
    member.form("Save").with("product", "other").submit().await.is(200);
    let offer = format!("{OWNER} has invited you as a viewer for Other");
    let letter = app.letter_to(VAL).await;
    assert!(letter.text().starts_with(&format!("{offer}\n")), "{}", letter.text());
    app.browser().open(&letter.link("/admin/join/")).await.says(&format!("{offer}."));
}

#[tokio::test]
async fn a_product_stays_theirs_when_it_is_renamed() {
    for has_people in [false, true] {
        let (app, owner) = with_two_products().await;
        let val = client(&app, &owner, VAL, "viewer", &["launch"]).await;
        if has_people {
            app.member("ann@example.com").await;
        }
        app.patch(json!({"slug": "later"})).await.is(200);
        assert!(opens(&val, "later").await && opens(&val, "launch").await, "{has_people}");
        let by_new_slug = client(&app, &owner, "eve@example.com", "viewer", &["later"]).await;
        assert!(opens(&by_new_slug, "later").await, "{has_people}");
    }
}

#[tokio::test]
async fn a_deleted_products_slug_that_is_used_again_is_not_theirs() {
    let (app, owner) = with_two_products().await;
    let val = client(&app, &owner, VAL, "editor", &["launch"]).await;
    let warning = async || {
        let findings = doctor::examine(&app.node).await.unwrap();
        findings.into_iter().find(|it| it.subject == "team").map(|it| it.result.unwrap())
    };
    assert_eq!(warning().await, None);

    app.manage("DELETE", "/products/launch").await.is(204);
    while removal_step(&app.node).await.unwrap() {}
    app.manage("POST", "/products").json(json!({"name": "Launch"})).await.is(201);
    assert!(opens(&owner, "launch").await);
    assert!(!opens(&val, "launch").await && !opens(&val, "other").await);
    val.open("/admin").await.is(200);
    owner.open("/admin/team").await.says("Editor · No products");
    assert!(warning().await.unwrap().contains(VAL));
}

#[tokio::test]
async fn a_new_password_keeps_the_products() {
    let (app, owner) = with_two_products().await;
    let val = client(&app, &owner, VAL, "reports", &["launch"]).await;
    let form = val.open("/admin/account").await.form("Change password");
    let form = form.with("current_password", PASSWORD).with("password", "another long password");
    form.submit().await.says("Your password is changed");
    assert!(opens(&val, "launch").await && !opens(&val, "other").await);
}

#[tokio::test]
async fn an_owner_is_asked_before_giving_up_the_role_and_lands_on_a_page_that_is_theirs() {
    let (app, owner) = with_two_products().await;
    colleague(&app, &owner, VAL, "owner").await;
    let form = owner.open(&member_page(&app, OWNER).await).await.form("Save");
    let form = form.with("role", "editor").with("all_products", "").with("product", "other");
    let question = form.submit().await.says("Make yourself an editor?");
    assert!(opens(&owner, "launch").await);
    question.press("Stop being an owner").await.is(200).says("is now an editor: Other.");
    assert!(!opens(&owner, "launch").await);
}
