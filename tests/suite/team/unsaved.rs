//! A form that is sent after its session has ended.

use super::*;

const NAME: &str = "Zelda's \"app\" <b>";

/// A filled-in form, whose browser has since been signed out.
async fn late_form(app: &TestApp) -> (Browser, Form) {
    let owner = app.owner().await;
    let form = owner.open("/admin/api-keys").await.form("Create key");
    app.execute("DELETE FROM sessions").await;
    (owner, form.with("name", NAME).with("scope", "read").and("scope", "write"))
}

async fn sign_in_at(page: &Tab, email: &str) -> Tab {
    page.form("Sign in").with("email", email).with("password", PASSWORD).submit().await
}

#[tokio::test]
async fn it_is_offered_after_signing_in_and_takes_effect_only_when_pressed() {
    let app = TestApp::start().await;
    let (owner, form) = late_form(&app).await;
    let page = form.submit().await.says("What you entered is kept");
    assert_eq!(page.url.path(), "/admin/sign-in");
    // Another tab asks for a page meanwhile.
    owner.get("/admin/team").await.is(303);

    let offer = sign_in_at(&page, OWNER).await.reload().await.says(NAME);
    assert!(!app.everything_stored().await.contains("Zelda"));
    offer.form("Send it again").double_click().await.says("Copy the key");
    assert_eq!(
        app.texts("SELECT name || scopes FROM api_keys").await,
        [format!("{NAME}read write")]
    );
    offer.reload().await.never_says(NAME);
}

#[tokio::test]
async fn it_outlasts_two_step_sign_in() {
    let app = TestApp::start().await;
    let (owner, form) = late_form(&app).await;
    sign_in(&owner, OWNER, PASSWORD).await.is(303);
    let (phone, _) = turn_on_two_step(&app, &owner).await;
    app.execute("DELETE FROM sessions").await;
    let half_way = sign_in_at(&form.submit().await, OWNER).await;
    owner.get("/admin/unsaved").await.is(303);
    half_way.form("Sign in").with("code", &phone.code(&app)).submit().await.says(NAME);
}

#[tokio::test]
async fn it_is_not_offered_to_another_member_or_a_day_later() {
    let app = TestApp::start().await;
    colleague(&app, &app.owner().await, VAL, "owner").await;
    for (email, wait) in [(VAL, SECOND), (OWNER, DAY)] {
        let (browser, form) = late_form(&app).await;
        let page = form.submit().await;
        app.clock.advance(wait);
        sign_in_at(&page, email).await.is(200).never_says("Zelda");
        browser.open("/admin/unsaved").await.is(200).never_says("Zelda");
    }
}

#[tokio::test]
async fn nothing_is_kept_of_a_form_that_no_page_of_theirs_gave_out_or_of_a_preview() {
    let app = TestApp::start().await;
    let (_, form) = late_form(&app).await;
    let fields = Vec::from_iter(form.fields.iter().map(|(name, value)| (&**name, &**value)));
    for call in [
        form.clone().with("form_id", "0.0").call(),
        form.call().header("sec-fetch-dest", "iframe"),
        app.post("/admin/api-keys").form(&fields),
    ] {
        assert_eq!(call.await.location(), "/admin/sign-in");
    }
    assert_eq!(app.rows_in("sessions").await, 0);
}

#[tokio::test]
async fn a_password_is_not_kept_and_a_file_is_asked_for_again() {
    let app = TestApp::start().await;
    let (owner, form) = late_form(&app).await;
    let form = form.with("password", "hunter2hunter2");
    let fields = Vec::from_iter(form.fields.iter().map(|(name, value)| (&**name, &**value)));
    owner.post("/admin/api-keys").multipart(&fields, &[("logo", PNG)]).await.is(303);
    let offer = sign_in_at(&owner.open("/admin/sign-in").await, OWNER).await;
    let offer = offer.says(NAME).says("enter that again").says("“logo” was not kept");
    offer.reply.lacks("hunter2");
}
