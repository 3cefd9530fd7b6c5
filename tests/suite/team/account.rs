//! An admin's own password and sessions.

use super::*;

const NEW: &str = "another long password";

async fn change_password(browser: &Browser, current: &str, new: &str) -> Reply {
    let form = [("current_password", current), ("password", new)];
    browser.post("/admin/account/password").form(&form).await
}

#[tokio::test]
async fn a_new_password_needs_the_old_one_and_signs_out_only_the_other_browsers() {
    let app = TestApp::start().await;
    let (here, elsewhere) = (app.owner().await, app.owner().await);
    let copied = here.cookie("waitlist_session").unwrap().stripped().to_string();
    change_password(&here, "a wrong guess", NEW).await.is(400).has("not your password").lacks(NEW);
    change_password(&here, PASSWORD, "short").await.is(400).has("10 to 1000");
    assert!(is_signed_in(&elsewhere).await);

    change_password(&here, PASSWORD, NEW).await.is(303);
    assert_eq!([is_signed_in(&here).await, is_signed_in(&elsewhere).await], [true, false]);
    app.get("/admin/account").header("cookie", &copied).await.is(303);
    sign_in(&elsewhere, OWNER, PASSWORD).await.is(400);
    sign_in(&elsewhere, OWNER, NEW).await.is(303);
    assert_eq!(deeds(&app).await, ["owner@example.com: Changed their password"]);
}

#[tokio::test]
async fn a_session_cannot_guess_its_password_more_than_ten_times_over_all_forms() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let two_step = ["two-step", "two-step/off", "recovery-codes"];
    for route in two_step.iter().cycle().take(9) {
        let call = owner.post(&format!("/admin/account/{route}"));
        call.form(&[("two_step_password", "a wrong guess")]).await.is(400).has("not your password");
    }
    change_password(&owner, "a wrong guess", NEW).await.is(400);
    change_password(&owner, PASSWORD, NEW).await.is(429).has("10 of 10");
    app.clock.advance(15 * MINUTE);
    change_password(&owner, PASSWORD, NEW).await.is(303);
}

#[tokio::test]
async fn signing_out_everywhere_ends_all_of_ones_own_sessions_and_nobody_elses() {
    let app = TestApp::start().await;
    let (here, elsewhere) = (app.owner().await, app.owner().await);
    let val = colleague(&app, &here, VAL, "viewer").await;
    here.post("/admin/account/sign-out-everywhere").await.is(303);
    assert_eq!(join_all([&here, &elsewhere, &val].map(is_signed_in)).await, [false, false, true]);
    sign_in(&here, OWNER, PASSWORD).await.is(303);
    assert!(is_signed_in(&here).await);
}
