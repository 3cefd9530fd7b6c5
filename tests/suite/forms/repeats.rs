//! Two clicks that arrive together, and notices that must not outlive their moment.

use super::*;

#[tokio::test]
async fn two_clicks_at_once_save_one_note_and_both_end_on_its_notice() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let page = tab(&app.owner().await, &format!("/entries/{}", app.entry_id(ANN).await)).await;
    page.form("Add note").with("note", "Met her").double_click().await.says("Added a note");
    assert_eq!(app.rows_in("notes").await, 1);

    // The same words from a fresh page are meant.
    page.reload().await.form("Add note").with("note", "Met her").submit().await;
    assert_eq!(app.rows_in("notes").await, 2);
}

#[tokio::test]
async fn leaving_or_erasing_from_two_tabs_says_that_it_worked_in_both() {
    let app = TestApp::start().await;
    let (ann, bob) = (app.member(ANN).await, app.member("bob@example.com").await);
    for (page, button, outcome) in [
        (format!("/status?token={}", ann.token), "Leave the line", "You have left the line"),
        (app.data_link(&bob).await, "Erase my data", "Your data is erased"),
    ] {
        for tab in [app.browser().open(&page).await, app.browser().open(&page).await] {
            tab.press(button).await.is(200).says(outcome);
        }
    }
}

#[tokio::test]
async fn a_refused_form_can_be_put_right_and_sent_again() {
    let app = TestApp::start().await;
    let form = app.owner().await.open("/admin/api-keys").await.form("Create key");
    form.double_click().await.is(400);
    form.with("name", "App").with("scope", "read").submit().await.says("Copy the key");
}

#[tokio::test]
async fn a_secret_that_waits_for_a_repeat_is_not_stored_as_it_reads() {
    let app = TestApp::start().await;
    let form = app.owner().await.open("/admin/api-keys").await.form("Create key");
    let secret =
        form.with("name", "App").with("scope", "read").double_click().await.value_of("secret");
    assert!(!app.everything_stored().await.contains(&secret.to_lowercase()));
    assert_eq!(app.rows_in("api_keys").await, 1);
}

#[tokio::test]
async fn a_notice_is_said_once_and_a_late_repeat_says_that_it_is_one() {
    let app = TestApp::start().await;
    let members = app.members(2).await;
    let list = tab(&app.owner().await, "/entries").await;
    let erase = async |page: &Tab, who: &Member| {
        let id = app.entry_id(&who.email).await;
        page.form("Apply").with("id", &id).with("action", "erase").submit().await
    };
    let answer = erase(&list, &members[0]).await.form("Erase for good");
    let done = answer.submit().await.says("Erased 1 person.");
    erase(&done, &members[1]).await.says("Erase 1 person?").never_says("Erased 1 person.");
    done.reload().await.never_says("Erased 1 person.");
    app.clock.advance(HOUR);
    answer.submit().await.says("had been sent before").never_says("Erased 1 person.");

    let status = app.browser().open(&format!("/status?token={}", members[1].token)).await;
    let stopped = status.press("Stop updates").await;
    stopped.press("Resume updates").await;
    stopped.reload().await.never_says("no longer get updates");
}

#[tokio::test]
async fn the_address_that_a_form_went_to_leads_back_to_a_page_also_below_a_sub_path() {
    let app = TestApp::with(&[("WAITLIST_BASE_URL", "http://127.0.0.1:8080/list")]).await;
    let (ann, owner) = (app.member(ANN).await, app.owner().await);
    owner.open("/admin/account/password").await.is(200).says("Your account");
    owner.open(&format!("{PRODUCT}/invites/stop")).await.is(200).says("Invite the next people");
    owner.open(&format!("/status/leave?token={}", ann.token)).await.says("Your place in line");
    owner.open("/status/leave?locale=de").await.says("Link").never_says("Allow header");
    tab(&owner, "/settings").await.press("Save settings").await.says("Saved.");
}

#[tokio::test]
async fn signing_in_goes_on_to_the_page_that_was_asked_for() {
    let app = TestApp::start().await;
    app.owner().await;
    let browser = app.browser();
    let sign_in = async |door: Tab| {
        door.form("Sign in").with("email", OWNER).with("password", PASSWORD).submit().await
    };
    let page = sign_in(browser.open("/admin/outbox?state=failed").await).await;
    assert!(page.url.as_str().ends_with("/admin/outbox?state=failed"), "{}", page.url);
    assert_eq!(sign_in(page.press("Sign out").await).await.url.path(), PRODUCT);
}
