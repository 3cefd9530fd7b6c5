//! Getting in without a terminal: a reset by mail, a mailed invitation, and the team's provider.

use super::two_step::turn_on;
use super::*;

const NEW: &str = "another long password";

async fn ask_for_reset(app: &TestApp, email: &str) -> Tab {
    app.browser()
        .open("/admin/sign-in/reset")
        .await
        .form("Email me a link")
        .with("email", email)
        .submit()
        .await
}

#[tokio::test]
async fn a_reset_link_works_once_ends_other_sessions_and_tells_strangers_nothing() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    assert_eq!(
        ask_for_reset(&app, OWNER).await.reply.page(),
        ask_for_reset(&app, VAL).await.reply.page()
    );
    let link = only(app.deliver().await).link("/reset/");
    assert!(!app.everything_stored().await.contains(token_in(&link)));

    let page = app.browser().open(&link).await;
    page.form("Save the password").with("password", "short").submit().await.is(400);
    assert!(is_signed_in(&owner).await);
    page.form("Save the password").with("password", NEW).double_click().await.says("Overview");
    assert!(!is_signed_in(&owner).await);
    sign_in(&app.browser(), OWNER, NEW).await.is(303);
    app.browser().open(&link).await.says("has been used");

    ask_for_reset(&app, OWNER).await;
    let link = only(app.deliver().await).link("/reset/");
    app.clock.advance(30 * MINUTE);
    app.browser().open(&link).await.says("has expired");
    for (email, left) in [(OWNER, 3), (VAL, 4)] {
        for _ in 0..left {
            ask_for_reset(&app, email).await.is(200);
        }
        ask_for_reset(&app, email).await.is(429);
    }
}

#[tokio::test]
async fn a_reset_does_not_pass_two_step_sign_in() {
    let app = TestApp::start().await;
    let (phone, _) = turn_on(&app, &app.owner().await).await;
    ask_for_reset(&app, OWNER).await;
    let browser = app.browser();
    let form = browser
        .open(&only(app.deliver().await).link("/reset/"))
        .await
        .form("Save the password")
        .with("password", NEW);
    form.submit().await.is(400);
    assert!(!is_signed_in(&browser).await);
    sign_in(&app.browser(), OWNER, NEW).await.is(400);
    form.with("code", &phone.code(&app)).submit().await.is(200);
    assert!(is_signed_in(&browser).await);
    assert_eq!(sign_in(&app.browser(), OWNER, NEW).await.location(), "/admin/sign-in/code");
}

#[tokio::test]
async fn an_invitation_can_be_mailed_and_one_that_is_replaced_first_is_not() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let form = owner.open("/admin/team/invite").await.form("Send invitation");
    form.with("email", VAL).double_click().await.says("is being emailed");
    owner.open(&member_page(&app, VAL).await).await.press("Resend invitation").await;
    app.owner().await.open("/admin/outbox?state=queued").await.says(VAL);
    let page = app.browser().open(&app.letter_to(VAL).await.link("/admin/join/")).await;
    page.form("Create account").with("password", PASSWORD).submit().await.says("Overview");
}

#[tokio::test]
async fn an_invitation_to_a_suppressed_address_is_not_said_to_be_on_its_way() {
    let app = TestApp::start().await;
    crate::import::import(&app, &format!("email,status\n{VAL},bounced")).await;
    let form = app.owner().await.open("/admin/team/invite").await.form("Send invitation");
    form.with("email", VAL).submit().await.is(400).says("is suppressed");
    assert_eq!(app.rows_in("admins").await, 1);
}

#[tokio::test]
async fn the_teams_provider_lets_in_only_admins_whose_address_it_vouches_for() {
    let provider = Provider::start().await;
    let login = [
        ("ADMIN_OIDC_ISSUER", &*provider.stand_in.url),
        ("ADMIN_OIDC_CLIENT_ID", "the-client"),
        ("ADMIN_OIDC_CLIENT_SECRET", Provider::SECRET),
    ];
    let app = TestApp::with(&login).await;
    let owner = app.owner().await;
    invite(&owner, VAL, "owner").await;
    app.get("/waitlist/launch").await.lacks("Continue with");
    let callback = async |browser: &Browser, email: &str, is_verified: bool| {
        let away = browser.get("/admin/sign-in/provider").await.location().parse().unwrap();
        provider.approve(&away, json!({"email": email, "email_verified": is_verified}))
    };
    for (email, is_verified, words, is_in) in [
        ("stranger@example.com", true, "is not on the team", false),
        (VAL, true, "is not on the team", false),
        (OWNER, false, "does not vouch", false),
        ("Owner@example.com", true, "Overview", true),
    ] {
        let browser = app.browser();
        let link = callback(&browser, email, is_verified).await;
        app.browser().open(&link).await.says("Forgot your password?");
        browser.open(&link).await.says(words);
        assert_eq!(is_signed_in(&browser).await, is_in, "{email}");
    }
    turn_on(&app, &owner).await;
    let browser = app.browser();
    browser.open(&callback(&browser, OWNER, true).await).await.says("Enter your code");
    assert!(!is_signed_in(&browser).await);
}
